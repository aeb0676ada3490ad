-- Objects with finalizers live for a while beside a large heap. Few may wait for their finalizers.
local world = {}
for i = 1, 300000 do world[i] = { i } end

local function worstBacklog(wrap)
  collectgarbage()
  local done, worst, current = 0, 0, nil
  local meta = { __gc = function() done = done + 1 end }
  for frame = 1, 3000 do
    current = wrap(setmetatable({}, meta))
    collectgarbage "step"
    worst = math.max(worst, frame - done)
  end
  return worst
end

local direct = worstBacklog(function(object) return object end)
assert(direct <= 3, direct)
local inEntity = worstBacklog(function(object) return { object } end)
assert(inEntity <= 300, inEntity)

-- Without steps, the last 100 files are kept. Unlike io.open, io.tmpfile does not collect when descriptors run out.
local recent = {}
for request = 1, 3000 do
  recent[request % 101] = { assert(io.tmpfile()) }
  for i = 1, 1000 do local _ = { i } end
end
