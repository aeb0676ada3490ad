package debugger

// This file decides what an event means. Judging has no effect on the program or on the Debugger, so that it can be
// repeated in a replay; counting hits, logging and stopping come after it, in act.

import (
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A match is a breakpoint whose place has been reached, and whose condition holds or has failed.
type match struct {
	*armed
	failure error
	text    string // what has changed, for a data breakpoint
}

// judge returns the breakpoints that an event meets, apart from those on data, before hit counts apply.
// The result lasts until the next judging.
func (t *Target) judge(e *engine.Event) []match {
	t.matches = t.matches[:0]
	switch frame := e.CallInfo(); e.Mask() {
	case engine.OnError:
		if a := t.filterFor(e.Thread()); a != nil {
			t.consider(a, e, "")
		}
	case engine.OnCall:
		for _, a := range t.functions {
			if a.native && a.value.Value().Equal(frame.Function()) {
				t.consider(a, e, "")
			}
		}
	default:
		code, pc := inspect.Executing(frame)
		for _, a := range t.traps[site{code, pc}] {
			if a.kind != onData && (a.kind != onFunction || a.entered(frame, code.Proto())) {
				t.consider(a, e, "")
			}
		}
	}
	return t.matches
}

func (t *Target) consider(a *armed, e *engine.Event, text string) {
	if holds, err := t.holds(a, scopeOfEvent(a, e)); holds || err != nil {
		t.matches = append(t.matches, match{a, err, text})
	}
}

func scopeOfEvent(a *armed, e *engine.Event) inspect.Scope {
	scope := inspect.Scope{State: e.Thread().State(), Frame: e.CallInfo()}
	if e.Mask()&(engine.OnError|engine.OnWrite|engine.OnCall) != 0 {
		scope.Frame, _ = nearestLua(scope.Frame)
	}
	if a.kind == onError && a.condition != nil {
		scope.Values = map[string]engine.Value{"err": e.Value(0)}
	}
	return scope
}

var reasons = [...]Reason{
	onLine: AtBreakpoint, onFunction: AtFunction, onInstruction: AtInstruction, onData: AtData, onError: AtError, onArrival: Arrived,
}

// act counts the hits and prints the log messages. It returns the stop that is due, or nil.
func (t *Target) act(e *engine.Event, matches []match) (stop *Stop) {
	if len(matches) > 1 {
		slices.SortFunc(matches, func(a, b match) int { return a.ID - b.ID })
	}
	for _, m := range matches {
		if m.kind == onFunction {
			t.d.verify(m.Breakpoint)
		}
		switch {
		case m.failure != nil:
			m.text = "the condition '" + m.Condition + "' failed: " + m.failure.Error()
			if t.replay == nil || !t.replay.backward {
				t.d.listener.Warned(m.text)
			}
		case !t.counts(m.armed, e):
			continue
		case m.message != nil:
			if scope := scopeOfEvent(m.armed, e); t.logs(m.armed, e) {
				t.d.listener.Logged(t.logText(m.armed, scope), t.d.locate(scope.Frame))
			}
			continue
		}
		if stop == nil || stop.Reason == Arrived {
			stop = &Stop{Reason: reasons[m.kind]}
		}
		if m.text != "" {
			stop.Text = m.text
		}
		if m.kind != onArrival && m.ID != 0 {
			stop.Breakpoints = append(stop.Breakpoints, m.ID)
		}
	}
	return stop
}

func (t *Target) notifyCall(e *engine.Event) {
	if !t.overhears(e) {
		t.halt(e, t.act(e, t.judge(e)))
	}
}

func (t *Target) notify(e *engine.Event) {
	if t.overhears(e) {
		return
	}
	switch e.Mask() {
	case engine.OnLoad:
		t.loaded(inspect.Loaded(e))
	case engine.OnError:
		if t.errors.raised(e) {
			t.halt(e, t.act(e, t.judge(e)))
		}
	case engine.OnCatch:
		t.errors.caught(e)
		t.follow(e)
	case engine.OnCall, engine.OnReturn, engine.OnUnwind:
		t.follow(e)
	case engine.OnWrite:
		t.written(e)
	default:
		t.beforeInstruction(e)
	}
}

// beforeInstruction can stop twice: for what the last instruction did, shown on its line, and for the one to come.
func (t *Target) beforeInstruction(e *engine.Event) {
	if inspect.Blocked(e) {
		t.paused(e)
		return
	}
	trapped := e.Mask()&engine.OnBreakpoint != 0
	var early *Stop
	if trapped && len(t.watches) > 0 {
		early = t.variablesChanged(e)
	}
	if early == nil && t.step != nil {
		early = t.cameBack(e)
	}
	if early != nil {
		early.early = true
		t.halt(e, early)
	}

	var next *Stop
	if trapped || early != nil { // a breakpoint may have been set here meanwhile
		next = t.act(e, t.judge(e))
		t.chooseSite(e, next)
	}
	if next == nil && t.step != nil {
		next = t.stepped(e)
	}
	if next != nil {
		t.halt(e, next)
	} else if e.Mask()&engine.OnPause != 0 && early == nil {
		t.paused(e)
	}
}

func (t *Target) paused(e *engine.Event) {
	if !t.d.pausing.Load() && !t.summoned.Load() {
		return // another State has answered it
	}
	if _, inLua := nearestLua(e.CallInfo()); !inLua && t.d.options.Standalone && e.Thread().IsMain() {
		t.begin(&step{entering: true, anywhere: true, reason: Paused}) // the script has not begun
		return
	}
	t.halt(e, &Stop{Reason: Paused})
}
