-- Calls, varargs, tail calls, closures and binary chunks.
local function count(...) return select("#", ...) end
local function two() return 1, 2 end
assert(count(two(), two()) == 3 and count((two())) == 1 and count(nil, nil) == 2)
assert(#{two(), two()} == 3 and select(-1, 1, 2, 3) == 3 and count(select(9, 1, 2)) == 0)

local function rest(a, b, ...) local x, y = ... return a, b, x, y, count(...) end
assert(table.concat({rest(1, 2, 3, 4, 5)}, ",") == "1,2,3,4,3")
assert(select(5, rest()) == 0 and rest() == nil)

local function countdown(n, ...) if n == 0 then return count(...) end return countdown(n - 1, ...) end
assert(countdown(1100000, "a", "b") == 2, "tail calls of vararg functions use no stack")

local callable = setmetatable({}, {__call = function(self, ...) return self, ... end})
local outer = setmetatable({}, {__call = callable})
local first, second, third = outer("x")
assert(first == callable and second == outer and third == "x")
assert(select(3, (function() return outer("tail") end)()) == "tail")

local getters, setters = {}, {}
for i = 1, 3 do
  local own = i * 10
  getters[i], setters[i] = function() return own + i end, function(v) own = v end
end
setters[2](0)
assert(getters[1]() == 11 and getters[2]() == 2 and getters[3]() == 33)

local function deep(n, f) if n == 0 then return f() end return (deep(n - 1, f)) end
local captured = 1
deep(5000, function() captured = captured + 1 end)
assert(captured == 2, "an open upvalue follows its stack when that grows")

local pieces, index = {"return ", 4, "2", "", "ignored"}, 0
assert(load(function() index = index + 1 return pieces[index] end)() == 42)
assert(select(2, load(function() error("no input", 0) end)):find("no input"))
assert(load("return x", "=env", "t", {x = 7})() == 7)
assert(not pcall(load("return x", "=env", "t", nil)))
assert(select(2, load("return 1", "=n", "b")) == "attempt to load a text chunk (mode is 'b')")

local dumped = string.dump(function(a, ...) local t = {a, 1.5, "s", ...} return #t, t[2] end)
assert(load(dumped)(1, 2, 3) == 5)
assert(select(2, load(dumped, "=n", "t")):find("binary chunk"))
for cut = 1, #dumped - 1 do assert(select(2, load(dumped:sub(1, cut))):find("truncated")) end
local stripped = load(string.dump(function(t) return t.x end, true))
assert(select(2, pcall(stripped)):find("^%?:%-1:"))

package.preload.fixture = function(name, data) return {name, data} end
local module, data = require "fixture"
assert(module[1] == "fixture" and module[2] == ":preload:" and data == ":preload:" and require "fixture" == module)
package.preload.silent = function() end
assert(require "silent" == true)

-- The fast loop does these builtins in place. Through pcall they run as themselves.
local function same(f, ...)
  local n, a, b, c = select("#", ...), ...
  local ok, want = pcall(f, ...)
  local ran, got = pcall(function()
    local result
    if n == 1 then result = f(a) elseif n == 2 then result = f(a, b) else result = f(a, b, c) end
    return result
  end)
  assert(ok == ran and (not ok or math.type(got) == math.type(want) and tostring(got) == tostring(want)))
end
for _, x in ipairs { 0, -3, 2.5, -2.5, -0.0, 2 ^ 53, -2 ^ 63, 1e300, 0 / 0, -1 / 0, math.mininteger, "4", false, {} } do
  for _, f in ipairs { assert, type, math.abs, math.floor, math.sqrt } do same(f, x) end
end
for _, text in ipairs { "", "a", "abc\200", 12 } do
  for i = -1, 5 do
    for _, f in ipairs { string.byte, string.sub } do same(f, text, i); same(f, text, i, i); same(f, text, i, i + 1) end
  end
end
assert(select("#", assert(1, 2)) == 2 and select("#", math.abs(1, 2)) == 1 and select("#", ("a"):byte(2)) == 0)
