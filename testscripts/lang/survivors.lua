-- An object with a finalizer that outlives minor collections is not finalized while it is in use.
-- The argument says how many it may outlive and still be finalized by the next, which Lua leaves open.
local maxSurvivals = tonumber(arg[1] or 0)
collectgarbage "generational"
collectgarbage "stop" -- other collections would make objects older than they are meant to be

local finalized = {}
local meta = { __gc = function(object) finalized[object.id] = true end }
local serial = 0
local function fresh()
  serial = serial + 1
  return setmetatable({ id = serial }, meta)
end

local function steps(count)
  for _ = 1, count do collectgarbage "step" end
end

local function collectAtAge(age) collectgarbage(age <= maxSurvivals and "step" or "collect") end

-- Calls set with a new object, and with false after some collections.
local function check(set)
  for age = 1, 7 do
    collectgarbage()
    set(fresh())
    steps(age)
    assert(not finalized[serial], "finalized while in use")
    set(false)
    collectAtAge(age)
    assert(finalized[serial], "not finalized")
  end
end

local small, array, hash, keys = {}, {}, {}, {}
for i = 1, 1500 do
  array[i] = false
  hash[-i] = false
end
local upvalue, key
local ephemeron = setmetatable({}, { __mode = "k" })
local holder = coroutine.wrap(function(held)
  while true do held = coroutine.yield() end
end)

check(function(v) small.field = v end)
check(function(v) array[700] = v end)
check(function(v) hash[-700] = v end)
check(function(v) upvalue = v end)
check(function(v) setmetatable(small, v or nil) end)
check(function(v) ephemeron[small] = v end)
check(function(v) holder(v) end)
check(function(v)
  keys[v or next(keys)] = v and true or nil
end)
check(function(v) -- in a parent that is new itself
  if v then small.inner = { v } else small.inner[1] = false end
end)

do -- It moves from one old object to another.
  collectgarbage()
  small.field = fresh()
  steps(1)
  array[1400] = small.field
  small.field = false
  steps(1)
  array[1] = array[1400]
  array[1400] = false
  steps(1)
  assert(not finalized[serial])
  array[1] = false
  collectAtAge(3)
  assert(finalized[serial])
end

do -- It becomes a key again, in the entry that it had.
  collectgarbage()
  key = fresh()
  keys[key] = true
  keys[key] = nil
  steps(1)
  keys[key] = true
  key = nil
  steps(6)
  assert(not finalized[serial])
end

do -- Weak tables keep it while it is in use. Its finalizer finds it gone from the values, but still a key.
  local values, wasValue, wasKey = setmetatable({}, { __mode = "v" }), nil, nil
  collectgarbage()
  small.field = setmetatable({}, { __gc = function(object)
    wasValue = values[1] ~= nil
    wasKey = ephemeron[object]
  end })
  values[1] = small.field
  ephemeron[small.field] = true
  steps(2)
  assert(values[1] == small.field)
  small.field = false
  collectAtAge(2)
  assert(wasValue == false and wasKey == true)
end

do -- It gets its finalizer when it is old already.
  small.field = { id = "late" }
  collectgarbage()
  setmetatable(small.field, meta)
  steps(6)
  assert(not finalized.late)
end
