-- Does one kind of work that is easily slow in a VM: lua slow_paths.lua KIND
local rows = {}
function rows.long_key()
  local t, absent = { [("p"):rep(100000)] = 1 }, ("q"):rep(100000)
  for _ = 1, 2e7 do local _ = t[absent] end
end
function rows.float_keys()
  local t, sum = {}, 0
  for i = 1, 1e6 do t[i + 0.5] = i end
  for i = 1, 1e6 do sum = sum + t[i + 0.5] end
end
function rows.float_division()
  local sum = 0
  for i = 1, 1e7 do sum = sum + i % 2.5 + i // 1.5 end
end
function rows.close()
  local object = setmetatable({}, { __close = function() end })
  for _ = 1, 5e6 do local _ <close> = object end
end
function rows.count_hook()
  local sum = 0
  debug.sethook(function() end, "", 100000)
  for i = 1, 5e7 do sum = sum + i % 7 end
end
function rows.time() for _ = 1, 3e6 do os.time() end end
function rows.seek()
  local file = io.open(arg[0])
  for i = 1, 3e5 do file:seek("set", i % 500); file:read(4) end
end
function rows.lpeg()
  local lpeg = require "lpeg"
  local word = lpeg.C(lpeg.R "az" ^ 1)
  for _ = 1, 1e6 do word:match "hello world" end
end
function rows.cjson()
  local cjson, value = require "cjson", { a = 1, b = "two", c = { 1, 2, 3 }, d = { e = true } }
  for _ = 1, 2e5 do cjson.decode(cjson.encode(value)) end
end
rows[arg[1]]()
