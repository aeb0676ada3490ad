package screen

// This file carries out keys, as the session's table assigns them, and the mouse.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/luadbg/luadbg/tui/session"
	"github.com/luadbg/luadbg/tui/text"
)

var commandNamed, commandOfKey = func() (named, ofKey map[string]*session.Command) {
	named, ofKey = map[string]*session.Command{}, map[string]*session.Command{}
	for command := range session.Commands() {
		named[command.Name] = command
		for _, key := range command.Keys {
			ofKey[key] = command
		}
	}
	return named, ofKey
}()

// actions are what keys do on the screen, by the name of their command. Other keys go to the session.
var actions = map[string]func(u *ui, key string){
	"command":        func(u *ui, _ string) { u.line.open(u.commandPrompt(), "") },
	"eval":           func(u *ui, _ string) { u.line.open(u.luaPrompt(), "") },
	"input":          func(u *ui, _ string) { u.line.open(u.inputPrompt(), "") },
	"open":           func(u *ui, _ string) { u.line.open(u.filePrompt(), "") },
	"search":         func(u *ui, _ string) { u.line.open(u.searchPrompt(), "") },
	"next-match":     func(u *ui, _ string) { u.findNext(1) },
	"previous-match": func(u *ui, _ string) { u.findNext(-1) },
	"break-if":       func(u *ui, _ string) { u.breakIf() },
	"why":            func(u *ui, _ string) { u.why() },
	"present":        func(u *ui, _ string) { u.session.Run("goto present") },
	"pause":          func(u *ui, _ string) { u.session.Interrupt() },
	"quit":           func(u *ui, _ string) { u.quit() },
	"help":           func(u *ui, _ string) { u.toggleHelp() },
	"pane":           func(u *ui, key string) { u.setFocus(u.panes[key[0]-'1']) },
	"next-pane":      func(u *ui, _ string) { u.cycle(1) },
	"previous-pane":  func(u *ui, _ string) { u.cycle(-1) },
	"zoom":           func(u *ui, _ string) { u.zoomed = !u.zoomed },
	"bytecode":       func(u *ui, _ string) { u.toggleBytecode() },
	"choose":         func(u *ui, _ string) { u.submit(u.cursorRow().Open) },
	"remove":         func(u *ui, _ string) { u.submit(u.cursorRow().Remove) },
	"cursor-down":    func(u *ui, _ string) { u.move(1) },
	"cursor-up":      func(u *ui, _ string) { u.move(-1) },
	"cursor-left":    func(u *ui, _ string) { u.left() },
	"cursor-right":   func(u *ui, _ string) { u.right() },
	"page-down":      func(u *ui, _ string) { u.scroll(u.active(), max(u.active().port().area.height-1, 1)) },
	"page-up":        func(u *ui, _ string) { u.scroll(u.active(), -max(u.active().port().area.height-1, 1)) },
	"top":            func(u *ui, _ string) { u.move(-u.active().port().length) },
	"bottom":         func(u *ui, _ string) { u.move(u.active().port().length) },
	"back":           func(u *ui, _ string) { u.back() },
	"redraw":         func(u *ui, _ string) { u.terminal.Sync() },
	"suspend":        func(u *ui, _ string) { u.suspend() },
}

func keyName(event *tcell.EventKey) string {
	switch key := event.Key(); {
	case key == tcell.KeyRune && event.Rune() == ' ':
		return "Space"
	case key == tcell.KeyRune:
		return string(event.Rune())
	case key >= tcell.KeyF13 && key <= tcell.KeyF24: // some terminals' way to say Shift
		return "Shift-" + tcell.KeyNames[key-12]
	case key >= tcell.KeyF1 && key <= tcell.KeyF12 && event.Modifiers()&tcell.ModShift != 0:
		return "Shift-" + tcell.KeyNames[key]
	}
	return tcell.KeyNames[event.Key()]
}

// key takes every key, so that none reaches tview, which would quit at Ctrl-C.
func (u *ui) key(event *tcell.EventKey) *tcell.EventKey {
	if event.Key() == tcell.KeyRune && event.Modifiers()&tcell.ModAlt != 0 { // Esc and a letter, typed quickly
		u.key(tcell.NewEventKey(tcell.KeyEscape, 0, 0))
		event = tcell.NewEventKey(tcell.KeyRune, event.Rune(), 0)
	}
	u.catchUp()
	u.notice.Store(nil)
	key := keyName(event)
	command := commandOfKey[key]
	functionKey := event.Key() >= tcell.KeyF1 && event.Key() <= tcell.KeyF24
	switch {
	case u.line.prompt != nil && !functionKey && key != "Ctrl-Z":
		if key == "Ctrl-C" {
			u.session.Interrupt()
		}
		u.line.key(key, event)
	case command != nil:
		if command.Name != "command" {
			u.console.setReply(0)
		}
		u.press(command, key)
	}
	return nil
}

func (u *ui) press(command *session.Command, key string) {
	if action := actions[command.Name]; action != nil {
		action(u, key)
		return
	}
	row := u.cursorRow()
	u.help = nil
	switch command.Subject {
	case session.NoSubject:
		u.session.Run(command.Name)
	case session.OfExpression:
		if command.Name == "set" && row.Expression != "" {
			row.Expression += " = "
		}
		u.line.open(u.commandPrompt(), command.Name+" "+row.Expression)
	case session.AtPlace:
		if command.Name == "break" && row.Break != nil {
			u.submit(row.Break)
		} else if place := u.cursorPlace(); place.Line > 0 {
			u.submit(command.At(place))
		}
	}
}

func (u *ui) submit(job session.Job) {
	if job != nil {
		u.session.Submit(job)
	}
}

// runLine carries out a typed command.
func (u *ui) runLine(line string) {
	command, argument, err := u.view.Parse(line)
	if err != nil {
		command = new(session.Command)
	}
	switch name := command.Name; {
	case name == "help" && argument == "":
		u.toggleHelp()
	case name == "open" && argument == "":
		u.line.open(u.filePrompt(), "")
	case name == "eval" && argument == "":
		u.line.open(u.luaPrompt(), "")
	case name == "pause":
		u.session.Interrupt()
	case name == "quit":
		u.session.Quit()
	case name == "copy" && argument != "":
		u.submit(session.Copy(argument, func(value string) {
			u.terminal.SetClipboard([]byte(value))
			u.tell(text.Plain, fmt.Sprintf("Sent %s to the terminal's clipboard.", text.Count(len(value), "byte", "bytes")))
		}))
	case name == "copy":
		u.Fail(errors.New("usage: copy EXPR"))
	default:
		if name == "open" {
			u.setFocus(u.source)
		}
		u.help = nil
		u.console.echo(text.Of(text.Accent, ": ").Add(text.Strong, line))
		u.session.Run(line)
	}
}

func (u *ui) cursorRow() session.Row { return u.active().row(u.active().port().cursor) }

// cursorPlace returns the place of the cursor's row, or else of the source's.
func (u *ui) cursorPlace() session.Place {
	if place := u.cursorRow().Place; place.Line > 0 {
		return place
	}
	return u.source.row(u.source.cursor).Place
}

func (u *ui) breakIf() {
	if place := u.source.row(u.source.cursor).Place; place.Line > 0 {
		u.line.open(u.commandPrompt(), fmt.Sprintf("break %d if ", place.Line))
	}
}

// why asks about the cursor's value, or else about the cause of the error.
func (u *ui) why() {
	expression := u.cursorRow().Expression
	switch u.help = nil; {
	case u.view.Stop.Error != nil && (expression == "" || u.focus == pane(u.source)):
		u.session.Run("why")
	case expression == "":
		u.line.open(u.commandPrompt(), "why ")
	default:
		u.session.Run("why " + expression)
	}
}

func (u *ui) quit() {
	if u.help != nil {
		u.help = nil
		return
	}
	u.session.Quit()
}

func (u *ui) toggleHelp() {
	if u.help != nil {
		u.help = nil
		return
	}
	width, _ := u.terminal.Size()
	u.help = newTextPane("Help", u.view.Help(true, width-3), "back", "page-down", "search")
}

func (u *ui) toggleBytecode() {
	if u.showBytecode(!u.bytecode); u.bytecode && (u.zoomed || u.focus != pane(u.source)) {
		u.setFocus(u.machine[0])
	} else {
		u.setFocus(u.source)
	}
}

func (u *ui) back() {
	switch {
	case u.search != nil:
		u.search = nil
	case u.help != nil:
		u.help = nil
	case u.zoomed:
		u.zoomed = false
	case u.focus == pane(u.answer) || u.focus == pane(u.source):
		u.answer.open, u.focus = false, u.source
	default:
		u.setFocus(u.source)
	}
}

func (u *ui) cycle(direction int) {
	order := u.panes
	if u.bytecode {
		order = slices.Concat([]pane{u.source}, u.machine, []pane{u.console, u.answer})
	}
	if !u.answer.open {
		order = order[:len(order)-1]
	}
	u.setFocus(order[(slices.Index(order, u.focus)+direction+len(order))%len(order)])
}

func (u *ui) move(rows int) { u.moveTo(u.active(), u.active().port().cursor+rows) }

func (u *ui) moveTo(p pane, index int) {
	if p.port().moveTo(index); p == pane(u.console) {
		u.console.moved()
	}
}

func (u *ui) scroll(p pane, rows int) {
	if p.port().scroll(rows); p == pane(u.console) {
		u.console.bottom += rows
		u.console.moved()
	}
}

const sidewaysStep = 8

func (u *ui) left() {
	p, row := u.active(), u.cursorRow()
	switch port := p.port(); {
	case port.left > 0:
		port.left = max(port.left-sidewaysStep, 0)
	case row.Fold == session.Unfolded:
		u.submit(row.Open)
	case row.Depth > 0:
		for port.cursor > 0 && p.row(port.cursor).Depth >= row.Depth {
			port.cursor--
		}
	}
}

func (u *ui) right() {
	p, row := u.active(), u.cursorRow()
	switch port := p.port(); {
	case row.Fold == session.Folded:
		u.submit(row.Open)
	case row.Fold == session.Unfolded:
		u.move(1)
	case hasMoreToTheRight(p):
		port.left += sidewaysStep
	}
}

// hasMoreToTheRight looks at a list's cursor alone, as there the same key unfolds and is often pressed once too often.
func hasMoreToTheRight(p pane) bool {
	port := p.port()
	if list, ok := p.(*listPane); ok {
		row := list.row(port.cursor)
		return list.margin(row).Join(row.Line).Width()+len(row.Place.String()) > port.left+port.area.width
	}
	return slices.ContainsFunc(port.painted, func(index int) bool {
		return index < port.length && text.Of(text.Plain, p.text(index)).Width() > port.left+port.area.width/2
	})
}

// find puts the cursor on the first match from a row on, going round the end.
func (u *ui) find(from, direction int) bool {
	p := u.active()
	length := p.port().length
	for i := 0; i < length && u.search != nil; i++ {
		if index := (from + i*direction + length) % length; u.search.MatchString(p.text(index)) {
			u.moveTo(p, index)
			return true
		}
	}
	return false
}

func (u *ui) findNext(direction int) {
	if u.search == nil {
		u.search = u.line.lastSearch()
	}
	if !u.find(u.active().port().cursor+direction, direction) {
		u.tell(text.Error, "No match in "+strings.ToLower(u.active().port().name))
	}
}

// PasteHandler is part of tview.Primitive. Pasted text is never taken for keys.
func (u *ui) PasteHandler() func(string, func(tview.Primitive)) {
	return func(pasted string, _ func(tview.Primitive)) {
		if u.line.prompt != nil {
			u.line.paste(pasted)
		}
	}
}

// MouseHandler is part of tview.Primitive.
func (u *ui) MouseHandler() func(tview.MouseAction, *tcell.EventMouse, func(tview.Primitive)) (bool, tview.Primitive) {
	return func(action tview.MouseAction, event *tcell.EventMouse, _ func(tview.Primitive)) (bool, tview.Primitive) {
		const wheelStep = 3
		x, y := event.Position()
		under := slices.IndexFunc(u.visible, func(p pane) bool { return p.port().area.contains(x, y) })
		switch {
		case action == tview.MouseScrollUp && under >= 0:
			u.scroll(u.visible[under], -wheelStep)
		case action == tview.MouseScrollDown && under >= 0:
			u.scroll(u.visible[under], wheelStep)
		case action == tview.MouseLeftDown && under >= 0:
			u.click(u.visible[under], x, y)
		case action == tview.MouseLeftDown && u.timeline.contains(x, y):
			u.session.Run("goto " + u.timeline.when(x))
		case action == tview.MouseLeftDown:
			all := u.allPanes()
			if i := slices.IndexFunc(all, func(p pane) bool { return p.port().heading.contains(x, y) }); i >= 0 {
				u.setFocus(all[i])
			}
		default:
			return false, nil
		}
		return true, nil
	}
}

func (u *ui) click(p pane, x, y int) {
	port, focus, cursor := p.port(), u.focus, p.port().cursor
	if u.line.close(); p != u.help {
		u.setFocus(p)
	}
	if y -= port.area.y; y >= len(port.painted) {
		return
	}
	u.moveTo(p, port.painted[y])
	const gutter = 6
	switch {
	case p == pane(u.source) && x-port.area.x < gutter:
		u.press(commandNamed["break"], "")
	case p == pane(u.console) && (focus != p || cursor != port.cursor): // a jump in time takes a second click
	default:
		u.submit(u.cursorRow().Open)
	}
}
