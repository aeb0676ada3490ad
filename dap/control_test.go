package dap_test

import (
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

// pauseAt pauses until that finds the program at a marker, which it may not have reached at first.
func pauseAt(s *daptest.Session, marker string) *protocol.StoppedBody {
	for {
		s.Do("pause", args{"threadId": 1})
		s.Await("stopped")
		if s.Where() == marker {
			return s.Stop
		}
		s.Continue()
	}
}

func TestPauseAndTerminateInterruptAnything(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"an empty loop":   `while true do end --@busy`,
		"a goto":          `::again:: goto again --@busy`,
		"tail calls":      "local function f() return f() end --@busy\nf()",
		"a loop of pcall": "while true do pcall(function()\n  repeat until false --@busy\nend) end",
		"a pattern":       `string.find(("a"):rep(50), ("a*"):rep(50) .. "b") --@busy`,
		"a finalizer":     "setmetatable({}, {__gc = function()\n  while true do end --@busy\nend}) collectgarbage()",
		"a hook":          "debug.sethook(function()\n  while true do end --@busy\nend, 'l')\nprint()",
		"io.read":         `io.read() --@busy`,
		"a child process": `os.execute("sleep 600") --@busy`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needUnix(t)
			s := daptest.Debug(t, script)
			want(t, pauseAt(s, "busy").Reason, "pause")
			s.WantValue("1 + 1", "2")
			s.Continue()
			s.Do("terminate", nil)
			s.AwaitExit()
		})
	}
}

func TestPauseStopsInTheRunningCoroutine(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, "coroutine.wrap(function()\n  while true do end --@busy\nend)()")
	want(t, pauseAt(s, "busy").ThreadId, 2)
}

func TestBlockedProgramIsReadOnlyUntilItsCallReturns(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local asked = 1
local line = io.read() --@busy
print(line) --@after`)
	for !pauseAt(s, "busy").ReadOnly {
		s.Continue()
	}
	want(t, s.Stack(1)[0].Name, "io.read")
	want(t, s.Console("asked + 1"), "2")
	s.WantRefusal("evaluate", args{"expression": "asked = 2", "context": "repl"}, "cannot be changed")
	s.Console(":input text")
	s.Step("next", "busy")
	want(t, s.Open("Locals")[0], `(return) = "text"`)
	s.Step("next", "after")
}

func TestRestartKeepsBreakpointsAndRunsTheNewText(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, "local version = 1\nprint(version) --@stop")
	id := s.Break("stop")[0].Id
	s.Run()
	s.WantStop("breakpoint", "stop")
	watch(s, args{"name": "version", "frameId": s.Frame().Id}, args{})
	s.Write("main.lua", "local version = 2\nprint(version, ...) --@stop")
	s.Do("restart", nil)
	want(t, s.WantStop("breakpoint", "stop").HitBreakpointIds, []int{id})
	s.WantValue("version", "2")
	s.Finish()

	s.Do("restart", args{"arguments": args{"program": "main.lua", "cwd": s.Dir, "args": []string{"again"}}})
	s.WantStop("breakpoint", "stop")
	s.Finish()
	want(t, s.Output(), "2\n2\tagain\n")
	want(t, latest[godap.BreakpointEventBody](t, s).Breakpoint.Id, id)
}

func TestTerminateEndsAStoppedProgramAndItsEvaluation(t *testing.T) {
	t.Parallel()
	s := stopAt(t, "print('never') --@stop")
	answered := s.Send("evaluate", args{"expression": "print('reading') io.read()", "context": "repl"})
	s.AwaitOutput("reading")
	s.Do("terminate", nil)
	s.AwaitExit()
	want(t, answered() != nil, true)
	want(t, s.Output(), "reading\n")
	s.Do("disconnect", nil)
	s.Check(s.Client.Close())
}
