for turn = 1, 3 do
  print("turn " .. turn) --@stop
end
