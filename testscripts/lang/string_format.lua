-- string.format.
local function fails(expected, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(expected, 1, true), tostring(message))
end
local function gives(expected, ...)
  local got = table.pack(...)
  for i = 1, got.n do got[i] = tostring(got[i]) end
  assert(table.concat(got, "|") == expected, table.concat(got, "|"))
end

local format = string.format
gives("[42] [   42] [42   ] [-0042] [+42] [ 42] [  042] []", format("[%d] [%5i] [%-5d] [%05d] [%+d] [% d] [%5.3d] [%.0d]", 42, 42, 42, -42, 42, 42, 42.0, 0))
gives("ff 0XFF 0 010 ffffffffffffffff 0x00ff", format("%x %#X %#x %#o %x %#06x", 255, 255, 0, 8, -1, "255"))
gives("3.141593 3.14 0 2 2. -0.00 001.5 0.13", format("%f %.2f %.0f %.0f %#.0f %.2f %05.1f %.2f", math.pi, math.pi, 0.5, 1.5, 2, -0.001, 1.5, 0.126))
gives("100000 1e+06 1e-05 1.50000 1E+20 0.1 0.10000000000000001", format("%g %g %g %#g %G %.14g %.17g", 1e5, 1e6, 1e-5, 1.5, 1e20, 0.1, 0.1))
gives("1.234500e+03 1E+100 1.e+00", format("%e %.0E %#.0e", 1234.5, 1e100, 1))
gives("0x1p+0 0X1.8P+1 0x2.0p+0 0x0.0000000000001p-1022 -0x0p+0", format("%a %A %.1a %a %a", 1, 3, 0x1.f8p0, 5e-324, -0.0))
gives("  inf -INF", format("%05f %G", math.huge, -math.huge))
assert(#format("%.99f", -1e308) == 410)
gives("[a] [  a] [ab ] [\0] [nil] [1.5] 100%", format("[%s] [%3s] [%-3.2s] [%c] [%s] [%s] 100%%", "a", "a", "abc", 0, nil, 1.5))
gives("(null) (null)", format("%p %p", 1, nil))
local t = {}
assert(tostring(t) == format("table: %p", t) and format("%p", t) ~= format("%p", {}))

local function named(name) return setmetatable({}, {__tostring = function() return format("<%s>", name) end}) end
gives("1 <a> 2   <<b>> 3", format("%d %s %d %7s %d", 1, named("a"), 2, named(named("b")), 3))
assert(format("%s", setmetatable({}, {__name = "Point"})):find("^Point: 0x%x+$"))
fails("'__tostring' must return a string", format, "%s", setmetatable({}, {__tostring = function() return {} end}))

gives([["a\"\\\0\0011\13\
" 0x1.8p+0 0x8000000000000000 1e9999 (0/0) false]], format("%q %q %q %q %q %q", 'a"\\\0\0011\r\n', 1.5, math.mininteger, math.huge, 0 / 0, false))
for c = 0, 255 do
  local s = string.char(c, 48, c)
  assert(load("return " .. format("%q", s))() == s)
end

fails("bad argument #3 to 'string.format' (no value)", format, "%d %d", 1)
fails("number has no integer representation", format, "%d", 1.5)
fails("value has no literal form", format, "%q", t)
fails("specifier '%q' cannot have modifiers", format, "%5q", 1)
fails("string contains zeros", format, "%5s", "a\0")
fails("invalid conversion '%5y' to 'format'", format, "%5y", 1)
fails("invalid format (too long)", format, "%" .. ("0"):rep(30) .. "d", 1)
for _, spec in ipairs{"%100d", "%.100f", "%#d", "%+x", "%05s", "%.1c", "%1-d"} do
  fails("invalid conversion specification: '" .. spec .. "'", format, spec, 1)
end
