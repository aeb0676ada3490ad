package standalone_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/stdlib"
	"github.com/luadbg/luadbg/hooks/standalone"
)

func TestCallbacksSurroundEveryKindOfRun(t *testing.T) {
	const finalizer = `kept = setmetatable({}, {__gc = function() x = "finalized" end}) x = "running" `
	for _, c := range []struct {
		script, x string
		code      int
	}{
		{"return", "finalized", 0},
		{"error()", "finalized", 1},
		{"os.exit(5)", "running", 5},
		{"coroutine.wrap(pcall)(os.exit, 6, true)", "finalized", 6},
	} {
		var log, stderr strings.Builder
		var state *engine.State
		code := standalone.Run(standalone.Config{
			Script:       "-",
			Interpreter:  "lua",
			Actions:      []standalone.Action{{Kind: standalone.Execute, Text: `print("option")`}},
			Stdlib:       stdlib.Options{Stdin: strings.NewReader(finalizer + c.script), Stdout: &log, Stderr: &stderr, IgnoreEnv: true},
			Attach:       func(s *engine.State) { state = s; fmt.Fprintln(&log, "attach") },
			BeforeScript: func(t *engine.Thread) { fmt.Fprintln(&log, t.Value(-1).Function().Source) },
			Finish:       func() { fmt.Fprintln(&log, state.Globals().Field("x").String()) },
		})
		if want := "attach\noption\n=stdin\n" + c.x + "\n"; log.String() != want || code != c.code {
			t.Errorf("%s: code %d, log %q; want %d, %q\n%s", c.script, code, log.String(), c.code, want, stderr.String())
		}
	}
}

func TestPathIsSearchedFirst(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "mine.lua"), []byte(`io.write(package.cpath:sub(1, 4))`), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	standalone.Run(standalone.Config{
		Interpreter: "lua", Path: filepath.Join(folder, "?.lua"), CPath: "?.x",
		Actions: []standalone.Action{{Kind: standalone.Require, Text: "mine"}},
		Stdlib:  stdlib.Options{Stdin: strings.NewReader(""), Stdout: &out, Stderr: &out, IgnoreEnv: true},
	})
	if out.String() != "?.x;" {
		t.Errorf("got %q", out.String())
	}
}

// TestMain runs the code in this variable instead of the tests, for those that kill a process.
const childCode = "STANDALONE_TEST_CODE"

func TestMain(m *testing.M) {
	if code, ok := os.LookupEnv(childCode); ok {
		os.Exit(standalone.Run(standalone.Config{
			Interpreter: "lua",
			Actions:     []standalone.Action{{Kind: standalone.Execute, Text: code}},
			Finish:      func() { fmt.Fprint(os.Stderr, "finished") },
		}))
	}
	os.Exit(m.Run())
}

func TestFinishRunsBeforeTheProcessIsKilled(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	for name, c := range map[string]struct {
		code, want string
		signal     os.Signal
	}{
		"in a loop":   {"print() while true do end", "signal: terminated", syscall.SIGTERM},
		"blocked":     {"print() io.read()", "signal: terminated", syscall.SIGTERM},
		"closed pipe": {"while true do print() end", "signal: broken pipe", nil},
	} {
		t.Run(name, func(t *testing.T) {
			var stderr strings.Builder
			child := exec.CommandContext(t.Context(), os.Args[0])
			child.Env, child.Stderr = append(os.Environ(), childCode+"="+c.code), &stderr
			_, _ = child.StdinPipe()
			stdout, _ := child.StdoutPipe()
			if err := child.Start(); err != nil {
				t.Fatal(err)
			}
			_, _ = bufio.NewReader(stdout).ReadByte()
			if c.signal != nil {
				_ = child.Process.Signal(c.signal)
			} else {
				stdout.Close()
			}
			if err := child.Wait(); fmt.Sprint(err) != c.want || stderr.String() != "finished" {
				t.Errorf("ended with %v and said %q", err, stderr.String())
			}
		})
	}
}
