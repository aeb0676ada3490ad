package vm

// This file is the driver: the loop that gives the innermost frame of the running thread its turn.

import (
	"fmt"

	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/heap"
)

// An exit is the fast loop's reason for returning.
type exit uint8

const (
	exitDone   exit = iota // the driver has only to look at the innermost frame again
	exitNative             // the innermost frame is a native that Lua has just called
	exitSlow               // the current instruction needs the slow path
	exitTrap               // the current instruction has a breakpoint
)

// drive runs until the innermost entry from Go is over.
func (m *Machine) drive() {
	level := len(m.entries)
	for !m.driveUntilThrow(level) {
	}
}

func (m *Machine) driveUntilThrow(level int) (done bool) {
	callbacks := m.callbacks
	defer func() {
		// A panic in a watcher is not the program's fault.
		if !done && m.callbacks == callbacks {
			m.recovered(recover())
		}
	}()
	m.raiseThrown()
	for len(m.entries) >= level {
		if m.root.Tick >= m.deadline.Load() {
			m.attend()
		}
		f := m.frame()
		switch {
		case f.Proto == 0:
			m.runNative(f)
		case f.Serial <= m.floor || f.Stage != 0:
			m.step(false)
		default:
			m.runFreely(f)
		}
	}
	return true
}

// runFreely runs the innermost Lua frame, and those that it calls and returns to. It also gives the natives
// that they call their first turn, which for most is the only one, as long as nothing else is due.
func (m *Machine) runFreely(f *heap.Frame) {
	for {
		pc := cursor{m.mem.Instr(f.PC)}
		switch fast[freely](m, bytecode.Op(pc.Op), m.mem, f, pc, windowAt(m.mem.Slot(f.Base)), constantsOf(m.mem.Proto(f.Proto))) {
		case exitDone:
			return
		case exitSlow:
			m.slow(0)
			return
		case exitTrap:
			m.step(true)
			return
		}
		if m.root.Used > m.root.Threshold {
			return
		}
		if m.root.Tick >= m.deadline.Load() {
			return
		}
		m.heap.Unpin()
		results := int(builtins[m.frame().Builtin].run((*Native)(m)))
		if results < 0 {
			return
		}

		// This is returnFromNative, for a caller that nobody watches.
		t, callee := m.thread, m.frame()
		if f = callee.Below(); m.root.Tick+1 >= m.deadline.Load() {
			m.returnFromNative(results)
			return
		}
		if f.Serial <= m.returnFloor || m.hasClosable(callee.Base) {
			m.returnFromNative(results)
			return
		}
		to, from := m.mem.Slot(callee.Dest), m.mem.Slot(t.Top.Plus(-results))
		switch want := int(callee.Want); {
		case want == 1 && results > 0:
			*to = *from
		case want < 0:
			t.Top = callee.Dest.Plus(results)
			adjust(to, results, from, results)
		default:
			adjust(to, want, from, results)
		}
		callee.Step, callee.Count = 0, 0
		m.root.Tick++
		t.Frame -= heap.FrameSize
		f.PC += heap.InstrSize
	}
}

func (m *Machine) raiseThrown() {
	if status := m.thrown; status != OK {
		m.thrown = OK
		m.raise(status)
	}
}

// recovered turns a panic inside the VM into an error that the driver raises on its next turn.
func (m *Machine) recovered(p any) {
	switch p := p.(type) {
	case nil, thrown: // nil is runtime.Goexit, which goes on by itself
	case heap.Corruption, *aborted:
		panic(p)
	default:
		// A pure native can trip over state that the debug library has changed under it.
		m.thread.Error, m.thrown = m.safeString(fmt.Sprint("internal error: ", p)), ErrRun
	}
}

// runNative gives a native frame its turn.
func (m *Machine) runNative(f *heap.Frame) {
	f.Flags &^= flagProtects | flagHandler
	switch {
	case f.Step == stepReturning:
		m.returnFromNative(int(f.Count))
		return
	case f.Step == 0 && (m.thread.HookMask != 0 || m.root.Used > m.root.Threshold):
		if m.beforeNative(f) {
			return
		}
		f = m.frame()
	}
	m.heap.Unpin()
	if results := builtins[f.Builtin].run((*Native)(m)); results != Pending {
		m.returnFromNative(int(results))
	}
}

// beforeNative runs the call hook and the collector, and reports whether either pushed a frame.
func (m *Machine) beforeNative(f *heap.Frame) bool {
	if isHidden(f) {
		return false
	}
	if f.Stage&stageEntered == 0 {
		f.Stage |= stageEntered
		if m.hookCall(f) {
			return true
		}
	}
	if f.Stage&stageCollected == 0 && m.root.Due() {
		f.Stage |= stageCollected
		return m.collect(m.thread.Top)
	}
	return false
}

// returnFromNative returns the top n values from the innermost frame.
func (m *Machine) returnFromNative(n int) {
	t, f := m.thread, m.frame()
	n = min(n, t.Top.Minus(f.Base)) // a host can have popped them
	if t.HookMask != 0 || t.Closables.Len > 0 || m.mask&OnReturn != 0 {
		f.Step, f.Count = stepReturning, uint32(n)
		if m.closeNext(f.Base) {
			return
		}
		if f.Stage&stageReturnHooked == 0 && m.hookReturn(f, t.Top.Plus(-n), n) {
			return
		}
		m.announceReturn(t.Top.Plus(-n), n)
		f = m.frame()
	}
	// Watched or not, the record is left the same.
	f.Step, f.Count = 0, 0
	m.deliver(f, t.Top.Plus(-n), n)
}
