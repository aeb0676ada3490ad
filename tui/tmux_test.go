//go:build unix

package tui_test

// This file drives the command in a real terminal.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

var servers atomic.Int32

// A terminal is a tmux server of the test's own.
type terminal struct {
	*testing.T
	socket, folder string
}

// openTerminal runs "luadbg ARGUMENTS" on main.lua in a shell, which then says how it ended.
func openTerminal(t *testing.T, program, environment, arguments string) *terminal {
	testenv.NeedProgram(t, "tmux")
	term := &terminal{t, fmt.Sprint("luadbg-test-", os.Getpid(), "-", servers.Add(1)), t.TempDir()}
	if err := os.WriteFile(filepath.Join(term.folder, "main.lua"), []byte(program), 0o644); err != nil {
		t.Fatal(err)
	}
	shell := `trap : INT; before=$(stty -g); sh -c 'echo $$ >pid; exec "$@"' - env -u NO_COLOR LC_ALL=en_US.UTF-8 TERM=xterm-256color XDG_STATE_HOME="$PWD" ` +
		environment + ` "$0" ` + arguments + `; code=$?; [ "$before" = "$(stty -g)" ] && echo "restored, exit $code"; cat`
	term.tmux("-f", os.DevNull, "new-session", "-d", "-x", "120", "-y", "40", "-c", term.folder, "-e", "GORACE="+testenv.RaceOptions(t), "sh", "-c", shell, testenv.Binary(t))
	socket := strings.TrimSpace(term.tmux("display-message", "-p", "#{socket_path}"))
	t.Cleanup(func() {
		term.tmux("kill-server")
		os.Remove(socket)
	})
	return term
}

func (t *terminal) tmux(arguments ...string) string {
	t.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-L", t.socket}, arguments...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("tmux %s: %v\n%s", arguments, err, out)
	}
	return string(out)
}

func (t *terminal) press(keys ...string) { t.tmux(append([]string{"send-keys"}, keys...)...) }

func (t *terminal) see(pattern string) {
	t.Helper()
	wanted := regexp.MustCompile("(?m)" + pattern)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		screen := t.tmux("capture-pane", "-p")
		if wanted.MatchString(screen) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the terminal never showed %s:\n%s", pattern, screen)
		}
	}
}

func (t *terminal) seeRestored(exitCode int) {
	t.Helper()
	t.see(fmt.Sprint("restored, exit ", exitCode, "$"))
	if modes := t.tmux("display-message", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}"); modes != "001\n" {
		t.Errorf("the alternate screen, mouse and cursor are left as %s", modes)
	}
}

const spinner = `local name = "日本"
io.write("how many? ")
local wanted = io.read("n")
local n = 0
print("counting")
while n ~= wanted do n = n + 2 end
os.exit(7)
`

func TestFindingAHangInARealTerminal(t *testing.T) {
	term := openTerminal(t, spinner, "", "main.lua")
	term.see(`1 ▶ local name = "日本" +│`)
	term.press("F10")
	term.see(`2 ▶`)
	term.press("F5")
	term.see(`^ how many\?`)
	term.press("i", "5", "Enter")
	term.see(`^ counting`)
	term.press("C-c")
	term.see(`6 ▶ .*wanted = 5`)
	term.tmux("resize-window", "-x", "80", "-y", "24")
	term.see(`2 Variables.*4 Stack`)
	term.press(":eval wanted = n + 100", "Enter", "c")
	term.see(`exited with code 7`)
	term.press("q")
	term.seeRestored(7)
}

func TestSteppingBackAndAskingWhyInARealTerminal(t *testing.T) {
	term := openTerminal(t, "local user = { namme = 'Ada' }\nlocal name = user.name\nprint(name:upper())\n", "", "main.lua")
	term.see(`1 ▶`)
	term.press("c")
	term.see(`ERROR`)
	term.press("w")
	term.see(`did you mean "namme"\?`)
	term.press("N", "N")
	term.see(`PAST[^\f]*2 ◀`)
	term.press("q")
	term.seeRestored(1)
}

func TestASignalRestoresTheTerminal(t *testing.T) {
	for arguments, ready := range map[string]string{"main.lua": "STOPPED", "--plain main.lua": `^\(luadbg\)`} {
		term := openTerminal(t, spinner, "", arguments)
		term.see(ready)
		content, _ := os.ReadFile(filepath.Join(term.folder, "pid"))
		pid, err := strconv.Atoi(strings.TrimSpace(string(content)))
		if err == nil {
			err = syscall.Kill(pid, syscall.SIGTERM)
		}
		if err != nil {
			t.Fatal(err)
		}
		term.seeRestored(128 + int(syscall.SIGTERM))
	}
}

func TestNoColor(t *testing.T) {
	color := regexp.MustCompile(`\x1b\[(\d+;)*[34][0-8][;m]`)
	for environment, want := range map[string]bool{"": true, "NO_COLOR=1": false} {
		term := openTerminal(t, spinner, environment, "main.lua")
		term.see(`1 ▶`)
		if got := color.MatchString(term.tmux("capture-pane", "-p", "-e")); got != want {
			t.Errorf("with %q, colour is %v", environment, got)
		}
	}
}

func TestLinePromptAtATerminal(t *testing.T) {
	term := openTerminal(t, spinner, "", "debug --plain main.lua")
	term.see(`^\(luadbg\)`)
	term.press("nex", "Tab", "Enter")
	term.see(`> +2 .*\n\(luadbg\)`)
	term.press("Enter")
	term.see(`> +3 .*\n\(luadbg\)`)
	term.press("junk", "C-c", "continue", "Enter")
	term.see(`\(luadbg\) continue\n`)
	term.press("5", "Enter")
	term.see(`^counting`)
	term.press("C-c")
	term.see(`> +6 .*\n\(luadbg\)`)
	term.press("print want", "Tab", " + 1", "Enter")
	term.see(`^6\n\(luadbg\)`)
	term.press("C-d")
	term.seeRestored(0)
}
