package session

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/hooks/clock"
	"github.com/luadbg/luadbg/hooks/console"
	"github.com/luadbg/luadbg/hooks/debugger"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/terminal.md")

// markdown returns the table as Markdown.
func markdown() string {
	code := func(words ...string) string {
		if len(words) == 0 {
			return ""
		}
		return "`" + strings.ReplaceAll(strings.Join(words, "` `"), "|", `\|`) + "`"
	}
	var page strings.Builder
	for _, topic := range Topics {
		fmt.Fprintf(&page, "\n### %s\n\n", topic.Title)
		named := slices.ContainsFunc(topic.Commands, func(c Command) bool { return c.Typed() })
		if named {
			page.WriteString("| Keys | Command | Also | Effect |\n|---|---|---|---|\n")
		} else {
			page.WriteString("| Keys | Effect |\n|---|---|\n")
		}
		for _, c := range topic.Commands {
			cells := []string{code(c.KeyList()...), strings.ReplaceAll(c.Help, "|", `\|`)}
			if c.Typed() {
				cells = slices.Insert(cells, 1, code(c.Synopsis()), code(c.Aliases...))
			} else if named {
				cells = slices.Insert(cells, 1, "", "")
			}
			fmt.Fprintf(&page, "| %s |\n", strings.Join(cells, " | "))
		}
	}
	return page.String()
}

func TestReferenceFollowsTheTable(t *testing.T) {
	const path, marker = "../../docs/terminal.md", "-update -->\n"
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	manual, reference, found := strings.Cut(strings.ReplaceAll(string(content), "\r\n", "\n"), marker)
	switch {
	case !found:
		t.Fatalf("%s has lost the comment before its reference", path)
	case *update:
		if err := os.WriteFile(path, []byte(manual+marker+markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	case reference != markdown():
		t.Errorf("%s is out of date; run: go test ./tui/session -run TestReference -update", path)
	}
}

func TestNoNameOrKeyHasTwoMeanings(t *testing.T) {
	owners := map[string]string{}
	for c := range Commands() {
		words := append([]string{c.Name}, c.Aliases...)
		for _, key := range c.Keys {
			words = append(words, "key "+key)
		}
		for _, word := range words {
			if owner, taken := owners[word]; taken {
				t.Errorf("%s belongs to both %s and %s", word, owner, c.Name)
			}
			owners[word] = c.Name
		}
	}
}

func TestParse(t *testing.T) {
	view := View{AdapterCommands: []protocol.Command{{Name: "memory"}, {Name: "help"}}}
	for line, want := range map[string]string{
		"n": "next|", " :b  a b.lua:3 ": "break|a b.lua:3", "backt": "backtrace|", "info b": "breakpoints|", "info locals": "locals|",
		"coroutine 3": "coroutine|3", "mem": "memory|", "hel": "help|", "12": "open|12", "p\tx": "print|x",
		"dis": `"dis" could be disable, display, disassemble`, "zoom": `there is no command "zoom"`,
	} {
		c, argument, err := view.Parse(line)
		if err == nil && c.Name+"|"+argument != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %+v, %q, %v; want %s", line, c, argument, err, want)
		}
	}
}

func TestClauses(t *testing.T) {
	for argument, want := range map[string]string{
		"a.lua:3": "a.lua:3||", "if x": "||x", "f hit >= 3 if s == ' if hit '": "f|>= 3|s == ' if hit '",
		"diff hit 2": "diff|2|", "3 if a hit b": "3||a hit b", "iffy": "iffy||",
		"hit if hit > 1": "hit||hit > 1", `t["a if b"] if x`: `t["a if b"]||x`, `t["a hit 2"]`: `t["a hit 2"]||`,
		"it's.lua:3 if s == 'x'": "it's.lua:3||s == 'x'",
	} {
		if target, b, err := clauses(argument); target+"|"+b.Hits+"|"+b.Condition != want || err != nil {
			t.Errorf("%q gave %q, %q, %q, %v; want %s", argument, target, b.Hits, b.Condition, err, want)
		}
	}
	if _, _, err := clauses("7 if"); err == nil {
		t.Error("an if without a condition was taken")
	}
}

func TestTheTerminalHidesNoCommandOfTheConsole(t *testing.T) {
	theirs := &console.Console{Debugger: debugger.New(nil, clock.System)}
	for _, declared := range theirs.Commands() {
		for ours := range Commands() {
			hasName := ours.Name == declared.Name || slices.Contains(ours.Aliases, declared.Name)
			if hasName && ours.Typed() && !strings.HasPrefix(ours.Help, declared.Help) {
				t.Errorf("%q is taken by the terminal's own %q; make that row shared", declared.Name, ours.Name)
			}
		}
	}
}
