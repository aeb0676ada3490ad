local function first(turn)
  local square = turn * turn --@square
  return square --@stop
end

local function second(turn)
  return turn + 100
end

for turn = 1, 3 do
  print(first(turn), second(turn))
end
