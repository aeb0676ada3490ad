package vm

// This file has the references that Go code outside the VM may hold. None keeps an object alive,
// and each can tell when it has expired, so that no use of one can corrupt memory.

import (
	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/heap"
)

// A Handle refers to a thread. Each thread has at most one.
type Handle struct {
	m   *Machine
	ref heap.ThreadRef // 0 once the thread is gone
	id  uint64
}

// Handle returns the handle of a live thread.
func (m *Machine) Handle(r heap.ThreadRef) *Handle { return m.shared.handle(m, r) }

// runningHandle caches the handle, to avoid a lookup in the map.
func (m *Machine) runningHandle() *Handle {
	if m.lastHandle == nil || m.lastHandle.ref != m.root.Running {
		m.lastHandle = m.Handle(m.root.Running)
	}
	return m.lastHandle
}

// Machine returns the thread's State.
func (h *Handle) Machine() *Machine { return h.m }

// ID returns the thread's number, also after it is gone.
func (h *Handle) ID() uint64 { return h.id }

// Alive reports whether the thread has not been collected.
func (h *Handle) Alive() bool { return h.ref != 0 }

// Ref returns the thread's reference, and panics if it is gone.
func (h *Handle) Ref() heap.ThreadRef {
	if h.ref == 0 {
		panic("engine: use of a Thread that was collected, or whose State was closed")
	}
	return h.ref
}

// Thread returns the thread, and panics if it is gone.
func (h *Handle) Thread() *heap.Thread { return h.m.mem.Thread(h.Ref()) }

// Arg returns slot i of the thread's innermost frame, counted from 1, or nil if there is none.
func (h *Handle) Arg(i int) heap.Value {
	if t := h.Thread(); i > 0 && i <= t.Top.Minus(h.m.mem.Frame(t.Frame).Base) {
		return *h.m.mem.Slot(h.m.mem.Frame(t.Frame).Base.Plus(i - 1))
	}
	return heap.Value{}
}

// A View is a value as seen from outside. One that refers to an object expires at the next collection.
type View struct {
	m     *Machine
	value heap.Value
	epoch uint64
}

// scratchEpoch marks the epoch of an object made by an evaluation.
const scratchEpoch = 1 << 63

// View returns a view of a live value.
func (m *Machine) View(v heap.Value) View {
	if m.heap.IsScratch(v) {
		return View{m, v, m.heap.ScratchEpoch() | scratchEpoch}
	}
	return View{m, v, m.heap.Epoch()}
}

// Open returns the value and its State, or a nil State if the view is empty or has expired.
func (v View) Open() (*Machine, heap.Value) {
	switch {
	case v.m == nil || v.m.heap.Closed():
	case !v.value.IsObject(), v.epoch == v.m.heap.Epoch(), v.epoch == v.m.heap.ScratchEpoch()|scratchEpoch:
		return v.m, v.value
	}
	return nil, heap.Value{}
}

// An Activation refers to a frame until that returns.
type Activation struct {
	thread *Handle
	index  int
	serial uint64
}

// Activation returns a reference to one of the thread's frames.
func (h *Handle) Activation(r heap.FrameRef) Activation {
	return Activation{h, int(r-h.Thread().Frames) / heap.FrameSize, h.m.mem.Frame(r).Serial}
}

// Handle returns the frame's thread, which is nil for the zero Activation.
func (a Activation) Handle() *Handle { return a.thread }

// Index returns the number of frames below this one, hidden ones included.
func (a Activation) Index() int { return a.index }

// Serial returns the frame's serial number, also after it has returned.
func (a Activation) Serial() uint64 { return a.serial }

// A Place is a frame that is known to exist. It is stale once the program runs.
type Place struct {
	*Machine
	Thread *heap.Thread
	Ref    heap.FrameRef
	Frame  *heap.Frame
}

// Open returns the frame, or false if it has returned.
func (a Activation) Open() (Place, bool) {
	if a.thread == nil || !a.thread.Alive() || a.index >= a.thread.Thread().Depth() {
		return Place{}, false
	}
	t := a.thread.Thread()
	r := t.Frames.Plus(a.index)
	f := a.thread.m.mem.Frame(r)
	return Place{a.thread.m, t, r, f}, f.Serial == a.serial
}

// A Weak follows an object across collections without keeping it alive.
type Weak struct {
	m     *Machine
	value heap.Value
	gone  bool
}

// Weak returns a weak reference, which must be dropped when it is no longer needed.
func (m *Machine) Weak(v heap.Value) *Weak {
	w := &Weak{m: m, value: v, gone: m.heap.IsScratch(v)}
	if m.weak == nil {
		m.weak = map[*Weak]struct{}{}
	}
	if !w.gone {
		m.weak[w] = struct{}{}
	}
	return w
}

// View returns the object, or the empty View if it is gone.
func (w *Weak) View() View {
	if w.gone || w.m.heap.Closed() {
		return View{}
	}
	return w.m.View(w.value)
}

// Drop ends the reference.
func (w *Weak) Drop() {
	w.gone = true
	delete(w.m.weak, w)
}

// A Code refers to a function's code in one State, until that is collected.
type Code struct {
	m     *Machine
	ref   heap.ProtoRef
	index heap.GoIndex // of proto
	proto *bytecode.Proto
}

// Code returns a reference to a live function.
func (m *Machine) Code(r heap.ProtoRef) Code {
	return Code{m, r, m.mem.Proto(r).GoIndex, m.Bytecode(r)}
}

// Proto returns the bytecode, also after the function is gone. It is nil for the zero Code.
func (c Code) Proto() *bytecode.Proto { return c.proto }

// Alive reports whether the function has not been collected.
func (c Code) Alive() bool {
	return c.m != nil && !c.m.heap.Closed() && c.m.heap.Holds(uint64(c.ref), c.index) && c.m.heap.GoValue(c.index) == c.proto
}

// Children returns the functions nested directly in a live function.
func (c Code) Children() []Code {
	if !c.Alive() {
		return nil
	}
	var children []Code
	for _, v := range c.m.mem.Constants(c.ref)[len(c.proto.Constants):] {
		children = append(children, c.m.Code(heap.ProtoRef(v.Bits)))
	}
	return children
}
