-- Encodes and decodes a document whose content depends on the clock.
local json = require "dkjson"
local document = {}
for i = 1, 400 do document[i] = {id = i, at = os.clock(), tags = {"a", "b\n", tostring(i)}} end
for _ = 1, 3 do document = json.decode(json.encode(document, {indent = true})) end
assert(#document == 400)
