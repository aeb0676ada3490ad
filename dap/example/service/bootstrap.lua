-- The first service. It starts the launcher, has that start the rest, and shows how a call can end.
local PATIENCE <const> = 3600 -- seconds; enough to sit at a breakpoint

local function try(what, ...)
  local _, result = pcall(node.call, ...)
  print(what .. ": " .. result:match "[^\n]*")
end

local function start()
  node.spawn "launcher" --@boot
  node.call(PATIENCE, "launcher", "launch", "bank", "ann", "bob")
  node.call(PATIENCE, "launcher", "launch", "clock")
  node.call(PATIENCE, "launcher", "launch", "cache")

  try("a reply", PATIENCE, "bank", "deposit", "ann", 10)
  try("an error", PATIENCE, "bank", "deposit", "eve", 10)
  try("a timeout", 0.05, "clock", "wait", PATIENCE)
  try("a memory limit", PATIENCE, "cache", "fill", 1000000)
  try("and afterwards", PATIENCE, "cache", "fill", 100)
  try("a missing script", PATIENCE, "launcher", "launch", "nowhere")
  try("running", PATIENCE, "launcher", "list")
end

return {start = start}
