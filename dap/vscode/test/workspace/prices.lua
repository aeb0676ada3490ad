local price = 1
local order = { price = 10 }
order.price = order.price * 2 --@double
price = 5 --@five
local total = order.price + price
price = 6 --@asked
print(total, price) --@later
