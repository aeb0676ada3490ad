package vm

// This file has the unchecked accessors of the fast loop. They are safe because the bytecode was
// verified, and because every call makes room for the callee's registers.

import (
	"unsafe"

	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/heap"
)

// A window is the registers of a frame.
type window struct{ start unsafe.Pointer }

func windowAt(v *heap.Value) window { return window{unsafe.Pointer(v)} }

func (w window) at(offset uint16) *heap.Value { return (*heap.Value)(unsafe.Add(w.start, offset)) }

// beyond returns the slot after the registers of a function.
func (w window) beyond(p *heap.Proto) *heap.Value {
	return (*heap.Value)(unsafe.Add(w.start, p.Window))
}

// after returns the slot n places after v.
func after(v *heap.Value, n int) *heap.Value {
	return (*heap.Value)(unsafe.Add(unsafe.Pointer(v), n*heap.ValueSize))
}

func slotOf(mem heap.Mem, v *heap.Value) heap.Slot { return heap.Slot(mem.Offset(unsafe.Pointer(v))) }

func refOfProto(mem heap.Mem, p *heap.Proto) heap.ProtoRef {
	return heap.ProtoRef(mem.Offset(unsafe.Pointer(p)))
}

func refOfFrame(mem heap.Mem, f *heap.Frame) heap.FrameRef {
	return heap.FrameRef(mem.Offset(unsafe.Pointer(f)))
}

// clearLink zeroes a frame's last word with one store: Want, Then, Flags, Builtin, Step and Stage.
func clearLink(frame *heap.Frame) { *(*uint64)(unsafe.Pointer(&frame.Want)) = 0 }

// opInCounter loads only a counter's low byte. If every opcode comes from a load of one byte, the dispatch need not extend it.
func opInCounter(counter *uint64) bytecode.Op { return *(*bytecode.Op)(unsafe.Pointer(counter)) }

// A cursor points at the current instruction.
type cursor struct{ *heap.Instr }

// plus moves by bytes.
func (pc cursor) plus(offset int) cursor {
	return cursor{(*heap.Instr)(unsafe.Add(unsafe.Pointer(pc.Instr), offset))}
}

// skip moves by instructions.
func (pc cursor) skip(n int) cursor { return pc.plus(n * heap.InstrSize) }

// constant returns one of the function's constants, which lie before its code. See constantOffset.
func (pc cursor) constant(offset int64) *heap.Value {
	return (*heap.Value)(unsafe.Add(unsafe.Pointer(pc.Instr), offset*heap.InstrSize))
}

func (pc cursor) address() uintptr { return uintptr(unsafe.Pointer(pc.Instr)) }

func (pc cursor) immediateB() int64 { return int64(int16(pc.B)) }

func (pc cursor) immediateC() int64 { return int64(int16(pc.C)) }

func (pc cursor) ref(mem heap.Mem) heap.PC { return heap.PC(mem.Offset(unsafe.Pointer(pc.Instr))) }

func bothInts(x, y *heap.Value) bool { return x.Tag == heap.TagInt && y.Tag == heap.TagInt }

func bothFloats(x, y *heap.Value) bool { return x.Tag == heap.TagFloat && y.Tag == heap.TagFloat }

func bothNumbers(x, y *heap.Value) bool { return x.IsNumber() && y.IsNumber() }

// exactFloat reports whether v is a float, or an integer that toFloat does not round.
func exactFloat(v *heap.Value) bool {
	return v.Tag == heap.TagFloat || v.Tag == heap.TagInt && v.Bits+1<<53 <= 1<<54
}

// floatAt is Value.Float as one load. That one goes through an integer register, which adds to every operation's latency.
func floatAt(v *heap.Value) float64 { return *(*float64)(unsafe.Pointer(v)) }

// toFloat requires a number.
func toFloat(v *heap.Value) float64 {
	if v.Tag == heap.TagInt {
		return float64(v.Int())
	}
	return floatAt(v)
}

// present reports whether a lookup found an entry.
func present(n *heap.Node) bool { return n != nil && n.Tag != uint8(heap.TagNil) }

// holdsField reports whether a node is the entry of an interned string.
func holdsField(n *heap.Node, key uint64) bool {
	return n.Key == key && n.KeyTag == uint8(heap.TagShort) && n.Tag != uint8(heap.TagNil)
}

// upvalue returns the variable behind an upvalue of a Lua frame's function.
func upvalue(mem heap.Mem, f *heap.Frame, i uint16) *heap.Value {
	return mem.Slot(mem.Upvalue(*mem.Closure(f.Func).Upvalue(i)).Slot)
}

// copyDown copies n values to slots that do not overlap them from above. For so few, it beats memmove.
func copyDown(to, from *heap.Value, n int) {
	for ; n > 0; n, to, from = n-1, after(to, 1), after(from, 1) {
		*to = *from
	}
}

// adjust is copyDown of as many values as are wanted, with nil for those that are missing.
func adjust(to *heap.Value, want int, from *heap.Value, have int) {
	for i := range want {
		if i < have {
			*after(to, i) = *after(from, i)
		} else {
			*after(to, i) = heap.Value{}
		}
	}
}

// lift moves n values to slots above them, and leaves nil behind.
func lift(to, from *heap.Value, n int) {
	for i := range n {
		*after(to, i) = *after(from, i)
		*after(from, i) = heap.Value{}
	}
}
