-- Builds and walks short-lived trees beside a long-lived one: recursion, allocation and collection.
local settings = {trace = false}

local function build(depth)
  if depth == 0 then return {size = 1} end
  local left, right = build(depth - 1), build(depth - 1)
  return {left = left, right = right, size = left.size + right.size + 1}
end

local function count(node)
  local total = node.size --@hot node.size < 0 and node.left ~= nil
  if total < 1 then
    error("an empty node") --@never
  elseif settings.trace then
    print(total) --@never
  end
  return node.left and count(node.left) + count(node.right) + 1 or 1
end

local function main()
  local kept, total = build(15), 0
  for _ = 1, 1200 do total = total + count(build(10)) end
  return total + count(kept)
end

print(main()) --@whole
