package provenance

// This file follows an error's value from whoever caught it to where it was raised.

import (
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// raised follows the value of an OnError event.
func (t *trail) raised(e *engine.Event) (lead, error) {
	c := e.CallInfo()
	switch name := c.Function().Function().Name; {
	case !c.Kind().IsNative():
	case name == "error":
		return &argumentLead{frame: inspect.IdentifyFrame(c), n: 0, callee: name}, nil
	case name == "assert" && len(c.Registers()) > 1:
		return &argumentLead{frame: inspect.IdentifyFrame(c), n: 1, callee: name}, nil
	case name == "wrapped coroutine":
		return t.lastError(c, inspect.MomentOf(e), func(*engine.Event) bool { return true })
	}
	t.pass(e, "")
	return t.end("it is an error that was raised here")
}

// lastError follows the error that a native has caught.
func (t *trail) lastError(catcher engine.CallInfo, before history.Moment, fits func(*engine.Event) bool) (lead, error) {
	name := functionName(catcher.Function())
	e, err := t.lastEventThat(fits, engine.OnError, history.Moment{Tick: catcher.Serial()}, before)
	if err != nil {
		return nil, err
	}
	if e == nil {
		return t.end("it is the reason why %s failed", name)
	}
	return t.raised(e)
}

// caught follows the error value that an OnReturn event of pcall, xpcall or resume has. Other errors
// can have come and gone since it was raised, in a __close or in the message handler.
func (t *trail) caught(e *engine.Event, name string) (lead, error) {
	c, now, value := e.CallInfo(), inspect.MomentOf(e), inspect.KeyOf(e.Value(1))
	call := inspect.IdentifyFrame(c)
	t.pass(e, "caught by %s", name)
	if name != "xpcall" {
		return t.lastError(c, now, func(e *engine.Event) bool {
			return value.Matches(e.Value(0)) && innermostPCall(e.Thread()) <= call.Serial
		})
	}
	e, err := t.lastEventThat(func(e *engine.Event) bool { return isHandlerOf(call, e.CallInfo()) }, engine.OnReturn, history.Moment{Tick: call.Serial}, now)
	if e == nil {
		return ending("it is the reason why xpcall failed"), err
	}
	return t.result(e, 0)
}

// isHandlerOf reports whether a frame is the message handler that runs for a call of xpcall.
func isHandlerOf(call inspect.FrameID, c engine.CallInfo) bool {
	if c.Thread().ID() != call.Thread {
		return false
	}
	handlings := inspect.Handlings(c.Thread())
	if caller, _ := c.Caller(); len(handlings) == 0 || handlings[0].Closing || caller.Serial() > handlings[0].Serial {
		return false
	}
	return innermostPCall(c.Thread()) == call.Serial
}

// innermostPCall returns the serial of a thread's latest pcall or xpcall, or 0.
func innermostPCall(thread *engine.Thread) uint64 {
	for c := range thread.CallStack() {
		if name := c.Function().Function().Name; c.Kind().IsNative() && (name == "pcall" || name == "xpcall") {
			return c.Serial()
		}
	}
	return 0
}

// A raisedLead is the value of the OnError event at a moment.
type raisedLead history.Moment

func (l raisedLead) follow(t *trail) (lead, error) {
	e, err := t.visit(history.Moment(l))
	if err != nil {
		return nil, err
	}
	return t.raised(e)
}
