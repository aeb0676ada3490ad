package breakpoint

// This file keeps breakpoints on their lines when a file is edited.

import (
	"fmt"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/tui/source"
)

// followLine moves a breakpoint to where its line is now, and reports whether that is still there.
func (l *List) followLine(b *Breakpoint) bool {
	if !b.OnLine() {
		return true
	}
	place, now, found := l.sources.Follow(b.Place, b.basis)
	if found {
		b.Place = place
		b.basis = now
	}
	return found
}

// disableRemoved keeps a breakpoint whose line is gone from stopping at whatever has taken the line's number.
func (l *List) disableRemoved(b *Breakpoint) {
	if !b.Disabled {
		l.note(fmt.Sprintf("Breakpoint %d is disabled: its line has been removed from %s.", b.Number, l.sources.Title(b.Place.Source)))
	}
	b.Disabled = true
	b.Place, b.basis, _ = l.sources.Follow(b.Place, b.basis)
}

// anchor takes a breakpoint at a displayed line, and puts it on that line of the file as it is now.
// One on a line that only a loaded version has stays in that version, for this run.
func (l *List) anchor(b *Breakpoint) {
	if !b.OnLine() || b.basis != nil {
		return
	}
	b.basis, _ = l.sources.Display(l.life, b.Place) // the adapter says why it cannot be read
	if b.basis == nil || len(b.Place.Source.Sources) == 0 {
		l.followLine(b)
		return
	}
	file := source.FileOf(b.Place.Source)
	now, err := l.sources.Current(l.life, file)
	if err != nil {
		return
	}
	edits := l.sources.Edits(b.basis, now)
	line := edits.InNew(b.Place.Line)
	if b.Place.Source.Path != "" { // a loader has changed the text, but not the numbers
		line = b.Place.Line
	}
	if line != 0 {
		b.Place = source.Place{Source: file, Line: line, Column: edits.Column(b.Place.Column, b.Place.Line, line)}
		b.basis = now
	}
}

// LineIn returns a breakpoint's line in the displayed text of a source, or 0 if it has none there.
func (l *List) LineIn(b Breakpoint, of godap.Source, displayed *source.File) int {
	place := source.Place{Source: of}
	if !b.Place.SameSource(place) && !b.Place.SameSource(source.Place{Source: source.FileOf(of)}) {
		return 0
	}
	// A loaded text that has a path was changed by a loader, which leaves line numbers as they are.
	keepsNumbers := of.Path != "" && of.SourceReference > 0
	if b.basis == nil || displayed == nil || b.basis == displayed || keepsNumbers || b.Place.Line > b.basis.Len() {
		return b.Place.Line
	}
	if line, found := l.sources.Edits(b.basis, displayed).Follow(b.Place.Line); found {
		return line
	}
	return 0
}
