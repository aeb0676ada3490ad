//go:build unix

package tui

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/endpoint"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestAttachFindsTheProgramAndLeavesItRunning(t *testing.T) {
	s := daptest.New(t)
	script := s.Write("ticker.lua", "for tick = 1, math.huge do\n  if stop then break end\nend\nprint 'left running'")
	p := s.StartProgram(exec.Command(testenv.Binary(t), "run", "--listen", "--wait", script))
	attach := exec.Command(testenv.Binary(t), "attach", "-b", script+":2 if tick == 3")
	attach.Env = append(s.Environ(), "XDG_RUNTIME_DIR="+filepath.Dir(filepath.Dir(p.Address)))
	attach.Stdin = strings.NewReader("print tick\nstates\neval stop = true\n")
	output, err := attach.CombinedOutput()
	s.Check(err)
	daptest.WantAll(t, string(output), "Attaching to ", "print tick\n3", "#1 ticker.lua")
	p.Await("left running")
}

func TestOfferAsksUntilItHasAnAnswer(t *testing.T) {
	programs := []endpoint.Program{{Command: []string{"first"}}, {Command: []string{"second\x1b[2J"}, Address: "chosen"}}
	var shown strings.Builder
	got, err := offer(programs, strings.NewReader("3\nx\n2\n"), &shown)
	daptest.WantAll(t, shown.String(), "1. first", "2. second?[2J")
	if err != nil || got.Address != "chosen" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := offer(programs, strings.NewReader(""), &shown); err == nil {
		t.Error("the end of the input chose a program")
	}
}
