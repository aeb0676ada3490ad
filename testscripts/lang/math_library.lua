-- The math library, with the functions kept from Lua 5.3.
local function fails(expected, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(expected, 1, true), tostring(message))
end
local function gives(expected, ...)
  local got = table.pack(...)
  for i = 1, got.n do got[i] = tostring(got[i]) end
  assert(table.concat(got, "|") == expected, table.concat(got, "|"))
end

local min, max, huge = math.mininteger, math.maxinteger, math.huge
gives("3|-4|4|-3|1e+100|5|0", math.floor(3.7), math.floor(-3.2), math.ceil(3.2), math.ceil("-3.7"), math.floor(1e100), math.ceil(5), math.ceil(-0.5))
gives("3|0.0|" .. min, math.abs(-3), math.abs(-0.0), math.abs(min))
gives("-1|1|-1.5|0", math.fmod(-7, 3), math.fmod(7, -3), math.fmod(-7.5, 2), math.fmod(min, -1))
gives("-3|-0.25", math.modf(-3.25))
gives("inf|0.0", math.modf(huge))
gives("2.5|1|1.0|" .. max, math.max(1, 2.5, 2), math.min(1, 1.0), math.max(1.0, 1), math.min(2.0 ^ 63, max))
gives("3|nil|nil|8", math.tointeger(3.0), math.tointeger(3.5), math.tointeger({}), math.tointeger("8"))
gives("integer|float|nil|true|false", math.type(1), math.type(1.0), math.type("1"), math.ult(1, -1), math.ult(-1, 1))
gives("180.0|4.0|8.0|12.0|1.0|0.0", math.deg(math.pi), math.sqrt(16), math.pow(2, 3), math.ldexp(0.75, 4), math.cosh(0), math.tanh(0))
gives("0.75|4", math.frexp(12))
for n = 0, 22 do
  assert(math.log(10 ^ n, 10) == n and math.log10(10 ^ n) == n and math.log(2 ^ n, 2) == n)
end

local function exactly(expected, x) gives(expected, ("%.17g"):format(x)) end
exactly("1.2246467991473532e-16", math.sin(math.pi))
exactly("6.123233995736766e-17", math.cos(math.pi / 2))
exactly("0.49999999999999994", math.sin(math.rad(30)))
exactly("0.99999999999999989", math.tan(math.pi / 4))
exactly("-0.85220084976718879", math.sin(1e22))
exactly("2.7182818284590451", math.exp(1))
exactly("4.9406564584124654e-324", math.exp(-745))
exactly("2.3025850929940459", math.log(10))
exactly("-2.3561944901923448", math.atan(-1, -1))
exactly("1.5707963267948966", math.asin(1))
exactly("3.1415926535897931", math.acos(-1))
exactly("1.1752011936438014", math.sinh(1))
exactly("-inf", math.log(0))

gives("42|0", math.randomseed(42))
gives("-1276290044721465627|0.45178389935924|76|346", math.random(0), math.random(), math.random(100), math.random(5, 1000))
local a, b = math.randomseed()
local first = math.random(min, max)
math.randomseed(a, b)
assert(math.random(min, max) == first)
local counts = {0, 0, 0}
for _ = 1, 3000 do
  local i = math.random(3)
  counts[i] = counts[i] + 1
end
assert(math.min(table.unpack(counts)) > 800)

fails("interval is empty", math.random, 2, 1)
fails("wrong number of arguments", math.random, 1, 2, 3)
fails("bad argument #2 to 'math.fmod' (zero)", math.fmod, 1, 0)
fails("bad argument #1 to 'math.max'", math.max)
fails("attempt to compare", math.min, 1, {})
fails("number expected, got string", math.floor, "x")
