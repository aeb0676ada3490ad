package dap_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
)

func TestValuesShowAsLiterals(t *testing.T) {
	t.Parallel()
	s := stopAt(t, "return --@stop")
	for expression, shown := range map[string]string{
		`"größe 日本 😀"`:         `"größe 日本 😀"`,
		`"a\n\t\"\\\0001\255"`: `"a\n\t\"\\\x001\xFF"`,
		`"\27[31m\u{202E}"`:    `"\x1B[31m\u{202E}"`,
		"3":                    "3",
		"3.0":                  "3.0",
		"0.1 + 0.2":            "0.30000000000000004",
		"-0.0":                 "-0.0",
		"1e100":                "1e+100",
		"math.mininteger":      "-9223372036854775808",
		"-1/0":                 "-inf",
		`{1, 2, x = {3}}`:      "{1, 2, x = {…}}",
		`{["end"] = true}`:     `{["end"] = true}`,
		"{f = print}":          "{f = function}",
		"print":                "native function print",
		"1, nil, 'a'":          `1, nil, "a"`,
		`setmetatable({x = 1}, {__name = "Point"})`: "Point {x = 1}",
	} {
		s.WantValue(expression, shown)
	}
	daptest.WantAll(t, s.Evaluate("hover", "io.stdout").Result, "FILE*")
}

func TestKeysAndShadowedLocalsDiffer(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local x = 1
local x = 2
local keys = {[1] = "integer", ["1"] = "string", [1.5] = "float", [true] = "boolean", ["a b"] = "words"}
print(x) --@stop`)
	wantRows(t, s.Open("Locals")[:2], "x (shadowed) = 1", "x = 2")
	wantRows(t, s.Open("Locals", "keys"), `[1] = "integer"`, `[1.5] = "float"`, `["1"] = "string"`, `["a b"] = "words"`, `[true] = "boolean"`)
	for _, child := range s.Children(s.Find(s.Frame(), "Locals", "keys").VariablesReference) {
		s.WantValue(child.EvaluateName, child.Value)
	}
}

func TestMetamethodsHarmNothing(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local calls = 0
local function trap(f)
  return setmetatable({raw = 1}, {__tostring = f, __index = f, __pairs = f, __len = f})
end
local failing = trap(function() error("broken", 0) end)
local endless = trap(function() while true do end end)
local counting = trap(function() calls = calls + 1 return "call " .. calls end)
print(calls) --@stop`)
	for name, text := range map[string]string{"failing": "<broken>", "endless": "<the evaluation took too long, and was given up>", "counting": `"call 1"`} {
		rows := s.Children(s.Find(s.Frame(), "Locals", name).VariablesReference)
		wantRows(t, names(rows), "raw", "(metatable)", "(tostring)")
		want(t, rows[2].Value, text)
	}
	s.Finish()
	want(t, s.Output(), "0\n")
}

func TestHugeValuesArePaged(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local list, map, text = {name = "big"}, {}, ("x"):rep(1000):rep(100000)
for i = 1, 1000000 do list[i] = i end
for i = 1, 20000 do map["key" .. i] = i end
print(#list) --@stop`)
	list := s.Find(s.Frame(), "Locals", "list")
	table := s.Find(s.Frame(), "Locals", "map")
	text := s.Find(s.Frame(), "Locals", "text")
	daptest.WantAll(t, list.Value, "{1, 2, 3,", "(1000001 entries)")
	daptest.WantAll(t, text.Value, `"xxx`, "(100000000 bytes)")
	want(t, len(list.Value)+len(table.Value)+len(text.Value) < 1000, true)
	want(t, []int{list.IndexedVariables, list.NamedVariables, table.IndexedVariables}, []int{1_000_000, 1, 20_000})

	page := func(v godap.Variable, start int) []godap.Variable {
		return s.Children(v.VariablesReference, args{"filter": "indexed", "start": start, "count": 2})
	}
	wantRows(t, daptest.Rows(page(list, 999_999)), "[1000000] = 1000000")
	wantRows(t, daptest.Rows(page(list, 2_000_000)))
	wantRows(t, daptest.Rows(s.Children(list.VariablesReference, args{"filter": "named"})), `name = "big"`)
	wantRows(t, names(page(text, text.IndexedVariables-1)), "[99999745..100000000]")

	// A client that never pages still reaches every entry.
	seen := map[string]bool{}
	for reference := table.VariablesReference; reference != 0; {
		rows := s.Children(reference)
		want(t, len(rows) <= 10_001, true)
		for _, row := range rows {
			seen[row.Name] = true
			reference = row.VariablesReference
		}
	}
	want(t, len(seen), 20_000+len([]string{"(more)"}))

	s.WantRefusal("evaluate", args{"expression": "text", "context": "clipboard"}, ":save")
	s.Console(":save whole.txt text")
	saved, err := os.Stat(filepath.Join(s.Dir, "whole.txt"))
	s.Check(err)
	want(t, saved.Size(), 100_000_000)
	s.WantRefusal("evaluate", args{"expression": ":save main.lua text", "context": "repl"}, "exists")
}

func TestCyclesOpenAndCopy(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local node = {1, "two", ["a b"] = {0.5}}
node.self = node
print(node) --@stop`)
	want(t, s.Find(s.Frame(), "Locals", "node", "self", "self", "[2]").Value, `"two"`)
	want(t, s.Evaluate("clipboard", `{1, "two", ["a b"] = {0.5}}`).Result, "{\n  1,\n  \"two\",\n  [\"a b\"] = {\n    0.5,\n  },\n}")
	daptest.WantAll(t, s.Evaluate("clipboard", "node").Result, "t[1].self = t[1]")
}

func TestScopes(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
zebra, apple = 1, 2
local outer = "up"
local function f(a, ...)
  return outer --@stop
end
debug.sethook(function() end, "r", 1000)
return (function() return f(1, "x", "y") end)()`)
	wantRows(t, each(s.Scopes(s.Frame()), func(scope godap.Scope) string {
		return scope.Name + map[bool]string{true: " (expensive)"}[scope.Expensive]
	}), "Locals", "Upvalues", "Globals (expensive)", "Error handlers", "CallInfo (expensive)")
	wantRows(t, s.Open("Locals"), "a = 1", `... = "x", "y"`)
	wantRows(t, s.Open("Upvalues"), `outer = "up"`)
	wantRows(t, s.Open("Globals")[:2], "apple = 2", "zebra = 1")
	daptest.WantAll(t, strings.Join(s.Open("CallInfo"), "\n"),
		"pc = 1", "instruction = GETUPVAL", "stack window = [", "tail call", "vararg", "hook mask = return", "every 1000")
	want(t, s.Open("CallInfo", "registers")[0], "R0 a = 1")
}

func TestFunctionsHaveUsefulNames(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local Shop, M = {}, {}
local function leaf()
  return --@stop
end
function Shop:buy() return leaf() end
M.checkout = function() Shop:buy() end
local handlers = {onClick = function() pcall(M.checkout) end}
local object = setmetatable({}, {__index = function() handlers.onClick() end})
string.gsub("a", ".", function() return object.x end) --@anonymous`)
	wantRows(t, frameNames(s.Stack(1)),
		"leaf (tail call)", "M.checkout", "pcall", "onClick", "__index", "function <"+s.Label("anonymous")+">", "string.gsub", "main chunk")
}

func TestFunctionValueLeadsToItsSourceAndUpvalues(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local rate = 0.2
local function tax(amount, ...) --@tax
  return amount * rate
end
print(tax) --@stop`)
	want(t, s.Find(s.Frame(), "Locals", "tax").Value, "function tax(amount, ...) at "+s.Label("tax"))
	want(t, s.Open("Locals", "tax")[1], "rate = 0.2")
	rows := daptest.Ask[struct {
		Variables []struct{ ValueLocationReference int }
	}](s, "variables",
		args{"variablesReference": s.Find(s.Frame(), "Locals").VariablesReference}).Variables
	at := daptest.Ask[godap.StackFrame](s, "locations", args{"locationReference": rows[1].ValueLocationReference})
	want(t, s.Marker(at.Source, at.Line), "tax")
}

func TestDeepStacksArePagedAndCapped(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local function descend(n)
  if n == 0 then
    return 0 --@stop
  end
  return 1 + descend(n - 1)
end
descend(5000)`)
	want(t, len(s.Stack(1)), 1000)
	page := func(start int) godap.StackTraceResponseBody {
		return daptest.Ask[godap.StackTraceResponseBody](s, "stackTrace", args{"threadId": 1, "startFrame": start, "levels": 20})
	}
	want(t, page(0).TotalFrames, 5002)
	wantRows(t, frameNames(page(5000).StackFrames), "descend", "main chunk")
	wantRows(t, frameNames(page(6000).StackFrames))
	want(t, slices.Contains(each(s.Stack(1), func(frame godap.StackFrame) int { return frame.Id }), 0), false)
}
