package vm

// This file is the driver. In each round it runs the innermost frame of the running thread, as far as that can go by itself.

import (
	"fmt"

	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/heap"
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
	m.runRounds(level)
	return true
}

// runRounds is one function so that the usual way, from Lua to a native and back, makes no other calls.
func (m *Machine) runRounds(level int) {
	var op bytecode.Op
	for len(m.entries) >= level {
		if m.root.Tick >= m.shared.deadline.Load() {
			m.attend()
		}
		f := m.frame()
		if f.Proto == 0 {
			goto native
		}
		if f.Serial <= m.stepUpTo || f.Stage != 0 {
			m.step(false)
			continue
		}

	lua:
		op = bytecode.Op(m.mem.Instr(f.PC).Op)
	passed:
		switch why := m.runFast(f, op); {
		case why == exitNative && m.root.Used <= m.root.Threshold:
			if m.root.Tick < m.shared.deadline.Load() {
				f = m.frame()
				goto run
			}
		case why == exitSlow:
			m.slow(0)
		case why == exitTrap:
			var passes bool
			f = m.frame()
			op, passes = m.passGuard(f)
			if passes {
				goto passed
			}
			m.step(true)
		}
		continue

	native:
		f.Flags &^= flagProtects | flagHandler
		if f.Step == stepReturning {
			m.returnFromNative(int(f.Count))
			continue
		}
		if f.Step == 0 && (m.thread.HookMask != 0 || m.root.Used > m.root.Threshold) {
			if m.beforeNative(f) {
				continue
			}
			f = m.frame()
		}
	run:
		m.heap.Unpin()
		n := int(builtins[f.Builtin%maxBuiltins].run((*Native)(m)))
		if n == int(Pending) {
			continue
		}

		// This is returnFromNative where the caller is Lua, and nobody watches.
		t, mem := m.thread, m.mem
		f = mem.Frame(t.Frame)
		if mem.Root().Tick+1 >= m.shared.deadline.Load() {
			m.returnFromNative(n)
			continue
		}
		first := t.Top.Plus(-n)
		if f.Then != thenNext || f.Below().Serial <= m.slowReturnsUpTo || first < f.Base || m.hasClosable(f.Base) {
			m.returnFromNative(n)
			continue
		}
		to, from := mem.Slot(f.Dest), mem.Slot(first)
		switch {
		case f.Want == 1 && n > 0:
			*to = *from
		case f.Want < 0:
			t.Top = f.Dest.Plus(n)
			copyDown(to, from, n)
		default:
			adjust(to, int(f.Want), from, n)
		}
		mem.Root().Tick++
		t.Frame -= heap.FrameSize
		f.Step = 0
		f.Count = 0
		f = f.Below()
		f.PC += heap.InstrSize
		goto lua
	}
}

func (m *Machine) raiseThrown() {
	if status := m.thrown; status != OK {
		m.thrown = OK
		m.raise(status)
	}
}

// recovered turns a panic inside the VM into an error that the driver raises on its next round.
func (m *Machine) recovered(p any) {
	switch p := p.(type) {
	case nil, thrown: // nil is runtime.Goexit, which goes on by itself
	case heap.Corruption, *aborted:
		panic(p)
	default:
		// A pure native can trip over state that the debug library has changed under it.
		m.thread.Error = m.safeString(fmt.Sprint("internal error: ", p))
		m.thrown = ErrRun
	}
}

// beforeNative runs the call hook and the collector, and reports whether either pushed a frame.
func (m *Machine) beforeNative(f *heap.Frame) bool {
	m.heap.Unpin() // what is pinned depends on whether the last builtin had a shortcut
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
		return m.collect(m.root.DueScope(), m.thread.Top)
	}
	return false
}

// returnFromNative returns the top n values from the innermost frame.
func (m *Machine) returnFromNative(n int) {
	t := m.thread
	f := m.frame()
	n = min(n, t.Top.Minus(f.Base)) // a host can have popped them
	if m.returnIsWatched() {
		f.Step = stepReturning
		f.Count = uint32(n)
		if m.closeNext(f.Base) {
			return
		}
		if f.Stage&stageReturnHooked == 0 && m.hookReturn(f, t.Top.Plus(-n), n) {
			return
		}
		m.announceReturn(t.Top.Plus(-n), n)
		f = m.frame()
	}
	// The frame must end with the same bytes whether it was watched or not.
	f.Step = 0
	f.Count = 0
	m.deliver(f, t.Top.Plus(-n), n)
}
