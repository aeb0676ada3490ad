//go:build linux && !race && !luadbg_check

// Package limits_test checks that luadbg answers with a Lua error or a refusal when memory or disk runs out.
// To try another size than the quick one:
//
//	go test ./testscripts/limits -mebibytes 2048
package limits_test

import (
	_ "embed"
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

var mebibytes = flag.Int("mebibytes", 256, "the limit on data")

//go:embed testdata/greedy.lua
var greedy string

// head keeps the start of what is written to it.
type head struct{ text []byte }

func (h *head) Write(p []byte) (int, error) {
	h.text = append(h.text, p[:min(len(p), 2000-len(h.text))]...)
	return len(p), nil
}

// runUnder returns luadbg's exit code and the start of its standard error, under a shell's "ulimit limit".
func runUnder(t *testing.T, limit string, args ...string) (int, string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", append([]string{"-c", "ulimit " + limit + ` && exec "$0" "$@"`, testenv.Binary(t)}, args...)...)
	var stderr head
	command.Dir, command.Stderr = t.TempDir(), &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return command.ProcessState.ExitCode(), string(stderr.text)
}

func runGreedy(t *testing.T, limit string, half int) {
	_, programs, _ := strings.Cut(greedy, "\n\n")
	for program := range strings.Lines(programs) {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			code, stderr := runUnder(t, limit, "run", "-e", fmt.Sprint("half = ", half), "-e", program)
			if code != 0 && (code != 1 || !strings.HasPrefix(stderr, "luadbg: ")) || strings.Contains(stderr, "internal error") {
				t.Errorf("%sexit code %d: %s", program, code, stderr)
			}
		})
	}
}

func TestALimitOnDataNeverCrashesGo(t *testing.T) {
	runGreedy(t, fmt.Sprint("-d ", *mebibytes<<10), (*mebibytes-128)<<20/8*5)
}

func TestALimitOnAddressSpaceNeverCrashesGo(t *testing.T) {
	runGreedy(t, fmt.Sprint("-v ", min(1280+2**mebibytes, 2048)<<10), min(*mebibytes, 384)<<20/4*3)
}
