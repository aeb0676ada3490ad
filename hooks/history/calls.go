package history

// This file follows values across calls: arguments, results, errors, resumes and yields.

import (
	"fmt"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// handoverTicks is how far back a value can have been handed over: hidden frames take ticks too.
const handoverTicks = 3

// An argumentLead is argument n of one call, counted from 0.
type argumentLead struct {
	frame  inspect.FrameID
	n      int
	callee string // if it is known already
}

// shifts says where a native that calls its argument finds that function's first one.
var shifts = map[string]int{"pcall": 1, "xpcall": 2, "coroutine.resume": 1, "wrapped coroutine": 0}

func (l *argumentLead) follow(t *trail) (lead, error) {
	const handovers = engine.OnInstruction | engine.OnCall | engine.OnReturn | engine.OnResume | engine.OnError
	called := Moment{Tick: l.frame.Serial}
	e, err := t.lastEvent(handovers, earlier(called, handoverTicks), called)
	if err != nil {
		return nil, err
	}
	if e == nil {
		return t.end("it was passed by the host")
	}
	c := e.CallInfo()
	name := c.Function().Function().Name
	switch mask := e.Mask(); {
	case mask&engine.OnResume != 0:
		return t.resumed(e, l.n)
	case mask&engine.OnError != 0 && l.n == 0:
		return t.raised(e)
	case mask&engine.OnCall != 0 && (name == "pcall" || name == "xpcall"):
		return &argumentLead{inspect.IdentifyFrame(c), l.n + shifts[name], name}, nil
	case mask&engine.OnInstruction == 0:
		if mask&engine.OnReturn != 0 {
			c, _ = c.Caller()
		}
		t.pass(e, "")
		return t.end("it was passed by %s", functionName(c.Function()))
	}

	p, arguments := protoOf(c), inspect.Arguments(c)
	switch {
	case arguments == nil:
		t.pass(e, "")
		return t.end("it was passed to a __close or __gc metamethod")
	case l.n >= len(arguments) && p.Code[c.PC()].UsesTop():
		// Whatever gave the last arguments gave too few.
		return operandLead(c, inspect.Operand{Kind: inspect.InRegister, Index: p.Code[c.PC()].A() + 1 + l.n}, inspect.MomentOf(e)), nil
	case l.n >= len(arguments):
		t.pass(e, "")
		return t.end("argument #%d is missing from this call, which passes %d", l.n+1, len(arguments))
	}
	note := fmt.Sprintf("passed as argument #%d", l.n+1)
	if l.callee != "" {
		note += " of " + l.callee
	}
	t.pass(e, "%s", note)
	if next := operandLead(c, arguments[l.n], inspect.MomentOf(e)); next != nil {
		return next, nil
	}
	return t.end("it is written in the code")
}

// resumed follows value n of an OnResume event.
func (t *trail) resumed(e *engine.Event, n int) (lead, error) {
	resumer, _ := e.Thread().Resumer().CallInfo(0)
	name := resumer.Function().Function().Name
	shift, known := shifts[name]
	if !known {
		return t.end("the host resumed the coroutine with it")
	}
	return &argumentLead{inspect.IdentifyFrame(resumer), n + shift, "the resume"}, nil
}

// raised follows the value of an OnError event.
func (t *trail) raised(e *engine.Event) (lead, error) {
	c := e.CallInfo()
	switch name := c.Function().Function().Name; {
	case !c.Kind().IsNative():
	case name == "error":
		return &argumentLead{inspect.IdentifyFrame(c), 0, name}, nil
	case name == "assert" && len(c.Registers()) > 1:
		return &argumentLead{inspect.IdentifyFrame(c), 1, name}, nil
	case name == "wrapped coroutine":
		return t.lastError(c, inspect.MomentOf(e))
	}
	t.pass(e, "")
	return t.end("it is an error that was raised here")
}

// lastError follows the error that a native has caught.
func (t *trail) lastError(catcher engine.CallInfo, before Moment) (lead, error) {
	name := functionName(catcher.Function())
	e, err := t.lastEvent(engine.OnError, Moment{Tick: catcher.Serial()}, before)
	if err != nil {
		return nil, err
	}
	if e == nil {
		return t.end("it is the reason why %s failed", name)
	}
	return t.raised(e)
}

// result follows value n of an OnReturn event.
func (t *trail) result(e *engine.Event, n int) (lead, error) {
	c := e.CallInfo()
	name := functionName(c.Function())
	if c.Kind().IsNative() {
		return t.nativeResult(e, name, n)
	}
	if n >= e.NumValues() {
		t.pass(e, "")
		return t.tooFew(name, e.NumValues())
	}
	t.pass(e, "returned by %s", name)
	register := protoOf(c).Code[c.PC()].A() + n
	return operandLead(c, inspect.Operand{Kind: inspect.InRegister, Index: register}, inspect.MomentOf(e)), nil
}

func (t *trail) tooFew(name string, results int) (lead, error) {
	switch results {
	case 0:
		return t.end("%s returned nothing", name)
	case 1:
		return t.end("%s returned only one value", name)
	}
	return t.end("%s returned only %d values", name, results)
}

func (t *trail) nativeResult(e *engine.Event, name string, n int) (lead, error) {
	c, now := e.CallInfo(), inspect.MomentOf(e)
	frame, results := inspect.IdentifyFrame(c), e.NumValues()
	switch name {
	case "pcall", "xpcall", "coroutine.resume":
		if n == 0 {
			t.pass(e, "")
			return t.end("it says whether %s succeeded", name)
		}
		if !e.Value(0).Truthy() && n == 1 {
			t.pass(e, "caught by %s", name)
			return t.lastError(c, now)
		}
		if e.Value(0).Truthy() {
			return t.handedOver(now, n-1)
		}
	case "wrapped coroutine", "coroutine.yield":
		return t.handedOver(now, n)
	}

	// The arguments may have been overwritten since.
	t.pass(e, "")
	call, err := t.visit(Moment{Tick: frame.Serial})
	if err != nil || inspect.IdentifyFrame(call.CallInfo()) != frame {
		t.Origin = "it was returned by " + name
		return nil, err
	}
	arguments := make([]engine.Value, call.NumValues())
	for i := range arguments {
		arguments[i] = call.Value(i)
	}
	before := inspect.MomentOf(call)
	switch first, isIndex := call.Value(0).Integer(); {
	case name == "select" && isIndex && first < 0:
		return &argumentLead{frame, len(arguments) + int(first) + n, name}, nil
	case name == "select" && isIndex && n < results:
		return &argumentLead{frame, int(first) + n, name}, nil
	case n >= results:
		return t.tooFew(fmt.Sprintf("%s(%s)", name, previews(arguments)), results)
	case name == "assert", name == "setmetatable":
		return &argumentLead{frame, n, name}, nil
	case name == "rawget" && call.Value(0).Metatable().Type() == engine.TypeNil:
		return t.field(call.Value(0), call.Value(1), before)
	case name == "next", name == "ipairs iterator":
		return t.iteration(call.CallInfo().Function(), call.Value(0), call.Value(1), n, before)
	case name == "table.unpack" || name == "table.remove":
		if l := elementOf(name, call, n); l != nil {
			return l, nil
		}
	}
	return t.end("it was returned by %s(%s)", name, previews(arguments))
}

// elementOf returns the element that is result n of a call of table.unpack or table.remove, if the table is a plain one.
func elementOf(name string, call *engine.Event, n int) lead {
	table := call.Value(0)
	if table.Type() != engine.TypeTable || table.Metatable().Type() != engine.TypeNil {
		return nil
	}
	index, given := call.Value(1).Integer()
	if !given {
		if index = 1; name == "table.remove" {
			index = table.Len()
		}
	}
	index += int64(n)
	return &fieldLead{
		table: inspect.IdentifyTable(table), key: inspect.IntegerKey(index), label: fmt.Sprint(index),
		absent: table.Index(index).Type() == engine.TypeNil, before: inspect.MomentOf(call),
	}
}

// handedOver follows value n of the return, yield or resume that came just before a moment.
func (t *trail) handedOver(now Moment, n int) (lead, error) {
	e, err := t.lastEvent(engine.OnReturn|engine.OnYield|engine.OnResume, earlier(now, handoverTicks), now)
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return t.endOfHistory()
	case e.Mask()&engine.OnReturn != 0:
		return t.result(e, n)
	case e.Mask()&engine.OnResume != 0:
		return t.resumed(e, n)
	}
	name := functionName(e.CallInfo().Function())
	if name != "coroutine.yield" {
		t.pass(e, "")
		return t.end("it was yielded by %s", name)
	}
	return &argumentLead{inspect.IdentifyFrame(e.CallInfo()), n, name}, nil
}
