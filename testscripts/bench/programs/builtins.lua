-- Calls the small library functions that ordinary code is full of.
local text, stack, meta, total = ("the quick brown fox "):rep(5), {}, {}, 0
for i = 1, 1000000 do
  local at = i % #text + 1
  total = total + math.floor(i / 3) + math.max(at, 50) + text:byte(at) + #text:sub(at, at + 2)
  if type(at) == "number" then table.insert(stack, at) end
  if #stack > 8 then total = total + table.remove(stack) end
  assert(getmetatable(setmetatable(stack, meta)) == meta)
end
print(total)
