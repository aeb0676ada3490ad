local queue = { head = 1 }
for i = 1, 150 do
  queue[i] = i
end
print(#queue) --@stop
