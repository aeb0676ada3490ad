-- A game loop over a large world. Each frame makes garbage, and stores new objects into random old ones.
local megabytes, frames, writes, step = ...
collectgarbage "generational"
local world = {}
repeat
  for i = #world + 1, #world + 1000 do world[i] = { id = i, name = "n" .. i, pos = { i, i } } end
until collectgarbage "count" >= megabytes * 1024
collectgarbage()
math.randomseed(1)
for frame = 1, frames do
  for i = 1, 1000 do local _ = { i } end
  for _ = 1, writes do world[math.random(#world)].pos = { frame, frame } end
  if step then collectgarbage "step" end
  vsync()
end
