-- Pulls values through a pipeline of two coroutines.
local numbers = coroutine.create(function()
  for i = 1, 1500000 do coroutine.yield(i) end
end)
local doubled = coroutine.wrap(function()
  while true do
    local _, i = coroutine.resume(numbers)
    coroutine.yield(i and 2 * i)
  end
end)
local total = 0
for i in doubled do total = total + i end
print(total)
