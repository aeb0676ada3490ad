-- Uses Debian's compiled modules. The output must be the same on luadbg and on the reference.
local lpeg, re, cjson, lfs = require "lpeg", require "re", require "cjson", require "lfs"

local function fold(left, operator, right) return operator == "+" and left + right or left * right end
local sum = lpeg.P {
  lpeg.Cf(lpeg.V "product" * lpeg.Cg(lpeg.C "+" * lpeg.V "product") ^ 0, fold),
  product = lpeg.Cf(lpeg.V "atom" * lpeg.Cg(lpeg.C "*" * lpeg.V "atom") ^ 0, fold),
  atom = lpeg.R "09" ^ 1 / tonumber + "(" * lpeg.V(1) * ")",
}
print(sum:match "2*(3+4)+100", sum:match(("(1+"):rep(50) .. "1" .. (")"):rep(50)))
print(#re.gsub(("word "):rep(5000), "%a+", string.upper), re.match("a=1,b=2", "({%a} '=' {%d} ','?)*"))
print(pcall(lpeg.match, lpeg.Cmt("a", function() error("from a capture") end), "a"))
print(pcall(lpeg.P, {lpeg.V "missing"}))

local decoded = cjson.decode '{"list":[1,2.5,null,"\\u00e9"],"nested":{"yes":true}}'
print(decoded.list[2], decoded.list[3] == cjson.null, decoded.nested.yes, cjson.encode(decoded.list))
print(pcall(cjson.decode, "[1,"))
print(pcall(cjson.encode, {print}))

local path = os.tmpname()
local file = assert(io.open(path, "w"))
print(file:write "12345" == file, lfs.lock(file, "w"), lfs.unlock(file), file:write "678" == file, file:close())
print(lfs.attributes(path, "size"), os.remove(path), pcall(lfs.lock, file, "w"))
print(lfs.chdir "project", io.open "account.lua":read(), require "term".isatty(io.stdout))
