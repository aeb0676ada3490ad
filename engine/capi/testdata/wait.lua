-- Waits in socket.select, on a loopback port that nobody connects to, with three coroutines suspended.
local socket = require "socket"

local server, workers = assert(socket.bind("127.0.0.1", 0)), {}
for id = 1, 3 do
  workers[id] = coroutine.create(function()
    coroutine.yield() --@waiting
  end)
  coroutine.resume(workers[id])
end
print "listening"
socket.select({server}, nil, 50) --@select
