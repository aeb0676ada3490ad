package travel

// This file applies the breakpoints to a replay. It decides as the program did, but reports a stop instead of waiting
// in it, and has no effect that the program has had already.

import (
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/debugger/breakpoint"
	"github.com/luadbg/luadbg/hooks/debugger/monitor"
	"github.com/luadbg/luadbg/hooks/history"
	"github.com/luadbg/luadbg/hooks/scene"
)

// A replay is the monitor.Run of one replica. It ends with the replica's watchers.
type replay struct {
	*monitor.Monitor
	from     history.Moment // earlier events only keep the Monitor informed
	backward bool
	only     *breakpoint.Breakpoint // if set, it takes the place of the user's
	report   report                 // nil until it is engaged
}

// A report says that a replay has come to a stop.
type report func(*engine.Event, scene.Point)

// newReplay returns one that only follows errors, until it is engaged.
func (p *Past) newReplay(replica *engine.State) *replay {
	r := &replay{from: scene.Never}
	r.Monitor = monitor.New(p.config, replica, r)
	return r
}

// engage arms the breakpoints and a step, which may be nil, for the events from a moment on.
func (r *replay) engage(from history.Moment, step *monitor.Step, report report) {
	r.from = from
	r.report = report
	r.Rebind()
	r.Begin(step)
}

// engageBackward is engage for a search that goes back in time, and so prints and counts nothing.
func (r *replay) engageBackward(from history.Moment, report report) {
	r.backward = true
	r.engage(from, nil, report)
}

func (r *replay) Select(all []*breakpoint.Breakpoint) []*breakpoint.Breakpoint {
	if r.only != nil {
		return []*breakpoint.Breakpoint{r.only}
	}
	return all
}

func (r *replay) Loaded(*inspect.Chunk) {}

func (r *replay) ShouldJudge(e *engine.Event) bool { return !inspect.MomentOf(e).Before(r.from) }

// CountHit repeats what the program decided. A hit count that was set after this moment has no recorded result.
// Going forwards, count from here. Going backwards, stop at every hit.
func (r *replay) CountHit(b *breakpoint.Breakpoint, at history.Moment) bool {
	if r.Ledger.WasSet(b, at) {
		return r.Ledger.Passed(b, at)
	}
	return r.backward || b.CountHit()
}

// ShouldPrint is true of a log point that was set afterwards, as the past is run forwards.
func (r *replay) ShouldPrint(b *breakpoint.Breakpoint, at history.Moment) bool {
	return !r.backward && !r.Ledger.WasSet(b, at)
}

func (r *replay) VariableGone(*breakpoint.Breakpoint) {}

func (r *replay) WantsPause() bool { return false }

func (r *replay) Stop(e *engine.Event, point scene.Point) { r.report(e, point) }
