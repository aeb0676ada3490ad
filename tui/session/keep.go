package session

// This file carries breakpoints and watches over to the next run.

import (
	"slices"

	"github.com/luadbg/luadbg/dap"
	"github.com/luadbg/luadbg/tui/saved"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

var defaultCatch = saved.Breakpoint{Catch: dap.FilterUncaught}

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
		if kept.Catch == dap.FilterUncaught {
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

// followEdits moves each line breakpoint to where its text now is on disk, and sends all breakpoints.
func (s *Session) followEdits() {
	files := map[string]*source.File{}
	for i := range s.breakpoints {
		b := &s.breakpoints[i]
		path := b.place.Source.Path
		if _, tried := files[path]; !tried && path != "" {
			files[path], _ = readFile(path) // the adapter says why a breakpoint in it cannot bind
		}
		if file := files[path]; file != nil {
			b.place.Line = file.Nearest(b.place.Line, b.Text)
		}
	}
	wanted := slices.Clone(s.breakpoints)
	if err := s.sendAll(wanted); err != nil {
		s.front.Fail(err)
	}
	// Before a restart, the adapter has just answered for the old text.
	for i, b := range wanted {
		if b.Text != "" {
			s.breakpoints[i].place, s.breakpoints[i].Text = b.place, b.Text
		}
	}
	clear(s.files)
}

func (s *Session) save() {
	if s.options.SavedPath == "" {
		return
	}
	state := saved.State{Script: s.absolute(s.options.Script), Watches: s.watches}
	for _, b := range s.breakpoints {
		kept := b.Breakpoint
		kept.File, kept.Line, kept.Column = b.place.Source.Path, b.place.Line, b.place.Column
		// Data, instructions and string chunks have no name that outlasts a run.
		if kept.File+kept.Function+kept.Catch != "" && b.place.Address == "" && kept != defaultCatch {
			state.Breakpoints = append(state.Breakpoints, kept)
		}
	}
	if err := saved.Save(s.options.SavedPath, state); err != nil {
		s.say(text.Error, "Breakpoints and watches cannot be saved: %v", err)
		s.options.SavedPath = ""
	}
}
