-- table.sort: results, ties, cost and bad order functions.
local function fails(expected, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(expected, 1, true), tostring(message))
end
local function gives(expected, ...)
  local got = table.pack(...)
  for i = 1, got.n do got[i] = tostring(got[i]) end
  assert(table.concat(got, "|") == expected, table.concat(got, "|"))
end

local function list(n, item)
  local t = {}
  for i = 1, n do t[i] = item(i, n) end
  return t
end
local function ascending(t)
  for i = 2, #t do assert(not (t[i] < t[i - 1])) end
end

local boxed = {__lt = function(a, b) return a[1] < b[1] end}
local shapes = {
  function(i) return i end,
  function(i) return -i end,
  function() return 7 end,
  function(i, n) return math.min(i, n - i) end,
  function(i) return i * 7919 % 1009 + (i % 2 == 0 and 0.5 or 0) end,
  function(i) return tostring(i * 31 % 97) end,
  function(i) return setmetatable({i * 13 % 50}, boxed) end,
}
for _, shape in ipairs(shapes) do
  for _, n in ipairs{0, 1, 2, 3, 4, 5, 17, 3000} do
    local t, calls = list(n, shape), 0
    table.sort(t, function(a, b) calls = calls + 1 return a < b end)
    ascending(t)
    assert(#t == n and calls <= 60 * n, calls)
    t = list(n, shape)
    table.sort(t)
    ascending(t)
  end
end

local ties = list(12, function(i) return i end)
table.sort(ties, function(a, b) return a % 2 < b % 2 end)
gives("12 8 10 4 6 2 11 5 9 7 3 1", table.concat(ties, " "))

fails("invalid order function for sorting", table.sort, {1, 2, 3, 4, 5}, function() return true end)
fails("attempt to compare two table values", table.sort, {{}, {}})
fails("attempt to compare nil with number", table.sort, {1, nil, 3})
fails("function expected, got table", table.sort, {1, 2}, {})
fails("attempt to yield across a C-call boundary", coroutine.wrap(table.sort), {1, 2}, coroutine.yield)

-- An order function may shrink the array under the sort.
local shrinking = list(200, function(i) return i * 37 % 200 end)
fails("attempt to compare", table.sort, shrinking, function(a, b)
  for i = 1, 200 do shrinking[i] = nil end
  shrinking[{}] = true
  collectgarbage()
  return a < b
end)
