package dap_test

import (
	"testing"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

const twoNotes = "-- one\n-- two\n"

func TestUnsavedTextStandsForItsFile(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, twoFunctions)
	b := s.Break("double")[0]
	s.Run()
	s.WantStop("breakpoint", "double")
	file := args{"path": s.Place("double").Path}

	s.Do(protocol.RequestUnsaved, args{"source": file, "text": twoNotes + twoFunctions})
	continueTo(t, s, "x = x * 2 --@double")
	want(t, markerLine(t, s, b), 8)
	want(t, s.Frame().Source.Origin, "as loaded")
	want(t, s.Output("important"), "") // nothing has changed on disk

	s.Do(protocol.RequestUnsaved, args{"source": file})
	continueTo(t, s, "x = x * 2 --@double")
	want(t, markerLine(t, s, b), 6)
	want(t, s.Frame().Source.SourceReference, 0)
}

func TestBreakpointSetInUnsavedTextKeepsItsStatementThroughARestart(t *testing.T) {
	t.Parallel()
	for _, ending := range []string{"still unsaved", "saved", "reverted"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			s := daptest.Debug(t, twoFunctions, "double")
			s.WantStop("breakpoint", "double")
			path := s.Place("double").Path
			s.Do(protocol.RequestUnsaved, args{"source": args{"path": path}, "text": twoNotes + twoFunctions})
			s.SetBreakpoints(path, args{"line": 4})
			continueTo(t, s, "x = x + 1")

			if ending == "saved" {
				s.Write("main.lua", twoNotes+twoFunctions)
			}
			if ending != "still unsaved" {
				s.Do(protocol.RequestUnsaved, args{"source": args{"path": path}})
			}
			s.Do("restart", nil)
			s.Await("stopped")
			want(t, statement(s), "x = x + 1")
			want(t, s.Frame().Source.SourceReference > 0, ending == "still unsaved")
		})
	}
}

func TestBreakpointsCanBringTheTextThatTheyAreCountedIn(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, twoFunctions, "double")
	s.WantStop("breakpoint", "double")
	file := args{"path": s.Place("double").Path}
	s.Do("setBreakpoints", args{"source": file, "breakpoints": []args{{"line": 4}}, "unsaved": args{"text": twoNotes + twoFunctions}})
	continueTo(t, s, "x = x + 1")
	s.Do("setBreakpoints", args{"source": file, "breakpoints": []args{{"line": 6}}, "unsaved": args{}})
	continueTo(t, s, "x = x * 2 --@double")
}

func TestOnlyAFileHasUnsavedText(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, twoFunctions, "double")
	s.WantStop("breakpoint", "double")
	s.Do(protocol.RequestUnsaved, args{"source": args{"path": s.Place("double").Path}, "text": ""})
	s.WantRefusal(protocol.RequestUnsaved, args{"source": s.Frame().Source, "text": ""}, "only a file")
}
