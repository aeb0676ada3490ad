package vm

// This file has the unchecked accessors of the fast loop. They are safe because the bytecode was
// verified, and because every call makes room for the callee's registers.

import (
	"unsafe"

	"github.com/luadbg/luadbg/engine/internal/heap"
)

// A window is the registers of a frame, or the constants of a function.
type window struct{ start unsafe.Pointer }

func windowAt(v *heap.Value) window { return window{unsafe.Pointer(v)} }

func constantsOf(p *heap.Proto) window { return window{unsafe.Pointer(p)} }

func (w window) at(offset uint16) *heap.Value { return (*heap.Value)(unsafe.Add(w.start, offset)) }

func (w window) far(offset int32) *heap.Value { return (*heap.Value)(unsafe.Add(w.start, offset)) }

// after returns the slot n places after v.
func after(v *heap.Value, n int) *heap.Value {
	return (*heap.Value)(unsafe.Add(unsafe.Pointer(v), n*heap.ValueSize))
}

func slotOf(mem heap.Mem, v *heap.Value) heap.Slot { return heap.Slot(mem.Offset(unsafe.Pointer(v))) }

func refOfFrame(mem heap.Mem, f *heap.Frame) heap.FrameRef {
	return heap.FrameRef(mem.Offset(unsafe.Pointer(f)))
}

// A cursor points at the current instruction.
type cursor struct{ *heap.Instr }

func (pc cursor) skip(n int) cursor {
	return cursor{(*heap.Instr)(unsafe.Add(unsafe.Pointer(pc.Instr), n*heap.InstrSize))}
}

// jump follows the offset in B and C.
func (pc cursor) jump() cursor {
	return cursor{(*heap.Instr)(unsafe.Add(unsafe.Pointer(pc.Instr), pc.Wide()))}
}

// branch ends a test with the given outcome.
func (pc cursor) branch(outcome bool) cursor {
	if outcome != pc.K {
		return pc.skip(1)
	}
	return cursor{(*heap.Instr)(unsafe.Add(unsafe.Pointer(pc.Instr), pc.C))}
}

// operand returns C, which is a constant if K is set.
func (pc cursor) operand(registers, constants window) *heap.Value {
	if pc.K {
		return constants.at(pc.C)
	}
	return registers.at(pc.C)
}

func (pc cursor) immediate() int64 { return int64(int16(pc.B)) }

func (pc cursor) ref(mem heap.Mem) heap.PC { return heap.PC(mem.Offset(unsafe.Pointer(pc.Instr))) }

func bothInts(x, y *heap.Value) bool { return x.Tag == heap.TagInt && y.Tag == heap.TagInt }

func bothFloats(x, y *heap.Value) bool { return x.Tag == heap.TagFloat && y.Tag == heap.TagFloat }

func bothNumbers(x, y *heap.Value) bool { return x.IsNumber() && y.IsNumber() }

// toFloat requires a number.
func toFloat(v *heap.Value) float64 {
	if v.Tag == heap.TagInt {
		return float64(v.Int())
	}
	return v.Float()
}

// present reports whether a lookup found an entry.
func present(n *heap.Node) bool { return n != nil && n.Tag != uint8(heap.TagNil) }

// fieldNode returns the main node of an interned string.
func fieldNode(mem heap.Mem, t *heap.Table, key uint64) *heap.Node {
	return mem.Node(t, mem.StringAt(heap.Ref(key)).Hash&t.Mask)
}

// upvalue returns the variable behind an upvalue of a Lua frame's function.
func upvalue(mem heap.Mem, f *heap.Frame, i uint16) *heap.Value {
	return mem.Slot(mem.Upvalue(*mem.Closure(f.Func).Upvalue(i)).Slot)
}
