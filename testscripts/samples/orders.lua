-- A small shop that bills its orders side by side. One order fails: find out why.
--
--   luadbg testscripts/samples/orders.lua
--
-- Type ":catch" to stop at errors that are caught, press c, and there press w for why.

local zones = {
  EU = { tax = 0.20, postage = 490 },
  US = { tax = 0.07, postage = 690 },
  UK = { tax = 0.20, postage = 590 },
}

local zone_of = { DE = "EU", FR = "EU", US = "US", GB = "GB" }

local function new_order(id, name, country, items)
  local buyer = { name = name, zone = zones[zone_of[country]] }
  return { id = id, buyer = buyer, items = items }
end

local function price(order)
  local net, count = 0, 0
  for _, item in ipairs(order.items) do
    net = net + item.cents * item.qty
    count = count + item.qty
    coroutine.yield("stock", item.sku)
  end
  local discount = count >= 3 and net // 10 or 0
  net = net - discount
  local tax = net * order.buyer.zone.tax
  return math.floor(net + tax) + order.buyer.zone.postage
end

local function report(err)
  return "could not bill: " .. tostring(err)
end

local function bill(order)
  local ok, total = xpcall(price, report, order)
  if ok then
    coroutine.yield("payment", total)
    print(("order %d: %.2f"):format(order.id, total / 100))
  else
    print(("order %d: %s"):format(order.id, total))
  end
end

local function serve(orders)
  local jobs = {}
  for i, order in ipairs(orders) do
    jobs[i] = { thread = coroutine.create(bill), order = order }
  end
  while #jobs > 0 do
    local job = table.remove(jobs, 1)
    assert(coroutine.resume(job.thread, job.order))
    if coroutine.status(job.thread) ~= "dead" then
      jobs[#jobs + 1] = job
    end
  end
end

local function item(sku, cents, qty)
  return { sku = sku, cents = cents, qty = qty }
end

local orders = {
  new_order(1041, "Ines", "DE", { item("mug", 1250, 2) }),
  new_order(1042, "Omar", "US", { item("tea", 480, 3), item("pot", 3900, 1) }),
  new_order(1043, "Ada", "GB", { item("tea", 480, 2), item("tin", 990, 1) }),
  new_order(1044, "Luc", "FR", { item("cup", 700, 4), item("tea", 480, 1), item("tin", 990, 1) }),
}

print(("billing %d orders"):format(#orders))
local ok, err = pcall(serve, orders)
print(ok and "done" or err)
