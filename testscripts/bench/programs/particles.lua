-- Moves particles in a box: floats, fields and method calls.
local settings = {trace = false}
local Particle = {}
Particle.__index = Particle

function Particle:move(dt)
  local x, y = self.x + self.vx * dt, self.y + self.vy * dt --@hot dt < 0
  if x ~= x then
    error("lost a particle") --@never
  end
  if x < 0 or x > 100 then self.vx = -self.vx end
  if y < 0 or y > 100 then self.vy = -self.vy end
  self.x, self.y = x, y
  if settings.trace then
    print(x, y) --@never
  end
end

local function main()
  local particles, spread = {}, 0
  for i = 1, 500 do
    particles[i] = setmetatable({x = i % 100, y = i % 77, vx = i % 5 - 2.5, vy = i % 3 - 1.5}, Particle)
  end
  for _ = 1, 12000 do
    for i = 1, #particles do particles[i]:move(0.1) end
  end
  for _, p in ipairs(particles) do spread = spread + p.x + p.y end
  return spread
end

print(main()) --@whole
