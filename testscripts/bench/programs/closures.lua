-- Creates closures, and calls them directly, in tail position and as iterators.
local function counter(step)
  local count = 0
  return function()
    count = count + step
    return count
  end
end
local function compose(f, g) return function(x) return f(g(x)) end end
local function range(n)
  local i = 0
  return function()
    if i < n then
      i = i + 1
      return i
    end
  end
end
local total = 0
for i = 1, 500000 do
  local tick = counter(i)
  total = total + compose(function(x) return x + i end, tick)() + tick()
  for j in range(3) do total = total + j end
end
print(total)
