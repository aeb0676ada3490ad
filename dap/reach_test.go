package dap_test

// These tests are about the variables and globals around a function that it does not capture.

import (
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

func completionsOf(s *daptest.Session, text string) string {
	targets := daptest.Ask[godap.CompletionsResponseBody](s, "completions", args{"text": text, "column": len(text) + 1}).Targets
	return strings.Join(each(targets, func(item godap.CompletionItem) string { return item.Label }), " ")
}

func TestFunctionWithoutGlobalsHasItsChunksEnvironment(t *testing.T) {
	t.Parallel()
	for name, setUp := range map[string]string{
		"load":        `local pure = loadfile("plugin.lua", "t", env)()`,
		"setupvalue":  `local chunk = loadfile("plugin.lua") debug.setupvalue(chunk, 1, env) local pure = chunk() chunk = nil`,
		"upvaluejoin": `local chunk = loadfile("plugin.lua") debug.upvaluejoin(chunk, 1, function() return env end, 1) local pure = chunk()`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Load(t, `
who, whoElse = "host", "host"
local env = {who = "plugin"}
`+setUp+`
collectgarbage()
pure(1) pure(2)
print(who, env.who)`)
			path := s.Write("plugin.lua", "return function(a)\n  a = a + 1 --@log\n  return a --@stop\nend")
			s.SetBreakpoints(path, args{"line": 2, "logMessage": "log {who}"}, args{"line": 3, "condition": "who == 'plugin' and a == 3"})
			s.Run()
			s.WantStop("breakpoint", "stop")
			s.WantValue("who, a", `"plugin", 3`)
			daptest.WantAll(t, s.Output("console"), "log plugin")
			wantRows(t, s.Open("Globals"), `who = "plugin"`)
			want(t, completionsOf(s, "who"), "who")
			s.Console("who = 'edited'")
			s.Finish()
			want(t, s.Output("stdout"), "host\tedited\n")
		})
	}
}

func TestLostEnvironmentIsRefusedAndNotKeptAlive(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
who = "host"
local pure = loadfile("plugin.lua", "t", setmetatable({}, {__gc = function() print("collected") end}))()
collectgarbage() collectgarbage()
pure(1)`)
	s.Write("plugin.lua", "return function(a)\n  return a --@stop\nend")
	s.Break("stop")
	s.Run()
	s.WantStop("breakpoint", "stop")
	want(t, s.Output("stdout"), "collected\n")
	s.WantValue("a + 1", "2")
	s.WantRefusal("evaluate", args{"expression": "who"}, "out of reach")
	s.WantRefusal("evaluate", args{"expression": "who = 1", "context": "repl"}, "out of reach")
	daptest.WantAll(t, s.Open("Globals")[0], "out of reach")
}

func TestUncapturedLocalEnvironment(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
who = "host"
local _ENV = {who = "local"}
local function pure(a)
  return a --@stop
end
pure(1)`)
	s.BreakWith("stop", args{"condition": "who == 'local'"})
	s.Run()
	s.WantStop("breakpoint", "stop")
	s.WantValue("who", `"local"`)
}

func TestUncapturedLocalIsReadFromTheFrameThatMadeTheFunction(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local limit = 1 --@first
local function factory() return function(a)
  return a --@stop
end end
local f = factory()
f(1)
limit = 2 --@second
coroutine.wrap(f)(2)
local limit = limit * 10
print(limit)`)
	s.BreakWith("stop", args{"condition": "limit == 2"})
	s.Run()
	s.WantStop("breakpoint", "stop")
	s.WantValue("a, limit", "2, 2")
	want(t, completionsOf(s, "lim"), "limit")
	want(t, daptest.Ask[protocol.Answer](s, protocol.RequestWhy, args{"name": "limit"}).Entries[0].Location.Line, s.Place("second").Line)
	s.Console("limit = 3")
	s.Finish()
	want(t, s.Output(), "30\n")
}

func TestUncapturedLocalCanBeWatched(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local count = 1
local function f()
  return --@stop
end
f()
count = 2 --@write
print(count)`)
	info := daptest.Ask[godap.DataBreakpointInfoResponseBody](s, "dataBreakpointInfo", args{"name": "count"})
	s.Do("setDataBreakpoints", args{"breakpoints": []args{{"dataId": info.DataId}}})
	s.Go("continue", "data breakpoint", "write")
}

// Each probe is called with the value that x had for it. The debugger must give that or refuse, and refuse only where told.
func TestUncapturedLocalIsNeverAnotherCallsOrAnotherTurns(t *testing.T) {
	t.Parallel()
	const probe = "function(truth, uncertain)\n return truth --@stop\n end"
	for name, test := range map[string]struct {
		script string
		stops  int
	}{
		"a callback in each call": {`local function run(x) local p = PROBE; p(x) end run(1) run(2)`, 2},
		"a callback in each turn": {`for x = 1, 3 do local p = PROBE; p(x) end`, 3},
		"an earlier turn":         {`local p for x = 1, 2 do if p then p(x - 1, true) end p = PROBE end`, 1},
		"an earlier turn, later":  {`local ps = {} for x = 1, 2 do ps[x] = PROBE; ps[1](1, x == 2) end`, 2},
		"a turn of goto":          {`local p, n = nil, 0 ::top:: n = n + 1 local x = n if p then p(1, true) return end p = PROBE goto top`, 1},
		"declared before a loop":  {`local x, ps = 7, {} for i = 1, 2 do ps[i] = PROBE; ps[1](7) end`, 2},
		"an earlier call":         {`local function run(x, p) if p then p(1, true) end return PROBE end run(2, run(1))`, 1},
		"an outer call":           {`local function run(x, p) if p then p(1) else run(2, PROBE) end end run(1)`, 1},
		"an inner call":           {`local function run(x) local p = PROBE if x == 2 then return p end run(2)(2, true) end run(1)`, 1},
		"an ended block":          {`local p do local x = 1 p = PROBE end local x = 2 p(1, true)`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Debug(t, "x = 'global' "+strings.Replace(test.script, "PROBE", probe, 1), "stop")
			for range test.stops {
				s.WantStop("breakpoint", "stop")
				if s.Evaluate("watch", "uncertain").Result == "true" {
					s.WantRefusal("evaluate", args{"expression": "x"}, "'x' is out of reach")
					s.WantRefusal("evaluate", args{"expression": "x = 0", "context": "repl"}, "'x' is out of reach")
				} else {
					s.WantValue("x == truth", "true")
				}
				s.Continue()
			}
			s.AwaitExit()
		})
	}
}

func TestLocalOfAChunksEarlierRunIsOutOfReach(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `local chunk = loadfile("chunk.lua") chunk(2, chunk(1))`)
	s.Write("chunk.lua", "local x, earlier = ...\nlocal function f()\n  return --@stop\nend\nif earlier then earlier() end\nreturn f")
	s.Break("stop")
	s.Run()
	s.WantStop("breakpoint", "stop")
	s.WantRefusal("evaluate", args{"expression": "x"}, "'x' is out of reach")
}
