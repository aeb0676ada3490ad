-- Coroutines.
local main, isMain = coroutine.running()
assert(isMain and not coroutine.isyieldable() and select(2, pcall(coroutine.yield)):find("outside a coroutine"))

local co
co = coroutine.create(function(...)
  assert(coroutine.status(co) == "running" and coroutine.status(main) == "normal" and coroutine.isyieldable())
  assert(select(2, coroutine.resume(co)) == "cannot resume non-suspended coroutine")
  return select("#", coroutine.yield(...))
end)
assert(select("#", coroutine.resume(co, nil, nil)) == 3 and coroutine.status(co) == "suspended")
assert(select(2, coroutine.resume(co, 1, nil, nil)) == 3 and coroutine.status(co) == "dead")
assert(select(2, coroutine.resume(co)) == "cannot resume dead coroutine")

local function yielding(name) return function() return coroutine.yield(name) end end
local o = setmetatable({}, {
  __index = yielding "index", __add = yielding "add", __lt = yielding "lt", __concat = yielding "concat", __len = yielding "len",
})
local run = coroutine.wrap(function()
  local results = {o.x, o + 1, tostring(o < o), "a" .. o .. "b", #o}
  for v in yielding "iterator" do results[#results + 1] = v break end
  return table.concat(results, " ")
end)
local asked = {run()}
for answer = 1, 6 do asked[#asked + 1] = run(answer) end
assert(table.concat(asked, ",") == "index,add,lt,concat,len,iterator,1 2 true a4 5 6")

assert(select(2, pcall(coroutine.wrap(table.sort), {1, 2}, coroutine.yield)):find("across a C%-call boundary"))
local value = {}
assert(select(2, pcall(coroutine.wrap(error), value)) == value)

local failed = coroutine.create(function() local here = "kept" error("boom") end)
assert(not coroutine.resume(failed) and select(2, debug.getlocal(failed, 1, 1)) == "kept")
assert(not coroutine.close(failed) and coroutine.close(failed))

local read = coroutine.wrap(function() local v = {"open"} coroutine.yield(function() return v[1] end) end)()
collectgarbage()
assert(read() == "open", "a closure outlives the coroutine whose variable it captured")
