local name = ... --@first
local counts = {}

return function(word)
  if word == "fail" then
    return counts.missing.field --@fail
  elseif word == "exit" then
    os.exit(5)
  elseif word == "child" then
    return io.popen "echo child has [$LD_PRELOAD$LUADBG_HOST$LUADBG_LISTEN]":read "l"
  end
  local loud = shout(word) --@shout
  local time = coroutine.yield() --@ask
  counts[word] = (counts[word] or 0) + 1 --@count
  return ("%s %d at %d in %s"):format(loud, counts[word], time, name) --@answer
end
