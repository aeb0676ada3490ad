-- Traverses sequences, maps and small records with pairs, ipairs and next.
local list, map, record, total = {}, {}, {x = 1, y = 2, z = 3}, 0
for i = 1, 2000 do list[i], map["k" .. i] = i, i end
for _ = 1, 1000 do
  for _, v in pairs(list) do total = total + v end
  for _, v in pairs(map) do total = total + v end
  for i in ipairs(list) do total = total + i end
  for _ = 1, 500 do
    for _, v in pairs(record) do total = total + v end
  end
  local key, v = next(map)
  while key do
    total = total + v
    key, v = next(map, key)
  end
end
print(total)
