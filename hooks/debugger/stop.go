package debugger

// This file holds a State still, and lets it go.

import (
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// A Reason says why the program has stopped.
type Reason uint8

// The reasons.
const (
	Entry Reason = iota
	Stepped
	Paused
	Arrived // at the place of a RunTo or a GoTo
	AtBreakpoint
	AtFunction
	AtInstruction
	AtData
	AtError
	Beginning // of the history
	Restarted // a frame
	Ended     // the program has
)

// A Stop is a program that is standing still. It may be used only by Listener.Stopped and inside WhileStopped.
// It and all that it returns expire when the program goes on.
type Stop struct {
	Reason      Reason
	Text        string // a failed condition, or a variable's old and new value
	Breakpoints []int  // the IDs of those that were hit
	ExitCode    int    // if it has Ended

	moment history.Moment
	early  bool          // it is about what the last instruction did, and another stop can follow before the next
	after  *int          // the instruction that the frame has just done, if the stop is about that
	trail  *footstep     // if a step has led here
	site   int           // which of the instruction's sites it is about; a jump can do the work of several statements
	named  *history.Site // the entry of an answer that the user has gone to

	d       *Debugger
	target  *Target       // the live one
	present *Stop         // the one that the program waits in, if that is not this
	event   *engine.Event // only its kind and frame outlast the console's code
	state   *engine.State // the event's, which may be a copy of the target's
	frame   engine.CallInfo
	blocked bool
	log     *errorLog
	raised  *raisedError    // at an error
	thrown  held            // its value
	values  []*inspect.Weak // what was returned

	jobs    chan func()
	over    chan struct{}
	resumed bool
	trip    *trip // if it was left for another in the history

	weak    []*inspect.Weak
	errors  []Error
	stacks  map[*engine.Thread][]Frame
	sizes   map[uint64]tableSize
	natives map[uint64]string
}

// halt waits in a stop, unless that is nil, and in all those that the user travels to from there.
func (t *Target) halt(e *engine.Event, s *Stop) {
	if s != nil && t.replay != nil {
		t.replay.arrive(e, s)
		return
	}
	if s == nil {
		return
	}
	if past := t.past; past != nil {
		past.Stopped()
		defer past.Resumed()
	}
	if !t.takeTurn(e, s) {
		return
	}
	defer t.endTurn()
	s.moment = inspect.MomentOf(e)
	t.furnish(s, e)
	defer s.forget()
	for shown := s; shown != nil; shown = shown.trip.make() {
		if shown.serve(); shown != s {
			shown.forget()
		}
		if shown.trip == nil {
			return
		}
	}
}

// furnish gives a stop what the Target has seen of its event.
func (t *Target) furnish(s *Stop, e *engine.Event) {
	s.open(t.live(), &t.errors, e, e.CallInfo())
	if s.Reason == AtError {
		s.raised, s.thrown = t.errors.inFlight[len(t.errors.inFlight)-1], s.hold(e.Value(0))
	}
	if s.Reason == Stepped && t.returned.to == s.frame.Serial() {
		s.values = t.returned.values
	}
}

func (s *Stop) open(t *Target, log *errorLog, e *engine.Event, frame engine.CallInfo) {
	s.d, s.target, s.log = t.d, t, log
	s.event, s.state, s.frame, s.blocked = e, frame.Thread().State(), frame, inspect.Blocked(e)
	s.jobs, s.over = make(chan func()), make(chan struct{})
	s.stacks, s.sizes, s.natives = map[*engine.Thread][]Frame{}, map[uint64]tableSize{}, map[uint64]string{}
}

func (s *Stop) forget() {
	for _, w := range s.weak {
		drop(w)
	}
}

// serve announces the stop, and runs the user's jobs until one leaves it.
func (s *Stop) serve() {
	defer close(s.over)
	d := s.d
	d.noticeEdits()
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
		job := <-s.jobs
		s.target.sync()
		if job(); !s.resumed {
			s.target.sync()
		}
	}
}

// Continue runs forwards, once the function given to WhileStopped has returned.
func (s *Stop) Continue() error { return s.resume(nil) }

func (s *Stop) resume(st *step) error {
	if s.InThePast() {
		start := s.again()
		return s.depart(func(v *trip) (*Stop, error) { return v.forward(start, st) })
	}
	s.target.proceed(st)
	s.leave()
	return nil
}

// Release lets the program go on from the present, whatever the stop shows.
func (s *Stop) Release() error {
	s.target.proceed(nil)
	s.leave()
	return nil
}

func (s *Stop) leave() {
	s.resumed = true
	s.d.stop.Store(nil)
}

// Over reports whether the stop has been left.
func (s *Stop) Over() bool { return s.resumed }

// proceed gets the program ready to go on.
func (t *Target) proceed(st *step) {
	if t.past != nil {
		t.past.Settle()
	}
	t.returned.forget()
	inspect.CancelPause(t.watcher) // which also applies the breakpoints that were set meanwhile
	if !t.unbound {
		t.lookUpFunctions()
		t.observe(engine.CallInfo{}) // the user's own edits are no news
	}
	t.begin(st)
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
