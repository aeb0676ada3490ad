-- Finds a service's script on the search path, and runs it. The script returns its commands.
local path, name = ...
local file = assert(package.searchpath(name, path))
local script = assert(loadfile(file))
local commands = script(select(3, ...))
return commands
