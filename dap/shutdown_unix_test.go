//go:build unix

package dap_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

// tidyScript has data that only a shutdown in good order saves. It waits in a coroutine, under a pcall that never gives up.
func tidyScript(wait string) string {
	return `
local file <close> = io.open("log", "w")
local function note(text) return setmetatable({}, {__close = function() file:write(text) end}) end
local outer <close> = note "outer"
file:write("data ")
while true do xpcall(coroutine.wrap(function()
  local inner <close> = note "inner "
  print("ready")
  ` + wait + ` --@wait
end), function() print("handler") end) end`
}

func wantLog(t *testing.T, s *daptest.Session, content string) {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(s.Dir, "log"))
	s.Check(err)
	want(t, string(log), content)
}

func terminate(t *testing.T, s *daptest.Session, log string) {
	t.Helper()
	s.Do("terminate", nil)
	want(t, s.AwaitExit(), 143)
	want(t, s.Output("stdout", "stderr"), "ready\n")
	wantLog(t, s, log)
}

func TestTerminateClosesWhateverTheProgramIsDoing(t *testing.T) {
	t.Parallel()
	for name, wait := range map[string]string{
		"a loop":    `while true do end`,
		"a pattern": `string.find(("a"):rep(50), ("a*"):rep(50) .. "b")`,
		"a read":    `io.read()`,
		"a command": `os.execute("exec sleep 600")`,
		"a pipe":    `io.popen("exec sleep 600"):close()`,
	} {
		for _, how := range []string{"running", "paused", "noDebug"} {
			t.Run(name+", "+how, func(t *testing.T) {
				t.Parallel()
				s := daptest.Load(t, tidyScript(wait), args{"noDebug": how == "noDebug"})
				s.Run()
				s.AwaitOutput("ready")
				if how == "paused" {
					pauseAt(s, "wait")
				}
				terminate(t, s, "data inner outer")
			})
		}
	}
}

func TestTerminateAtAStopDoesNotRunItsStatement(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*daptest.Session){
		"a line": func(s *daptest.Session) { s.WantStop("breakpoint", "wait") },
		"a native": func(s *daptest.Session) {
			s.WantStop("breakpoint", "wait")
			s.Do("setFunctionBreakpoints", args{"breakpoints": []args{{"name": "os.remove"}}})
			s.Continue()
			s.Await("stopped")
		},
		"the past": func(s *daptest.Session) {
			s.WantStop("breakpoint", "wait")
			s.Do("reverseContinue", args{"threadId": 1})
			s.Await("stopped")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Debug(t, tidyScript(`os.remove("log")`), "wait")
			stop(s)
			terminate(t, s, "data inner outer")
		})
	}
}

func TestTerminateFlushesAProgramThatCannotBeInterrupted(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, tidyScript(`io.open("fifo")`))
	s.Check(syscall.Mkfifo(filepath.Join(s.Dir, "fifo"), 0o600))
	s.Run()
	s.AwaitOutput("ready")
	for !pauseAt(s, "wait").ReadOnly {
		s.Continue()
	}
	terminate(t, s, "data ")
}

func TestTerminateEndsACloseThatNeverReturns(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, tidyScript("local stuck <close> = setmetatable({}, {__close = function() while true do end end})\nprint()"), "wait")
	s.WantStop("breakpoint", "wait")
	terminate(t, s, "data ")
}

func TestTerminateKillsAProcessThatDoesNotListen(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `os.execute("kill -STOP $PPID; echo ready")`)
	s.AwaitOutput("ready")
	s.Do("terminate", nil)
	want(t, s.AwaitExit(), 128+9)
}

func TestRestartClosesTheOldRun(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, tidyScript(`print()`), "wait")
	s.WantStop("breakpoint", "wait")
	s.Write("main.lua", `print(io.open("log"):read("a"))`)
	s.Do("restart", nil)
	s.AwaitExit()
	want(t, s.Output(), "ready\ndata inner outer\n")
}

func TestKillingAnAttachedProgramClosesIt(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	command := exec.Command(testenv.Binary(t), "run", "--listen", s.Write("main.lua", tidyScript("io.read()")))
	command.Dir = s.Dir
	p := s.StartProgram(command)
	p.Await("ready")
	s.Attach(p.Address, "")
	s.Run()
	s.Do("disconnect", args{"terminateDebuggee": true})
	s.AwaitExit()
	wantLog(t, s, "data inner outer")
}

// bareTerminal answers "runInTerminal" as Helix does, without its "cwd" and "env". It returns the requests.
func bareTerminal(s *daptest.Session, env ...string) <-chan godap.RunInTerminalRequestArguments {
	env = append(s.Environ(), env...)
	requests := make(chan godap.RunInTerminalRequestArguments, 10)
	s.Client.OnRequest(func(_ string, raw json.RawMessage) (any, error) {
		var request godap.RunInTerminalRequestArguments
		if err := json.Unmarshal(raw, &request); err != nil {
			return nil, err
		}
		requests <- request
		terminal := exec.Command(request.Args[0], request.Args[1:]...)
		terminal.Env = env
		go terminal.Run() //nolint:errcheck // the adapter reports how it ends
		return args{}, nil
	})
	return requests
}

func TestProgramInATerminalGetsItsSettingsAndEndsInOrder(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("main.lua", "added, removed = os.getenv('ADDED'), os.getenv('REMOVED')"+tidyScript(`print()`))
	s.Initialize(args{"supportsRunInTerminalRequest": true})
	bareTerminal(s, "REMOVED=1")
	s.Launch(args{"console": protocol.IntegratedTerminal, "env": args{"ADDED": 7, "REMOVED": nil}})
	s.Break("wait")
	s.Run()
	s.WantStop("breakpoint", "wait")
	s.WantValue("added, removed", `"7", nil`)
	s.WantRefusal("restart", args{"arguments": args{"program": "none.lua", "console": protocol.IntegratedTerminal}}, "none.lua")
	s.Do("restart", nil)
	s.WantStop("breakpoint", "wait")
	s.Do("terminate", nil)
	want(t, s.AwaitExit(), 143)
	wantLog(t, s, "data inner outer")
}

func TestTerminalFolderIsAURIIfPathsAre(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("my app/main.lua", `os.exit(io.open("main.lua") and 5)`)
	s.Initialize(args{"supportsRunInTerminalRequest": true, "pathFormat": "uri"})
	requests := bareTerminal(s)
	uri := "file://" + s.Dir + "/my%20app"
	s.Launch(args{"console": protocol.ExternalTerminal, "cwd": uri, "program": uri + "/main.lua"})
	s.Run()
	want(t, s.AwaitExit(), 5)
	want(t, (<-requests).Cwd, uri)
}

func TestStopCutsShortALaunchThatWaitsForATerminal(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"disconnect, unanswered", "disconnect, answered", "terminate, answered"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command, terminal, _ := strings.Cut(name, ", ")
			s := daptest.New(t)
			s.Initialize(args{"supportsRunInTerminalRequest": true})
			asked := make(chan struct{})
			s.Client.OnRequest(func(string, json.RawMessage) (any, error) {
				close(asked)
				if terminal == "unanswered" {
					<-t.Context().Done()
				}
				return args{}, nil
			})
			launched := s.Send("launch", args{"program": s.Write("main.lua", ""), "console": protocol.IntegratedTerminal})
			<-asked
			s.Do(command, nil)
			want(t, launched().Error(), "cancelled") // and not that the time is up
		})
	}
}
