-- Fills, reads and empties tables with string keys, large ones and small ones.
local keys, total = {}, 0
for i = 1, 20000 do keys[i] = "key" .. i * 7919 end
for _ = 1, 50 do
  local counts = {}
  for _, key in ipairs(keys) do counts[key] = (counts[key] or 0) + #key end
  for i = 1, #keys, 2 do counts[keys[i]] = nil end
  for _, key in ipairs(keys) do total = total + (counts[key] or 1) end
  for i = 1, 10000 do
    local record = {}
    record.name, record.kind, record.size, record.owner, record.next = keys[i], "file", i, counts, false
    total = total + record.size
  end
end
print(total)
