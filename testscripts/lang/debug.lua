-- The debug library.
local function sample(a, b, ...)
  local c = a + b
  local info = debug.getinfo(1, "nSlutf")
  assert(info.name == "sample" and info.namewhat == "local" and info.what == "Lua" and info.currentline == 4)
  assert(info.nparams == 2 and info.isvararg and not info.istailcall and info.linedefined == 2)
  assert(debug.getlocal(1, 3) == "c" and select(2, debug.getlocal(1, -2)) == "y" and not debug.getlocal(1, -3))
  assert(debug.setlocal(1, 3, 100) == "c" and debug.setlocal(1, -1, "changed") == "(vararg)")
  return c, ...
end
local c, x = sample(1, 2, "x", "y")
assert(c == 100 and x == "changed" and debug.getlocal(sample, 2) == "b")
assert(debug.getinfo(print).short_src == "[C]" and not debug.getinfo(100) and not pcall(debug.getinfo, 1, "?"))
assert(debug.getinfo(sample, "L").activelines[3] and not debug.getinfo(sample, "L").activelines[2])

local one, two = 1, 2
local function f() return one end
local function g() return two end
assert(debug.getupvalue(f, 1) == "one" and debug.upvalueid(f, 1) ~= debug.upvalueid(g, 1))
debug.upvaluejoin(f, 1, g, 1)
assert(debug.setupvalue(f, 1, 20) == "one" and f() == 20 and two == 20 and one == 1)

local function lines(source)
  local seen, chunk = {}, assert(load(source))
  debug.sethook(function(_, line) if debug.getinfo(2, "f").func == chunk then seen[#seen + 1] = line end end, "l")
  chunk()
  debug.sethook()
  return table.concat(seen, " ")
end
assert(lines "for i = 1, 2 do\nlocal _ = i\nend" == "1 2 1 2 1 3")
assert(lines "for _ in pairs{1, 2} do\nlocal _\nend" == "1 2 1 2 1 3")
assert(lines "local n = 0\nrepeat\nn = n + 1\nuntil n == 2" == "1 3 4 3 4")
assert(lines "if math.abs(1) == 2 then\nreturn\nend\nreturn" == "1 4")

local events = {}
debug.sethook(function(event) events[#events + 1] = event end, "cr")
for _ in pairs{1} do end
debug.sethook()
assert(table.concat(events, " ") == "return call return call return call return call", "a hook sees the calls of next")

local ticks = 0
debug.sethook(function() ticks = ticks + 1 if ticks == 50 then error("too long", 0) end end, "", 100)
local ok, err = pcall(function() while true do end end)
local hook, mask, count = debug.gethook()
debug.sethook()
assert(not ok and err == "too long" and hook and mask == "" and count == 100 and not debug.gethook())
