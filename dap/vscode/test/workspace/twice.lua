local session = tonumber(io.read())
local worker = coroutine.create(function() end)
local doubled = session * 2 --@doubled
print(doubled, worker) --@stop
