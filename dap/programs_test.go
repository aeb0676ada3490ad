package dap_test

import (
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestStopsAndStepsInsideDkjson(t *testing.T) {
	t.Parallel()
	library := testenv.NeedFile(t, "/usr/share/lua/5.4/dkjson.lua", "lua-dkjson")
	s := daptest.Load(t, `
local json = require "dkjson"
local document = json.decode('{"name": "luadbg", "tags": [10, 20]}') --@decode
print(document.tags[2])`, args{"path": "/usr/share/lua/5.4/?.lua"})
	s.Mark("scantable", library, "local function scantable")
	first := s.SetBreakpoints(library, args{"line": s.Place("scantable").Line + 1, "condition": `what == "array"`})[0]
	s.Mark("store", library, "tbl[n] = val1")
	s.Run()
	s.Await("stopped")
	if frame := s.Frame(); frame.Name != "scantable (tail call)" || frame.Line != first.Line {
		t.Fatalf("stopped in %s at line %d", frame.Name, frame.Line)
	}
	wantRows(t, s.Open("Locals")[:4], `what = "array"`, `closechar = "]"`, `str = "{\"name\": \"luadbg\", \"tags\": [10, 20]}"`, "startpos = 28")
	for steps := 0; s.Where() != "store" && steps < 50; steps++ {
		s.Do("next", args{"threadId": 1})
		s.Await("stopped")
	}
	daptest.WantAll(t, strings.Join(s.Open("Locals"), "\n"), "val1 = 10\n", "n = 1\n", "tbl = {}\n")
	s.Step("stepOut", s.Marker(&godap.Source{Name: "dkjson.lua"}, luaCaller(s).Line))
	wantRows(t, s.Open("Locals")[:2], "(return) = {10, 20}", "(return 2) = 36")
	s.Finish()
	want(t, s.Output(), "20\n")
}

func luaCaller(s *daptest.Session) godap.StackFrame { return s.Stack(s.Stop.ThreadId)[1] }
