package debugger

// This file decides which of several States stops. The user sees one stop at a time, so another State that
// comes to a breakpoint meanwhile waits there for its turn. The rest run on.

import (
	"slices"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/host"
)

const (
	// stepLease is how long a State that is stepping keeps the turn. It cannot be for good, as the step may
	// be over a call that waits for one of the others.
	stepLease = 500 * time.Millisecond
	// idleAfter is how long a pause waits for some State to be in a call, before it settles for an idle one.
	idleAfter = 150 * time.Millisecond
)

// takeTurn waits until the State may stop, and reports whether it still should. If so, endTurn must follow.
func (t *Target) takeTurn(e *engine.Event, s *Stop) bool {
	d := t.d
	if d.early.Load() && s.Reason != Paused {
		return false
	}
	if lease := t.lease.Swap(nil); (lease == nil || !lease.Stop()) && !d.turn.TryLock() {
		if t.member != nil {
			t.queued.Store(t.survey(StateQueued))
		}
		d.turn.Lock()
		t.queued.Store(nil)
		if t.sync(); !t.stillWants(e, s) {
			d.turn.Unlock()
			return false
		}
	}
	if first := d.entering.Swap(false); s.Reason == Entry && t.member != nil && !first {
		t.begin(nil)
		d.turn.Unlock()
		return false
	}
	t.summoned.Store(false)
	return true
}

// stillWants is false if, while the State waited, the user has removed the reason for its stop.
func (t *Target) stillWants(e *engine.Event, s *Stop) bool {
	switch {
	case t.summoned.Load():
		return true
	case s.Reason == Paused:
		return t.d.pausing.Load()
	case s.Reason == Arrived:
		return t.d.arrival.Load() != nil
	case s.Reason == AtError:
		return t.filterFor(e.Thread()) != nil
	}
	for b := range t.armed {
		if slices.Contains(s.Breakpoints, b.ID) {
			return true
		}
	}
	return len(s.Breakpoints) == 0
}

// endTurn keeps the turn a while for the State that the user expects to see next.
func (t *Target) endTurn() {
	d, heir := t.d, t.heir
	var next *Target
	if t.heir = nil; heir != nil {
		next = d.targetOf(heir)
		defer d.summon(heir)
	} else if t.step != nil && t.member != nil && !t.unbound {
		next = t
	}
	if next != nil && next.queued.Load() == nil {
		next.lease.Store(time.AfterFunc(stepLease, d.turn.Unlock))
	} else {
		d.turn.Unlock()
	}
}

// pauseOne prefers a State that is at work. Asking them all would have every idle one copied. It requires d.mu.
func (d *Debugger) pauseOne() {
	if len(d.targets) == 1 {
		inspect.Pause(d.targets[0].watcher)
		return
	}
	for _, t := range d.targets {
		t.state.Post(func() {
			if _, inCall := t.state.Running().CallInfo(0); inCall && d.pausing.Load() {
				inspect.Pause(t.watcher)
			}
		})
	}
	time.AfterFunc(idleAfter, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if len(d.targets) > 0 && d.pausing.Load() {
			// The oldest States are often a host's own, and have run no script.
			inspect.Pause(slices.MaxFunc(d.targets, func(a, b *Target) int { return a.number() - b.number() }).watcher)
		}
	})
}

func (t *Target) number() int {
	if t.member == nil {
		return 0
	}
	return t.member.Number
}

// summon stops one State, in its turn.
func (d *Debugger) summon(m *host.Member) {
	if t := d.targetOf(m); t != nil {
		t.summoned.Store(true)
		inspect.Pause(t.watcher)
	} else {
		m.State.Post(func() { // it is about to be bound
			if d.targetOf(m) != nil {
				d.summon(m)
			}
		})
	}
}
