-- Loops, goto, comparisons and conversions in the VM.
local function turns(first, last, step)
  local seen = {}
  for i = first, last, step or 1 do
    seen[#seen + 1] = i
    if #seen > 5 then break end
  end
  return table.concat(seen, " ")
end
local max, min = math.maxinteger, math.mininteger
assert(turns(1, 3) == "1 2 3" and turns(3, 1) == "" and turns(3, 1, -1) == "3 2 1" and turns(1, 10, 4) == "1 5 9")
assert(turns(1, 2, 0.5) == "1.0 1.5 2.0" and turns(1.0, 2) == "1.0 2.0" and turns(1, 2.9) == "1 2")
assert(turns(max - 1, max) == (max - 1) .. " " .. max, "the index does not wrap")
assert(turns(min + 1, min, -1) == (min + 1) .. " " .. min and turns(1, min, min) == "1 " .. (min + 1))
assert(turns(max - 1, math.huge) == (max - 1) .. " " .. max and turns(1, -math.huge) == "" and turns(1, 0 / 0) == "")
assert(select(2, pcall(turns, 1, 2, 0)):find("'for' step is zero"))
assert(select(2, pcall(turns, 1, {})):find("bad 'for' limit %(number expected, got table%)"))

local odd = {}
for i = 1, 5 do
  if i % 2 == 0 then goto continue end
  odd[#odd + 1] = i
  ::continue::
end
assert(table.concat(odd) == "135")
local n = 0
repeat local done = n >= 2; n = n + 1 until done
assert(n == 3)

local function ops(a, b) return a // b, a % b end
for _, c in ipairs{{7, 2, 3, 1}, {-7, 2, -4, 1}, {7, -2, -4, -1}, {-7, -2, 3, -1}, {min, -1, min, 0}, {7.5, 2, 3.0, 1.5}} do
  local quotient, remainder = ops(c[1], c[2])
  assert(quotient == c[3] and remainder == c[4] and math.type(quotient) == math.type(c[3]))
end
assert(select(2, pcall(ops, 1, 0)):find("attempt to divide by zero"))
local function shifts(a, b) return a << b, a >> b end
assert(shifts(1, 63) == min and shifts(1, 64) == 0 and shifts(4, -1) == 2 and shifts(-1, min) == 0 and shifts(5, 0) == 5)
assert(select(2, shifts(-1, 1)) == max and select(2, shifts(-1, min)) == 0 and shifts(2.0, 1) == 4)
assert(select(2, pcall(shifts, 1.5, 1)):find("number %(local 'a'%) has no integer representation"))

local function less(a, b) return a < b, a <= b, a == b end
assert(less(max, 2.0 ^ 63) and not less(2.0 ^ 63, max) and select(3, less(min, -2.0 ^ 63)))
assert(not select(3, less(2 ^ 53, (1 << 53) + 1)) and less(2 ^ 53, (1 << 53) + 1))
assert(not select(2, less(0 / 0, 0 / 0)) and less("a\0b", "a\0c") and less("Z", "a") and select(3, less(0.0, -0.0)))
assert(select(3, less(("x"):rep(50), ("x"):rep(50))))
assert(1 .. 2 == "12" and 1.5 .. "" == "1.5" and 2 ^ 53 .. "" == "9.007199254741e+15" and "10" + 1 == 11)
assert(tonumber("ff", 16) == 255 and tonumber(" -z ", 36) == -35 and not tonumber("8", 8) and not tonumber("", 10))

-- Integer operators agree with the same operators on numerals, which take another path.
local edges = {0, 1, -1, 2, -3, 7, 63, 64, -64, math.maxinteger, math.mininteger}
for _, a in ipairs(edges) do
  local numeral = ("0x%x"):format(a)
  assert(~a == -1 - a and 1 << a == (a >= 0 and a < 64 and math.tointeger(2.0 ^ (a - 1)) or 0) * 2 + (a == 0 and 1 or 0))
  assert(a ^ 2 == numeral ^ 2 and math.type(a ^ 2) == "float")
  for _, b in ipairs(edges) do
    assert(b == 0 or a % b == numeral % b and a // b == numeral // b)
  end
end
