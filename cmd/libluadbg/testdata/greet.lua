local vm = debug.getregistry()._CANCHORS and "luadbg" or "stock" --@first
local greeting = "hello from " .. vm
print(greeting) --@print
