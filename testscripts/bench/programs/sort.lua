-- Sorts numbers, strings and records, with and without an order function.
local seed = 42
local function random()
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed
end
local total = 0
for _ = 1, 6 do
  local numbers, descending, words, records = {}, {}, {}, {}
  for i = 1, 20000 do
    numbers[i], descending[i], words[i], records[i] = random(), random(), "w" .. random(), {key = random()}
  end
  table.sort(numbers)
  table.sort(words)
  table.sort(descending, function(a, b) return a > b end)
  table.sort(records, function(a, b) return a.key < b.key end)
  total = total + numbers[100] + descending[100] + #words[100] + records[100].key
end
print(total)
