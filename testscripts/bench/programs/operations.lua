-- Times every library function and every kind of instruction, to find cliffs. It prints nanoseconds and the code
-- for each one whose code has the first argument in it. The second argument is the seconds that each may take.
local wanted, budget = arg[1] or "", tonumber(arg[2] or 0.03)

local prelude = [[
local scratch, script = ...
local int, float, zero, word, line = 12345, 1234.5, 0, "hello", "The quick brown fox jumps over the lazy dog, 12 times"
local text, other = line:rep(100), line:rep(100)
local accents = ("héllo wörld €"):rep(4)
local list, words, record, empty = {}, {}, { x = 1, y = 2, z = 3 }, {}
for i = 1, 100 do list[i], words[i] = i * 37 % 101, "w" .. i * 37 % 101 end
local sparse, mixed = { [1000] = 1, [2000] = 2, [-5] = 3 }, { [0.5] = 1, [true] = 2, [text] = 3, [print] = 4, [record] = 5 }
local function nothing() end
local function same(x) return x end
local function many(...) return ... end
local function tail(x) return same(x) end
local function less(x, y) return x < y end
local meta = { __tostring = function() return word end, __pairs = function() return next, record end, __name = "thing" }
for event in ("add sub mul div mod pow idiv band bor bxor shl shr unm bnot concat len eq lt le call index newindex close"):gmatch "%a+" do
  meta["__" .. event] = same
end
local object, twin = setmetatable({}, meta), setmetatable({}, meta)
local child = setmetatable({}, { __index = setmetatable({}, { __index = record }) })
local proxy = setmetatable({}, { __index = list, __newindex = list, __len = function() return 100 end })
local weak, finalized = { __mode = "k" }, { __gc = nothing }
local function yielder() while true do coroutine.yield() end end
local thread, wrapped = coroutine.create(yielder), coroutine.wrap(yielder)
coroutine.resume(thread)
local function counter() return zero end
local packed, dumped = string.pack("<i4dz", 1, 2, word), string.dump(tail)
local date = { year = 2020, month = 2, day = 3 }
local null = assert(io.open("/dev/null", "w"))
local file = assert(io.open(scratch, "w+"))
file:write(("12.5 " .. line .. "\n"):rep(2000)):seek "set"
local function again(x) if not x then file:seek "set" end end
local function hooked(mask, count, f) debug.sethook(nothing, mask, count); f(); debug.sethook() end
local function sums() local sum = 0; for i = 1, 200 do sum = sum + i % 7 end end
local function calls() for i = 1, 200 do same(i) end end
local v
]]

local operations = [[
v = int + i
v = float * i
v = i / int
v = i % int
v = i % -int
v = i // int
v = i // -int
v = i % float
v = i % -float
v = float * i // 3
v = float ^ 2
v = float ^ 0.5
v = float ^ 1.7
v = 2 ^ (i & 31)
v = -float
v = i & int | 3 ~ i
v = i << 3 >> zero
v = 8.0 & i
v = ~i
v = "10" + i
v = word .. i
v = word .. float
v = word .. word .. word
v = text .. word
v = #list + #word
v = #sparse
v = i < float
v = i == float
v = word < line
v = text < other
v = text == other
v = file == null
v = record.x
v = record.absent
v = child.x
v = list[50]
v = list[50.0 + zero]
v = sparse[2000]
v = mixed[0.5]
v = mixed[true]
v = mixed[print]
v = mixed[record]
v = mixed[text]
v = mixed[other]
v = record[text]
v = proxy[50]
v = word.len
v = file.read
record.x = i
sparse[2000] = i
mixed[0.5] = i
mixed[text] = i
proxy[50] = i
record[i] = 1; record[i - 1] = nil
empty[i + 0.5] = i
empty[#empty + 1] = i
empty["key" .. i] = i
global = i
v = {}
v = { i, i, i }
v = { x = i, y = i, z = i, w = i }
v = { many(i, i, i) }
v = {}; v.x, v.y, v.z = i, i, i
v = {}; v[1], v[2], v[3] = i, i, i
v = function() return i end
nothing()
v = tail(i)
v = many(i, i, i)
for _ = 1, 3 do end
for _ = 1, 6, 2 do end
for _ = 1.0, 3 do end
for _ = 1, float / 400 do end
for _ in pairs(record) do end
for _ in pairs(list) do end
for _ in ipairs(list) do end
for _ in ipairs(proxy) do end
for _ in pairs(object) do end
for _ in nothing do end
local _ <close> = object
v = object + i
v = object & i
v = object .. word
v = word .. object
v = -object
v = ~object
v = #object
v = object < twin
v = object < 1
v = 1 < object
v = object == twin
v = object.x
v = object[i]
object.x = i
v = object(i)
v = (function() return object(i) end)()
hooked("", 1000, sums)
hooked("", 1000, calls)
hooked("l", 0, sums)
hooked("cr", 0, calls)
assert(i, word)
collectgarbage "count"
collectgarbage "isrunning"
v = getmetatable(object)
v = setmetatable({}, meta)
v = setmetatable({}, weak)
v = setmetatable({}, finalized)
v = load "return 1"
v = load(dumped)
v = loadfile(script)
dofile(script)
v = next(record)
v = next(list, 50)
pcall(nothing)
pcall(error, word)
pcall(error, record)
pcall(function() return record.absent.x end)
pcall(function() return i < record end)
pcall(function() return i // zero end)
pcall(string.rep)
pcall(io.read, "x")
xpcall(nothing, same)
xpcall(error, same, word)
xpcall(error, debug.traceback, word)
v = rawequal(i, int)
v = rawget(record, "x")
v = rawget(record, text)
v = rawlen(list)
rawset(record, "x", i)
v = require "string"
v = select("#", i, i)
v = select(2, i, i)
v = tonumber "12345"
v = tonumber "1234.5"
v = tonumber("ff", 16)
v = tonumber(word)
v = tostring(i)
v = tostring(i + 0.1)
v = tostring(true)
v = tostring(record)
v = tostring(object)
v = type(i)
warn "@off"
v = coroutine.create(nothing)
coroutine.wrap(nothing)()
coroutine.resume(thread)
wrapped()
coroutine.close(coroutine.create(nothing))
v = coroutine.status(thread)
v = coroutine.running()
v = coroutine.isyieldable()
v = debug.gethook()
v = debug.getinfo(1, "l")
v = debug.getinfo(1, "Sl")
v = debug.getinfo(1)
v = debug.getinfo(same, "L")
v = debug.getlocal(1, 2)
debug.setlocal(1, 2, int)
v = debug.getmetatable(object)
debug.setmetatable(object, meta)
v = debug.getregistry()
v = debug.getupvalue(counter, 1)
debug.setupvalue(counter, 1, 0)
v = debug.upvalueid(counter, 1)
debug.upvaluejoin(counter, 1, counter, 1)
v = debug.getuservalue(file, 1)
v = debug.setuservalue(file, i, 1)
debug.sethook()
v = debug.traceback()
v = math.abs(-i)
v = math.ceil(float)
v = math.floor(float)
v = math.max(i, int)
v = math.min(float, i)
v = math.fmod(i, 7)
v = math.fmod(i, float)
v = math.modf(float)
v = math.sqrt(i)
v = math.sin(i)
v = math.cos(i)
v = math.tan(i)
v = math.asin(1 / i)
v = math.acos(1 / i)
v = math.atan(i)
v = math.atan(i, float)
v = math.exp(1 / i)
v = math.log(i)
v = math.log(i, 2)
v = math.log(i, 10)
v = math.deg(i)
v = math.rad(i)
v = math.random()
v = math.random(100)
math.randomseed(i)
v = math.tointeger(float)
v = math.type(i)
v = math.ult(i, int)
v = line:byte(5)
v = line:byte(1, 20)
v = string.char(65, 66)
v = string.dump(tail)
v = line:find("lazy", 1, true)
v = text:find("cat", 1, true)
v = line:find "%d+"
v = line:match "(%a+), (%d+)"
v = line:match "^%s*(.-)%s*$"
v = line:match "%f[%w]l%w+"
v = line:match "%bqx"
v = line:find(i .. "%d")
for _ in line:gmatch "%a+" do end
v = line:gsub("o", "0")
v = line:gsub("(%a)(%a+)", "%2%1")
v = line:gsub("%a+", record)
v = line:gsub("%a+", same)
v = ("%d"):format(i)
v = ("%5s|%-8s"):format(word, word)
v = ("%x %c"):format(i, 65)
v = ("%.2f"):format(i / 7)
v = ("%g"):format(i / 7)
v = ("%.17g"):format(i / 7)
v = ("%e"):format(i / 7)
v = ("%a"):format(i / 7)
v = ("%q"):format(line)
v = ("%s %p"):format(object, record)
v = line:len()
v = line:lower()
v = text:upper()
v = word:rep(5)
v = ("x"):rep(1000)
v = word:rep(100, ",")
v = text:reverse()
v = line:sub(5, 5)
v = line:sub(5, 15)
v = text:sub(5)
v = string.pack("<i4dz", i, float, word)
v = string.packsize "<i4d"
v = string.unpack("<i4dz", packed)
v = table.concat(words, ",")
v = table.concat(list, ",")
v = table.concat(proxy, ",")
table.insert(list, i); table.remove(list)
table.insert(list, 1, i); table.remove(list, 1)
table.move(list, 1, 100, 1, {})
table.move(proxy, 1, 99, 2)
v = table.pack(i, i, i)
v = table.unpack(list, 1, 3)
v = table.unpack(list)
v = table.unpack(proxy)
table.sort(table.move(list, 1, 100, 1, {}))
table.sort(table.move(words, 1, 100, 1, {}))
table.sort(table.move(list, 1, 100, 1, {}), less)
table.sort(table.move(list, 1, 100, 1, {}), math.ult)
v = utf8.char(233, 8364)
v = utf8.codepoint(accents, 1, -1)
for _ in utf8.codes(accents) do end
v = utf8.len(accents)
v = utf8.len(text)
v = utf8.offset(accents, 20)
v = os.clock()
v = os.time()
v = os.time(date)
v = os.difftime(i, int)
v = os.date("%Y-%m-%d %H:%M:%S", i)
v = os.date("*t", i)
v = os.getenv "HOME"
v = os.setlocale()
v = os.remove "/nonexistent"
v = os.rename("/nonexistent", "/nonexistent")
v = package.searchpath("absent", "/nonexistent/?.lua")
v = io.type(file)
v = io.output()
io.open(scratch):close()
for _ in io.lines(script) do end
null:write(word)
null:write(word, i, "\n")
null:write(text)
null:write(word):flush()
null:setvbuf "full"
again(file:read(4))
again(file:read "l")
again(file:read("n", "l"))
file:seek "set"; for _ in file:lines() do end
file:seek "set"; v = file:read "a"
file:seek("set", i % 500); v = file:read(4)
v = file:seek()
]]

local scratch, script = os.tmpname(), os.tmpname()
assert(io.open(script, "w")):write("return 1\n"):close()
for code in operations:gmatch "[^\n]+" do
  if code:find(wanted, 1, true) then
    local make = assert(load(prelude .. "return function(n) for i = 1, n do " .. code .. " end end", "=operation"))
    local count, best, spent = 16, math.huge, 0
    while spent < budget or best == math.huge do
      local run = make(scratch, script)
      collectgarbage()
      local start = os.clock()
      run(count)
      local took = os.clock() - start
      spent = spent + took
      if took < budget / 8 then count = count * 2 else best = math.min(best, took / count) end
    end
    print(("%.1f\t%s"):format(best * 1e9, code))
  end
end
os.remove(scratch)
os.remove(script)
