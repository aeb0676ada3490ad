package dap_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestBreakpointBindsWhateverTheSpelling(t *testing.T) {
	t.Parallel()
	needUnix(t)
	s := daptest.New(t)
	s.Write("my lib/größe 日本.lua", "return 1")
	s.Write("other/größe 日本.lua", "return 2")
	s.Check(os.Symlink("my lib", filepath.Join(s.Dir, "link")))
	s.Check(os.Symlink("my lib/größe 日本.lua", filepath.Join(s.Dir, "alias.lua")))
	spellings := []string{"my lib/größe 日本.lua", "./other/../my lib//größe 日本.lua", "link/größe 日本.lua", "alias.lua", s.Dir + "/my lib/größe 日本.lua"}
	s.Write("main.lua", `for _, path in ipairs(arg) do dofile("other/größe 日本.lua") dofile(path) end`)
	s.Launch(args{"args": spellings})
	clients := filepath.Join(s.Dir, "link/größe 日本.lua")
	s.SetBreakpoints(clients, args{"line": 1})
	s.Run()
	for _, spelling := range spellings {
		s.Await("stopped")
		frames := s.Stack(1)
		want(t, frames[0].Source.Path, clients)
		want(t, s.Find(frames[2], "Locals", "path").Value, `"`+spelling+`"`)
		s.Continue()
	}
	want(t, s.AwaitExit(), 0)
}

func TestFramesAreSpelledUnderTheClientsFolder(t *testing.T) {
	t.Parallel()
	needUnix(t)
	s := daptest.New(t)
	s.Write("real/main.lua", `require "util"`)
	s.Write("real/util.lua", `error("no")`)
	link := filepath.Join(s.Dir, "link")
	s.Check(os.Symlink("real", link))
	s.Launch(args{"cwd": link})
	s.Run()
	s.Await("stopped")
	want(t, s.Frame().Source.Path, filepath.Join(link, "util.lua"))
}

func TestRelativeNameMeansTheFolderOfItsLoading(t *testing.T) {
	t.Parallel()
	modules, _ := filepath.Glob("/usr/lib/*/lua/5.4/lfs.so")
	if len(modules) == 0 {
		testenv.Missing(t, "needs Debian's lua-filesystem")
	}
	s := daptest.New(t)
	s.Write("a/util.lua", "return function()\n  return 'a' --@a\nend")
	s.Write("b/util.lua", "return function()\n  return 'b' --@b\nend")
	s.Write("main.lua", `
local lfs = require "lfs"
lfs.chdir("a") local a = dofile("util.lua")
lfs.chdir("../b") local b = dofile("util.lua")
lfs.chdir("/")
b() --@stop
a() b()`)
	s.Launch(args{"cpath": filepath.Dir(modules[0]) + "/?.so"})
	s.Break("stop")
	s.Run()
	s.WantStop("breakpoint", "stop")
	s.Break("a")
	s.Go("continue", "breakpoint", "a")
	s.Finish()
}

func TestBreakpointsSayWhereAndWhetherTheyBind(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
-- a comment --@comment

require "later" --@code
-- the end --@end`)
	s.Write("later.lua", "return {} --@later")
	s.Write("broken.lua", "local = --@broken")
	set := s.Break("comment", "end", "later", "broken")
	set = append(set, s.SetBreakpoints(filepath.Join(s.Dir, "missing.lua"), args{"line": 1})...)
	want(t, verified(set), []bool{true, false, false, false, false})
	want(t, set[0].Line, s.Place("code").Line)
	for i, reason := range []string{"moved from line 2", "no code", "when the file is loaded", "<name> expected", "cannot read"} {
		daptest.WantAll(t, set[i].Message, reason)
	}
	s.Run()
	s.WantStop("breakpoint", "code")
	want(t, s.Stop.HitBreakpointIds, []int{set[0].Id})
	s.Go("continue", "breakpoint", "later")
	bound := latest[godap.BreakpointEventBody](t, s).Breakpoint
	want(t, []any{bound.Id, bound.Verified, bound.Message}, []any{set[2].Id, true, ""})
}

func TestBreakpointsChangeWhileTheProgramRuns(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
print("spinning")
while not done do
  n = (n or 0) + 1 --@spin
end
io.read()
print("read") --@read`)
	s.AwaitOutput("spinning")
	s.Break("spin")
	s.WantStop("breakpoint", "spin")
	s.Console("done = true")
	s.Continue()
	s.Break("read")
	s.Do("evaluate", args{"expression": ":input", "context": "repl"})
	s.WantStop("breakpoint", "read")
}

func TestFilesAsSavedKeepTheirLines(t *testing.T) {
	t.Parallel()
	const script = "local word = 'caf\xe9' -- \xe9\n\nlocal n = #word; print(n) --@stop\n"
	for name, text := range map[string]string{
		"Latin-1": script,
		"BOM":     "\uFEFF" + script,
		"shebang": "#!/usr/bin/env lua\n" + script,
		"all":     strings.ReplaceAll("\uFEFF#!/usr/bin/env lua\n"+script, "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Load(t, text)
			column := len("local n = #word; ") + 1
			want(t, s.BreakWith("stop", args{"column": column}).Message, "")
			s.Run()
			s.WantStop("breakpoint", "stop")
			want(t, s.Frame().Column, column)
			wantRows(t, s.Open("Locals"), `word = "caf\xE9"`, "n = 4")
			s.Finish()
			want(t, s.Output(), "4\n")
		})
	}
}

func TestStacksAndTextsCanBeAskedForUnderLuadbgsOwnNames(t *testing.T) {
	t.Parallel()
	const script = "print(1) --@stop"
	s := stopAt(t, script)
	frame := daptest.Ask[godap.StackTraceResponseBody](s, protocol.RequestStackTrace, args{"threadId": 1}).StackFrames[0]
	want(t, frame, s.Frame())
	want(t, daptest.Ask[godap.SourceResponseBody](s, protocol.RequestSource, args{"source": frame.Source}).Content, script)
}

func TestStringChunksShowTheirTextAndTakeBreakpoints(t *testing.T) {
	t.Parallel()
	const chunk = "local n = ...\nn = n * 2\nreturn n"
	s := stopAt(t, `local double = load([[`+chunk+`]], "=template")
double(1) --@stop
load([[`+chunk+`]], "=template")(5)`)
	s.Step("stepIn", "template:1")
	source := s.Frame().Source
	want(t, daptest.Ask[godap.SourceResponseBody](s, "source", args{"sourceReference": source.SourceReference}).Content, chunk)
	s.Do("setBreakpoints", args{"source": source, "breakpoints": []args{{"line": 3}}})
	for _, n := range []string{"2", "10"} {
		s.Go("continue", "breakpoint", "template:3")
		s.WantValue("n", n)
	}
	loaded := daptest.Ask[godap.LoadedSourcesResponseBody](s, "loadedSources", nil).Sources
	wantRows(t, each(loaded, func(source godap.Source) string { return source.Name }), "main.lua", "template")
	want(t, latest[godap.LoadedSourceEventBody](t, s).Source, *source)
	s.WantRefusal("source", args{"sourceReference": 999}, "not part of this run")
}

func TestReloadedFileKeepsItsBreakpoints(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
dofile("plugin.lua")
dofile("plugin.lua")`)
	s.Write("plugin.lua", "local version = 1\nprint(version) --@plugin")
	s.Break("plugin")
	s.Run()
	s.WantStop("breakpoint", "plugin")
	s.Write("plugin.lua", "local version = 22\nprint(version) --@plugin")
	s.Go("continue", "breakpoint", "plugin")
	s.WantValue("version", "22")
}

func TestClientMayCountFromZeroAndUseURIs(t *testing.T) {
	t.Parallel()
	needUnix(t)
	s := daptest.New(t)
	uri := (&url.URL{Scheme: "file", Path: s.Write("my script.lua", "local a = 1\nprint(a)")}).String()
	s.Initialize(args{"linesStartAt1": false, "columnsStartAt1": false, "pathFormat": "uri"})
	s.Launch(args{"program": "my script.lua"})
	want(t, s.SetBreakpoints(uri, args{"line": 1})[0].Line, 1)
	s.Run()
	s.Await("stopped")
	frame := s.Frame()
	want(t, []any{frame.Source.Path, frame.Line, frame.Column}, []any{uri, 1, 0})
	s.WantValue("a", "1")
}
