package dap_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

// written returns the arguments that place an expression where some text starts in a marked line.
func written(s *daptest.Session, marker, text, expression string) args {
	place := s.Place(marker)
	content, err := os.ReadFile(place.Path)
	s.Check(err)
	line := strings.Split(string(content), "\n")[place.Line-1]
	column := len([]rune(line[:strings.Index(line, text)])) + 1
	return args{"expression": expression, "name": expression, "context": "hover", "source": args{"path": place.Path}, "line": place.Line, "column": column}
}

func hover(s *daptest.Session, marker, text, expression string) string {
	return daptest.Ask[godap.EvaluateResponseBody](s, "evaluate", written(s, marker, text, expression)).Result
}

const shadowing = `
local x = 1 --@outer
theirs, gone, later, key = "global", "global", "global", "global"
local function other(theirs, ...) return theirs, ... end --@other
local function f(t, ...) --@f
  local s = "größe" local x = x + 1 --@both
  do local gone = 5 end --@gone
  local u = {key = x, x, function() return t end} --@key
  print(x, t.n, key) --@stop
  local later = x --@later
end
f({n = 7})`

func TestNamesMeanWhatTheyMeanWhereTheyAreWritten(t *testing.T) {
	t.Parallel()
	s := stopAt(t, shadowing)
	want(t, hover(s, "both", "x + 1", "x"), "1")
	want(t, hover(s, "both", "x = x", "x"), "2")
	want(t, hover(s, "outer", "x", "x"), "1")
	want(t, hover(s, "stop", "t.n", "t.n"), "7")
	want(t, hover(s, "stop", "key", "key"), `"global"`)
	want(t, hover(s, "key", "t end", "t.n"), "7")
	for marker, name := range map[string]string{"other": "theirs", "gone": "gone", "later": "later"} {
		for _, request := range []string{"evaluate", protocol.RequestWhy, protocol.RequestWrites} {
			s.WantRefusal(request, written(s, marker, name, name), "'"+name+"' is out of reach from this frame")
		}
	}
	s.WantRefusal("evaluate", written(s, "other", "... end", "..."), "out of reach")
	s.WantRefusal("evaluate", written(s, "key", "key", "key"), "not a variable")
	s.WantRefusal("evaluate", args{"expression": "gone", "line": s.Place("gone").Line}, "out of reach")
	s.WantRefusal("evaluate", args{"expression": "x", "line": 1000}, "no line 1000")
	want(t, daptest.Ask[protocol.Answer](s, protocol.RequestWhy, written(s, "both", "x + 1", "x")).Value, "1")
	want(t, daptest.Ask[protocol.Answer](s, protocol.RequestWhy, written(s, "both", "x = x", "x")).Value, "2")
}

func TestFieldAtTheStartOfAnExpressionIsNotTakenForAVariable(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local order = {sum = 1}
local self = {order = {sum = 2}}
print(self.order.sum) --@stop`)
	for _, request := range []string{"evaluate", protocol.RequestWhy, protocol.RequestWrites} {
		s.WantRefusal(request, written(s, "stop", "order.sum", "order.sum"), "'order' is not a variable here")
	}
	want(t, hover(s, "stop", "self", "self.order.sum"), "2")
}

func TestNamesInAnotherFileAreNotTheFrames(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local x, who = 1, "local"
KEPT = loadfile("plugin.lua", "t", {who = "plugin"})
print(x, who) --@stop`)
	s.Write("plugin.lua", "local x = who --@plugin\n")
	s.Break("stop")
	s.Run()
	s.WantStop("breakpoint", "stop")
	s.WantRefusal("evaluate", written(s, "plugin", "x", "x"), "out of reach")
	want(t, hover(s, "plugin", "who", "who"), `"plugin"`)
}

func TestInlineValuesFollowScoping(t *testing.T) {
	t.Parallel()
	s := stopAt(t, shadowing)
	list := func(first, last int) []string {
		body := daptest.Ask[protocol.InlineValuesBody](s, protocol.RequestInlineValues, args{"frameId": s.Frame().Id, "firstLine": first, "lastLine": last})
		return each(body.Values, func(v protocol.InlineValue) string {
			return fmt.Sprintf("%s %d-%d %s = %s", s.Marker(s.Frame().Source, v.Line), v.Column, v.EndColumn, v.Name, v.Value)
		})
	}
	wantRows(t, list(1, 100), "f 18-19 t = {n = 7}", `both 9-10 s = "größe"`, "both 27-28 x = 2", "both 31-32 x = 1",
		"key 9-10 u = {2, function <"+s.Label("key")+">, key = 2}", "key 23-24 x = 2", "stop 9-10 x = 2", "stop 12-13 t = {n = 7}")
	wantRows(t, list(s.Place("f").Line, s.Place("f").Line), "f 18-19 t = {n = 7}")
	wantRows(t, list(50, -3))
}

func TestQuestionsAboutTheChildrenOfAWatch(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local port = "a local"
local state = {cfg = {}}
state.cfg.port = 81 --@write
print(port) --@stop
state.cfg.port = 82 --@next`)
	child := func(expression, name string) args {
		return args{"variablesReference": s.Evaluate("watch", expression).VariablesReference, "name": name}
	}
	for _, request := range []string{protocol.RequestWhy, protocol.RequestWrites} {
		answer := daptest.Ask[protocol.Answer](s, request, child("state.cfg", "port"))
		want(t, []any{answer.Subject, answer.Value, answer.Entries[0].Location.Line}, []any{"state.cfg.port", "81", s.Place("write").Line})
		s.WantRefusal(request, child("{port = 1}", "port"), "not part of the program")
		s.WantRefusal(request, child("1, 2", "[1]"), "not a variable or a field")
		s.WantRefusal(request, args{"name": "#state.cfg"}, "not a variable or a field")
		s.WantRefusal(request, args{"name": "port and state.cfg"}, "not a variable or a field")
	}
	info := daptest.Ask[godap.DataBreakpointInfoResponseBody](s, "dataBreakpointInfo", child("state.cfg", "port"))
	s.Do("setDataBreakpoints", args{"breakpoints": []args{{"dataId": info.DataId}}})
	s.Go("continue", "data breakpoint", "next")
}
