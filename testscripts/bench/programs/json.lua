-- Encodes and decodes a document with dkjson.
local json = require "dkjson"
local orders = {}
for i = 1, 2000 do
  orders[i] = {
    id = i, customer = {name = "Customer " .. i, address = ('%d "High" Street\nTown'):format(i)},
    paid = i % 3 == 0, total = i * 1.25, items = {{sku = "A-" .. i, count = i % 7}, {sku = "B-" .. i, count = 1}},
  }
end
local total = 0
for round = 1, 8 do
  local text = json.encode(orders, {indent = round % 2 == 0})
  total = total + #text + #json.decode(text)
end
print(total)
