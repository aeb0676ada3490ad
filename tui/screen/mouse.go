package screen

// This file carries out clicks and the wheel.

import (
	"slices"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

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
	port := p.port()
	focus := u.focus
	cursor := p.port().cursor
	u.line.close()
	if p != u.help {
		u.setFocus(p)
	}
	y -= port.area.y
	if y >= len(port.painted) {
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
