package screen

// This file says what a pane is, and lists the panes.

import (
	"regexp"
	"slices"

	"github.com/luadbg/luadbg/tui/session"
	"github.com/luadbg/luadbg/tui/text"
)

// A pane shows numbered rows, and has a cursor on one of them.
type pane interface {
	port() *viewport
	// title follows the pane's name in its heading.
	title() string
	// row returns one of the viewport's rows, for keys to act on.
	row(index int) session.Row
	// text returns a row as it is searched.
	text(index int) string
	// paint fills the viewport's area, and notes which rows it showed.
	paint(c canvas, focused bool, search *regexp.Regexp)
}

// A viewport is the place of a pane on the screen, and of the screen in the pane.
type viewport struct {
	name  string
	key   string   // the one that leads to it
	hints []string // the commands that the footer offers first while it has the focus

	heading, area     rect
	length            int
	cursor, top, left int
	painted           []int // for each line of the area, its row
}

func (v *viewport) port() *viewport { return v }

func (v *viewport) moveTo(index int) { v.cursor = max(min(index, v.length-1), 0) }

// scroll moves the rows under the viewport, and the cursor with them.
func (v *viewport) scroll(rows int) {
	v.top = max(min(v.top+rows, v.length-v.area.height), 0)
	v.moveTo(v.cursor + rows)
}

// reveal scrolls as little as will show the cursor, with some rows around it.
func (v *viewport) reveal(above, below int) {
	v.moveTo(v.cursor)
	room := v.area.height - 1
	below = max(min(below, room), 0)
	above = max(min(above, room-below), 0)
	v.top = max(min(max(v.top, v.cursor+below-room), v.cursor-above), 0)
}

func marked(line text.Line, search *regexp.Regexp) text.Line {
	if search != nil {
		for _, match := range search.FindAllStringIndex(line.String(), 50) {
			line = line.Mark(match[0], match[1], text.Match)
		}
	}
	return line
}

// addPanes declares the panes. A new list needs only a line here: layouts, keys and the mouse go by these slices.
func (u *ui) addPanes() {
	list := func(name, empty string, rows func(*session.View) []session.Row, hints ...string) *listPane {
		return &listPane{viewport: viewport{name: name, hints: hints}, source: rows, empty: empty}
	}
	u.source = &sourcePane{viewport: viewport{name: "Source"}}
	u.console = &console{viewport: viewport{name: "Console", hints: []string{"choose", "eval", "input", "zoom"}}}
	u.answer = &answerPane{viewport: viewport{name: "Answer", hints: []string{"choose", "back"}}}
	u.panes = []pane{
		u.source,
		list("Variables", "", func(v *session.View) []session.Row { return v.Variables }, "choose", "why", "history", "set", "display", "zoom"),
		list("Watches", "a adds one", func(v *session.View) []session.Row { return v.Watches }, "display", "remove", "why"),
		list("Stack", "", func(v *session.View) []session.Row { return v.Stack }, "choose", "up", "down"),
		list("Handlers", "", func(v *session.View) []session.Row { return v.Handlers }, "choose"),
		list("Coroutines", "", func(v *session.View) []session.Row { return v.Coroutines }, "choose"),
		list("Breakpoints", "", func(v *session.View) []session.Row { return v.Breakpoints }, "choose", "remove"),
		u.console,
		u.answer,
	}
	for i, p := range u.panes {
		p.port().key = string(rune('1' + i))
	}
	u.bytecodePanes = []pane{
		list("Bytecode", "", func(v *session.View) []session.Row { return v.Bytecode }, "nexti", "stepi", "rev nexti", "bytecode"),
		list("Registers", "", func(v *session.View) []session.Row { return v.Registers }, "nexti", "stepi", "bytecode"),
	}
	u.tab = u.named("Stack")
	u.focus = u.source
}

func (u *ui) allPanes() []pane { return slices.Concat(u.panes, u.bytecodePanes) }

func (u *ui) named(name string) pane {
	return u.panes[slices.IndexFunc(u.panes, func(p pane) bool { return p.port().name == name })]
}

// minor returns the panes that share the room under the variables.
func (u *ui) minor() []pane { return u.panes[2 : len(u.panes)-2] }

// inMainColumn reports whether a pane stands with the source, rather than among the lists.
func (u *ui) inMainColumn(p pane) bool {
	return p == pane(u.source) || p == pane(u.console) || p == pane(u.answer)
}

func (u *ui) setFocus(p pane) {
	if p == pane(u.answer) {
		u.answer.open = u.answer.answer != nil
		if !u.answer.open {
			u.tell(text.Plain, `There is no answer yet: w asks why a value is what it is.`)
			return
		}
	}
	u.focus = p
	u.help = nil
	if slices.Contains(u.minor(), p) {
		u.tab = p
	}
	if u.bytecode && !u.inMainColumn(p) && !slices.Contains(u.bytecodePanes, p) {
		u.showBytecode(false)
	}
}

// active returns the pane that keys go to.
func (u *ui) active() pane {
	if u.help != nil {
		return u.help
	}
	return u.focus
}

func (u *ui) showBytecode(on bool) {
	u.bytecode = on
	u.session.Submit(session.ShowBytecode(on))
}
