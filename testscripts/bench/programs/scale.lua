-- Does one kind of work at a given size: lua scale.lua KIND SIZE
local kinds = {}

function kinds.records(size)
  local records = {}
  for i = 1, 3 * size do records[i % size + 1] = {id = i, name = "record " .. i, tags = {i, i + 1}} end
  return #records
end

function kinds.coroutines(size)
  local workers, total = {}, 0
  for i = 1, size do
    workers[i] = coroutine.wrap(function()
      while true do coroutine.yield({i}) end
    end)
  end
  for _ = 1, 10 do
    for _, worker in ipairs(workers) do total = total + worker()[1] end
  end
  return total
end

function kinds.lines(size)
  local path = os.tmpname()
  local file = assert(io.open(path, "w"))
  file:write("local M = {}\n")
  for i = 1, size // 4 do
    file:write(("function M.f%d(x)\n  if x > %d then return 'a%d' end\n  return x\nend\n"):format(i, i, i))
  end
  file:write("return M\n"):close()
  local module = dofile(path)
  os.remove(path)
  return module.f1(0)
end

function kinds.chunks(size)
  local loaded, total = {}, 0
  for i = 1, size do
    loaded[i] = load("return function(x) return x + " .. i .. " end", "=chunk " .. i)()
    total = loaded[i](total)
  end
  return total
end

function kinds.breakpoints() return 0 end

function kinds.rounds(size)
  local recent, total = {}, 0
  for i = 1, size do
    recent[i % 5000 + 1] = {i, tostring(i)}
    if i % 100 == 0 then total = total + os.time() // math.maxinteger end
  end
  return total
end

print(kinds[arg[1]](tonumber(arg[2])))
