-- Slicing, repeating and converting strings, and arithmetic on them.
local function fails(expected, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(expected, 1, true), tostring(message))
end
local function gives(expected, ...)
  local got = table.pack(...)
  for i = 1, got.n do got[i] = tostring(got[i]) end
  assert(table.concat(got, "|") == expected, table.concat(got, "|"))
end

local min, max = math.mininteger, math.maxinteger
gives("ell|llo|hello||", ("hello"):sub(2, 4), ("hello"):sub(-3), ("hello"):sub(min, max), ("hello"):sub(4, 2), ("hello"):sub(max))
gives("23|h", string.sub(1234, 2.0, "3"), ("hello"):sub(0, 1))
fails("number has no integer representation", string.sub, "x", 1.5)
fails("bad argument #1 to 'string.len' (string expected, got table)", string.len, {})
gives("97|0|255", ("a\0\255"):byte(1, -1))
gives("", ("abc"):byte(4))
gives("", ("abc"):byte(0))
gives("99", ("abc"):byte(-1))
fails("string slice too long", string.byte, ("x"):rep(1100000), 1, -1)
gives("a\0\255|", string.char(97, 0, 255), string.char())
fails("bad argument #2 to 'string.char' (value out of range)", string.char, 1, -1)
gives("AB\0\233Z|ab\0\201z|\233\0ba", ("aB\0\233z"):upper(), ("aB\0\201Z"):lower(), ("ab\0\233"):reverse())
gives("ababab|a,a,a|||,,", ("ab"):rep(3), ("a"):rep(3, ","), ("a"):rep(0, ","), ("a"):rep(-1), (""):rep(3, ","))
for n = 1, 70 do
  assert(#("abc"):rep(n, "--") == 5 * n - 2 and ("abc"):rep(n, "--"):gsub("abc%-?%-?", "") == "")
end
fails("resulting string too large", string.rep, "ab", 1 << 30)
fails("resulting string too large", string.rep, "a", max, ",")

gives("11|9.0|20|2.5|1|2|100.0|-16", "10" + 1, "10.0" - "1", " 10 " * "2", "10" / 4, "10" % 3, "10" // 4, "10" ^ 2, -"0x10")
fails("attempt to add a 'string' with a 'number'", function() return "ten" + 1 end)
fails("attempt to mul a 'table' with a 'string'", function() return {} * "1" end)
fails("attempt to divide by zero", function() return "1" // 0 end)
fails("attempt to perform 'n%0'", function() return "1" % "0" end)
local other = setmetatable({}, {__sub = function(a, b) return type(a) .. " minus " .. type(b) end})
gives("string minus table", "1" - other)

local function double(x) return 2 * x end
gives("42|42", load(string.dump(double))(21), load(string.dump(double, true))(21))
assert(#string.dump(double, true) < #string.dump(double))
fails("unable to dump given function", string.dump, string.rep)
