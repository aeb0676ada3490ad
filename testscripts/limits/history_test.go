//go:build linux && !race && !luadbg_check

package limits_test

// This file records programs that go through more than would fit in memory.

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

const openAndClose = `for _ = 1, arg[1] do local f = assert(io.open(arg[0])) f:read("l") f:close() end`

// debug runs a program to its end at the prompt, under "ulimit -d limit".
func debug(t testing.TB, program, limit string, rounds int, options ...string) *os.ProcessState {
	t.Helper()
	script := filepath.Join(t.TempDir(), "main.lua")
	if err := os.WriteFile(script, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	args := append([]string{"-c", "ulimit -d " + limit + ` && exec "$0" "$@"`, testenv.Binary(t), "debug", "--plain", "--fresh"}, options...)
	command := exec.CommandContext(t.Context(), "sh", append(args, script, fmt.Sprint(rounds))...)
	var stderr head
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader("continue\n"), io.Discard, &stderr
	if err := command.Run(); err != nil {
		t.Fatalf("%v: %s", err, stderr.text)
	}
	return command.ProcessState
}

func TestARecordingKeepsWithinALimitOnData(t *testing.T) {
	for name, c := range map[string]struct {
		program string
		rounds  int
	}{
		"closed files":       {openAndClose, 100_000},
		"chunks":             {`local text = ("x = {1, 2, 3}\n"):rep(500) for i = 1, arg[1] do load(text .. "return " .. i)() end`, 4000},
		"input":              {`local zero = io.open("/dev/zero") for _ = 1, arg[1] do zero:read(100000) end`, 5000},
		"a line without end": {`local text = ("x"):rep(10000) for _ = 1, arg[1] do io.write(text) end`, 12_000},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			debug(t, c.program, fmt.Sprint(320<<10), c.rounds)
		})
	}
}

func BenchmarkAMillionFilesIn32MiB(b *testing.B) {
	ended := debug(b, openAndClose, "unlimited", 1_000_000, "--history-memory", "32M")
	b.ReportMetric(float64(ended.SysUsage().(*syscall.Rusage).Maxrss>>10), "MB-peak")
}
