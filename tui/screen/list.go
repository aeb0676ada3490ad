package screen

// This file is the pane for every list and tree.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/tui/session"
	"github.com/luadbg/luadbg/tui/text"
)

type listPane struct {
	viewport
	source func(*session.View) []session.Row
	empty  string // shown instead of no rows

	view *session.View
	rows []session.Row
}

func newTextPane(name string, lines []text.Line, hints ...string) *listPane {
	p := &listPane{viewport: viewport{name: name, hints: hints, length: len(lines)}, view: new(session.View)}
	for _, line := range lines {
		p.rows = append(p.rows, session.Row{Line: line})
	}
	return p
}

// update scrolls back to the left, and moves the cursor to the current row, whenever the session has made new rows.
func (p *listPane) update(view *session.View) {
	rows := p.source(view)
	if len(rows) > 0 && (len(p.rows) == 0 || &rows[0] != &p.rows[0]) {
		p.left = 0
		if current := slices.IndexFunc(rows, func(row session.Row) bool { return row.Current }); current >= 0 {
			p.cursor = current
		}
	}
	p.view = view
	p.rows = rows
	p.length = len(rows)
}

func (p *listPane) row(index int) session.Row {
	if index >= len(p.rows) {
		return session.Row{}
	}
	return p.rows[index]
}

func (p *listPane) text(index int) string {
	return p.rows[index].Line.String() + " " + p.rows[index].Place.String()
}

// title gives the cursor's row, if the rows do not all fit.
func (p *listPane) title() string {
	if p.length <= p.area.height {
		return ""
	}
	return fmt.Sprintf("%d/%d", min(p.cursor+1, p.length), p.length)
}

func (p *listPane) paint(c canvas, focused bool, search *regexp.Regexp) {
	p.painted = p.painted[:0]
	if p.length == 0 {
		c.write(2, 0, text.Of(text.Dim, p.empty), 0, &c.plain)
		return
	}
	p.reveal(c.height/4, c.height/3)
	p.top = max(min(p.top, p.length-c.height), 0)
	for y, row := range p.rows[p.top:min(p.top+c.height, p.length)] {
		p.painted = append(p.painted, p.top+y)
		styles := &c.plain
		if focused && p.top+y == p.cursor {
			styles = &c.cursor
		} else if row.Current && row.Place.Address != "" {
			styles = &c.here
		}
		c.band(y, styles)
		line := p.margin(row).Join(marked(row.Line, search))
		room := c
		if row.Place.Line > 0 && row.Place.Address == "" {
			place := text.Of(text.Dim, " "+row.Place.String()+" ")
			if line.Width()+place.Width() > c.width { // the row matters more than the file's name
				place = text.Of(text.Dim, fmt.Sprintf(" :%d ", row.Place.Line))
			}
			room.width = max(c.width-place.Width(), 0)
			c.write(room.width, y, marked(place, search), 0, styles)
		}
		room.write(0, y, line, p.left, styles)
	}
}

func (p *listPane) margin(row session.Row) text.Line {
	margin := text.Of(text.Plain, strings.Repeat(" ", 2*row.Depth))
	if row.Place.Address != "" {
		margin = markAt(p.view.Marks, func(m session.Mark) bool { return m.Address == row.Place.Address })
	}
	switch {
	case row.Current:
		return margin.Add(text.Accent, "▶ ")
	case row.Fold == session.Folded:
		return margin.Add(text.Dim, "▸ ")
	case row.Fold == session.Unfolded:
		return margin.Add(text.Dim, "▾ ")
	}
	return margin.Add(text.Plain, "  ")
}

// markAt returns the gutter's sign for a breakpoint, or a space.
func markAt(marks []session.Mark, there func(session.Mark) bool) text.Line {
	switch i := slices.IndexFunc(marks, there); {
	case i < 0:
		return text.Of(text.Plain, " ")
	case !marks[i].Active:
		return text.Of(text.Error, "○")
	case marks[i].Conditional:
		return text.Of(text.Error, "◆")
	}
	return text.Of(text.Error, "●")
}
