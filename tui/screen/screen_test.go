package screen

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"github.com/luadbg/luadbg/tui/session"
	"github.com/luadbg/luadbg/tui/text"
)

const sums = `local function add(total, n)
  local sum = total + n
  return sum
end
local box = { total = 0, tags = { "a", "b" } }
for i = 1, 3 do
  box.total = add(box.total, i)
end
print("total", box.total)
os.exit(box.total)
`

func TestEveryKeyIsCarriedOut(t *testing.T) {
	for c := range session.Commands() {
		if c.ScreenOnly() && actions[c.Name] == nil && c.Subject == session.NoSubject {
			t.Errorf("%s has no action", c.Name)
		}
	}
	for name := range actions {
		if commandNamed[name] == nil {
			t.Errorf("the action %s is not in the table", name)
		}
	}
}

func TestSteppingToTheEnd(t *testing.T) {
	d := debug(t, sums, setup{})
	d.press("/add(box\nt")
	d.see(`7 ▶ +box.total = add\(box.total, i\) +box.total = 0  i = 1`)
	d.press("sn")
	p := d.see(`3 ▶ +return sum +sum = 1`, `▶ #0 add +main.lua:3`, `#1 main chunk +main.lua:7`)
	if changed := p.inStyle(newTheme(256).plain[text.Changed]); changed != "sum1" {
		t.Errorf("%q is marked as changed", changed)
	}
	d.press("u")
	d.see(`7 ▷`, `▶ #1 main chunk`, `box = \{`)
	d.press("df")
	d.see(`7 ▶`, `\(return\) = 1`)
	d.key(tcell.KeyF5)
	d.see(`ENDED +The program exited with code 6`, `total +6`)
	d.press("n")
	d.see("the program has ended")
	d.press("R")
	d.see("STOPPED")
	d.press("c")
	d.see("ENDED")
	d.press("q")
	<-d.session.Done()
	if code, err := d.session.Result(); code != 6 || err != nil {
		t.Errorf("quitting gave %d, %v", code, err)
	}
}

func TestBreakpointsByKeyMouseAndCommand(t *testing.T) {
	d := debug(t, sums, setup{})
	d.press("gjb")
	d.see(`^● +2 `, `1: main.lua:2`)
	d.press("Bn == 2\nc")
	d.see(`^◆ +2 ▶`, `Breakpoint 1`, `1: main.lua:2 if n == 2`, `  n = 2`)
	d.press("7Gb")
	d.see(`^○ +2 `, `disabled`)
	d.key(tcell.KeyDelete)
	d.see(`^ +2 ▶`, `!1: main.lua:2`)
	d.click(`9   print`, tcell.Button1)
	d.see(`^● +9 `)
	d.press("c")
	d.see(`^● +9 ▶`)
}

func TestVariablesWatchesAndEdits(t *testing.T) {
	d := debug(t, sums, setup{breaks: []string{"7"}})
	d.click("▸ box", tcell.Button1)
	d.see(`▾ box`, `▸ tags`)
	d.press("/  total = \x1b")
	d.click("  total = 0  ", tcell.Button1)
	d.press("a\n=40\n")
	d.see(`1: box.total = 40`)
	d.press("c")
	d.see(`1: box.total = 41`, `▾ box`)
	d.press("ebox.to\t + 1\n")
	d.see(`lua> box.total \+ 1`, `^ 42 `)
	d.press("\x1b:und\t1\n")
	d.see(`!1: box.total`)
	d.press(":")
	d.key(tcell.KeyUp)
	d.see(`^:undisplay 1`)
}

func TestErrorStopShowsTheWholeStory(t *testing.T) {
	sample, err := os.ReadFile("../../testscripts/samples/orders.lua")
	if err != nil {
		t.Fatal(err)
	}
	for _, noColor := range []bool{false, true} {
		d := debug(t, string(sample), setup{noColor: noColor})
		d.press(":catch\nc")
		p := d.see(`ERROR +main.lua:29: `, `  \^{16}~{4} .*\n +attempt to index`, `▶ #0 price`, `▶ xpcall catches with report`, `resume`, `▶ bill #\d+ running`, `suspended`, `order.buyer.zone = nil`, `discount = 195`)
		if failing := p.inStyle(newTheme(d.colors).plain[text.Failing]); failing != "order.buyer.zone" {
			t.Errorf("%q is marked as failing", failing)
		}
		for _, row := range p.styles {
			for _, style := range row {
				if foreground, background, _ := style.Decompose(); noColor && (foreground.Valid() || background.Valid()) {
					t.Fatalf("a cell has the colours %v on %v", foreground, background)
				}
			}
		}
		d.click("suspended", tcell.Button1)
		d.see(`▶ bill #\d+ suspended`, `▷`)
	}
}

func TestEverySizeCanBePainted(t *testing.T) {
	d := debug(t, sums+"-- 日本語\t"+strings.Repeat("long ", 100), setup{width: 80, height: 24, breaks: []string{"2"}})
	d.see(`2 ▶`, `2 Variables`, `4 Stack`, `8 Console`, `\? help +q quit`)
	d.press("5z")
	d.see(`5 Handlers`, `!Source`)
	d.press("z1x")
	d.see(`Bytecode`, `▶ +1 \[2\] +ADD`, `Registers`)
	d.press("?")
	d.see(`Run to the next line`)
	d.press("q")
	for _, keys := range []string{"x", "G", "8z", ":he\t\t", "\x1bzo"} {
		d.press(keys)
		for _, size := range [][2]int{{1, 1}, {2, 3}, {9, 4}, {40, 10}, {41, 12}, {110, 10}, {110, 28}, {300, 90}} {
			d.resize(size[0], size[1])
			d.await(fmt.Sprint("the size ", size), func(p *picture) bool { return len(p.styles) == size[1] })
		}
	}
	d.press("\x1b")
	d.see("Source", "Breakpoints", "Coroutines")
}

func TestProgramTextIsOnlyText(t *testing.T) {
	d := debug(t, "\uFEFF#!/bin/lua\r\nlocal s = '[red]日本[-]\\27[2J'\r\nprint(s)\r\n\treturn t[i], b[red] -- \x1b[31m\r\n", setup{breaks: []string{"4"}})
	d.see(`4 ▶ {5}return t\[i\], b\[red\] -- \\x1B\[31m`, `^ \[red\]日本\[-\]\\x1B\[2J`, `s = "\[red\]日本\[-\]\\`, `!\x1b`)
	d.post(tcell.NewEventPaste(true))
	d.press("cq")
	d.post(tcell.NewEventPaste(false))
	d.press(":p '[red]' .. 1")
	d.see(`^:p '\[red\]' .. 1`, `STOPPED`)
}

func TestOpeningAndSearchingAnotherFile(t *testing.T) {
	d := debug(t, "local m = require 'lib.text_tools'\nm.shout('x')\n", setup{files: map[string]string{
		"lib/text_tools.lua": "local M = {}\n" + strings.Repeat("-- filler\n", 200) + "function M.shout(s)\n  return s:upper()\nend\nreturn M\n",
	}})
	d.press("otxtl\n")
	d.see(`Source lib.text_tools.lua`)
	d.press("/UPPER\n")
	d.see(`No match`)
	d.press("/upper\nbc")
	d.see(`^●203 ▶`, `s = "x"`)
}

func TestRestartShowsASyntaxErrorInTheEditedFile(t *testing.T) {
	d := debug(t, sums, setup{})
	save := func(program string) {
		if err := os.WriteFile("main.lua", []byte(program), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	save(strings.Repeat("\n", 99) + "x = = 1\n")
	d.press("R")
	d.see(`STOPPED`, `100 +x = = 1`, `not restarted, so this is still the earlier run`)
	save("local mended\n")
	d.press("R")
	d.see(`1 ▶ local mended`)
}

func TestTypingInput(t *testing.T) {
	d := debug(t, "io.write('name? ')\nprint('hello ' .. io.read())\nprint(io.read())", setup{})
	d.press("c")
	d.seeInTime(`RUNNING`, `^ name\? `)
	d.press("iAda\n")
	d.see(`^ name\? Ada`, `^ hello Ada`)
	d.key(tcell.KeyCtrlD)
	d.see(`ENDED`, `^ nil`)
}

func TestCtrlCCancelsAnEvaluation(t *testing.T) {
	d := debug(t, sums, setup{})
	d.press(":eval print('spin' .. 'ning') while true do end\n")
	d.see("spinning")
	d.press("\x03:p 6 * 7\n")
	d.see(`^ 42 `)
}

func TestAHugeTableUnfoldsInRanges(t *testing.T) {
	d := debug(t, "local big = {}\nfor i = 1, 25000 do big[i] = -i end\nreturn big", setup{breaks: []string{"3"}})
	d.click("▸ big", tcell.Button1)
	d.click("▸ (20001 to 25000)", tcell.Button1)
	d.click("▸ (20101 to 20200)", tcell.Button1)
	d.see(`\[20101\] = -20101`)
}

func TestAFloodOfOutputLeavesItResponsiveAndBounded(t *testing.T) {
	d := debug(t, "local line = ('x'):rep(300)\nfor i = 1, math.huge do\n  print(i, line)\nend", setup{})
	d.press("c")
	d.see(`the last 10000 of \d{6,} lines`) // over 30 MB
	d.press("?")
	d.see("Run to the next line")
	d.press("q\x03")
	d.see("STOPPED", `\d+ +xxx`)

	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if memory.HeapAlloc > 20<<20 {
		t.Errorf("%d MiB are in use after the flood", memory.HeapAlloc>>20)
	}
}

func TestOutputWithoutNewlinesIsBounded(t *testing.T) {
	var p console
	for range 30 {
		p.write(text.Plain, strings.Repeat("日", 300_000), true)
	}
	for _, line := range p.lines {
		if s := line.String(); len(s) > maxLineBytes || strings.Trim(s, "日") != "" {
			t.Fatalf("a line has %d bytes, or half a character", len(s))
		}
	}
}

// BenchmarkStep times a step from its key to its paint, through the adapter,
// in a file of 100,000 lines with a table of a million entries in scope.
func BenchmarkStep(b *testing.B) {
	const lines = 100_000
	program := "local big, n = {}, 0\nfor i = 1, 1e6 do big[i] = i end\nwhile true do\n" + strings.Repeat("  n = n + big[n % 9 + 1]\n", lines-4) + "end\n"
	d := debug(b, program, setup{breaks: []string{"50000"}})
	d.click("▸ big", tcell.Button1)
	d.press("1")
	d.see(`\(1 to 10000\)`)
	for line := 50_001; b.Loop(); line++ {
		here := fmt.Sprint(line, " ▶")
		d.press("n")
		d.await(here, func(p *picture) bool { return strings.Contains(p.text, here) })
	}
}
