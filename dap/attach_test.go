//go:build unix

package dap_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

const echoScript = `local count = 0 --@start
for line in io.lines() do --@read
  count = count + 1 --@count
  print(count .. " " .. line) io.stdout:flush()
end
os.exit(3)`

func listening(t *testing.T, flags ...string) (*daptest.Session, *daptest.Program) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("main.lua", echoScript)
	command := exec.Command(testenv.Binary(t), append(append([]string{"run"}, flags...), "main.lua")...)
	command.Dir = s.Dir
	return s, s.StartProgram(command)
}

func TestASecondAttachIsLikeTheFirst(t *testing.T) {
	s, p := listening(t, "--listen")
	leavings := []func(){
		func() { s.Do("disconnect", nil) },
		func() { s.Check(s.Adapter.Process.Kill()) },
		func() { s.Check(s.Client.Close()) },
	}
	for i, leave := range leavings {
		s.Attach(p.Address, "")
		s.Break("count")
		s.Run()
		p.Say("held")
		s.WantStop("breakpoint", "count")
		s.WantValue("count", strconv.Itoa(2*i))
		leave()
		p.Say("free")
		p.Await(strconv.Itoa(2*i+2) + " free")
	}
}

func TestAttachToAProgramThatWaits(t *testing.T) {
	s, p := listening(t, "--listen", "0", "--wait")
	s.Initialize()
	s.WantRefusal("attach", daptest.Args{"address": p.Address, "token": "wrong"}, "token is wrong")
	s.WantRefusal("attach", daptest.Args{"address": true}, `"address" must be`)
	_, port, _ := net.SplitHostPort(p.Address)
	number, _ := strconv.Atoi(port)

	s.Attach("", p.Token, daptest.Args{"address": number, "stopOnEntry": true})
	s.Run()
	s.WantStop("entry", "start")
	s.Continue()
	p.Finish()
	if code := s.AwaitExit(); code != 3 {
		t.Errorf("the exit code is %d", code)
	}
}

func TestOneDebuggerAtATime(t *testing.T) {
	s, p := listening(t, "--listen", "unix")
	silent, err := net.Dial("unix", p.Address)
	s.Check(err)
	defer silent.Close()
	p.Say("begun")
	p.Await("begun")
	s.Attach(p.Address, "", daptest.Args{"stopOnEntry": true})
	s.Run()
	s.WantStop("pause", "read")

	other := daptest.New(t)
	other.Initialize()
	other.WantRefusal("attach", daptest.Args{"address": p.Address}, "another debugger")
	s.WantValue("count", "1")
}

func TestRestartAttachesAgainAndTerminateDebuggeeEndsTheProgram(t *testing.T) {
	s, p := listening(t, "--listen")
	s.Attach(p.Address, "")
	s.Break("count")
	s.Run()
	s.Do("restart", nil)
	s.Threads() // the response comes before the configuration is done
	p.Say("x")
	s.WantStop("breakpoint", "count")
	s.Do("disconnect", args{"terminateDebuggee": true})
	s.AwaitExit()
	if code, output := p.Finish(); code != 1 || strings.Contains(output, "1 x") {
		t.Errorf("the program ended with %d:\n%s", code, output)
	}
	if _, err := os.Stat(p.Address); err == nil {
		t.Error("the socket is left")
	}
}

func TestTerminateAfterAnAttachDetaches(t *testing.T) {
	s, p := listening(t, "--listen")
	for i, connect := range []func(){
		func() { s.Start() },
		func() {
			socket, err := net.Dial("unix", p.Address)
			s.Check(err)
			s.Connect(socket, socket, socket.Close)
		},
	} {
		connect()
		want(t, s.Initialize().SupportTerminateDebuggee, true)
		s.Do("attach", args{"address": p.Address})
		s.Break("count")
		s.Run()
		p.Say("held")
		s.WantStop("breakpoint", "count")
		s.Do("terminate", nil)
		s.Await("terminated")
		p.Say("free")
		p.Await(strconv.Itoa(2*i+2) + " free")
	}
}

func TestAnAttachedProgramIsKilled(t *testing.T) {
	s, p := listening(t, "--listen")
	s.Attach(p.Address, "")
	s.Run()
	s.Check(p.Process.Kill())
	s.Await("terminated")
	daptest.WantAll(t, s.Output("important"), "has ended")
}

func TestSourceMaps(t *testing.T) {
	s, p := listening(t, "--listen")
	local := filepath.Join(t.TempDir(), "checkout")
	for _, c := range []struct {
		maps any
		path string
	}{
		{daptest.Args{s.Dir: local, "/": "/elsewhere"}, local + "/main.lua"},
		{[][]string{{"./*", `C:\work\*`}}, `c:\work\main.lua`},
	} {
		s.Attach(p.Address, "", daptest.Args{"sourceMaps": c.maps})
		s.SetBreakpoints(c.path, daptest.Args{"line": s.Place("count").Line})
		s.Run()
		p.Say("x")
		s.Await("stopped")
		if got := s.Frame().Source.Path; got != c.path {
			t.Errorf("stopped in %s, want %s", got, c.path)
		}
		s.Do("disconnect", nil)
	}
}
