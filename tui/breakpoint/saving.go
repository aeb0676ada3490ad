package breakpoint

// This file turns breakpoints into their saved form, and back.

import (
	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/saved"
	"github.com/luadbg/luadbg/tui/source"
)

var defaultCatch = saved.Breakpoint{Catch: protocol.FilterUncaught}

// Restore adds the breakpoints of an earlier session, at the places that their lines have now. It does not send them.
// Find returns the source for a saved path, which may be spelled otherwise in this run.
func (l *List) Restore(list []saved.Breakpoint, find func(path string) (godap.Source, error)) {
	for _, kept := range list {
		if kept.Catch == protocol.FilterUncaught {
			l.all[0].Breakpoint = kept
			continue
		}
		l.lastNumber++
		b := Breakpoint{Breakpoint: kept, Number: l.lastNumber}
		if kept.File != "" {
			b.Place = source.Place{Source: source.FromPath(kept.File), Line: kept.Line, Column: kept.Column}
			if found, err := find(kept.File); err == nil {
				b.Place.Source = found
			}
			l.findSaved(&b)
		}
		l.all = append(l.all, b)
	}
}

// findSaved moves a saved breakpoint to where its line is now.
func (l *List) findSaved(b *Breakpoint) {
	now, err := l.sources.Current(l.life, b.Place.Source)
	if err != nil {
		return // the adapter says why it cannot bind
	}
	line, found := now.Find(b.Place.Line, source.Excerpt{Above: b.Above, Text: b.Text, Below: b.Below})
	b.Place.Line = line
	b.basis = now
	if !found {
		l.disableRemoved(b)
	}
}

// Saved returns the breakpoints that are worth keeping for the next session.
func (l *List) Saved() (list []saved.Breakpoint) {
	for _, b := range l.all {
		kept := b.Breakpoint
		kept.File = b.Place.Source.Path
		kept.Line = b.Place.Line
		kept.Column = b.Place.Column
		if b.basis != nil {
			excerpt := b.basis.Excerpt(b.Place.Line)
			kept.Above = excerpt.Above
			kept.Text = excerpt.Text
			kept.Below = excerpt.Below
		}
		if b.outlastsRun() && kept.File+kept.Function+kept.Catch != "" && kept != defaultCatch {
			list = append(list, kept)
		}
	}
	return list
}
