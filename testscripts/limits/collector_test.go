//go:build linux && !race && !luadbg_check

package limits_test

// This file runs programs that a collector can make run out of memory or descriptors. They assert on their own counts.

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

func testdata(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func inBothModes(t *testing.T, limit, script string) {
	for _, mode := range []string{"generational", "incremental"} {
		if code, stderr := runUnder(t, limit, "run", "-e", "collectgarbage '"+mode+"'", testdata(t, script)); code != 0 {
			t.Errorf("%s: exit code %d: %s", mode, code, stderr)
		}
	}
}

func TestGarbageWithFinalizersStaysBounded(t *testing.T) { inBothModes(t, "-n 1024", "finalizers.lua") }

func TestFinalizersOfSurvivorsRunSoon(t *testing.T) {
	if code, stderr := runUnder(t, "-n 1024", "run", testdata(t, "backlog.lua")); code != 0 {
		t.Errorf("exit code %d: %s", code, stderr)
	}
}

func TestMinorCollectionsFinalizeSurvivors(t *testing.T) {
	command := exec.CommandContext(t.Context(), testenv.Binary(t), "run", "../lang/survivors.lua", "4")
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestDroppedSocketsDoNotExhaustTheDescriptors(t *testing.T) {
	testenv.NeedFile(t, "/usr/share/lua/5.4/socket.lua", "lua-socket")
	folders, _ := filepath.Glob("/usr/lib/*-linux-gnu/lua/5.4/lfs.so")
	if len(folders) == 0 {
		testenv.Missing(t, "needs lfs for Lua 5.4")
	}
	t.Setenv("LUA_PATH", "/usr/share/lua/5.4/?.lua")
	t.Setenv("LUA_CPATH", filepath.Dir(folders[0])+"/?.so")
	inBothModes(t, "-n 1024", "descriptors.lua")
}

func TestFragmentedPagesAreUsedAgain(t *testing.T) {
	const reference = 146 << 20 // the peak of Lua 5.4.8
	command := exec.CommandContext(t.Context(), testenv.Binary(t), "run", "../bench/programs/fragments.lua")
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10; peak > 2*reference {
		t.Errorf("the peak is %d MB", peak>>20)
	}
}
