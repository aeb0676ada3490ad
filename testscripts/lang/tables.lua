-- Tables as the VM sees them: keys, traversal and length.
local t = {}
local keys = {1, 2, 3, 2 ^ 53, -1, 0, 0.5, "a", ("long"):rep(20), true, false, print, t, function() end, (coroutine.running())}
for i = 1, #keys do t[keys[i]] = i end
for i = 1, #keys do assert(t[keys[i]] == i) end
assert(t[1.0] == 1 and t[1 << 53] == 4 and t[-0.0] == 6 and t[("long"):rep(20)] == 9 and t[nil] == nil and t[0 / 0] == nil)
assert(select(2, pcall(rawset, t, nil, 1)):find("index is nil") and select(2, pcall(rawset, t, 0 / 0, 1)):find("index is NaN"))

local visited = 0
for key in pairs(t) do
  t[key] = nil
  collectgarbage()
  visited = visited + 1
end
assert(visited == #keys and next(t) == nil, "entries can be cleared, and collected, during a traversal")
assert(not pcall(next, {}, "absent"))

local mixed = {10, 20, 30, x = 1, y = 2}
local order = {}
for key in next, mixed, 1 do order[#order + 1] = key end
assert(#order == 4 and order[1] == 2 and order[2] == 3, "a loop can start after a given key")

-- A table against a model, through growth, shrinking and churn.
local seed, model, subject = 12345, {}, {}
local function random(n) seed = (seed * 1103515245 + 12345) % 2147483648 return seed // 65536 % n + 1 end
for step = 1, 20000 do
  local slot = random(300)
  local key = slot % 3 == 0 and "k" .. slot or slot % 7 == 0 and slot + 0.5 or slot
  local value = random(3) > 1 and step or nil
  subject[key], model[slot] = value, value and {key, value} or false
  local border = #subject
  assert((border == 0 or subject[border] ~= nil) and subject[border + 1] == nil)
end
local expected = 0
for _, entry in pairs(model) do
  if entry then expected = expected + 1 assert(subject[entry[1]] == entry[2]) end
end
for _ in pairs(subject) do expected = expected - 1 end
assert(expected == 0)

local stack = {}
for i = 1, 1000 do stack[#stack + 1] = i end
for i = 1000, 1, -1 do assert(#stack == i) stack[#stack] = nil end
assert(#stack == 0)

local sum = 0
for _, v in ipairs(setmetatable({1}, {__index = function(_, i) return i < 4 and i or nil end})) do sum = sum + v end
assert(sum == 6)
for k, v in pairs(setmetatable({}, {__pairs = function() return next, {only = 1} end})) do assert(k == "only" and v == 1) end
