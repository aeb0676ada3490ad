-- string.pack, unpack and packsize.
local function fails(expected, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(expected, 1, true), tostring(message))
end
local function gives(expected, ...)
  local got = table.pack(...)
  for i = 1, got.n do got[i] = tostring(got[i]) end
  assert(table.concat(got, "|") == expected, table.concat(got, "|"))
end

local pack, unpack, packsize = string.pack, string.unpack, string.packsize
gives("\1\2\0|\0\2\1|\255\254", pack("<i3", 0x201), pack(">I3", 0x201), pack(">h", -2))
for size = 1, 16 do
  local top = size < 8 and (1 << (8 * size - 1)) - 1 or math.maxinteger
  for _, format in ipairs{"<i" .. size, ">i" .. size} do
    for _, n in ipairs{0, -1, top, -top - 1} do gives(n .. "|" .. size + 1, unpack(format, pack(format, n))) end
    if size < 8 then fails("integer overflow", pack, format, top + 1) end
  end
end
gives("0.5|0.1|-inf|21", unpack("f>d=n", pack("f>d=n", 0.5, 0.1, -math.huge)))
gives("ab\0\2cdef\0\0", pack("z s1 c4", "ab", "cd", "ef"))
gives("ab|cd|ef\0\0|11", unpack("z s1 c4", "ab\0\2cdef\0\0"))
gives("\1\0\0\0\2\0\0\0\3\0\0\0", pack("<!4 b i4 b x Xi8", 1, 2, 3))
gives("9|16|10|0", packsize("bd"), packsize("!bd"), packsize("!2 bd"), packsize(""))
gives("3|4", unpack("b", "\1\2\3", -1))
gives("5|9", unpack("<!4 i4", "....\5\0\0\0", 2))

fails("unsigned overflow", pack, "B", -1)
fails("integral size (17) out of limits [1,16]", pack, "i17", 1)
fails("invalid format option 'y'", pack, "y")
fails("missing size for format option 'c'", pack, "c", "")
fails("invalid next option for option 'X'", pack, "Xz")
fails("format asks for alignment not power of 2", pack, "!4 i3", 1)
fails("string longer than given size", pack, "c1", "ab")
fails("string length does not fit in given size", pack, "s1", ("x"):rep(256))
fails("string contains zeros", pack, "z", "\0")
fails("bad argument #3 to 'string.pack' (number expected, got nil)", pack, "bb", 1)
fails("variable-length format", packsize, "s")
fails("format result too large", packsize, "c2000000000 c2000000000")
fails("data string too short", unpack, "s1", "\3ab")
fails("unfinished string for format 'z'", unpack, "z", "ab")
fails("initial position out of string", unpack, "", "ab", 4)
fails("9-byte integer does not fit into Lua Integer", unpack, "<i9", ("\1"):rep(9))
