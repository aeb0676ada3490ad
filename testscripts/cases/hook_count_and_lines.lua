-- Hooks see the same events however many instructions lie between them.
local meta = { __lt = function(a, b) return a.n < b.n end, __index = function(_, k) return k end, __close = function() end }
local function twice(x) return x + x end
local function tail(x) return twice(x) end
local function work()
  local sum, a, b = 0, setmetatable({ n = 1 }, meta), setmetatable({ n = 2 }, meta)
  for i = 1, 9 do
    local _ <close> = a
    if a < b and i % 2 == 0 then sum = sum + tail(i) else sum = sum - a[i] end
    for _, v in ipairs { i, math.abs(i) } do sum = sum + v end
    for _ in function(_, k) if not k then return 1 end end do sum = sum + 1 end
    repeat sum = sum + 1 until sum % 3 == 0
  end
end

for _, mask in ipairs { "", "l", "r", "crl" } do
  -- With both line and count events, the reference repeats some lines.
  for _, count in ipairs(mask:find "l" and { 0 } or { 53, 97, 211 }) do
    local events, digest = 0, 0
    debug.sethook(function(event)
      events = events + 1
      digest = (digest * 31 + #event + debug.getinfo(2, "l").currentline) % 1000003
    end, mask, count)
    work()
    debug.sethook()
    print(mask, count, events, digest)
  end
end
