package dap_test

import (
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

const counting = `
local item = {name = "pen", tags = {"a"}}
for i = 1, 7 do
  local square = i * i --@body
end`

// valuesAtStops runs the program to its end, and returns what an expression was at each stop.
func valuesAtStops(s *daptest.Session, expression string) (values []string) {
	s.Run()
	for s.AwaitStopOrExit() {
		values = append(values, s.Evaluate("watch", expression).Result)
		s.Continue()
	}
	return values
}

func TestConditionsAndHitCounts(t *testing.T) {
	t.Parallel()
	for stops, fields := range map[string]args{
		"2 5":   {"condition": "i % 3 == 2 -- a comment"},
		"3":     {"hitCondition": "3"},
		"5 6 7": {"hitCondition": ">=5"},
		"3 6":   {"hitCondition": "%3"},
		"4":     {"condition": "i % 2 == 0", "hitCondition": "2"},
	} {
		t.Run(stops, func(t *testing.T) {
			t.Parallel()
			s := daptest.Load(t, counting)
			s.BreakWith("body", fields)
			want(t, valuesAtStops(s, "i"), strings.Fields(stops))
		})
	}
}

func TestFaultyBreakpointsSayWhy(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, counting)
	for reason, fields := range map[string]args{
		"syntax error in the condition":   {"condition": "i = 3"},
		"syntax error in the log message": {"logMessage": "{i +}"},
		"not like 3, >=3 or %3":           {"hitCondition": "%0"},
	} {
		b := s.BreakWith("body", fields)
		want(t, b.Verified, false)
		daptest.WantAll(t, b.Message, reason)
	}
	wantRows(t, valuesAtStops(s, "i"))
}

func TestFailingConditionStopsAndShowsItsError(t *testing.T) {
	t.Parallel()
	for reason, condition := range map[string]string{
		"attempt to index a nil value": "item.size.width > 1",
		"took too long":                "(function() while true do end end)()",
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			s := daptest.Load(t, counting)
			s.BreakWith("body", args{"condition": condition})
			s.Run()
			daptest.WantAll(t, s.WantStop("breakpoint", "body").Text, reason)
			daptest.WantAll(t, s.Output("important"), condition, reason)
		})
	}
}

func TestLogPointsPrintInOrderWithTheProgram(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local item = {name = "pen", tags = {"a"}}
for i = 1, 2 do
  print(i) --@print
end`)
	s.BreakWith("print", args{"logMessage": `{i}: {item.name} {item.tags} {#{1, "}"}} {} 100% {item.x.y}`})
	wantRows(t, valuesAtStops(s, "i"))
	const rest = `: pen {"a"} 2 {} 100% <attempt to index a nil value (field 'x')>` + "\n"
	want(t, s.Output(), "1"+rest+"1\n2"+rest+"2\n")
}

func TestColumnBreakpointsCountUTF16(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local function double(n) return n * 2 end
local a = "😀"; local b = double(1); b = 1 + double(a:len()) --@line`)
	at := s.Place("line")
	places := daptest.Ask[godap.BreakpointLocationsResponseBody](s, "breakpointLocations", args{"source": args{"path": at.Path}, "line": at.Line})
	want(t, each(places.Breakpoints, func(place godap.BreakpointLocation) int { return place.Column }), []int{1, 17, 38, 53})
	want(t, s.BreakWith("line", args{"column": 55}).Column, 53)
	s.Run()
	s.WantStop("breakpoint", "line")
	want(t, s.Frame().Column, 53)
	s.WantValue("b", "2")
	s.Finish()
}

func TestStatementOfSeveralLinesStopsOnce(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
print( --@stop
  1,
  2
)`)
	s.Finish()
}

func TestBreakpointIsMetWhenAnyOperandOnItsLineIsEvaluated(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
for i = 1, 2 do
  local a = i == 1 and
    tostring(i) or tonumber(i) --@both
  local b = i == 1 and "one"
    or "two" --@constants
  c = i == 1 or
    tostring(i) --@second
end`)
	s.Break("both", "constants", "second")
	s.Run()
	for _, marker := range []string{"both", "both", "constants", "second"} {
		s.WantStop("breakpoint", marker)
		s.Continue()
	}
	want(t, s.AwaitExit(), 0)
}

func TestFunctionBreakpoints(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("geometry.lua", `
local M = {}
function M.area(w, h)
  return w * h --@area
end
M.scale = function(n)
  return n --@scale
end
return M`)
	s.Write("main.lua", `
local function fact(n)
  return n <= 1 and 1 or n * fact(n - 1) --@fact
end
local Account, Other = {}, {}
function Account:deposit(n)
  return n --@deposit
end
function Other:deposit() end
local geometry = require "geometry"
fact(3)
Other:deposit()
Account:deposit(5)
geometry.area(2, 3)
geometry.scale(2)
local line = ("-"):rep(3) --@rep
os.time() --@time`)
	s.Launch()
	set := daptest.Ask[godap.SetBreakpointsResponseBody](s, "setFunctionBreakpoints", args{"breakpoints": []args{
		{"name": "fact", "condition": "n == 2"}, {"name": "Account:deposit"}, {"name": "M.area"}, {"name": "geometry.scale"},
		{"name": "string.rep"}, {"name": "os.time"}, {"name": "not a name"},
	}}).Breakpoints
	daptest.WantAll(t, set[6].Message, "f, M.f or Class:method")
	s.Run()
	for i, marker := range []string{"fact", "deposit", "area", "scale", "rep", "time"} {
		want(t, s.WantStop("function breakpoint", marker).HitBreakpointIds, []int{set[i].Id})
		top := s.Stack(1)[0]
		if marker == "rep" {
			want(t, top.Name, "string.rep")
			wantRows(t, daptest.Rows(s.Children(s.Find(top, "Locals").VariablesReference)), `(argument 1) = "-"`, "(argument 2) = 3")
		}
		s.Continue()
	}
	want(t, s.AwaitExit(), 0)
}

func watch(s *daptest.Session, variable args, fields args) {
	info := daptest.Ask[godap.DataBreakpointInfoResponseBody](s, "dataBreakpointInfo", variable)
	fields["dataId"] = info.DataId
	s.Do("setDataBreakpoints", args{"breakpoints": []args{fields}})
}

// Each change is the marker of a write, and the text of its stop.
var watches = map[string]struct {
	script  string
	parent  []string
	name    string
	changes []string
}{
	"a field that does not exist yet": {`
local account, other = {}, {}
other.balance = 1 --@stop
account.owner = "ada"
account.balance = 10 --@create
account.balance = 10
rawset(account, "balance", 10.0) --@rawset
for key in pairs(account) do account[key] = nil end --@remove
print(account)`, []string{"Locals", "account"}, "balance", []string{
		"create account.balance changed from nil to 10", "rawset account.balance changed from 10 to 10.0", "remove account.balance changed from 10.0 to nil",
	}},

	"an element under the table library": {`
local list = {1, 2}
print(list) --@stop
table.insert(list, 1, 9) --@insert
table.sort(list) --@sort
table.remove(list, 1) --@remove
table.move({7}, 1, 1, 1, list) --@move`, []string{"Locals", "list"}, "[1]", []string{
		"insert list[1] changed from 1 to 9", "sort list[1] changed from 9 to 1", "remove list[1] changed from 1 to 2", "move list[1] changed from 2 to 7",
	}},

	"a global": {`
mode = "a"
print(mode) --@stop
coroutine.wrap(function()
  mode = "b" --@coroutine
end)()
_G.mode = nil --@table`, []string{"Globals"}, "mode", []string{`coroutine mode changed from "a" to "b"`, `table mode changed from "b" to nil`}},

	"an upvalue": {`
local function counter()
  local count = 0
  return function()
    return count --@stop
  end, function()
    count = count + 1 --@add
  end
end
local get, add = counter()
local _, addOther = counter()
get() addOther() add() add()`, []string{"Upvalues"}, "count", []string{"add count changed from 0 to 1", "add count changed from 1 to 2"}},

	"a local": {`
local function sum(depth)
  local total = 0
  if depth == 1 then
    sum(2) --@stop
  end
  total = total + depth --@add
  local function reset()
    total = "none" --@reset
  end
  reset()
  total = tostring(depth) --@call
end
sum(1) sum(2)`, []string{"Locals"}, "total", []string{
		"add total changed from 0 to 1", `reset total changed from 1 to "none"`, `call total changed from "none" to "1"`,
	}},
}

func TestDataBreakpoints(t *testing.T) {
	t.Parallel()
	for name, test := range watches {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := stopAt(t, test.script)
			watch(s, args{"variablesReference": s.Find(s.Frame(), test.parent...).VariablesReference, "name": test.name}, args{})
			for _, change := range test.changes {
				marker, text, _ := strings.Cut(change, " ")
				want(t, s.Go("continue", "data breakpoint", marker).Text, text)
				words := strings.Fields(text)
				if marker != "sort" {
					s.WantValue(words[0], words[len(words)-1])
				}
			}
			s.Finish()
		})
	}
}

func TestDataBreakpointOnAnExpressionTakesACondition(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local limit <const> = 3
local world = {player = {hp = 5}}
for _ = 1, 5 do --@stop
  world.player.hp = world.player.hp - 1 --@hit
end`)
	for expression, reason := range map[string]string{"limit": "constant", "1 + 1": "not a variable or a field"} {
		info := daptest.Ask[godap.DataBreakpointInfoResponseBody](s, "dataBreakpointInfo", args{"name": expression, "frameId": s.Frame().Id})
		want(t, info.DataId, nil)
		daptest.WantAll(t, info.Description, reason)
	}
	watch(s, args{"name": "world.player.hp", "frameId": s.Frame().Id}, args{"condition": "world.player.hp == 1"})
	want(t, s.Go("continue", "data breakpoint", "hit").Text, "world.player.hp changed from 2 to 1")
	s.Finish()
}

func TestBreakpointsSetBeforeLaunchAreKept(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("main.lua", "print(1) --@stop")
	s.Initialize()
	answered := s.Send("setBreakpoints", args{"source": args{"path": s.Place("stop").Path}, "breakpoints": []args{{"line": 1}}})
	s.Launch()
	s.Check(answered())
	s.Catch(protocol.FilterUncaught)
	s.Run()
	s.WantStop("breakpoint", "stop")
}

func TestAConditionOnAOneLineLoopSeesItsVariable(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local t = {}
for i = 1, 3 do t[i] = i end --@count
for _, v in ipairs(t) do t.last = v end --@list`)
	s.SetBreakpoints(s.Place("count").Path,
		args{"line": s.Place("count").Line, "condition": "i > 2"}, args{"line": s.Place("list").Line, "logMessage": "v={v}"})
	s.Run()
	s.WantStop("breakpoint", "count")
	s.WantValue("#t", "2")
	s.Finish()
	want(t, s.Output("console"), "v=1\nv=2\nv=3\n")
}
