-- To-be-closed variables.
local log
local function resource(name, action)
  return setmetatable({}, {__close = function(_, err)
    log[#log + 1] = name .. (err and ":" .. tostring(err) or "")
    if action then action() end
  end})
end
local function trace(f, ...)
  log = {}
  local results = table.pack(pcall(f, ...))
  return table.concat(log, " "), table.unpack(results, 1, results.n)
end

local order, ok, a, b, c = trace(function(...)
  local x <close>, unused = resource("x"), nil
  local none <close> = nil
  local y <close> = resource("y")
  return ...
end, 1, 2, 3)
assert(order == "y x" and ok and a == 1 and b == 2 and c == 3, "results survive the closing")

assert(trace(function()
  for i = 1, 3 do
    local x <close> = resource(i)
    if i == 1 then goto continue elseif i == 2 then break end
    ::continue::
  end
end) == "1 2")

order, ok, a = trace(function()
  local x <close> = resource("x")
  local y <close> = resource("y", function() error("second", 0) end)
  error("first", 0)
end)
assert(order == "y:first x:second" and not ok and a == "second")

assert(trace(function() for _ in next, {1, 2}, nil, resource("loop") do break end end) == "loop")
assert(select(3, trace(function() local x <close> = 42 end)):find("variable 'x' got a non%-closable value"))
assert(select(3, trace(function()
  local x <close> = resource("x")
  getmetatable(x).__close = nil
end)):find("attempt to call a nil value %(metamethod 'close'%)"))

log = {}
local co = coroutine.wrap(function()
  return pcall(function()
    local x <close> = resource("x", coroutine.yield)
    error("failed", 0)
  end)
end)
co()
ok, a = co()
assert(not ok and a == "failed" and log[1] == "x:failed", "a __close can yield while an error unwinds")

local handled = {}
ok, a = xpcall(function()
  local x <close> = resource("x", function() error("in close", 0) end)
  error("in body", 0)
end, function(err) handled[#handled + 1] = err return err .. "!" end)
assert(table.concat(handled, ",") == "in body,in close" and a == "in close!")
