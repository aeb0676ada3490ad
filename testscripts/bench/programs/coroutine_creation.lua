-- Creates coroutines, and runs each to its end.
local function body(x) return x + coroutine.yield(x) end
local total = 0
for i = 1, 250000 do
  local co, wrapped = coroutine.create(body), coroutine.wrap(body)
  coroutine.resume(co, i)
  total = total + select(2, coroutine.resume(co, 1)) + wrapped(i) + wrapped(2)
end
print(total)
