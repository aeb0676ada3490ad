-- Decodes 1 MB of JSON arg[1] times, and prints the processor time of one round in nanoseconds.
local cjson = require "cjson"

local records, size = {}, 0
while size < 1000000 do
  local id = #records + 1
  records[id] = ('{"id":%d,"name":"user %d","email":"user%d@example.com","active":%s,"score":%d.25,' ..
    '"tags":["alpha","beta","g%d"],"position":{"x":%d,"y":-%d}}'):format(id, id, id, id % 3 == 0, id, id % 50, id, id)
  size = size + #records[id] + 1
end
local text = "[" .. table.concat(records, ",") .. "]"

local rounds, start = tonumber(arg[1]), os.clock()
for _ = 1, rounds do
  assert(cjson.decode(text)[#records].position.x == #records)
end
print((os.clock() - start) / rounds * 1e9)
