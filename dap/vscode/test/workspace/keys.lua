local box = { ["a b"] = 1 }
local shelf = { [{}] = box }
box["a b"] = 2 --@second
print(shelf) --@stop
