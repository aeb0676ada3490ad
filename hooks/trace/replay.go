package trace

// This file traces a debugger's replay, which joins and leaves the run at every step.

import (
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// AttachReplay traces a replica of the first State, from a moment on. The calls that are under way at either end
// are not announced. The result ends the trace, and does not touch the replica, which may have been restored meanwhile.
func (t *Tracer) AttachReplay(replica *engine.State, from inspect.Moment) (end func()) {
	a := t.attachAs(replica, &Attachment{number: 1, replayFrom: &from})
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if !a.ended {
			a.end()
		}
	}
}

// precedesReplay reports whether an event is one that the trace of a replay leaves out.
func (a *Attachment) precedesReplay(e *engine.Event) bool {
	return a.replayFrom != nil && inspect.MomentOf(e).Before(*a.replayFrom)
}

// isEdgeOfReplay reports whether an event only says that a replay has been joined or left.
func (e *event) isEdgeOfReplay() bool {
	return e.thread.replay && (e.note == noteRunning || e.note == noteEnded)
}
