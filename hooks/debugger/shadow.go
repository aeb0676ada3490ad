package debugger

// This file applies the breakpoints to a replay. A shadow is a Target in a replica: it decides as the live one
// does, but reports a stop instead of waiting in it, and has no effect that the run has had already.

import (
	"math"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// A replay is what makes a Target a shadow.
type replay struct {
	live     *Target
	from     history.Moment // earlier events only keep it informed
	backward bool
	arrive   func(*engine.Event, *Stop)
}

var never = history.Moment{Tick: math.MaxUint64}

// shadow returns one that only follows errors, until it is engaged. It ends with the replica's watchers.
func (t *Target) shadow(replica *engine.State) *Target {
	shadow := newTarget(t.d, replica, t.member)
	shadow.replay = &replay{live: t, from: never}
	shadow.watcher.SetMask(engine.OnError|engine.OnCatch, 0)
	return shadow
}

func (t *Target) engage(r replay, st *step) {
	r.live = t.replay.live
	t.replay = &r
	t.rebind()
	t.begin(st)
}

// live returns the Target of the program itself.
func (t *Target) live() *Target {
	if t.replay != nil {
		return t.replay.live
	}
	return t
}

// overhears reports whether an event is before the time that a shadow is to judge.
func (t *Target) overhears(e *engine.Event) bool {
	if t.replay == nil || e.Mask() == engine.OnLoad || !inspect.MomentOf(e).Before(t.replay.from) {
		return false
	}
	switch e.Mask() {
	case engine.OnError:
		t.errors.raised(e)
	case engine.OnCatch:
		t.errors.caught(e)
	case engine.OnWrite:
		t.afterWrite(e)
	default:
		t.observe(e.CallInfo())
	}
	return true
}

// isNews reports whether the program has not met a breakpoint at an event: it is there now, or the breakpoint came later.
func (t *Target) isNews(a *armed, e *engine.Event) bool {
	if t.replay == nil {
		return true
	}
	original := t.replay.live.armed[a.Breakpoint]
	return original == nil || inspect.MomentOf(e).Before(original.since)
}

// counts reports whether a hit passes the breakpoint's hit count. A replay repeats what the program decided.
// Where it decided nothing, hits are counted going forwards, and all pass going backwards.
func (t *Target) counts(a *armed, e *engine.Event) bool {
	switch {
	case a.rule == hitRule{}:
		return true
	case !t.isNews(a, e):
		return t.replay.live.armed[a.Breakpoint].passed[inspect.MomentOf(e)]
	case t.replay != nil && t.replay.backward:
		return true
	case !a.rule.allows(a.hits.Add(1)):
		return false
	case t.past != nil && a.message == nil:
		a.passed[inspect.MomentOf(e)] = true
	}
	return true
}

// logs reports whether a log point prints. One that was set afterwards does so as the past is run forwards.
func (t *Target) logs(a *armed, e *engine.Event) bool {
	return t.replay == nil || !t.replay.backward && t.isNews(a, e)
}

// quietUntil returns a moment before which nothing can stop the program, which saves replaying it.
func (t *Target) quietUntil() history.Moment {
	for _, a := range t.armed {
		if a.kind != onError || a.Name != Uncaught {
			return history.Moment{}
		}
	}
	if len(t.armed) == 0 || t.errors.firstUnprotected == nil {
		return never
	}
	return *t.errors.firstUnprotected
}
