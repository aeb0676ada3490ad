local x = 10

local function other()
  local secret = 1 --@secret
  return secret
end

local function bump()
  local x = x + 1 --@shadow
  return x * other() --@stop
end

print(bump())
