package engine

// This file watches a State from outside.

import (
	"strings"

	"github.com/luadbg/luadbg/engine/internal/vm"
)

// A Mask is a set of kinds of event.
type Mask uint32

// The kinds of event, with the frame that each is about and its values.
const (
	// OnCall: a function was entered, perhaps by a tail call, which has no OnReturn for the frame that it
	// replaces. The values are the arguments. A for loop does the work of next and ipairs' iterator in place.
	OnCall Mask = 1 << iota
	// OnReturn: a function is about to return the values.
	OnReturn
	// OnLine: a frame is about to start a line, or has jumped backwards.
	OnLine
	// OnCount: the chosen number of instructions have run.
	OnCount
	// OnInstruction: a frame is about to execute an instruction.
	OnInstruction
	// OnError: the one value was raised in the frame. No handler has run yet.
	OnError
	// OnUnwind: a frame is about to be lost to an error, which is the one value, or to the closing of its coroutine.
	OnUnwind
	// OnCatch: the frame, such as pcall's or resume's, has caught the one value.
	OnCatch
	// OnResume: a coroutine was resumed with the values. On its first resume it has no frame yet.
	OnResume
	// OnYield: a coroutine is about to yield the values.
	OnYield
	// OnLoad: a chunk was loaded. Package inspect tells which.
	OnLoad
	// OnBreakpoint, OnWrite and OnPause come whatever the mask, to a watcher that has asked for them through package inspect.
	OnBreakpoint
	OnWrite
	OnPause
)

var maskNames = [...]string{
	"call", "return", "line", "count", "instruction", "error", "unwind", "catch", "resume", "yield", "load",
	"breakpoint", "write", "pause",
}

// String lists the kinds, such as "call|return".
func (m Mask) String() string {
	var names []string
	for bit, name := range maskNames {
		if m&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, "|")
}

// An Event is something that a Watcher is told. It is valid until the watcher's function returns.
type Event vm.Notice

func (e *Event) content() *vm.Details { return (*vm.Notice)(e).Details() }

// Mask returns the kind of event. The kinds that come before an instruction are told together.
func (e *Event) Mask() Mask { return Mask(e.content().Kind) }

// Thread returns the running thread.
func (e *Event) Thread() *Thread { return e.CallInfo().Thread() }

// CallInfo returns the frame that the event is about. It is not Valid if the thread has none.
func (e *Event) CallInfo() CallInfo { return CallInfo(e.content().Frame) }

// NumValues returns the number of values that the event carries.
func (e *Event) NumValues() int { return len(e.content().Values) }

// Value returns one of them, counted from 0.
func (e *Event) Value(i int) Value {
	if i < 0 || i >= len(e.content().Values) {
		return Value{}
	}
	return Value(e.content().Values[i])
}

// Failure describes the error of OnError, OnUnwind or OnCatch. It is nil when a coroutine is closed without one.
func (e *Event) Failure() *Error {
	if e.Mask()&(OnError|OnUnwind|OnCatch) == 0 || e.content().Status == vm.OK {
		return nil
	}
	return describeError(Status(e.content().Status), e.Value(0))
}

// A Watcher is told of events in every thread of a State. The program cannot see it, nor can other watchers,
// and it costs nothing while its mask is empty. It is not told of what runs inside a thread's own hook.
type Watcher vm.Watcher

// Watch adds a watcher. The program waits while notify runs, on its goroutine. Notify may look at anything and
// change any watcher, but must not change the State, or panic: after either, the State can only be closed.
func (s *State) Watch(mask Mask, notify func(*Event)) *Watcher {
	s.root()
	w := (*Watcher)(s.vm().Watch(func(n *vm.Notice) { notify((*Event)(n)) }))
	w.SetMask(mask, 0)
	return w
}

// Mask returns the watcher's mask.
func (w *Watcher) Mask() Mask { return Mask((*vm.Watcher)(w).Mask()) }

// SetMask chooses the events. OnCount comes after every count instructions.
func (w *Watcher) SetMask(mask Mask, count int) { (*vm.Watcher)(w).SetMask(vm.Mask(mask), count) }

// Remove ends the watcher.
func (w *Watcher) Remove() { (*vm.Watcher)(w).Remove() }
