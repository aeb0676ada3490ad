//go:build unix

package tui_test

// This file has what happens to the debugger's own processes: Ctrl-Z, and the death of the adapter.

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestCtrlZSuspendsAndFgRepaints(t *testing.T) {
	for flag, c := range map[string]struct{ ready, step, stepped, quit string }{
		"":        {`1 ▶ local name`, "n", `2 ▶`, "q"},
		"--plain": {`^\(luadbg\)`, "next\n", `> +2 `, "quit\n"},
	} {
		term := openTerminal(t, spinner, "", "--version")
		term.tmux("respawn-pane", "-k", "-c", term.folder, "env", "PS1=ready> ", "LC_ALL=en_US.UTF-8", testenv.NeedProgram(t, "bash"), "--norc")
		term.see(`^ready>`)
		term.press(testenv.Binary(t)+" debug --fresh "+flag+" main.lua", "Enter")
		term.see(c.ready)
		term.press("C-z")
		term.see(`Stopped[^\f]*^ready>`)
		if modes := term.tmux("display-message", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}"); modes != "001\n" {
			t.Errorf("the alternate screen, mouse and cursor are left as %s", modes)
		}
		term.press("clear; echo cleared; fg", "Enter")
		if flag != "" {
			term.see(`^cleared`)
		}
		term.see(c.ready)
		term.press(c.step)
		term.see(c.stepped)
		term.press(c.quit)
		term.see(`^ready>`)
	}
}

func TestRestartAfterTheAdapterWasKilled(t *testing.T) {
	const program = "local n = 1\nn = n + 1\nos.execute('kill -KILL $(ps -o ppid= -p $PPID)')\nio.read()\n"
	testenv.NeedProgram(t, "ps")
	term := openTerminal(t, program, "", "debug --plain -b 2 main.lua")
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(term.folder, "main.lua"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	term.see(`> +2 [^\f]*\(luadbg\)`)
	term.press("continue", "Enter")
	term.see(`was lost.\n\(luadbg\)`)
	write("local n = = 1")
	term.press("restart", "Enter")
	term.see(`unexpected symbol[^\f]*\(luadbg\)`)
	write("-- moved\n" + program)
	term.press("restart", "Enter")
	term.see(`> +3 +n = n \+ 1[^\f]*\(luadbg\)`)
	term.press("print n + 41", "Enter")
	term.see(`^42`)
}

func TestFailedRestartKeepsTheStop(t *testing.T) {
	term := openTerminal(t, spinner, "", "main.lua")
	term.see(`1 ▶`)
	if err := os.WriteFile(filepath.Join(term.folder, "main.lua"), []byte("local n = = 1"), 0o644); err != nil {
		t.Fatal(err)
	}
	term.press(":restart", "Enter")
	term.see(`still the earlier run`)
	term.press("n")
	term.see(`2 ▶ io.write`)
}
