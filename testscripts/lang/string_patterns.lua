-- string.find, match, gmatch and gsub.
local function fails(expected, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(expected, 1, true), tostring(message))
end
local function gives(expected, ...)
  local got = table.pack(...)
  for i = 1, got.n do got[i] = tostring(got[i]) end
  assert(table.concat(got, "|") == expected, table.concat(got, "|"))
end

local function all(...)
  local found = {}
  for a, b in string.gmatch(...) do found[#found + 1] = a .. (b and ":" .. b or "") end
  return table.concat(found, ",")
end

gives("2|2", ("a.b"):find(".", 1, true))
gives("4|3", ("abc"):find("", 4))
gives("nil", ("abc"):find("", 5))
gives("3|4|b|5", ("abbc"):find("(b)c()", -2))
gives("2|3", ("a\0)"):find("\0)"))
gives("key|a b", (" key = a b "):match("^%s*(%w+)%s*=%s*(.-)%s*$"))
gives("(a(b))|quick|'|it", ("f(a(b))"):match("%b()"), ("THE quick"):match("%f[%l]%a+"), ([["x 'it']]):match("(['\"])(.-)%1"))
gives("]-|a$b|^", ("a]-"):match("[]%-]+"), ("a$b"):match("a$b"), ("a^"):match("[%^]"))
gives("b|nil", ("ab"):match("^b", 2), ("ab"):match("^b"))
for class, count in pairs{a = 52, c = 33, d = 10, g = 94, l = 26, p = 32, s = 6, u = 26, w = 62, x = 22} do
  local inside, outside = 0, 0
  for c = 0, 255 do
    inside = inside + select(2, string.char(c):gsub("%" .. class, ""))
    outside = outside + select(2, string.char(c):gsub("[%" .. class:upper() .. "]", ""))
  end
  assert(inside == count and outside == 256 - count, class)
end

gives("a:1,b:2|a,,b|^a|c,d|", all("a=1 b=2", "(%w)=(%w)"), all("a,,b", "[^,]*"), all("a^a", "^a"), all("abcd", ".", -2), all("a", "", 3))
local nextWord = ("one two"):gmatch("%a+")
gives("one|two", nextWord(), coroutine.wrap(nextWord)(), nextWord())

gives("-a-b-|3", ("ab"):gsub("", "-"))
gives("-a-c-|3", ("abc"):gsub("b*", "-"))
gives("b=a a=b %|1", ("a=b"):gsub("(%w)=(%w)", "%2=%1 %0 %%"))
gives("12|2", ("ab"):gsub("().", "%1"))
gives("xxa|2", ("aaa"):gsub("a", "x", 2))
gives("xaa|1", ("aaa"):gsub("^a", "x"))
gives("aaa|0", ("aaa"):gsub("a", "x", -1))
gives("1 b 2.5 d|4", ("a b c d"):gsub("%a", {a = 1, b = false, c = 2.5}))
gives("A b|2", ("a b"):gsub("%a", setmetatable({}, {__index = function(_, k) return k == "a" and "A" end})))
gives("<A-B> <C>|2", ("ab c"):gsub("%a+", function(w) return "<" .. w:gsub(".", "%0-"):sub(1, -2):gsub(".", string.upper) .. ">" end))
gives("10|2", string.gsub(12, "%d", function(d) return d % 2 | 0 end))
assert(("x"):rep(5000):gsub(".", function() collectgarbage("step") return "yz" end) == ("yz"):rep(5000))

fails("invalid replacement value (a table)", string.gsub, "a", ".", {a = {}})
fails("invalid capture index %2", string.gsub, "a", "(.)", "%2")
fails("invalid use of '%' in replacement string", string.gsub, "a", ".", "%x")
fails("string/function/table expected, got no value", string.gsub, "a", ".")
fails("attempt to yield across a C-call boundary", coroutine.wrap(string.gsub), "a", ".", coroutine.yield)
fails("malformed pattern (ends with '%')", string.match, "a", "a%")
fails("malformed pattern (missing ']')", string.match, "a", "[^]")
fails("missing arguments to '%b'", string.match, "a", "%b(")
fails("missing '[' after '%f' in pattern", string.match, "a", "%fa")
fails("unfinished capture", string.match, "a", "(a")
fails("invalid pattern capture", string.match, "a", "a)")
fails("too many captures", string.match, "a", ("()"):rep(33))
fails("pattern too complex", string.match, ("a"):rep(300), ("a?"):rep(300))
gives("nil", ("b"):match("a[")) -- a fault that is never reached is not reported
