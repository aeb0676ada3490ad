package dap_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

const (
	goodScript   = "local n = 1\nprint(n) --@stop\nprint('end') --@last"
	brokenScript = "local n = = 2"
)

func TestFailedRestartLeavesTheOldRun(t *testing.T) {
	t.Parallel()
	s := stopAt(t, goodScript)
	path := filepath.Join(s.Dir, "main.lua")
	s.Check(os.WriteFile(path, []byte(brokenScript), 0o600))
	s.WantRefusal("restart", nil, "main.lua:1: unexpected symbol")
	s.Check(os.Remove(path))
	s.WantRefusal("restart", nil, "main.lua")
	s.WantRefusal("restart", args{"arguments": args{"program": "main.lua", "cwd": path}}, "not a folder")
	s.WantValue("n", "1")

	s.Write("main.lua", goodScript)
	s.Step("next", "last")
	s.Do("restart", nil)
	s.WantStop("breakpoint", "stop")
	s.Finish()
}

func TestFailedRestartAfterTheEndCanBeRepeated(t *testing.T) {
	t.Parallel()
	s := stopAt(t, goodScript)
	s.Finish()
	s.Write("main.lua", brokenScript)
	s.WantRefusal("restart", nil, "unexpected symbol")
	s.Await("terminated")
	s.Write("main.lua", goodScript)
	s.Do("restart", nil)
	s.WantStop("breakpoint", "stop")
}

func TestVSCodeHearsOfAFailedRestartByAnEvent(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("main.lua", goodScript)
	s.Initialize(args{"clientID": "vscode"})
	s.Launch()
	s.Break("stop")
	s.Run()
	s.WantStop("breakpoint", "stop")
	s.Write("main.lua", brokenScript)
	want(t, daptest.Ask[protocol.RestartBody](s, "restart", nil).Failed, true)
	s.AwaitOutput("Cannot restart")
	daptest.WantAll(t, s.Output("important"), "main.lua:1: unexpected symbol")
	s.WantValue("n", "1")
	s.Do("terminate", nil)
	s.AwaitExit()
}

func TestInputThatEndsTheProgramIsAnswered(t *testing.T) {
	t.Parallel()
	needUnix(t)
	for _, script := range []string{`print("ready") io.read()`, `print("ready") os.execute("read line; kill -KILL $PPID")`} {
		s := daptest.Debug(t, script)
		for i := range 10 {
			s.AwaitOutput("ready")
			s.Command([]string{":eof", ":input x"}[i%2])
			s.AwaitExit()
			s.Events = nil
			s.Do("restart", nil)
		}
	}
}

func TestRequestThatOutlastsTheProgramSaysSo(t *testing.T) {
	t.Parallel()
	s := stopAt(t, goodScript)
	s.WantRefusal("evaluate", args{"expression": "os.exit(3)", "context": "repl"}, "ended before it could answer")
	want(t, s.AwaitExit(), 3)
	s.WantRefusal("evaluate", args{"expression": "1"}, "no program is running")
}
