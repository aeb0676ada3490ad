package monitor

// This file stops for the data breakpoints.

import (
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/scene"
)

// observe remembers all that is watched, and watches the tables that it now depends on.
func (m *Monitor) observe(running engine.CallInfo) {
	moved := false
	for _, a := range m.watches {
		if a.sight.Observe(running) {
			moved = true
		}
	}
	if moved {
		m.watchData()
	}
}

// watchData asks afresh for the writes that can change a datum.
func (m *Monitor) watchData() {
	inspect.ClearWatches(m.watcher)
	inspect.WatchVariables(m.watcher, false)
	for _, a := range m.watches {
		a.sight.Watch(m.watcher)
	}
}

// afterWrite takes note of an OnWrite event, once it has been judged.
func (m *Monitor) afterWrite(e *engine.Event) {
	for _, a := range m.watches {
		a.sight.NoteCreation(e)
	}
	m.observe(e.CallInfo())
	if !m.Ledger.joined && inspect.HasJoinedUpvalues(m.state) {
		m.Rebind()
	}
}

// judgeData is judge for the data breakpoints.
func (m *Monitor) judgeData(e *engine.Event) []match {
	m.matches = m.matches[:0]
	for _, a := range m.watches {
		if text := a.sight.Change(e); text != "" {
			m.consider(a, e, text)
		}
	}
	return m.matches
}

// written stops for what the write of an OnWrite event has changed.
func (m *Monitor) written(e *engine.Event) {
	if !slices.ContainsFunc(m.watches, func(a *armed) bool { return a.Datum.Concerns(e) }) {
		return
	}
	point := m.act(e, m.judgeData(e))
	m.afterWrite(e)
	if w := inspect.WriteOf(e); point != nil && w.Proto != nil && w.Site == inspect.IdentifyFrame(e.CallInfo()) {
		point.After = &w.PC
	}
	m.stop(e, point)
}

// variablesChanged returns the stop that is due for what the last instruction has done to a variable, or nil.
func (m *Monitor) variablesChanged(e *engine.Event) *scene.Point {
	matches := m.judgeData(e)
	writer := -1
	if len(matches) > 0 {
		writer = matches[0].Datum.WriterBefore(e.CallInfo())
	}
	point := m.act(e, matches)
	m.observe(e.CallInfo())
	for _, a := range m.watches {
		if a.sight.IsGone() {
			m.run.Outlived(a.Breakpoint)
		}
	}
	if point != nil && writer >= 0 {
		point.After = &writer
	}
	return point
}
