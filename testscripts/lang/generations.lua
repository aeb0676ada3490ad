-- Every way to store a new object into an old one, with minor collections in between.
collectgarbage "generational"

local serial = 0
local function fresh()
  serial = serial + 1
  return { serial, "text " .. serial }
end
local function intact(v, expected) return v[1] == expected and v[2] == "text " .. expected end

-- Collects, and then fills whatever was freed with other objects.
local function minor()
  collectgarbage "step"
  for i = 1, 20 do local _ = { -i, "other " .. i } end
  collectgarbage "step"
end

-- Makes everything old, stores, collects, and reads back. Twice, since a barrier must go up again.
local function check(store, load)
  collectgarbage()
  for _ = 1, 2 do
    store()
    local expected = serial
    minor()
    assert(intact(load(), expected))
  end
end

do -- fields, elements and keys
  local t, key = { false, field = false, [0.5] = false, [100] = false }, {}
  for _, k in ipairs { 1, "field", 0.5, 100, key, "absent", ("long"):rep(20), 2 } do
    check(function() t[k] = fresh() end, function() return t[k] end)
    check(function() rawset(t, k, fresh()) end, function() return t[k] end)
  end
  check(function() t.field = fresh() end, function() return t.field end)
  check(function() t[1] = fresh() end, function() return t[1] end)
  check(function() GLOBAL = fresh() end, function() return GLOBAL end)
  local set = { a = nil, b = nil }
  check(function() set[next(set) or 1] = nil; set[fresh()] = true end, function() return (next(set)) end)
  local names = { a = nil, b = nil }
  collectgarbage()
  names["new" .. serial] = 1
  minor()
  assert(next(names) == "new" .. serial)
end

do -- a constructor that a collection interrupts
  local t = { collectgarbage(), fresh(), (fresh()) }
  minor()
  assert(intact(t[3], serial))
end

do -- parts that grow, with no object stored
  local t = {}
  for i = 1, 40 do
    t[i], t[-i] = i, i
    if i % 8 == 0 then minor() end
  end
  for i = 1, 40 do assert(t[i] == i and t[-i] == i) end
end

do -- large tables, of which only the written parts are scanned
  local list, map = {}, {}
  for i = 1, 3000 do list[i], map[-i] = false, false end
  for _, i in ipairs { 1, 28, 29, 1500, 3000 } do
    check(function() list[i] = fresh() end, function() return list[i] end)
    check(function() map[-i] = fresh() end, function() return map[-i] end)
  end
  check(function() table.insert(list, 1, fresh()); table.move(list, 1, 1, 2000); list[1] = false end, function() return list[2000] end)
  check(function() table.move({ fresh() }, 1, 1, 700, list) end, function() return list[700] end)
end

do -- metatables
  local t = {}
  check(function() setmetatable(t, fresh()) end, function() return getmetatable(t) end)
  local file = io.tmpfile()
  local methods = getmetatable(file)
  check(function() debug.setmetatable(file, fresh()) end, function() return getmetatable(file) end)
  debug.setmetatable(file, methods):close()
end

do -- upvalues
  local function cell()
    local v
    return function() v = fresh() end, function() return v end
  end
  local set, get = cell()
  check(set, get)
  check(function() debug.setupvalue(get, 1, fresh()) end, get)
  check(function()
    local v = fresh()
    debug.upvaluejoin(get, 1, function() return v end, 1)
  end, get)
  local iterator = ("abc"):gmatch "."
  check(function() debug.setupvalue(iterator, 2, fresh()) end, function() return (select(2, debug.getupvalue(iterator, 2))) end)

  -- One that grows old while it is open, and is closed over a new value.
  check(function()
    local v
    get = function() return v end
    collectgarbage()
    v = fresh()
  end, function() return get() end)
end

do -- coroutines
  local set, get
  local co = coroutine.create(function()
    local v
    set, get = function() v = fresh() end, function() return v end
    while true do v = coroutine.yield() or fresh() end
  end)
  coroutine.resume(co)
  check(set, get)
  check(function() coroutine.resume(co) end, get)
  check(function() coroutine.resume(co, fresh()) end, get)
  check(function() debug.setlocal(co, 1, 1, fresh()) end, get)
  check(function()
    local v = fresh()
    debug.sethook(co, function() return v end, "l")
  end, function() return debug.gethook(co)() end)
end

do -- old weak tables lose new garbage in a minor collection, and keep the rest
  for _, size in ipairs { 0, 2000 } do
    local values, keys = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })
    for i = 1, size do values[i], keys[-i] = i, i end
    local old = {}
    collectgarbage()
    local kept = fresh()
    local function fill()
      values[1], values[2], values.field = {}, kept, {}
      local link = {}
      keys[{}], keys[link], keys[kept], keys[old] = 1, fresh(), link, {}
    end
    fill()
    minor()
    assert(values[1] == nil and values[2] == kept and values.field == nil)
    assert(intact(keys[keys[kept]], serial) and type(keys[old]) == "table")
    local count = 0
    for _ in pairs(keys) do count = count + 1 end
    assert(count == size + 3)
  end
end

do -- a minor collection runs the finalizers of new garbage, the last first
  local order = {}
  local meta = { __gc = function(o) order[#order + 1] = o[1] end }
  collectgarbage()
  collectgarbage "stop"
  for i = 1, 3 do setmetatable({ i }, meta) end
  minor()
  collectgarbage "restart"
  assert(table.concat(order) == "321")
end

do -- a local of a suspended coroutine, written through an upvalue
  local set
  local get = coroutine.wrap(function()
    local held
    set = function(v) held = v end
    while true do coroutine.yield(held) end
  end)
  get()
  collectgarbage "stop" -- so that the object is still new when it is stored
  check(function() set(fresh()) end, get)
  collectgarbage "restart"
end
