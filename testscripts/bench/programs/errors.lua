-- Makes protected calls that succeed, that raise errors, and that fail in an operator.
local problem = {code = 1}
local function work(i)
  if i % 4 == 1 then error("bad input") end
  if i % 4 == 2 then error(problem) end
  if i % 4 == 3 then return problem.missing.field end
  return i
end
local function handler(err) return err end
local failures = 0
for i = 1, 600000 do
  if not pcall(work, i) then failures = failures + 1 end
  if not xpcall(work, handler, i) then failures = failures + 1 end
end
print(failures)
