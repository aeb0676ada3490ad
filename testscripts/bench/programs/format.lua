-- Formats integers, floats and strings.
local total = 0
for i = 1, 150000 do
  total = total + #string.format("%d items of %s", i, "stock") + #string.format("%5d|%-10s|%04x", i, "name", i & 0xffff)
    + #string.format("%.2f %g", i / 7, i * 0.25) + #string.format("%q", "a\n" .. i % 10) + #tostring(i * 1.5)
end
print(total)
