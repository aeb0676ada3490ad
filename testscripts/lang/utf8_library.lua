-- The utf8 library.
local function fails(expected, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(expected, 1, true), tostring(message))
end
local function gives(expected, ...)
  local got = table.pack(...)
  for i = 1, got.n do got[i] = tostring(got[i]) end
  assert(table.concat(got, "|") == expected, table.concat(got, "|"))
end

local text = "a\u{e9}\u{20ac}\u{1f600}"
gives(text .. "||\u{7fffffff}", utf8.char(97, 0xe9, 0x20ac, 0x1f600), utf8.char(), utf8.char(0x7fffffff))
gives("97|233|8364|128512", utf8.codepoint(text, 1, -1))
gives("4|2|1|0", utf8.len(text), utf8.len(text, 4), utf8.len(text, 2, 2), utf8.len(text, #text + 1))
gives("4|7|4|11|nil|nil", utf8.offset(text, 3), utf8.offset(text, -1), utf8.offset(text, 0, 6), utf8.offset(text, 5), utf8.offset(text, 6), utf8.offset(text, -5))
gives("....|4", text:gsub(utf8.charpattern, "."))
local seen = {}
for at, code in utf8.codes(text) do seen[#seen + 1] = at .. ":" .. code end
gives("1:97|2:233|4:8364|7:128512", table.unpack(seen))

local function walk(s, lax) for _ in utf8.codes(s, lax) do end end
for _, bad in ipairs{"\x80", "\xc0\x80", "\xe0\x9f\xbf", "\xe2\x82", "\xfe\x80\x80\x80\x80\x80\x80", "\xff"} do
  gives("nil|2", utf8.len("a" .. bad, 1, -1, true))
  fails("invalid UTF-8 code", utf8.codepoint, bad)
  fails("invalid UTF-8 code", walk, "a" .. bad)
end
for _, code in ipairs{0xd800, 0xdfff, 0x110000, 0x3ffffff, 0x7fffffff} do
  local s = utf8.char(code)
  gives("nil|1", utf8.len(s))
  gives("1|" .. code, utf8.len(s, 1, -1, true), utf8.codepoint(s, 1, 1, true))
  fails("invalid UTF-8 code", walk, s)
  walk(s, true)
end

fails("value out of range", utf8.char, 0x80000000)
fails("initial position out of bounds", utf8.len, "a", 3)
fails("final position out of bounds", utf8.len, "a", 1, 2)
fails("out of bounds", utf8.codepoint, "a", 1, 2)
fails("position out of bounds", utf8.offset, "a", 1, 3)
fails("initial position is a continuation byte", utf8.offset, text, 1, 3)
