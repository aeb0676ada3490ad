package debugger

// This file steps. A step names its frame by thread and serial, and never counts calls: a frame's callers have lower
// serials and its callees higher ones, and a tail call gives the frame a new one.

import (
	"errors"
	"math"
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/source"
)

// A Direction says which frames a step may end in.
type Direction uint8

// The directions.
const (
	Over Direction = iota // the same frame, or a caller
	Into                  // any
	Out                   // a caller
)

// A Motion is a step that the user asks for.
type Motion struct {
	Direction   Direction
	Instruction bool  // rather than a line
	Call        *Call // the one to step Into, passing over the others on its line
}

// A step holds no reference into a State, so it means the same in a replay.
type step struct {
	reason Reason
	origin *footstep
	thread uint64
	serial uint64
	height int
	line   int
	pc     int

	entering    bool // it may end in any frame
	leaving     bool // it may not end in its own
	instruction bool
	anywhere    bool // skipped files too
	call        int  // 1 + the instruction from which it is entering
	dormant     bool // it is entering, and only a call or a return can lead out of skipped code
}

// returned is what the step's frame gave its caller.
type returned struct {
	values []*inspect.Weak
	to     uint64 // the serial of the Lua frame that goes on
	pc     int    // its call
}

func (r *returned) forget() {
	for _, w := range r.values {
		drop(w)
	}
	*r = returned{}
}

// Step lets the program go on until a step from a frame ends. If that frame is not Valid, the step ends when thread starts.
func (s *Stop) Step(thread *engine.Thread, from engine.CallInfo, motion Motion) error {
	if thread.Life() == engine.Dead {
		return errors.New("this coroutine is dead, so it cannot be stepped")
	}
	st := &step{
		reason: Stepped, origin: s.footstep(from, motion), thread: thread.ID(), serial: math.MaxUint64, instruction: motion.Instruction,
		entering: motion.Direction == Into, leaving: motion.Direction == Out, anywhere: motion.Instruction,
	}
	if from.Valid() {
		st.serial, st.height, st.pc = from.Serial(), from.Height(), s.shownPC(from)
	} else if thread.IsMain() { // the State is idle, and its host may resume any thread
		st.entering = true
	}
	if code, _ := inspect.Executing(from); code.Proto() != nil {
		st.line = s.shownAt(from).Line
		st.anywhere = st.anywhere || s.choseSkipped(from)
	}
	// From an outer frame, the calls that are under way finish first.
	if st.entering && from != s.frame && from != s.Top(thread) {
		st.entering, st.call = false, anyInstruction
	}
	if call := motion.Call; call != nil && (call.pc != st.pc || from != s.frame || s.after != nil) {
		st.entering, st.call = false, call.pc+1
	} else if call != nil {
		st.instruction, st.anywhere = true, true
	}
	if motion.Instruction && s.after != nil && from == s.frame {
		st.pc = from.PC()
	}
	return s.resume(st)
}

// choseSkipped reports whether the user wants to step in skipped code. An error stops there without being asked to.
func (s *Stop) choseSkipped(from engine.CallInfo) bool {
	code, _ := inspect.Executing(from)
	return code.Proto() != nil && s.Reason != AtError && s.target.skips(code.Proto())
}

// anyInstruction is the call of a step that starts entering as soon as its own frame runs.
const anyInstruction = -1

// begin asks for just the events that a step needs. With nil it ends the step.
func (t *Target) begin(st *step) {
	if t.step = st; t.unbound {
		return
	}
	switch {
	case st == nil:
		t.watcher.SetMask(always, 0)
	case st.dormant:
		t.watcher.SetMask(always|engine.OnCall|engine.OnReturn, 0)
	default:
		t.watcher.SetMask(always|engine.OnInstruction|engine.OnReturn|engine.OnUnwind, 0)
		if thread := inspect.ThreadByID(t.state, st.thread); !st.entering && thread != nil {
			last := st.serial
			if st.leaving {
				last--
			}
			inspect.SetScope(t.watcher, thread, last)
		}
	}
}

// outside reports whether a frame is one that control has come back to: a caller, or in another coroutine.
func (st *step) outside(frame engine.CallInfo) bool {
	return frame.Thread().ID() != st.thread || frame.Serial() < st.serial
}

// ends reports whether the step is over before a frame's current instruction, skipped files aside.
func (st *step) ends(frame engine.CallInfo) bool {
	switch {
	case frame.Thread().ID() != st.thread:
		return st.entering
	case st.serial == math.MaxUint64, frame.Serial() < st.serial:
		return true
	case frame.Serial() > st.serial:
		return st.entering
	}
	return !st.leaving && (st.instruction || st.endingSite(frame) >= 0)
}

// endingSite returns which site of its own frame's current instruction ends the step, or -1.
func (st *step) endingSite(frame engine.CallInfo) int {
	code, pc := inspect.Executing(frame)
	return slices.IndexFunc(code.Proto().Layout().At(pc), func(site inspect.Site) bool {
		switch {
		case !site.Steps:
			return false
		case site.Kind == inspect.LineSite && st.call > 0:
			return false // the call to step into may be on this further line
		case site.Kind == inspect.TurnSite && st.pc <= int(site.Loop):
			return false // the step has not been in the loop's body
		}
		return int(site.Line) != st.line || pc <= st.pc
	})
}

// stopBefore returns the stop of a step that ends before a frame's current instruction.
func (st *step) stopBefore(frame engine.CallInfo) *Stop {
	stop := &Stop{Reason: st.reason, trail: st.origin}
	if frame.Serial() == st.serial && !st.instruction {
		stop.site = max(st.endingSite(frame), 0)
	}
	return stop
}

// cameBack returns the stop just after a call, which is shown on the line of that call.
func (t *Target) cameBack(e *engine.Event) *Stop {
	frame, st := e.CallInfo(), t.step
	if frame.Serial() != t.returned.to || st.instruction || !st.outside(frame) || !st.ends(frame) || t.passes(frame) {
		return nil
	}
	return &Stop{Reason: st.reason, trail: st.origin, after: new(t.returned.pc)}
}

func (t *Target) passes(frame engine.CallInfo) bool {
	code, _ := inspect.Executing(frame)
	return !t.step.anywhere && t.skips(code.Proto())
}

// stepped returns the stop that ends the step before an instruction, or nil.
func (t *Target) stepped(e *engine.Event) *Stop {
	frame, st := e.CallInfo(), *t.step
	switch own := frame.Serial() == st.serial; {
	case e.Mask()&engine.OnPause != 0 && st.isStranded(t.state):
		return &Stop{Reason: st.reason, trail: st.origin, Text: "the coroutine of this step was collected, and never continued"}
	case own && st.call == frame.PC()+1:
		st.entering, st.instruction, st.anywhere, st.call = true, true, true, 0
	case st.ends(frame) && !t.passes(frame):
		return st.stopBefore(frame)
	case own && st.call == anyInstruction:
		st.entering, st.call = true, 0
	case !st.ends(frame):
		return nil
	case st.leaving:
		st.serial, st.height = frame.Serial(), frame.Height()
	default:
		st.entering, st.dormant = true, true
	}
	t.begin(new(st))
	return nil
}

// isStranded reports whether the step waits for a coroutine that no longer exists.
func (st *step) isStranded(state *engine.State) bool {
	return !st.entering && inspect.ThreadByID(state, st.thread) == nil
}

// follow keeps the step on course through calls, returns, errors and the closing of its coroutine.
func (t *Target) follow(e *engine.Event) {
	if t.step == nil {
		return
	}
	frame, st := e.CallInfo(), *t.step
	switch e.Mask() {
	case engine.OnCall:
		code, _ := inspect.Executing(frame)
		st.dormant = st.dormant && (code.Proto() == nil || t.skips(code.Proto()))
	case engine.OnCatch:
		t.returned.forget()
		if t.errors.lastKilled == st.thread && !st.entering {
			st.leave(frame)
		}
	case engine.OnReturn:
		t.followReturn(e, &st)
	case engine.OnUnwind:
		if thread := frame.Thread(); thread.ID() == st.thread && !st.entering && e.Failure() == nil {
			closer, _ := thread.Resumer().CallInfo(0)
			st.leave(closer)
		}
	}
	if st != *t.step {
		t.begin(new(st))
	}
}

func (t *Target) followReturn(e *engine.Event, st *step) {
	frame := e.CallInfo()
	own := frame.Thread().ID() == st.thread
	if own && frame.Height() > st.height && !st.dormant {
		return
	}
	caller, called := frame.Caller()
	lua, inLua := nearestLua(caller)
	if st.dormant {
		if !inLua || t.passes(lua) {
			return
		}
		st.dormant = false
	}
	t.returned.forget()
	if inLua {
		t.returned.to, t.returned.pc = lua.Serial(), lua.PC()
	}
	for i := range min(e.NumValues(), maxListed) {
		t.returned.values = append(t.returned.values, inspect.NewWeak(e.Value(i)))
	}
	if st.entering {
		return
	}
	if handlings := inspect.Handlings(frame.Thread()); len(handlings) > 0 && caller.Serial() < handlings[0].Serial {
		// A message handler or a __close is done. The next may follow before the error is caught.
		t.returned.forget()
		st.entering = true
	} else if resumer := frame.Thread().Resumer(); !called && resumer != nil {
		top, _ := resumer.CallInfo(0)
		st.leave(top)
	} else if !inLua && resumer == nil && !t.d.options.Standalone {
		st.entering = true // it has returned to the host
	}
}

// leave moves a step whose coroutine is over to the frame that resumed it. A host that did so leaves it any next code.
func (st *step) leave(resumer engine.CallInfo) {
	if _, inLua := nearestLua(resumer); !inLua {
		st.entering = true
		return
	}
	st.thread, st.serial, st.height, st.leaving = resumer.Thread().ID(), resumer.Serial(), resumer.Height(), false
}

// A Call is one that a step can go into.
type Call struct {
	Label    string
	Location Location
	pc       int
}

// Calls lists those that a frame has yet to make in its statement and on its line, in the order in which it makes them.
func (s *Stop) Calls(frame engine.CallInfo) []Call {
	code, from := inspect.Executing(frame)
	p := code.Proto()
	if p == nil {
		return nil
	}
	if frame != s.frame {
		from++
	}
	end := endOfLine(p, s.shownPC(frame), s.shownAt(frame).Line)
	var calls []Call
	for pc := from; pc < end && len(calls) < maxListed; pc++ {
		if source.IsCall(p, pc) {
			at, text := s.d.rangeOf(p, pc)
			if text == "" {
				_, text = p.DescribeCallee(pc)
			}
			calls = append(calls, Call{text, at, pc})
		}
	}
	return calls
}

// endOfLine returns the first instruction after pc with which a statement on another line starts.
func endOfLine(p *inspect.Proto, pc, line int) int {
	for _, site := range p.Layout().From(pc + 1) {
		if site.Kind != inspect.LineSite && int(site.Line) != line && !p.IsContinuation(int(site.PC)) {
			return int(site.PC)
		}
	}
	return len(p.Code)
}

// RunTo lets the program go on until it reaches a place, or stops for any other reason.
func (s *Stop) RunTo(source *Source, line, column int) error {
	g := group{onArrival, source}
	if status := s.d.replace(g, []Spec{{Line: line, Column: column, Condition: s.target.onlyHere()}})[0].Status(); !status.Verified && !status.Pending {
		s.d.replace(g, nil)
		return errors.New(status.Message)
	}
	s.d.arrival.Store(source)
	return s.Continue()
}
