-- Answers late.
local commands = {}

function commands.wait(seconds)
  node.sleep(seconds) --@sleep
  return "waited"
end

return commands
