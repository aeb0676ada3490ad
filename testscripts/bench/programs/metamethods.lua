-- Computes with vectors whose operators, fields and calls are metamethods.
local Vector = {}
local function vector(x, y) return setmetatable({x = x, y = y}, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector.__eq(a, b) return a.x == b.x and a.y == b.y end
function Vector.__lt(a, b) return a.x < b.x end
function Vector.__len(a) return (a.x ^ 2 + a.y ^ 2) ^ 0.5 end
function Vector.__index(a, key) return key == "sum" and a.x + a.y end
function Vector.__call(a, scale) return a.x * scale end
local position, step, total = vector(0, 0), vector(1, 2), 0
for _ = 1, 800000 do
  position = position + step
  if position == step or position < step then total = total + 1 end
  total = total + #position // 1 + position.sum + step(2)
end
print(total)
