-- Keeps an account for each of its arguments. A deposit to any other name is an error, to try the debugger on.
local accounts, commands = {}, {}
for _, owner in ipairs {...} do
  accounts[owner] = {balance = 0}
end

function commands.deposit(owner, amount)
  local account = accounts[owner] --@find
  account.balance = account.balance + amount --@add
  return account.balance --@answer
end

return commands
