-- Splits source text into tokens and counts them: strings, library calls and tables.
local settings = {trace = false}
local source = ("local total = price * (1 + rate) - discount(customer, 250)\n"):rep(200)

local function scan(at)
  local c = source:sub(at, at) --@hot at > #source + 1 or source == ""
  if c == "@" then
    error("a stray character") --@never
  elseif settings.trace then
    print(c) --@never
  end
  if c == " " or c == "\n" then return nil, at + 1 end
  local word = source:match("^[%w_]+", at)
  return {kind = word and "word" or "symbol", text = word or c}, at + #(word or c)
end

local function main()
  local counts = {}
  for _ = 1, 300 do
    local tokens, at, token = {}, 1, nil
    while at <= #source do
      token, at = scan(at)
      if token then table.insert(tokens, token) end
    end
    for _, t in ipairs(tokens) do counts[t.text] = (counts[t.text] or 0) + 1 end
  end
  return counts.price
end

print(main()) --@whole
