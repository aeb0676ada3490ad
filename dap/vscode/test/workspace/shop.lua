local function worker(name)
  local done = 0
  while true do
    local job = coroutine.yield(done) --@wait
    done = done + job.size
  end
end

local pool = {}
for i = 1, 3 do
  pool[i] = coroutine.create(worker)
  coroutine.resume(pool[i], "packer " .. i)
end

local function label(order)
  local log <close> = setmetatable({}, { __name = "Log", __close = function() end })
  local name = order.customer.name --@name
  return name .. ", " .. order.customer.address.city:upper()
end

local function report(err)
  return "cannot ship: " .. err
end

local ship = coroutine.wrap(function(order)
  local text = label(order)
  return text
end)

local order = { id = 7, customer = { name = "Ada", adress = { city = "Bern" } } } --@order
print(xpcall(ship, report, order)) --@guard
