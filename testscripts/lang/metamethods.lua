-- Every metamethod, with its operands in order.
local last
local meta = {}
for name in ("add sub mul div mod pow idiv band bor bxor shl shr unm bnot len concat lt le eq"):gmatch("%a+") do
  meta["__" .. name] = function(a, b) last = {name, a, b} return name end
end
local o, other = setmetatable({}, meta), setmetatable({}, meta)
local function check(result, name, a, b)
  assert(result and last[1] == name and rawequal(last[2], a) and rawequal(last[3], b), name)
  assert(math.type(last[2] == a and tonumber(a) or 0) and math.type(tonumber(last[3]) or 0) == math.type(tonumber(b) or 0))
end
check(o + 1, "add", o, 1) check(1 + o, "add", 1, o) check(o - 1, "sub", o, 1) check(2.5 * o, "mul", 2.5, o)
check(o / other, "div", o, other) check(o % 2, "mod", o, 2) check(2 ^ o, "pow", 2, o) check(o // 0, "idiv", o, 0)
check(o & 1, "band", o, 1) check(1.5 | o, "bor", 1.5, o) check("s" ~ o, "bxor", "s", o)
check(o << 1, "shl", o, 1) check(1 << o, "shl", 1, o) check(o >> 3, "shr", o, 3)
check(-o, "unm", o, o) check(~o, "bnot", o, o) check(#o, "len", o, o)
check(o < 1, "lt", o, 1) check(o > 1.0, "lt", 1.0, o) check(o >= other, "le", other, o) check(o == other, "eq", o, other)
assert("a" .. "b" .. o .. "c" .. "d" == "abconcat" and last[3] == "cd")
assert(o ~= 1 and (o == other) == true)

local onlyLess = setmetatable({}, {__lt = function() return false end})
assert(onlyLess <= onlyLess, "__le falls back on __lt, as in Lua 5.3")

local base = {inherited = 1}
local object = base
for _ = 1, 40 do object = setmetatable({}, {__index = object, __newindex = object}) end
object.fresh = 2
assert(object.inherited == 1 and object.absent == nil and rawget(object, "fresh") == nil and base.fresh == 2)
local loop = {}
setmetatable(loop, {__index = loop, __newindex = loop})
assert(select(2, pcall(function() return loop.x end)):find("'__index' chain too long"))
assert(select(2, pcall(function() loop.x = 1 end)):find("'__newindex' chain too long"))

local writes = 0
local late = setmetatable({1, nil, 3, kept = 1}, {})
late.kept = nil
getmetatable(late).__newindex = function() writes = writes + 1 end
late[1], late[2], late.kept, late.new = 0, 0, 0, 0
assert(writes == 3 and late[1] == 0, "__newindex sees absent keys only, from the moment that it is set")

local locked = setmetatable({}, {__metatable = "locked", __name = "Locked"})
assert(getmetatable(locked) == "locked" and not pcall(setmetatable, locked, {}) and tostring(locked):find("^Locked: 0x"))
debug.setmetatable(1, {__index = function(n, k) return n + k end, __call = function(n) return -n end})
assert((1)[2] == 3 and (5)() == -5)
debug.setmetatable(1, nil)
