//go:build unix

package dap_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/luadbg/luadbg/dap/daptest"
)

// Whoever dies, and whatever is under way, nothing is left running, and those who remain are told.
func TestKillsAtRandomMoments(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*randomSeed, 0))
	for _, victim := range []string{"client", "adapter", "program"} {
		for _, request := range []string{"threads", "continue", "next", "reverseContinue", "luadbg/why", "evaluate"} {
			delay := time.Duration(random.Int64N(int64(30 * time.Millisecond)))
			t.Run(fmt.Sprint(victim, " during ", request), func(t *testing.T) {
				t.Parallel()
				killDuring(t, victim, request, delay)
			})
		}
	}
}

func killDuring(t *testing.T, victim, request string, delay time.Duration) {
	s := daptest.Load(t, `
local pipe, early = io.open("pipe", "w"), {}
os.execute("echo $PPID")
for i = 1, 2e6 do local _ = i end --@busy
while true do io.write(".") end --@stop`)
	path := filepath.Join(s.Dir, "pipe")
	s.Check(syscall.Mkfifo(path, 0o600))
	s.Break("stop")
	s.Run()
	pipe, err := os.Open(path) // it ends when the program has
	s.Check(err)
	defer pipe.Close()
	s.WantStop("breakpoint", "stop")
	program, err := strconv.Atoi(strings.TrimSpace(s.Output()))
	s.Check(err)
	s.BreakWith("busy", args{"condition": "tostring(early) == ''"})

	answered := make(chan struct{})
	go func() {
		defer close(answered)
		arguments := args{"threadId": 1, "name": "early", "expression": "while true do end", "context": "repl"}
		_ = s.Client.Call(t.Context(), request, arguments, nil) // it fails if the kill comes first
	}()
	time.Sleep(delay)
	switch victim {
	case "client":
		s.Check(s.Client.Close())
	case "adapter":
		s.Check(s.Adapter.Process.Kill())
	case "program":
		s.Check(syscall.Kill(program, syscall.SIGKILL))
		for s.AwaitStopOrExit() {
		}
		daptest.WantAll(t, s.Output("important"), "killed by SIGKILL")
	}
	<-answered
	s.Check(pipe.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(pipe)
	s.Check(err)
}
