-- Weak tables, finalizers and collectgarbage.
local function size(t) local n = 0 for _ in pairs(t) do n = n + 1 end return n end
local kept = {}
local function fill(mode)
  return setmetatable({{}, kept, "text", [{}] = 1, [kept] = {}, name = {}, [("k"):rep(60)] = ("v"):rep(60)}, {__mode = mode})
end
local keys, values, both = fill "k", fill "v", fill "kv"
collectgarbage()
assert(size(keys) == 6 and size(values) == 4 and size(both) == 3)

local ephemeron = setmetatable({}, {__mode = "k"})
local head = (function()
  local key
  for _ = 1, 500 do local fresh = {} ephemeron[fresh], key = {key}, fresh end
  local cycle = {}
  ephemeron[cycle] = {cycle}
  return key
end)()
collectgarbage()
assert(size(ephemeron) == 500, "a value keeps its key only through something else")
head = nil
collectgarbage()
assert(next(ephemeron) == nil and head == nil)

for _, allocate in ipairs{function() return {} end, function(i) return "s" .. i end, function(i) return function() return i end end, tostring} do
  local finalized = false
  ;(function() setmetatable({}, {__gc = function() finalized = true end}) end)()
  local i = 0
  repeat i = i + 1 allocate(i) until finalized
end

collectgarbage()
local before = collectgarbage("count")
local big = ("x"):rep(1 << 22)
assert(collectgarbage("count") > before + 4000)
big = nil
collectgarbage()
assert(collectgarbage("count") < before + 100 and big == nil)

collectgarbage("incremental")
assert(collectgarbage("generational") == "incremental" and collectgarbage("incremental") == "generational")
assert(collectgarbage("setpause", 160) == 200 and collectgarbage("setpause", 200) == 160)
collectgarbage("stop")
assert(not collectgarbage("isrunning") and collectgarbage("step", 100000) and not collectgarbage("isrunning"))
collectgarbage("restart")
assert(not pcall(collectgarbage, "unknown"))
