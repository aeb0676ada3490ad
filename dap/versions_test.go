package dap_test

import (
	"os"
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
)

// statement returns the line that the stop's frame points at, in the text that a client would show.
func statement(s *daptest.Session) string {
	frame := s.Frame()
	var text string
	if frame.Source.SourceReference > 0 {
		text = daptest.Ask[godap.SourceResponseBody](s, "source", args{"sourceReference": frame.Source.SourceReference}).Content
	} else {
		content, err := os.ReadFile(frame.Source.Path)
		s.Check(err)
		text = string(content)
	}
	return strings.TrimSpace(strings.Split(text, "\n")[frame.Line-1])
}

func continueTo(t *testing.T, s *daptest.Session, line string) {
	t.Helper()
	s.Continue()
	s.Await("stopped")
	want(t, statement(s), line)
}

// markerLine returns where the latest event has put a breakpoint.
func markerLine(t *testing.T, s *daptest.Session, b godap.Breakpoint) int {
	t.Helper()
	event := latest[godap.BreakpointEventBody](t, s).Breakpoint
	want(t, event.Id, b.Id)
	return event.Line
}

const halfModule = "local M = {}\nfunction M.half(n)\n  local h = n / 2 --@half\n  return h\nend\nreturn M\n"

func TestBreakpointBindsInEveryChunkThatHasItsFilesText(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"a bare name":        `load(io.open "half.lua":read "a", "half.lua")().half(4)`,
		"a label":            `load(io.open "half.lua":read "a", "=half.lua")().half(4)`,
		"a name used twice":  `local m = require "half" load("return 1", "@half.lua")() m.half(4)`,
		"other line endings": `load(io.open "half.lua":read "a":gsub("\n", "\r\n"), "@half.lua")().half(4)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Load(t, script)
			s.Write("half.lua", halfModule)
			s.Break("half")
			s.Run()
			s.WantStop("breakpoint", "half")
			want(t, s.Frame().Source.SourceReference, 0)
			s.Finish()
		})
	}
}

func TestBareNameWithAnotherTextIsNotTheFile(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `load("\n\nlocal other = 1", "half.lua")()`)
	s.Write("half.lua", halfModule)
	s.Break("half")
	s.Run()
	want(t, s.AwaitStopOrExit(), false)
}

func TestTransformedFileIsPendingAndThenStopsQuietly(t *testing.T) {
	t.Parallel()
	const typed = "local function add(a: number, b: number)\n  local sum: number = a + b --@sum\n  return sum\nend\nadd(1, 2)\n"
	for name, header := range map[string]string{"in place": `""`, "under a header": `"local header\nlocal more\n"`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Load(t, `load(`+header+` .. io.open "typed.txt":read "a":gsub(": number", ""), "@typed.txt")()`)
			s.Write("typed.txt", typed)
			b := s.Break("sum")[0]
			want(t, []any{b.Verified, b.Line, b.Message}, []any{false, 2, "it will bind when the file is loaded"})
			s.Run()
			s.Await("stopped")
			want(t, statement(s), "local sum = a + b --@sum")
			want(t, s.Frame().Source.Path != "", name == "in place")
			want(t, markerLine(t, s, b), 2)
			want(t, s.Output("important"), "")
		})
	}
}

func TestBreakpointBindsOnlyInItsFragmentOfATemplate(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local line = 0
for text in io.lines "page.html" do
  local code = text:match "<%%(.*)%%>"
  if code then load(("\n"):rep(line) .. code, "@page.html")() end
  line = line + 1
end`)
	path := s.Write("page.html", "<h1>\n<% a = 1 %>\n<p>\n<% b = 2 %>\n<% c = 3 %>\n")
	s.SetBreakpoints(path, args{"line": 3}, args{"line": 4})
	s.Run()
	s.Await("stopped")
	want(t, statement(s), "b = 2")
	want(t, len(s.Stop.HitBreakpointIds), 1)
	s.Finish()
}

const twoFunctions = `local function first(x)
  x = x + 1
  return x
end
local function second(x)
  x = x * 2 --@double
  return x
end
for i = 1, 4 do second(first(i)) end
`

func TestBreakpointStaysOnItsStatementThroughEditsAndARestart(t *testing.T) {
	t.Parallel()
	for name, resends := range map[string]bool{"sent on saving": true, "never sent again": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Load(t, twoFunctions)
			b := s.Break("double")[0]
			s.Run()
			s.WantStop("breakpoint", "double")
			for _, added := range []int{2, 5} {
				s.Write("main.lua", strings.Repeat("-- a note\n", added)+twoFunctions)
				if resends {
					again := s.Break("double")[0]
					want(t, []any{again.Id, again.Verified, again.Line, again.Message}, []any{b.Id, true, 6 + added, ""})
				}
				continueTo(t, s, "x = x * 2 --@double")
				if !resends {
					want(t, markerLine(t, s, b), 6+added)
				}
			}
			s.Step("next", "main.lua:7")
			want(t, strings.Count(s.Output("important"), "main.lua has changed on disk"), 2)
			s.Do("restart", nil)
			s.WantStop("breakpoint", "double")
			want(t, markerLine(t, s, b), 11)
		})
	}
}

func TestBreakpointThatIsSentAgainStaysOnALineThatWasChangedAndMoved(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, twoFunctions, "double")
	s.WantStop("breakpoint", "double")
	s.Write("main.lua", "-- a note\n"+strings.Replace(twoFunctions, "x * 2 --@", "x * 2 + 1 --@", 1))
	want(t, verified(s.Break("double")), []bool{true})
	continueTo(t, s, "x = x * 2 --@double")
}

func TestBreakpointOnALineThatIsNotRunningWaitsForTheRestart(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, twoFunctions, "double")
	s.WantStop("breakpoint", "double")
	s.Write("main.lua", strings.Replace(twoFunctions, "  x = x + 1\n", "  x = -x --@new\n  x = x + 2 --@changed\n", 1))
	set := s.Break("new", "changed", "double")
	want(t, verified(set), []bool{false, false, true})
	for i, b := range set[:2] {
		want(t, b.Line, 2+i)
		daptest.WantAll(t, b.Message, "after a restart")
	}
	continueTo(t, s, "x = x * 2 --@double")
	s.Do("restart", nil)
	s.WantStop("breakpoint", "new")
	s.Go("continue", "breakpoint", "changed")
}

func TestBreakpointFollowsItsStatementWhileTheFileDoesNotCompile(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, twoFunctions, "double")
	s.WantStop("breakpoint", "double")
	s.Write("main.lua", "local half typed =\n"+twoFunctions)
	b := s.Break("double")[0]
	want(t, []any{b.Verified, b.Line}, []any{true, 7})
	continueTo(t, s, "x = x * 2 --@double")
}

func TestBreakpointOfARemovedLineStopsNowhereElse(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, twoFunctions, "double")
	s.WantStop("breakpoint", "double")
	s.Write("main.lua", strings.Replace(twoFunctions, "  x = x * 2 --@double\n", "", 1))
	continueTo(t, s, "x = x * 2 --@double")
	s.Do("restart", nil)
	want(t, s.AwaitStopOrExit(), false)
	gone := latest[godap.BreakpointEventBody](t, s).Breakpoint
	want(t, []any{gone.Verified, gone.Message}, []any{false, "its line has been removed from the file"})
}

func TestEachVersionOfAReloadedFileHasItsTextAndBreakpoints(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
old = dofile "half.lua"
old.half(1) --@stop
new.half(2)
old.half(3)`)
	s.Write("half.lua", halfModule)
	s.Break("stop", "half")
	s.Run()
	s.WantStop("breakpoint", "stop")
	s.Write("half.lua", "-- one\n-- two\n"+strings.Replace(halfModule, "n / 2", "n // 2", 1))
	s.Console(`new = dofile "half.lua"`)
	continueTo(t, s, "local h = n / 2 --@half")
	want(t, s.Frame().Source.Sources[0].Path, s.Place("half").Path)
	s.Go("continue", "breakpoint", "half")
	continueTo(t, s, "local h = n / 2 --@half")
	s.Go("reverseContinue", "breakpoint", "half")
	s.Go("reverseContinue", "breakpoint", "half.lua:3")
	want(t, statement(s), "local h = n / 2 --@half")
	want(t, s.Output("important"), "")
}

func TestColumnBreakpointFollowsIndentation(t *testing.T) {
	t.Parallel()
	const loop = "for i = 1, 2 do\nlocal a = i; local b = a --@stop\nend\n"
	s := daptest.Load(t, loop)
	column := len("local a = i; ") + 1
	s.BreakWith("stop", args{"column": column})
	s.Run()
	s.WantStop("breakpoint", "stop")
	stoppedAt := s.Frame().Column
	s.Write("main.lua", "\n"+strings.Replace(loop, "\nlocal", "\n    local", 1))
	want(t, s.BreakWith("stop", args{"column": column + 4}).Column, column+4)
	s.Go("continue", "breakpoint", "main.lua:2")
	want(t, s.Frame().Column, stoppedAt)
}

func TestEveryBreakpointEchoesItsLine(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, "local a = 1\nlocal b = 2 --@b\n-- the end\n")
	lines := func(set []godap.Breakpoint) []int { return each(set, func(b godap.Breakpoint) int { return b.Line }) }
	main := s.Place("b").Path
	refused := s.SetBreakpoints(main, args{"line": 1, "condition": "a ="}, args{"line": 2, "hitCondition": "often"}, args{"line": 3}, args{"line": 99})
	want(t, verified(refused), []bool{false, false, false, false})
	want(t, lines(refused), []int{1, 2, 3, 99})
	want(t, lines(s.SetBreakpoints(main+".missing", args{"line": 4})), []int{4})
	want(t, lines(s.SetBreakpoints(s.Write("broken.lua", "\nlocal ="), args{"line": 2})), []int{2})
	s.Run()
	s.AwaitExit()
	want(t, lines(s.SetBreakpoints(main, args{"line": 2})), []int{2})
}
