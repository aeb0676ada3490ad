-- The table library, on plain tables and through metamethods.
local function fails(expected, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(expected, 1, true), tostring(message))
end
local function gives(expected, ...)
  local got = table.pack(...)
  for i = 1, got.n do got[i] = tostring(got[i]) end
  assert(table.concat(got, "|") == expected, table.concat(got, "|"))
end

local function proxy(store, log)
  log = log or {}
  return setmetatable({}, {
    __len = function() log[#log + 1] = "#" return #store end,
    __index = function(_, i) log[#log + 1] = "r" .. i return store[i] end,
    __newindex = function(_, i, v) log[#log + 1] = "w" .. i store[i] = v end,
  })
end
local function plain(t) return t end
local function inherited(t) return setmetatable(t, {__index = {}}) end

for _, wrap in ipairs{plain, inherited, proxy} do
  local t = wrap{"b"}
  table.insert(t, "d") table.insert(t, 1, "a") table.insert(t, 3, "c") table.insert(t, 5, 1.5)
  gives("abcd1.5|b, c|", table.concat(t), table.concat(t, ", ", 2, 3), table.concat(t, ",", 3, 2))
  gives("1.5|a|nil", table.remove(t), table.remove(t, 1), table.remove(t, 4))
  gives("b|c|d", table.unpack(t))
  gives("nil|b", table.unpack(t, 0, 1))
  gives("b|b|c|d", table.unpack(table.move(t, 1, 3, 2)))
  gives("c|d|c|d", table.unpack(table.move(t, 3, 4, 1)))
  gives("x|c|d", table.unpack(table.move(t, 1, 2, 2, wrap{"x"})))
  table.sort(t)
  gives("ccdd", table.concat(t))
  table.sort(t, function(a, b) return a > b end)
  gives("ddcc|nil", table.concat(t), table.remove(wrap{}))
  fails("position out of bounds", table.insert, t, 6, "x")
  fails("position out of bounds", table.remove, t, 6)
  fails("invalid value (nil) at index 5 in table for 'concat'", table.concat, t, "", 1, 5)
end

local function accesses(f, ...)
  local log = {}
  f(proxy({3, 1, 2}, log), ...)
  return table.concat(log, " ")
end
gives("# r3 w4 r2 w3 w2", accesses(table.insert, 2, 0))
gives("# r2 r3 w2 w3", accesses(table.remove, 2))
gives("r2 w3 r1 w2", accesses(table.move, 1, 2, 2))
gives("r1 r2", accesses(table.unpack, 1, 2))
gives("# r1 r3 w1 w3 r2 r1 w2 w1", accesses(table.sort))

local max = math.maxinteger
gives("3|nil|2", table.pack(nil, 2, nil).n, table.unpack(table.pack(nil, 2), 1, 2))
gives("y|x-y", table.unpack({[max] = "y"}, max, max), table.concat({[max - 1] = "x", [max] = "y"}, "-", max - 1, max))
fails("wrong number of arguments to 'insert'", table.insert, {}, 1, 2, 3)
fails("table expected, got string", table.concat, "abc")
fails("too many results to unpack", table.unpack, {}, math.mininteger, max)
fails("too many elements to move", table.move, {}, 0, max, 1)
fails("destination wrap around", table.move, {}, 1, 2, max)
fails("object length is not an integer", table.insert, setmetatable({}, {__len = function() return 1.5 end}), 1)
fails("array too big", table.sort, setmetatable({}, {__len = function() return max end}))
