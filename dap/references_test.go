package dap_test

// These tests check that a row stands for its variable, whatever its label, and that whole values read back.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

const oddKeys = `
local inf, long = "a local", ("k"):rep(300)
local keys = {io.stdout, math.huge, -math.huge, coroutine.running(), {}, {}, print, function() end, long .. 1, long .. 2,
  0.1, 1e300, math.mininteger, true, false, "", "end", "(metatable)", "[1]", 1, "a\0\255", "x @0x1", "plain"}
local t = {}
for i, key in ipairs(keys) do t[key] = i end --@fill
print(#keys) --@stop
for i, key in ipairs(keys) do
  assert(t[key] == -i, i)
  t[key] = 0 --@write
end`

func TestEveryEntryCanBeSetWatchedAndAskedAbout(t *testing.T) {
	t.Parallel()
	s := stopAt(t, oddKeys)
	parent := s.Find(s.Frame(), "Locals", "t").VariablesReference
	rows := s.Children(parent)
	want(t, len(slices.Compact(slices.Sorted(slices.Values(names(rows))))), 23)
	var watches []args
	for _, row := range rows {
		if row.EvaluateName != "" {
			s.WantValue(row.EvaluateName, row.Value)
		}
		child := args{"variablesReference": parent, "name": row.Name}
		answer := daptest.Ask[protocol.Answer](s, protocol.RequestWrites, child)
		want(t, []any{answer.Value, answer.Entries[0].Location.Line}, []any{row.Value, s.Place("fill").Line})
		watches = append(watches, args{"dataId": daptest.Ask[godap.DataBreakpointInfoResponseBody](s, "dataBreakpointInfo", child).DataId})
	}
	for _, row := range rows {
		s.Do("setVariable", args{"variablesReference": parent, "name": row.Name, "value": "nil"})
	}
	s.Console("keys[5].changed = true collectgarbage()")
	for _, row := range rows {
		s.Do("setVariable", args{"variablesReference": parent, "name": row.Name, "value": "-" + row.Value})
	}
	s.WantRefusal("setVariable", args{"variablesReference": parent, "name": "[error('ran')]", "value": "1"}, "not a variable or a field")
	s.Do("setDataBreakpoints", args{"breakpoints": watches})
	for range rows {
		s.Go("continue", "data breakpoint", "write")
	}
	s.Finish()
}

func TestEvaluateNameEvaluatesToItsRow(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local co = coroutine.create(function(x, ...) coroutine.yield() end)
coroutine.resume(co, {"the coroutine's"}, "extra")
local queue = {{1}, {2}, {3}}
local function f(x, ...)
  local x, debug, select = {"inner"}, "no library", "no function"
  local object = setmetatable({}, {kind = "meta"})
  local _ENV = {_ENV = "a field", x = "a global", co = co, queue = queue, table = table}
  return x --@stop
end
f({"outer"}, "a", {"b"})`)
	checked := 0
	var check func(reference, depth int)
	check = func(reference, depth int) {
		for _, row := range s.Children(reference) {
			if row.EvaluateName != "" {
				s.WantValue(row.EvaluateName, row.Value)
				checked++
			}
			if row.VariablesReference != 0 && depth > 0 {
				check(row.VariablesReference, depth-1)
			}
		}
	}
	for _, scope := range []string{"Locals", "Upvalues", "Globals"} {
		check(s.Find(s.Frame(), scope).VariablesReference, 4)
	}
	want(t, checked > 30, true)
	check(s.Evaluate("repl", "table.remove(queue)").VariablesReference, 1)
	check(s.Evaluate("watch", "x or queue -- a comment").VariablesReference, 1)
}

func TestUpvalueOfAFunctionValueCanBeSet(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local function counter() local n, fixed <const> = 0, {} return function() return n, #fixed end end
local get, step = counter(), 5
print((get())) --@stop`)
	get := s.Find(s.Frame(), "Locals", "get").VariablesReference
	s.Do("setVariable", args{"variablesReference": get, "name": "n", "value": "step + 1"})
	s.WantRefusal("setVariable", args{"variablesReference": get, "name": "fixed", "value": "1"}, "const variable 'fixed'")
	s.Finish()
	want(t, s.Output(), "6\n")
}

func TestConstAndCloseVariablesCannotBeAssigned(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local captured <const>, uncaptured <const>, folded <const> = {}, {}, 1
local function f()
  do local free <const> = {} end
  local own <const>, closed <close>, free = {}, nil, 1
  return captured --@stop
end
f()`)
	for _, name := range []string{"captured", "uncaptured", "folded", "own", "closed"} {
		reason := "const variable '" + name + "'"
		s.WantRefusal("evaluate", args{"expression": name + " = 2", "context": "repl"}, reason)
		s.WantRefusal("evaluate", args{"expression": "(function() " + name + " = 2 end)()", "context": "repl"}, reason)
		s.WantRefusal("setExpression", args{"expression": name, "value": "2"}, reason)
	}
	for name, scope := range map[string]string{"captured": "Upvalues", "folded": "Upvalues", "own": "Locals", "closed": "Locals"} {
		s.WantRefusal("setVariable", args{"variablesReference": s.Find(s.Frame(), scope).VariablesReference, "name": name, "value": "2"}, "const variable")
		want(t, slices.Contains(s.Find(s.Frame(), scope, name).PresentationHint.Attributes, "readOnly"), true)
	}
	s.Console("free, own.x = 2, 3")
	s.WantValue("free, own.x", "2, 3")
}

func TestWholeValuesReadBack(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local values, shared, Class = {}, {"shared"}, {kind = "class"}
Class.__index = Class
for i = 1, 300 do values.long = {v = i, next = values.long} end
for i = 1, 30 do local wide = {} for j = 1, 49 do wide[j] = j end wide[50] = values.wide values.wide = wide end
for i = 1, 300 do values.keyed = setmetatable({[values.keyed or 1] = i}, {}) end
values.graph = {shared, shared, [shared] = setmetatable({}, Class), object = setmetatable({}, Class)}
values.graph.self = values.graph
values.scalars = {math.mininteger, math.maxinteger, 1/0, -1/0, 0/0, -0.0, 2^53, 0.1, "\0001\r\255\u{202E}", [1/0] = 1, [math.mininteger] = 2, false}
values.library = setmetatable({print, string.format, math}, {__index = _G})
local function same(a, b, paired)
  if type(a) ~= "table" or a == b then return math.type(a) == math.type(b) and (a == b or a ~= a and b ~= b) end
  if paired[a] or type(b) ~= "table" then return paired[a] == b end
  paired[a] = b
  for k, v in next, a do
    local other = k
    if type(k) == "table" then repeat other = next(b, other ~= k and other or nil) until type(other) == "table" end
    if not same(k, other, paired) or not same(v, rawget(b, other), paired) then return false end
  end
  return same(getmetatable(a), getmetatable(b), paired)
end
print(values) --@stop`)
	for _, name := range []string{"long", "wide", "keyed", "graph", "scalars", "library"} {
		s.Console(fmt.Sprintf(":save %s.lua values.%[1]s", name))
		s.Write(name+".copy", "return "+s.Evaluate("clipboard", "values."+name).Result)
		want(t, s.Console(fmt.Sprintf("'%s', same(values.%[1]s, dofile'%[1]s.lua', {}), same(values.%[1]s, dofile'%[1]s.copy', {})", name)), `"`+name+`", true, true`)
	}

	s.WantRefusal("evaluate", args{"expression": ":save partial.lua {n = 1, f = same}", "context": "repl"}, "not the whole value", "function same")
	want(t, s.Console("dofile'partial.lua'.n"), "1")
	s.WantRefusal("evaluate", args{"expression": "dofile'partial.lua'.f()", "context": "repl"}, "not copied: function same")
	s.WantRefusal("evaluate", args{"expression": ":save none.lua same", "context": "repl"}, "cannot be written")
	_, err := os.Stat(filepath.Join(s.Dir, "none.lua"))
	want(t, os.IsNotExist(err), true)
}
