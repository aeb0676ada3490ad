local function sleeper()
  local guard <close> = setmetatable({}, { __close = function()
    print("closing") --@closing
  end })
  coroutine.yield()
end

local function stepper()
  coroutine.yield() --@first
  coroutine.yield() --@second
end

local function crasher()
  error("crashed")
end

local asleep, steps, dead = coroutine.create(sleeper), coroutine.create(stepper), coroutine.create(crasher)
coroutine.resume(asleep)
coroutine.resume(steps)
coroutine.resume(dead)
coroutine.close(asleep) --@stop
print(steps, dead)
