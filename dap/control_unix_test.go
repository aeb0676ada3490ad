//go:build unix

package dap_test

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

func TestNoProcessOutlivesTheSession(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*daptest.Session){
		"disconnect":       func(s *daptest.Session) { s.Do("disconnect", nil) },
		"the end of input": func(s *daptest.Session) { s.Check(s.Client.Close()) },
		"SIGTERM":          func(s *daptest.Session) { s.Check(s.Adapter.Process.Signal(syscall.SIGTERM)) },
		"SIGKILL":          func(s *daptest.Session) { s.Check(s.Adapter.Process.Kill()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The program and its child both hold the pipe, so it ends when both have.
			s := daptest.Load(t, `
local pipe = io.open("pipe", "w")
os.execute("exec 3>pipe; echo started; sleep 600")
while true do end`)
			path := filepath.Join(s.Dir, "pipe")
			s.Check(syscall.Mkfifo(path, 0o600))
			s.Run()
			pipe, err := os.Open(path)
			s.Check(err)
			defer pipe.Close()
			s.AwaitOutput("started")
			end(s)
			_, err = io.ReadAll(pipe)
			s.Check(err)
		})
	}
}

func TestDeathBySignalIsNamed(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `os.execute("kill -KILL $PPID")`)
	want(t, s.AwaitExit(), 128+9)
	daptest.WantAll(t, s.Output("important"), "killed by SIGKILL")
}

func TestTerminalGivesTheProgramItsOwnStreams(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("main.lua", `
local line = io.read()
print(line, os.getenv("COLOUR")) --@stop
os.exit(4)`)
	s.Initialize(args{"supportsRunInTerminalRequest": true})
	env := s.Environ()
	shown := make(chan string, 1)
	s.Client.OnRequest(func(_ string, raw json.RawMessage) (any, error) {
		var request godap.RunInTerminalRequestArguments
		err := json.Unmarshal(raw, &request)
		terminal := exec.Command(request.Args[0], request.Args[1:]...)
		terminal.Dir = request.Cwd
		terminal.Stdin = strings.NewReader("typed\n")
		terminal.Env = append(env, "COLOUR="+request.Env["COLOUR"].(string))
		go func() {
			text, _ := terminal.Output()
			shown <- request.Kind + ": " + string(text)
		}()
		return args{}, err
	})
	s.Launch(args{"console": protocol.IntegratedTerminal, "env": args{"COLOUR": "red"}})
	s.Break("stop")
	s.Run()
	s.WantStop("breakpoint", "stop")
	s.WantRefusal(protocol.RequestInput, args{"text": "x"}, "terminal")
	s.Continue()
	want(t, s.AwaitExit(), 4)
	want(t, <-shown, "integrated: typed\tred\n")
}
