-- Compiles a module of two thousand lines, and many one-line chunks.
local pieces = {"local M = {}"}
for i = 1, 200 do
  pieces[#pieces + 1] = ([[
function M.process%d(items, options)
  local result, limit = {name = "step %d", count = 0}, options.limit or %d.5
  for index, item in ipairs(items) do -- a comment
    if item.weight > limit and not item.hidden then
      result[#result + 1] = ("%%s=%%d"):format(item.name, index * 2 + 1)
    elseif item.retry then result.count = result.count + 1 end
  end
  return result, function() return limit end
end
]]):format(i, i, i)
end
local source, total = table.concat(pieces, "\n") .. "return M", 0
for _ = 1, 120 do total = total + select("#", assert(load(source))()) end
for i = 1, 40000 do total = total + load("return " .. i .. " + 1")() end
print(total)
