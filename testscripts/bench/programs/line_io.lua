-- Writes a file line by line, and reads it back in two ways.
local path, total = os.tmpname(), 0
for _ = 1, 3 do
  local file = assert(io.open(path, "w"))
  for i = 1, 100000 do file:write("line ", i, " of the file\n") end
  io.output(file)
  for _ = 1, 100000 do io.write("another line\n") end
  file:close()
  for line in io.lines(path) do total = total + #line end
  file = assert(io.open(path))
  for line in function() return file:read("l") end do total = total + #line end
  file:close()
end
os.remove(path)
print(total)
