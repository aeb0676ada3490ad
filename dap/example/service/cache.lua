-- Builds as many entries as it is asked for, or as its memory limit allows.
local commands = {}

function commands.fill(count)
  local entries = {}
  for i = 1, tonumber(count) do
    entries[i] = {key = i} --@fill
  end
  return #entries
end

return commands
