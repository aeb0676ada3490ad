package vm

// This file keeps what tracers, profilers and coverage need and the stack no longer shows.

import (
	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/heap"
)

// A tailSite is the instruction that made the latest tail call, while calls are watched.
type tailSite struct {
	serial uint64 // of the frame that it made
	proto  *bytecode.Proto
	pc     int
}

// noteTailCall is called just before f is replaced.
func (m *Machine) noteTailCall(f *heap.Frame) {
	p, pc := m.position(f)
	m.lastTail = tailSite{m.root.Tick + 1, p, pc}
}

// TailSite returns the instruction that tail-called f, during f's OnCall event. Otherwise it may return nil.
func (m *Machine) TailSite(f *heap.Frame) (*bytecode.Proto, int) {
	if m.lastTail.serial != f.Serial {
		return nil, -1
	}
	return m.lastTail.proto, m.lastTail.pc
}

// Sample is Post for a function that only reads the stack, which also runs just before a frame
// returns. Otherwise a function without calls or loops would never be seen. Between says that the
// driver is between two rounds, rather than inside one. Any goroutine may call it.
func (m *Machine) Sample(f func(between bool)) {
	if m.shared.sampler.CompareAndSwap(nil, &f) {
		m.Post(func() { m.takeSample(false) })
	}
}

func (m *Machine) takeSample(between bool) {
	if f := m.shared.sampler.Swap(nil); f != nil && m.evaluation == nil {
		(*f)(between)
	}
}

// CountEntries counts how often the numeric for loop whose FORPREP is at pc runs at least once, which no
// count of instructions can tell. That FORPREP then takes the slow path.
func (c *Counters) CountEntries(pc int) *uint64 {
	if c.entered == nil {
		c.entered = map[int]*uint64{}
	}
	c.entered[pc] = new(uint64)
	m := c.code.m
	if !c.Done() && c.code.proto.Code[pc].Op() == bytecode.OpForPrep {
		m.patch(c.code.ref, m.mem.Proto(c.code.ref).Code+heap.PC(pc*heap.InstrSize), false)
	}
	return c.entered[pc]
}

func (m *Machine) countEntry() {
	f := m.frame()
	if c := m.counted[f.Proto]; c != nil && !m.heap.Journaling() {
		if _, pc := m.position(f); c.entered[pc] != nil {
			*c.entered[pc]++
		}
	}
}
