-- Joins short strings, grows long ones, and gathers pieces for table.concat.
local total = 0
for round = 1, 1500 do
  local pieces, line = {}, ""
  for i = 1, 500 do
    pieces[#pieces + 1] = "<td>" .. i .. "</td>"
    line = line .. pieces[i]:sub(2, 3) .. ","
  end
  total = total + #(table.concat(pieces, "\n") .. line .. round)
end
print(total)
