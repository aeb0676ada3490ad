--- Bank accounts.
-- @module account
local account = {}

--- Moves money out of an account.
-- @tparam table from the account to charge
-- @tparam number amount how much, before the fee
-- @treturn number the new balance
function account.withdraw(from, amount)
  local fee, unused = 1, nil
  if amount > from.balance then
    error("insufficient funds")
  end
  from.balance = from.balance - amount - fee
  last_amount = amount
  return from.balance
end

return account
