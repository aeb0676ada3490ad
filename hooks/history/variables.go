package history

// This file finds the writes of locals and upvalues. Only the instructions that can write
// the variable get a breakpoint, so the rest of the replay runs at full speed.

import (
	"cmp"
	"fmt"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A registerLead is a local or a temporary of one call.
type registerLead struct {
	frame    inspect.FrameID
	register int
	name     string // empty for a temporary
	busyAt   int    // an instruction that the frame has begun but not finished, or -1
	before   Moment
}

// An upvalueLead is a captured variable, whose frame may be gone.
type upvalueLead struct {
	id          uint64
	name, chunk string
	before      Moment
}

// forEachCode calls f for each function of a chunk, now and whenever it is loaded again.
func forEachCode(s *engine.State, chunk string, f func(inspect.Code)) {
	for _, code := range inspect.Codes(s) {
		if code.Proto().Chunk.Name == chunk {
			f(code)
		}
	}
	s.Watch(engine.OnLoad, func(e *engine.Event) {
		if main := inspect.Loaded(e); main.Proto().Chunk.Name == chunk {
			for code := range main.All() {
				f(code)
			}
		}
	})
}

// watchAssignments calls assigned before each assignment of an upvalue that has the given name and the ID that id returns.
func watchAssignments(s *engine.State, chunk, name string, id func() uint64, assigned func(*engine.Event)) {
	w := s.Watch(0, func(e *engine.Event) {
		c := e.CallInfo()
		if i, _ := inspect.AssignedUpvalue(protoOf(c), c.PC()); c.Upvalues()[i].ID == id() {
			assigned(e)
		}
	})
	forEachCode(s, chunk, func(code inspect.Code) {
		p := code.Proto()
		for pc := range p.Code {
			if i, assigns := inspect.AssignedUpvalue(p, pc); assigns && p.UpvalueName(i) == name {
				inspect.SetBreakpoint(w, code, pc, true)
			}
		}
	})
}

// watch calls written before each instruction that writes the register, at the return of any function
// that such an instruction calls, and before each assignment by a closure.
func (l *registerLead) watch(s *engine.State, written func(*engine.Event)) {
	frame, exists := l.frame.In(s)
	code, isLua := inspect.CodeOf(frame.Function())
	if !exists || !isLua {
		return
	}
	p := code.Proto()
	writes := func() bool {
		return frame.Valid() && inspect.FlowInto(p, frame.PC(), l.register).Kind != inspect.NoFlow
	}

	var returns *engine.Watcher
	returns = s.Watch(0, func(e *engine.Event) {
		if caller, _ := e.CallInfo().Caller(); caller == frame && writes() {
			written(e)
		}
		returns.SetMask(0, 0)
	})
	awaitReturn := func() {
		if returns.Mask() == 0 {
			returns.SetMask(engine.OnReturn, 0)
			inspect.SetScope(returns, frame.Thread(), frame.Serial())
		}
	}
	if writes() {
		awaitReturn()
	}
	w := s.Watch(0, func(e *engine.Event) {
		if e.CallInfo() == frame && inspect.FlowInto(p, frame.PC(), l.register).Applies(frame) {
			written(e)
			awaitReturn()
		}
	})
	for pc := range p.Code {
		if !p.Code[pc].Op().IsMMBin() && inspect.FlowInto(p, pc, l.register).Kind != inspect.NoFlow {
			inspect.SetBreakpoint(w, code, pc, true)
		}
	}
	if l.name != "" && len(p.Protos) > 0 {
		watchAssignments(s, p.Chunk.Name, l.name, func() uint64 { return inspect.Captured(frame, l.register) }, written)
	}
}

// unfinished reports whether an event is the start of the instruction that the frame is still in.
func (l *registerLead) unfinished(e *engine.Event) bool {
	return e.Mask()&engine.OnReturn == 0 && inspect.IdentifyFrame(e.CallInfo()) == l.frame && e.CallInfo().PC() == l.busyAt
}

func (l *registerLead) follow(t *trail) (lead, error) {
	born := Moment{Tick: l.frame.Serial}
	hit, found, err := FindLast(t.ctx, t.recording, Search[bool]{
		From: born, Until: l.before, Progress: t.progress,
		Probe: func(s *engine.State, report func(*engine.Event, bool)) {
			l.watch(s, func(e *engine.Event) { report(e, l.unfinished(e)) })
		},
	})
	if err != nil {
		return nil, err
	}
	if found {
		born = hit.Moment
	}
	switch edited, err := t.edited(l.read, born, l.before); {
	case edited || err != nil:
		return nil, err
	case found && hit.Value:
		return &registerLead{l.frame, l.register, l.name, -1, hit.Moment}, nil
	case !found && born.Tick < t.recording.Extent().Earliest.Tick:
		return t.endOfHistory()
	case !found:
		return &argumentLead{frame: l.frame, n: l.register, parameter: l.name}, nil
	}
	e, err := t.visit(hit.Moment)
	if err != nil {
		return nil, err
	}
	c, assigned := e.CallInfo(), ""
	if l.name != "" && l.name[0] != '(' {
		assigned = fmt.Sprintf("assigned to '%s'", l.name)
	}
	if e.Mask()&engine.OnReturn != 0 {
		caller, _ := c.Caller()
		p := protoOf(caller)
		if assigned != "" {
			t.add(l.frame, siteOf(p, caller.PC(), hit.Moment.Next()), assigned)
		}
		if inspect.JoinsMany(p, caller.PC()) {
			t.passAt(caller, hit.Moment, "")
			return t.end("it was computed by %s, through __concat", cmp.Or(sourceOf(p, caller.PC()), "this line"))
		}
		return t.result(e, inspect.FlowInto(p, caller.PC(), l.register).N)
	}
	if inspect.IdentifyFrame(c) != l.frame {
		return t.assignment(e, l.name)
	}
	if assigned != "" {
		t.pass(e, "%s", assigned)
	}
	return t.flow(e, inspect.FlowInto(protoOf(c), c.PC(), l.register))
}

// assignment follows the value that an event's instruction is about to assign to an upvalue.
func (t *trail) assignment(e *engine.Event, name string) (lead, error) {
	c := e.CallInfo()
	t.pass(e, "assigned to '%s'", name)
	return operandLead(c, inspect.Stored(protoOf(c), c.PC(), engine.Value{}), inspect.MomentOf(e)), nil
}

// flow follows the value that an event's instruction is about to put into a register.
func (t *trail) flow(e *engine.Event, flow inspect.Flow) (lead, error) {
	c, now := e.CallInfo(), inspect.MomentOf(e)
	p := protoOf(c)
	source := cmp.Or(sourceOf(p, c.PC()), "this line")
	switch flow.Kind {
	case inspect.Copied:
		return operandLead(c, flow.X, now), nil
	case inspect.FromVarargs:
		t.pass(e, "taken from '...'")
		return &argumentLead{frame: inspect.IdentifyFrame(c), n: p.NumParams + flow.N}, nil
	case inspect.Indexed:
		t.pass(e, "read from %s", source)
		return t.field(flow.X.In(c), flow.Y.In(c), now)
	case inspect.Iterated:
		t.pass(e, "given by the loop")
		return t.iteration(flow.X.In(c), c.Register(flow.X.Index+1), c.Register(flow.X.Index+2), flow.N, now)
	}
	t.pass(e, "")
	switch flow.Kind {
	case inspect.Literal:
		return t.end("it is written in the code")
	case inspect.Cleared:
		return t.end("it is a nil in the code, or a variable that was given no value")
	case inspect.Created:
		return t.end("it was created here")
	case inspect.Counted:
		return t.end("it is the counter of this loop")
	case inspect.Compared:
		return t.end("it is the outcome of a comparison on this line")
	}
	var operands []engine.Value
	for _, o := range inspect.Operands(p, c.PC()) {
		operands = append(operands, o.In(c))
	}
	return t.end("it was computed by %s from %s", source, previews(operands))
}

// An openWrite is the write of a local while an upvalue refers to it, or its capture.
type openWrite struct {
	frame    inspect.FrameID
	register int
	capture  bool
}

// watch calls assigned before each assignment by a closure, and open for the variable's own frame.
func (l *upvalueLead) watch(s *engine.State, assigned func(*engine.Event), open func(*engine.Event, openWrite)) {
	watchAssignments(s, l.chunk, l.name, func() uint64 { return l.id }, assigned)
	w := s.Watch(0, func(e *engine.Event) {
		c := e.CallInfo()
		for _, local := range c.Locals() {
			if local.Name == l.name && inspect.Captured(c, local.Register) == l.id {
				flow := inspect.FlowInto(protoOf(c), c.PC(), local.Register)
				open(e, openWrite{inspect.IdentifyFrame(c), local.Register, flow.Kind == inspect.NoFlow || !flow.Applies(c)})
			}
		}
	})
	forEachCode(s, l.chunk, func(code inspect.Code) {
		p := code.Proto()
		for i, local := range p.Locals {
			if local.Name != l.name {
				continue
			}
			register := 0
			for _, earlier := range p.Locals[:i] {
				if earlier.EndPC > local.StartPC {
					register++
				}
			}
			// A local function is captured by the instruction before its scope begins.
			for pc := local.StartPC; pc < local.EndPC; pc++ {
				writes := !p.Code[pc].Op().IsMMBin() && inspect.FlowInto(p, pc, register).Kind != inspect.NoFlow
				if writes || pc > 0 && inspect.MakesClosure(p, pc-1, register) {
					inspect.SetBreakpoint(w, code, pc, true)
				}
			}
		}
	})
}

func (l *upvalueLead) follow(t *trail) (lead, error) {
	hit, found, err := FindLast(t.ctx, t.recording, Search[openWrite]{
		Until: l.before, Progress: t.progress,
		Probe: func(s *engine.State, report func(*engine.Event, openWrite)) {
			l.watch(s, func(e *engine.Event) { report(e, openWrite{}) }, report)
		},
	})
	if err != nil {
		return nil, err
	}
	switch edited, err := t.edited(l.read, hit.Moment, l.before); {
	case edited || err != nil:
		return nil, err
	case !found && l.name == "_ENV":
		return t.end("it is the environment that its chunk was loaded with")
	case !found:
		return t.endOfHistory()
	case hit.Value != openWrite{}:
		return &registerLead{hit.Value.frame, hit.Value.register, l.name, -1, hit.Moment.Next()}, nil
	}
	e, err := t.visit(hit.Moment)
	if err != nil {
		return nil, err
	}
	return t.assignment(e, l.name)
}
