local c = require "probe"

local function callback(word)
  print(word) --@callback
end
pcall(c.call, callback, "from C")
c.segfault() --@crash
