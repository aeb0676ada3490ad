-- Grows a large array, a large map and a large string.
local numbers, index, lines = {}, {}, {}
for i = 1, 3000000 do numbers[i] = i * 0.5 end
for i = 1, 500000 do
  lines[i] = "line number " .. i
  index[lines[i]] = i
end
print(#numbers, index["line number 7"], #table.concat(lines, "\n"))
