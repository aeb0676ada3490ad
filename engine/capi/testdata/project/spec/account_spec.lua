local account = require "account"

describe("withdraw", function()
  it("charges a fee #passing", function()
    local savings = {balance = 10}
    assert.are.equal(6, account.withdraw(savings, 3)) --@passing
  end)

  it("is seen by spies #passing", function()
    local withdraw = spy.on(account, "withdraw")
    account.withdraw({balance = 10}, 1)
    assert.spy(withdraw).was.called(1)
    withdraw:revert()
  end)

  it("refuses an overdraft #passing", function()
    assert.has_error(function() account.withdraw({balance = 1}, 3) end, "insufficient funds")
  end)

  it("is free #failing", function()
    local savings = {balance = 10}
    assert.are.equal(7, account.withdraw(savings, 3)) --@failing
  end)

  it("needs an account #broken", function()
    account.withdraw(nil, 3)
  end)

  pending("pays interest")
end)
