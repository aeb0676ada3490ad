-- Starts services, and remembers which have started.
local started, commands = {}, {}

function commands.launch(name, ...)
  node.spawn(name, ...)
  started[#started + 1] = name
  return name
end

function commands.list()
  return table.concat(started, " ")
end

return commands
