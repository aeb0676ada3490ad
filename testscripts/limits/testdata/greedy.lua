-- Each line after this paragraph is a program. "half" is a size that fills most of what the limit leaves Lua.

local s = "x" while true do s = s .. s end
local t = {} for i = 1, 1e10 do t[i] = i end
local t, s = {}, ("x"):rep(999) for i = 1, 1e10 do t[i] = { s .. i } end
local t = {} for i = 1, 1e9 do t[i] = coroutine.wrap(coroutine.yield) t[i]() end
local s = ("x"):rep(half // 4) s:gsub(".+", ("%0"):rep(20))
local s = ("x"):rep(half // 2) s = ("%s%s%5s%5s"):format(s, s, s, s)
local s = ("\0"):rep(half // 2) s = ("%q"):format(("%q"):format(s))
local s = ("x"):rep(half // 2) s = table.concat { s, s, s, s }
string.pack("c2000000000c2000000000", "", "")
local s = ("x?"):rep(half // 4) s:find(s)
tonumber(("1"):rep(half))
assert(load(("x"):rep(half)))
assert(load(("x"):rep(half // 8) .. " y"))
assert(load("", ("x"):rep(half)))
assert(load("", "", ("x"):rep(half)))
assert(load(("x=a+a "):rep(half // 48)))
assert(load(("f=function()end "):rep(half // 128)))
assert(load(function() return ("x=1 "):rep(1000) end))
local s, t = ("x=1 "):rep(1 << 12), {} for i = 1, 1e9 do t[i] = assert(load(s)) end
local s, t = ("-"):rep(1 << 16), {} for i = 1, 1e9 do t[i] = assert(load(s)) end
local t = {} for i = 1, 1e9 do t[i] = assert(load("return 1")) end
local s, t = string.dump(load(("f=function()end "):rep(1000))), {} for i = 1, 1e9 do t[i] = assert(load(s)) end
string.dump(assert(load("return '" .. ("x"):rep(half // 8) .. "'")))
dofile("/dev/zero")
io.open("/dev/zero"):read("a")
io.open("/dev/zero"):read("l")
io.open("/dev/zero"):read(1 << 40)
io.write(("x"):rep(half))
print(("x"):rep(half))
error(("x"):rep(half))
error(("x"):rep(half), 0)
coroutine.wrap(error)(("x"):rep(half))
debug.traceback(("x"):rep(half))
warn("@on") warn(("x"):rep(half))
local s = ("x"):rep(half) warn("@on") setmetatable({}, { __gc = function() error(s, 0) end })
local t = setmetatable({}, { __name = ("x"):rep(half) }) tostring(t) pcall(ipairs(t), t, t) return t + 1
collectgarbage(("x"):rep(half))
io.open(("x"):rep(half))
io.open(("x"):rep(half // 8))
os.date(("%c"):rep(half // 16))
require(("x"):rep(half))
require(("x"):rep(half // 16))
package.searchpath(("x"):rep(1 << 20), ("?"):rep(1 << 20))
