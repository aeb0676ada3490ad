package debugger

// This file holds a State still, and lets it go.

import (
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A Reason says why the program has stopped.
type Reason uint8

// The reasons.
const (
	Entry Reason = iota
	Stepped
	Paused
	Arrived // at the place of a RunTo
	AtBreakpoint
	AtFunction
	AtInstruction
	AtData
	AtError
)

// A Stop is a program that is standing still. It may be used only by Listener.Stopped and inside WhileStopped.
// It and all that it returns expire when the program goes on.
type Stop struct {
	Reason      Reason
	Text        string // a failed condition, or a variable's old and new value
	Breakpoints []int  // the IDs of those that were hit

	d      *Debugger
	target *Target
	state  *engine.State // the event's, which may be a copy of the target's
	frame  engine.CallInfo
	after  *int            // the instruction that the frame has just done, if the stop is about that
	raised *raisedError    // at an error
	thrown held            // its value
	values []*inspect.Weak // what was returned

	jobs    chan func()
	over    chan struct{}
	resumed bool

	weak    []*inspect.Weak
	errors  []Error
	stacks  map[*engine.Thread][]Frame
	sizes   map[uint64]tableSize
	natives map[uint64]string
}

// halt waits in a stop, unless that is nil.
func (t *Target) halt(e *engine.Event, s *Stop) {
	if s == nil || !t.takeTurn(e, s) {
		return
	}
	defer t.endTurn()
	d := t.d
	s.d, s.target, s.state, s.frame = d, t, e.Thread().State(), e.CallInfo()
	s.jobs, s.over = make(chan func()), make(chan struct{})
	s.stacks, s.sizes, s.natives = map[*engine.Thread][]Frame{}, map[uint64]tableSize{}, map[uint64]string{}
	if s.Reason == AtError {
		s.raised, s.thrown = t.errors.inFlight[len(t.errors.inFlight)-1], s.hold(e.Value(0))
	}
	if s.Reason == Stepped && t.returned.to == s.frame.Serial() {
		s.values = t.returned.values
	}
	defer close(s.over)

	d.mu.Lock()
	s.resumed = d.detached.Load()
	if !s.resumed {
		d.stop.Store(s)
	}
	d.pausing.Store(false)
	d.mu.Unlock()
	if s.resumed {
		return
	}
	if source := d.arrival.Swap(nil); source != nil {
		d.replace(group{onArrival, source}, nil)
	}
	if source := d.locate(s.Frame()).Source; source != nil {
		d.warnIfChanged(source)
	}
	d.tracing.flush()
	d.listener.Stopped(s)
	for !s.resumed {
		(<-s.jobs)()
		if !s.resumed {
			t.sync()
		}
	}
}

// Continue lets the program go on, once the function given to WhileStopped has returned.
func (s *Stop) Continue() error {
	s.resume(nil)
	return nil
}

func (s *Stop) resume(st *step) {
	t := s.target
	for _, w := range s.weak {
		drop(w)
	}
	t.returned.forget()
	inspect.CancelPause(t.watcher) // which also applies the breakpoints that were set meanwhile
	if !t.unbound {
		t.lookUpFunctions()
		for _, a := range t.watches {
			a.observe() // the user's own edits are no news
		}
	}
	t.begin(st)
	s.resumed = true
	s.d.stop.Store(nil)
}

// State returns the State that is shown.
func (s *Stop) State() *engine.State { return s.state }

// Thread returns the thread that has stopped.
func (s *Stop) Thread() *engine.Thread { return s.frame.Thread() }

// ReadOnly reports whether the program cannot be changed here.
func (s *Stop) ReadOnly() bool { return inspect.ReadOnly(s.state) }

// Frame returns the innermost Lua frame of the thread that has stopped, or failing that its innermost.
func (s *Stop) Frame() engine.CallInfo {
	if frame, ok := nearestLua(s.frame); ok {
		return frame
	}
	return s.frame
}

// shownPC returns the instruction at which the user sees a frame.
func (s *Stop) shownPC(frame engine.CallInfo) int {
	if frame == s.frame && s.after != nil {
		return *s.after
	}
	return frame.PC()
}

// A held value outlasts the collections that the console causes, for as long as the program keeps it.
type held struct {
	view engine.Value
	weak *inspect.Weak
}

func (s *Stop) hold(v engine.Value) held {
	if v.Type() < engine.TypeString || inspect.IsTemporary(v) {
		return held{view: v}
	}
	s.weak = append(s.weak, inspect.NewWeak(v))
	return held{v, s.weak[len(s.weak)-1]}
}

func (h held) value() engine.Value {
	if h.weak != nil {
		return h.weak.Value()
	}
	return h.view
}
