package session

// This file carries breakpoints and watches over to the next run.

import (
	"slices"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/saved"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

var defaultCatch = saved.Breakpoint{Catch: protocol.FilterUncaught}

func (s *Session) restore() {
	s.breakpoints = []Breakpoint{{Breakpoint: defaultCatch, verified: true}}
	if s.options.SavedPath == "" {
		return
	}
	state, err := saved.Load(s.options.SavedPath)
	if err != nil {
		s.say(text.Error, "%v\nIt is left as it is. Breakpoints and watches are not saved until you mend or remove it.", err)
		s.options.SavedPath = ""
		return
	}
	for _, kept := range state.Breakpoints {
		if kept.Catch == protocol.FilterUncaught {
			s.breakpoints[0].Breakpoint = kept
			continue
		}
		s.lastNumber++
		b := Breakpoint{Breakpoint: kept, number: s.lastNumber}
		if kept.File != "" {
			b.place = Place{Source: fileSource(kept.File), Line: kept.Line, Column: kept.Column}
			if found, err := s.findSource(kept.File); err == nil { // it may be spelled otherwise in this run
				b.place.Source = found
			}
			s.findSaved(&b)
		}
		s.breakpoints = append(s.breakpoints, b)
	}
	s.watches = state.Watches
	s.followEdits()
	if len(state.Breakpoints)+len(state.Watches) > 0 {
		s.say(text.Dim, "Restored %s and %s from the last run.",
			text.Count(len(state.Breakpoints), "breakpoint", "breakpoints"), text.Count(len(state.Watches), "watch", "watches"))
	}
}

// findSaved moves a saved breakpoint to where its line is now.
func (s *Session) findSaved(b *Breakpoint) {
	now, err := s.current(s.life, b.place.Source)
	if err != nil {
		return // the adapter says why it cannot bind
	}
	line, found := now.Find(b.place.Line, source.Excerpt{Above: b.Above, Text: b.Text, Below: b.Below})
	b.place.Line = line
	b.basis = now
	if !found {
		s.disableRemoved(b)
	}
}

// followEdits sends all breakpoints, each at the place that its line has now.
func (s *Session) followEdits() {
	if err := s.sendAll(slices.Clone(s.breakpoints)); err != nil {
		s.front.Fail(err)
	}
}

func (s *Session) save() {
	if s.options.SavedPath == "" {
		return
	}
	state := saved.State{Script: s.absolute(s.options.Script), Watches: s.watches}
	for _, b := range s.breakpoints {
		kept := b.Breakpoint
		kept.File, kept.Line, kept.Column = b.place.Source.Path, b.place.Line, b.place.Column
		if b.basis != nil {
			excerpt := b.basis.Excerpt(b.place.Line)
			kept.Above, kept.Text, kept.Below = excerpt.Above, excerpt.Text, excerpt.Below
		}
		// Data, instructions and texts that only the adapter has have no name that outlasts a run.
		if kept.File+kept.Function+kept.Catch != "" && b.place.Address == "" && b.place.Source.SourceReference == 0 && kept != defaultCatch {
			state.Breakpoints = append(state.Breakpoints, kept)
		}
	}
	if err := saved.Save(s.options.SavedPath, state); err != nil {
		s.say(text.Error, "Breakpoints and watches cannot be saved: %v", err)
		s.options.SavedPath = ""
	}
}
