-- Searches and rewrites a log with find, match, gmatch and gsub, and with patterns that are built on the fly.
local lines = {}
for i = 1, 400 do
  lines[i] = ("10.0.%d.%d - user%d [2024-03-%02d] \"GET /items/%d?page=%d\" %d  "):format(i % 7, i % 251, i % 13, i % 28 + 1, i * 37, i % 5, 200 + i % 3)
end
local text, total = table.concat(lines, "\n"), 0
for round = 1, 100 do
  for i, line in ipairs(lines) do
    local address, user, status = line:match("^([%d.]+) %- (%w+) %b[] \".-\" (%d+)")
    total = total + #address + #user + #status + #line:match("^%s*(.-)%s*$") + line:find("GET", 1, true)
    if line:find("/" .. i * 37 .. "%?page=%d") then total = total + 1 end
  end
  for word in text:gmatch("%a+") do total = total + #word end
  total = total + #text:gsub("(%w+)=(%w+)", "%2=%1") + #text:gsub("%u+", string.lower) + #text:gsub("user%d+", {user1 = round})
end
print(total)
