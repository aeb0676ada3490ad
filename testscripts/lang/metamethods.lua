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

-- The fast loop calls these itself. Each runs twice, since the first call may have to grow the stack.
for _ = 1, 2 do
  local mt = {}
  for _, event in ipairs { "add", "sub", "mod", "shl", "unm", "len", "concat", "index" } do
    mt["__" .. event] = function(x, y) return { event, x, y } end
  end
  local o, log = setmetatable({}, mt), {}
  local function is(got, event, x, y) assert(got[1] == event and rawequal(got[2], x) and rawequal(got[3], y) and math.type(got[3]) == math.type(y)) end
  is(o + 1, "add", o, 1); is(1 + o, "add", 1, o); is(o - 1, "sub", o, 1); is(2.5 + o, "add", 2.5, o); is(o % 2.5, "mod", o, 2.5)
  is(1 << o, "shl", 1, o); is(-o, "unm", o, o); is(#o, "len", o, o); is(o .. "x", "concat", o, "x")
  is(o.key, "index", o, "key"); is(o[7], "index", o, 7); is(o[2.0], "index", o, 2.0); is(o[0.5], "index", o, 0.5); is(o[true], "index", o, true)
  is(setmetatable({}, { __index = o }).deep, "index", o, "deep")
  mt.__newindex = function(...) log = { ... } end
  o.key = 1; assert(log[1] == o and log[2] == "key" and log[3] == 1)
  o[3] = o; assert(log[2] == 3 and log[3] == o and next(o) == nil)
  mt.__call = function(self, ...) return select("#", ...), ... end
  assert(o() == 0 and select(3, o(nil, "b")) == "b")
  mt.__lt, mt.__le, mt.__eq = function() return 0 end, function() end, function(...) return select("#", ...) == 2 end
  assert(o < o and not (o <= o) and o == {} and {} == o and not (o ~= {}))
  mt.__close = function(self, err) log[#log + 1] = err == nil and self end
  log = {}
  local function scope() local a <close>, b = o, 1; do local c <close> = o end; local d <close> = o; return #log, b end
  local before, b = scope()
  assert(before == 1 and b == 1 and #log == 3 and log[3] == o)
end

-- In a huge function, constants are out of the fast loop's reach.
local huge = load("local t, x = ..., 0.5\n" .. ("x = x + 1.5; t.x = x; t[1] = 'k'; if t.x == 2.5 then x = 0 end\n"):rep(5000) .. "return x, t:get()")
local sum, field = huge { get = function(self) return self[1] end }
assert(sum == 7500.5 and field == "k")
