-- Keeps half a million records alive while it replaces them.
local records, size = {}, 500000
for i = 1, 3 * size do
  records[i % size + 1] = {id = i, name = "record " .. i, tags = {i, i + 1}}
end
print(#records, records[1].name)
