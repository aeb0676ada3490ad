package engine

// This file runs coroutines.

import "github.com/luadbg/luadbg/engine/internal/vm"

// ID returns the thread's number: 1 for the main thread, and then in order of creation. It works on a collected thread.
func (t *Thread) ID() uint64 { return t.handle().ID() }

// Alive reports whether the thread has not been collected.
func (t *Thread) Alive() bool { return t.handle().Alive() }

// IsMain reports whether t is the main thread.
func (t *Thread) IsMain() bool { return t.ID() == 1 }

// Status returns StatusYield for a thread that has yielded, the error's status for one that died of it, and otherwise StatusOK.
func (t *Thread) Status() Status {
	if vm.IsActive(t.raw()) {
		return StatusOK
	}
	return Status(t.raw().Status)
}

// A Life is what coroutine.status says of a thread.
type Life uint8

// The stages of a coroutine's life.
const (
	Running Life = iota
	Suspended
	Normal // waiting for a coroutine that it resumed
	Dead
)

func (l Life) String() string { return vm.Life(min(l, Dead)).String() }

// Life returns what coroutine.status says of the thread.
func (t *Thread) Life() Life { return Life(t.vm().LifeOf(t.raw())) }

// IsYieldable reports whether the thread's innermost function may yield.
func (t *Thread) IsYieldable() bool { return t.vm().Yieldable(t.raw()) }

// Resume starts or continues a coroutine with the top args values of its stack. To start one, push its function first.
//
// It returns the number of values that the coroutine yielded or returned; they are on top of its stack,
// and should be popped before the next Resume. Status then tells which it did. After an error, the error's
// value is on top, and the coroutine keeps its frames to be looked at.
func (t *Thread) Resume(args int) (results int, err error) {
	if !t.needValues(args) {
		return 0, errLeft
	}
	if status := t.do(&vm.Op{Kind: vm.OpResume, A: args}); status > vm.Yielded {
		return 0, t.errorOnTop(status)
	}
	return int(t.raw().Transferred), nil
}

// Yield suspends the running coroutine with the top n values. The Function must then return what Yield does.
// When the coroutine is resumed, k takes over; if k is nil, the Function returns the values of that resume.
func (t *Thread) Yield(n int, k Continuation) (int, error) {
	if t.needValues(n) && t.need(t.vm().InCall() && t.Life() == Running, "only the running thread can yield") {
		t.do(&vm.Op{Kind: vm.OpYield, A: n, Payload: k.payload()})
	}
	return 0, errLeft
}

// Reset closes the pending to-be-closed variables of a suspended or dead coroutine, and empties its stack,
// so that it can be used again. It returns the error that killed it or that a __close raised, whose value is left.
func (t *Thread) Reset() error {
	if !t.need(!vm.IsActive(t.raw()), "cannot reset a running thread") {
		return errLeft
	}
	if status := t.do(&vm.Op{Kind: vm.OpCloseThread}); status != vm.OK {
		return t.errorOnTop(status)
	}
	return nil
}

// Resumer returns the thread that is waiting for this one to yield, or nil.
func (t *Thread) Resumer() *Thread {
	if r := t.raw().Resumer; r != 0 {
		return t.State().thread(r)
	}
	return nil
}

// CreatedAt returns the place in Lua code that created the thread, or false if a host did.
func (t *Thread) CreatedAt() (Position, bool) {
	raw := t.raw()
	if raw.CreatedIn == 0 {
		return Position{}, false
	}
	return positionOf(t.vm().Bytecode(raw.CreatedIn), int(raw.CreatedAt)), true
}

// Failure returns the error that the thread died of, or false.
func (t *Thread) Failure() (Value, bool) {
	if t.Status() <= StatusYield {
		return Value{}, false
	}
	return t.State().view(t.raw().Error), true
}
