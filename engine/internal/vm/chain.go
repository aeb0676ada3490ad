package vm

// This file reads the chain of protected calls, and the errors that are being handled.

import "github.com/luadbg/luadbg/engine/internal/heap"

// RoleOf returns what a frame is for, if it has to do with errors.
func RoleOf(f *heap.Frame) Role { return builtins[f.Builtin].role }

// IsHidden reports whether a frame is left out of stack levels.
func IsHidden(f *heap.Frame) bool { return isHidden(f) }

// InHook reports whether a frame runs under its thread's hook.
func InHook(f *heap.Frame) bool { return f.Nesting&nestHook != 0 }

// Interrupts reports whether a frame runs between two instructions of the one below, rather than as part of one.
func Interrupts(f *heap.Frame) bool { return f.Then == thenRetry && RoleOf(f) != RoleHandler }

// Catches reports whether a frame would catch an error from above it.
func Catches(f *heap.Frame) bool { return f.Flags&flagProtects != 0 }

// HandledError returns the error for which a frame with RoleHandler or RoleCloser runs, and whether there is one.
func (m *Machine) HandledError(f *heap.Frame) (heap.Value, bool) {
	switch RoleOf(f) {
	case RoleHandler:
		return *m.mem.Slot(f.Base), true
	case RoleCloser:
		return *m.mem.Slot(f.Base), Status(m.mem.Slot(f.Base.Plus(1)).Bits) != OK
	}
	return heap.Value{}, false
}

// CalledFrom returns the thread from which a host made a call on another, or 0.
func CalledFrom(f *heap.Frame) heap.ThreadRef {
	if RoleOf(f) != RoleHostCall {
		return 0
	}
	return heap.ThreadRef(f.PC)
}

// IsActive reports whether a thread runs, or waits for another that does.
func IsActive(t *heap.Thread) bool { return Status(t.Status) == active }
