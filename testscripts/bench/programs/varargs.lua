-- Passes, selects, packs and unpacks variable arguments.
local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end
local function forward(f, ...) return f(...) end
local function count(...) return #{...} end
local function swap(...)
  local a, b = ...
  return b, a
end
local total = 0
for i = 1, 500000 do
  total = total + forward(sum, i, 2, 3, 4) + count(swap(i, 2)) + sum(table.unpack(table.pack(i, 1)))
end
print(total)
