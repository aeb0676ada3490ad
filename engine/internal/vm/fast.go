package vm

// This file is the fast loop. It executes the common cases of the common instructions, and leaves the
// rest to the slow path before changing anything.
//
// It calls nothing: one call would make Go keep pc and base in memory. Every helper here must be inlined,
// and Go stops inlining into a function that is much larger than this one. A test checks both.

import (
	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/heap"
)

// A pace selects one of the two compiled copies of the loop. Stepping through the same source
// is what makes a stepped run leave the same bytes as a free one.
type (
	pace   interface{ freely | once }
	freely [0]byte
	once   [1]byte
)

// maxInherit is the number of __index tables that the loop follows.
const maxInherit = 16

// runFreely runs the innermost Lua frame, and those that it calls and returns to.
func (m *Machine) runFreely(f *heap.Frame) exit {
	pc := cursor{m.mem.Instr(f.PC)}
	return fast[freely](m, bytecode.Op(pc.Op), m.mem, f, pc, windowAt(m.mem.Slot(f.Base)), constantsOf(m.mem.Proto(f.Proto)))
}

// runOnce executes the current instruction as op, whatever patch covers it.
func (m *Machine) runOnce(f *heap.Frame, op bytecode.Op) exit {
	return fast[once](m, op, m.mem, f, cursor{m.mem.Instr(f.PC)}, windowAt(m.mem.Slot(f.Base)), constantsOf(m.mem.Proto(f.Proto)))
}

// fast takes its state as arguments, which puts it in registers that neither a division nor a shift needs.
// Every instruction ends by moving pc on by one, so a jump lands one short: that keeps the dispatch one block.
func fast[P pace](m *Machine, op bytecode.Op, mem heap.Mem, f *heap.Frame, pc cursor, base, k window) exit {
	var (
		single P

		// These carry operands to the shared endings below the switch.
		x, y  *heap.Value
		t     *heap.Table
		n     *heap.Node
		meta  heap.TableRef
		key   uint64
		top   heap.Slot
		count int
		why   exit
	)

dispatch:
	if heap.Checking {
		m.checkFrame(f, pc.ref(mem))
	}
	switch op {
	case bytecode.OpMove:
		*base.at(pc.A) = *base.at(pc.B)
	case bytecode.OpLoadI:
		*base.at(pc.A) = heap.Int(int64(pc.Wide()))
	case bytecode.OpLoadF:
		*base.at(pc.A) = heap.Float(float64(pc.Wide()))
	case bytecode.OpLoadK:
		*base.at(pc.A) = *k.far(pc.Wide())
	case bytecode.OpLoadFalse:
		*base.at(pc.A) = heap.Bool(false)
	case bytecode.OpLFalseSkip:
		*base.at(pc.A) = heap.Bool(false)
		pc = pc.skip(1)
	case bytecode.OpLoadTrue:
		*base.at(pc.A) = heap.Bool(true)
	case bytecode.OpLoadNil:
		for r := pc.A; r <= pc.A+pc.B; r += heap.ValueSize {
			*base.at(r) = heap.Value{}
		}
	case bytecode.OpGetUpval:
		*base.at(pc.A) = *upvalue(mem, f, pc.B)
	case bytecode.OpSetUpval:
		*upvalue(mem, f, pc.B) = *base.at(pc.A)

	case bytecode.OpGetTabUp:
		x, key = upvalue(mem, f, pc.B), k.at(pc.C).Bits
		goto getField
	case bytecode.OpSelf:
		x, key = base.at(pc.B), k.at(pc.C).Bits
		*after(base.at(pc.A), 1) = *x
		goto getField
	case bytecode.OpGetField:
		x, key = base.at(pc.B), k.at(pc.C).Bits
		goto getField
	case bytecode.OpGetI:
		x, key = base.at(pc.B), uint64(pc.C)
		goto getInt
	case bytecode.OpGetTable:
		x, y = base.at(pc.B), base.at(pc.C)
		switch key = y.Bits; {
		case y.Tag == heap.TagInt:
			goto getInt
		case y.Tag == heap.TagShort:
			goto getField
		case y.Tag < heap.TagTable || x.Tag != heap.TagTable:
			goto slow
		}
		t = mem.Table(*x)
		n = mem.ScatterNode(t, *y).Find(key, y.Tag)
		goto gotNode

	case bytecode.OpSetTabUp:
		x, key = upvalue(mem, f, pc.A), k.at(pc.B).Bits
		goto setField
	case bytecode.OpSetField:
		x, key = base.at(pc.A), k.at(pc.B).Bits
		goto setField
	case bytecode.OpSetI:
		x, key = base.at(pc.A), uint64(pc.B)
		goto setInt
	case bytecode.OpSetTable:
		x, y = base.at(pc.A), base.at(pc.B)
		if key = y.Bits; y.Tag == heap.TagInt {
			goto setInt
		} else if y.Tag == heap.TagShort {
			goto setField
		}
		goto slow

	case bytecode.OpNewTable:
		root, bytes := mem.Root(), heap.Ref(pc.C>>8)*heap.ValueSize
		r := root.Free[pc.C&63]
		if r == 0 || root.Used+int64(bytes) > root.Threshold || m.heap.Born != nil || heap.Checking {
			goto slow
		}
		root.Free[pc.C&63] = heap.Ref(*mem.Word(r))
		root.Used += int64(bytes)
		for s := r; s < r+bytes; s += heap.ValueSize {
			*mem.Slot(heap.Slot(s)) = heap.Value{}
		}
		t = mem.TableAt(heap.TableRef(r))
		t.Birth = uint32(root.Tick)
		t.InitTable(r, uint32(pc.B&255), uint32(pc.B>>8))
		*base.at(pc.A) = heap.Value{Bits: uint64(r), Tag: heap.TagTable}
		pc = pc.skip(1)
	case bytecode.OpSetList:
		x = base.at(pc.A)
		if x.Tag != heap.TagTable {
			goto slow
		}
		if t = mem.Table(*x); uint32(pc.B+pc.C)/heap.ValueSize > t.Size || t.Watched {
			goto slow
		}
		for i := uint16(0); i < pc.B; i += heap.ValueSize {
			*mem.Slot(t.Array + heap.Slot(pc.C+i)) = *windowAt(x).at(i + heap.ValueSize)
		}

	// Arithmetic that succeeds skips the instruction that would call the metamethod.
	case bytecode.OpAddI:
		if x = base.at(pc.B); x.Tag == heap.TagInt {
			*base.at(pc.A) = heap.Int(x.Int() + int64(int16(pc.C)))
			pc = pc.skip(1)
			goto next
		} else if x.Tag == heap.TagFloat {
			*base.at(pc.A) = heap.Float(x.Float() + float64(int16(pc.C)))
			pc = pc.skip(1)
			goto next
		}
	case bytecode.OpAddK:
		y = k.at(pc.C)
		goto add
	case bytecode.OpAdd:
		y = base.at(pc.C)
		goto add
	case bytecode.OpSubK:
		y = k.at(pc.C)
		goto subtract
	case bytecode.OpSub:
		y = base.at(pc.C)
		goto subtract
	case bytecode.OpMulK:
		y = k.at(pc.C)
		goto multiply
	case bytecode.OpMul:
		y = base.at(pc.C)
		goto multiply
	case bytecode.OpDivK:
		y = k.at(pc.C)
		goto divide
	case bytecode.OpDiv:
		y = base.at(pc.C)
		goto divide
	case bytecode.OpMod, bytecode.OpModK:
		if x, y = base.at(pc.B), pc.operand(base, k); !bothInts(x, y) || x.Int() < 0 || y.Int() <= 0 {
			goto slow
		}
		*base.at(pc.A) = heap.Int(int64(x.Bits % y.Bits))
		pc = pc.skip(1)
	case bytecode.OpIDiv, bytecode.OpIDivK:
		if x, y = base.at(pc.B), pc.operand(base, k); !bothInts(x, y) || x.Int() < 0 || y.Int() <= 0 {
			goto slow
		}
		*base.at(pc.A) = heap.Int(int64(x.Bits / y.Bits))
		pc = pc.skip(1)
	case bytecode.OpBAnd, bytecode.OpBAndK:
		if x, y = base.at(pc.B), pc.operand(base, k); !bothInts(x, y) {
			goto slow
		}
		*base.at(pc.A) = heap.Int(x.Int() & y.Int())
		pc = pc.skip(1)
	case bytecode.OpBOr, bytecode.OpBOrK:
		if x, y = base.at(pc.B), pc.operand(base, k); !bothInts(x, y) {
			goto slow
		}
		*base.at(pc.A) = heap.Int(x.Int() | y.Int())
		pc = pc.skip(1)
	case bytecode.OpBXor, bytecode.OpBXorK:
		if x, y = base.at(pc.B), pc.operand(base, k); !bothInts(x, y) {
			goto slow
		}
		*base.at(pc.A) = heap.Int(x.Int() ^ y.Int())
		pc = pc.skip(1)
	case bytecode.OpShrI:
		x, count = base.at(pc.B), -int(int16(pc.C))
		goto shift
	case bytecode.OpShl, bytecode.OpShr:
		if x, y = base.at(pc.B), base.at(pc.C); y.Tag != heap.TagInt {
			goto slow
		}
		if count = int(y.Int()); pc.K {
			count = -count
		}
		goto shift
	case bytecode.OpUnm:
		if x = base.at(pc.B); x.Tag == heap.TagInt {
			*base.at(pc.A) = heap.Int(-x.Int())
		} else if x.Tag == heap.TagFloat {
			*base.at(pc.A) = heap.Float(-x.Float())
		} else {
			goto slow
		}
	case bytecode.OpNot:
		*base.at(pc.A) = heap.Bool(!base.at(pc.B).Truthy())
	case bytecode.OpLen:
		if x = base.at(pc.B); x.IsString() {
			*base.at(pc.A) = heap.Int(int64(mem.StringAt(heap.Ref(x.Bits)).Len))
			break
		}
		if x.Tag != heap.TagTable {
			goto slow
		}
		if t = mem.Table(*x); t.Meta != 0 {
			goto slow
		}
		if key = uint64(t.Size); key == 0 || !mem.Element(t, key-1).IsNil() {
			if t.Nodes != heap.NoNodes {
				goto slow
			}
		} else {
			// The last border is below Size here, or else fails the final check.
			if key = min(uint64(t.Border), key-1); !mem.Element(t, key).IsNil() {
				key++
			}
			if key == 0 || mem.Element(t, key-1).IsNil() || !mem.Element(t, key).IsNil() {
				goto slow
			}
			t.Border = uint32(key)
		}
		*base.at(pc.A) = heap.Int(int64(key))

	case bytecode.OpJmp:
		pc = pc.jump()
	case opLoop:
		pc = pc.jump()
		goto tick
	case bytecode.OpEq:
		x, y = base.at(pc.A), base.at(pc.B)
		if x.Tag == heap.TagTable && y.Tag == heap.TagTable && x.Bits != y.Bits {
			meta, key = mem.Table(*x).Meta, uint64(mem.Root().Names[heap.EventEq])
			if meta != mem.Table(*y).Meta || meta != 0 && fieldNode(mem, mem.TableAt(meta), key).Find(key, heap.TagShort) != nil {
				goto slow
			}
		}
		goto equal
	case bytecode.OpEqK:
		x, y = base.at(pc.A), k.at(pc.B)
		goto equal
	case bytecode.OpEqI:
		if x = base.at(pc.A); x.Tag == heap.TagFloat {
			pc = pc.branch(x.Float() == float64(pc.immediate()))
		} else {
			pc = pc.branch(x.Tag == heap.TagInt && x.Int() == pc.immediate())
		}
	case bytecode.OpLt:
		if x, y = base.at(pc.A), base.at(pc.B); bothInts(x, y) {
			pc = pc.branch(x.Int() < y.Int())
		} else if bothFloats(x, y) {
			pc = pc.branch(x.Float() < y.Float())
		} else {
			goto slow
		}
	case bytecode.OpLe:
		if x, y = base.at(pc.A), base.at(pc.B); bothInts(x, y) {
			pc = pc.branch(x.Int() <= y.Int())
		} else if bothFloats(x, y) {
			pc = pc.branch(x.Float() <= y.Float())
		} else {
			goto slow
		}
	// Rounding an integer to a float cannot carry it past a small immediate.
	case bytecode.OpLtI:
		if x = base.at(pc.A); !x.IsNumber() {
			goto slow
		}
		pc = pc.branch(toFloat(x) < float64(pc.immediate()))
	case bytecode.OpLeI:
		if x = base.at(pc.A); !x.IsNumber() {
			goto slow
		}
		pc = pc.branch(toFloat(x) <= float64(pc.immediate()))
	case bytecode.OpGtI:
		if x = base.at(pc.A); !x.IsNumber() {
			goto slow
		}
		pc = pc.branch(toFloat(x) > float64(pc.immediate()))
	case bytecode.OpGeI:
		if x = base.at(pc.A); !x.IsNumber() {
			goto slow
		}
		pc = pc.branch(toFloat(x) >= float64(pc.immediate()))
	case bytecode.OpTest:
		pc = pc.branch(base.at(pc.A).Truthy())
	case bytecode.OpTestSet:
		if x = base.at(pc.B); x.Truthy() != pc.K {
			pc = pc.skip(1)
			goto next
		}
		*base.at(pc.A) = *x
		pc = pc.branch(pc.K)

	case bytecode.OpCall:
		x, count = base.at(pc.A), int(int16(pc.C))
		if top = slotOf(mem, x) + heap.Slot(pc.B); pc.B == 0 {
			top = m.thread.Top
		}
		goto call
	case bytecode.OpReturn0:
		count = 0
		goto leave
	case bytecode.OpReturn1:
		count = 1
		goto leave
	case bytecode.OpReturn:
		if pc.K {
			goto slow
		}
		if count = int(pc.B/heap.ValueSize) - 1; count < 0 {
			count = m.thread.Top.Minus(slotOf(mem, base.at(pc.A)))
		}
		goto leave

	case bytecode.OpForPrep:
		// Only the step 1 is prepared here; others need a division.
		if x = base.at(pc.A); !bothInts(x, after(x, 1)) || *after(x, 2) != heap.Int(1) {
			goto slow
		}
		if x.Int() > after(x, 1).Int() {
			pc = pc.jump()
			goto next
		}
		after(x, 1).Bits -= x.Bits
		*after(x, 3) = *x
	case bytecode.OpForLoop:
		// The tags are written again because debug.setlocal can have put objects here.
		if x = base.at(pc.A); after(x, 2).Tag != heap.TagInt {
			goto slow
		}
		if left := after(x, 1).Int(); left != 0 {
			index := heap.Int(x.Int() + after(x, 2).Int())
			*x, *after(x, 1), *after(x, 3) = index, heap.Int(left-1), index
			pc = pc.jump()
			goto tick
		}
	case bytecode.OpTForPrep:
		if after(base.at(pc.A), 3).Truthy() {
			goto slow
		}
		pc = pc.jump()
	case bytecode.OpTForCall:
		x = base.at(pc.A)
		if x.Tag != heap.TagBuiltin || after(x, 1).Tag != heap.TagTable || pc.C > 2 ||
			len(single) != 0 && m.thread.HookMask&(HookCall|HookReturn) != 0 {
			goto iterate
		}
		t, y = mem.Table(*after(x, 1)), after(x, 2)
		if x.Bits == uint64(IPairsStep) && y.Tag == heap.TagInt && y.Bits < uint64(t.Size) && !mem.Element(t, y.Bits).IsNil() {
			*after(x, 4), *after(x, 5) = heap.Int(y.Int()+1), *mem.Element(t, y.Bits)
			break
		}
		if x.Bits != uint64(Next) || !after(x, 3).IsNil() {
			goto iterate
		}
		// The payload of the loop's nil closing value remembers the node of the last key.
		if y.IsNil() {
			key = 0
		} else if key = y.Bits; y.Tag != heap.TagInt || key-1 >= uint64(t.Size) {
			if key = after(x, 3).Bits; key > uint64(t.Mask) {
				goto iterate
			}
			if n = mem.Node(t, uint32(key)); n.Key != y.Bits || heap.Tag(n.KeyTag) != y.Tag {
				goto iterate
			}
			key += uint64(t.Size) + 1
		}
		for ; key < uint64(t.Size); key++ {
			if y = mem.Element(t, key); !y.IsNil() {
				*after(x, 4) = heap.Int(int64(key + 1))
				*after(x, 5) = *y
				goto next
			}
		}
		for key -= uint64(t.Size); key <= uint64(t.Mask); key++ {
			if n = mem.Node(t, uint32(key)); present(n) {
				after(x, 3).Bits = key
				*after(x, 4) = n.KeyValue()
				*after(x, 5) = n.Value()
				goto next
			}
		}
		*after(x, 4) = heap.Value{}
	case bytecode.OpTForLoop:
		if x = base.at(pc.A); !after(x, 4).IsNil() {
			*after(x, 2) = *after(x, 4)
			pc = pc.jump()
			goto tick
		}

	case opCount:
		counter := m.counters.Word(heap.Ref(pc.ref(mem)))
		*counter += countUnit
		op = bytecode.Op(*counter)
		goto dispatch
	case opTrap:
		why = exitTrap
		goto stop
	default:
		goto slow
	}

next:
	if pc = pc.skip(1); len(single) != 0 {
		goto stop
	}
	op = bytecode.Op(pc.Op)
	goto dispatch
tick:
	if mem.Root().Tick++; mem.Root().Tick < m.deadline.Load() {
		goto next
	}
	pc = pc.skip(1)
	goto stop
slow:
	why = exitSlow
stop:
	f.PC, m.thread.Frame = pc.ref(mem), refOfFrame(mem, f)
	return why

add: // R[A] = R[B] + y, and so on
	if x = base.at(pc.B); bothInts(x, y) {
		*base.at(pc.A) = heap.Int(x.Int() + y.Int())
	} else if bothNumbers(x, y) {
		*base.at(pc.A) = heap.Float(toFloat(x) + toFloat(y))
	} else {
		goto next
	}
	pc = pc.skip(1)
	goto next
subtract:
	if x = base.at(pc.B); bothInts(x, y) {
		*base.at(pc.A) = heap.Int(x.Int() - y.Int())
	} else if bothNumbers(x, y) {
		*base.at(pc.A) = heap.Float(toFloat(x) - toFloat(y))
	} else {
		goto next
	}
	pc = pc.skip(1)
	goto next
multiply:
	if x = base.at(pc.B); bothInts(x, y) {
		*base.at(pc.A) = heap.Int(x.Int() * y.Int())
	} else if bothNumbers(x, y) {
		*base.at(pc.A) = heap.Float(toFloat(x) * toFloat(y))
	} else {
		goto next
	}
	pc = pc.skip(1)
	goto next
divide:
	if x = base.at(pc.B); !bothNumbers(x, y) {
		goto next
	}
	*base.at(pc.A) = heap.Float(toFloat(x) / toFloat(y))
	pc = pc.skip(1)
	goto next
shift: // R[A] = x << count
	if x.Tag != heap.TagInt {
		goto slow
	}
	*base.at(pc.A) = heap.Int(int64(x.Bits<<uint(count) | x.Bits>>uint(-count)))
	pc = pc.skip(1)
	goto next

equal: // branch on x == y, unless that takes more than comparing bits
	if x.Tag != y.Tag {
		if bothNumbers(x, y) {
			goto slow
		}
		pc = pc.branch(false)
	} else if 1<<(x.Tag&15)&(1<<heap.TagFloat|1<<heap.TagLong|1<<heap.TagUserdata) != 0 {
		goto slow
	} else {
		pc = pc.branch(x.Bits == y.Bits || x.IsNil())
	}
	goto next

getField: // R[A] = x[key], for an interned string
	if x.Tag == heap.TagTable {
		t = mem.Table(*x)
		if n = fieldNode(mem, t, key).Find(key, heap.TagShort); present(n) {
			*base.at(pc.A) = n.Value()
			goto next
		}
		meta = t.Meta
	} else if meta = mem.Root().Metatables[heap.TypeString]; !x.IsString() || meta == 0 {
		goto slow
	}
	for count = maxInherit; meta != 0; meta, count = t.Meta, count-1 {
		index := uint64(mem.Root().Names[heap.EventIndex])
		n = fieldNode(mem, mem.TableAt(meta), index).Find(index, heap.TagShort)
		if n == nil || n.Tag != uint8(heap.TagTable) || count == 0 {
			goto slow
		}
		t = mem.Table(n.Value())
		if n = fieldNode(mem, t, key).Find(key, heap.TagShort); present(n) {
			*base.at(pc.A) = n.Value()
			goto next
		}
	}
	*base.at(pc.A) = heap.Value{}
	goto next

getInt: // R[A] = x[key]
	if x.Tag != heap.TagTable {
		goto slow
	}
	if t = mem.Table(*x); key-1 < uint64(t.Size) {
		if y = mem.Element(t, key-1); y.IsNil() && t.Meta != 0 {
			goto slow
		}
		*base.at(pc.A) = *y
		goto next
	}
	n = mem.IntNode(t, key).Find(key, heap.TagInt)
gotNode: // R[A] = the value of t's node n, which may be nil
	if present(n) {
		*base.at(pc.A) = n.Value()
	} else if t.Meta == 0 {
		*base.at(pc.A) = heap.Value{}
	} else {
		goto slow
	}
	goto next

setField: // x[key] = C, for an interned string
	if x.Tag != heap.TagTable || mem.Table(*x).Watched {
		goto slow
	}
	t = mem.Table(*x)
	if n = fieldNode(mem, t, key).Find(key, heap.TagShort); present(n) {
		n.SetValue(*pc.operand(base, k))
		goto next
	}
	if name := uint64(mem.Root().Names[heap.EventNewIndex]); t.Meta != 0 &&
		fieldNode(mem, mem.TableAt(t.Meta), name).Find(name, heap.TagShort) != nil {
		goto slow
	}
	if y = pc.operand(base, k); n == nil {
		if y.IsNil() {
			goto next
		}
		if n = fieldNode(mem, t, key); present(n) || t.Nodes == heap.NoNodes {
			goto slow
		}
		n.Key, n.KeyTag = key, uint8(heap.TagShort)
	}
	n.SetValue(*y)
	goto next

setInt: // x[key] = C
	if x.Tag != heap.TagTable {
		goto slow
	}
	if t = mem.Table(*x); key-1 >= uint64(t.Size) || t.Watched {
		goto slow
	}
	if x = mem.Element(t, key-1); t.Meta != 0 && x.IsNil() {
		goto slow
	}
	*x = *pc.operand(base, k)
	goto next

iterate: // call the iterator of the generic loop at x
	*after(x, 4) = *x
	*after(x, 5) = *after(x, 1)
	*after(x, 6) = *after(x, 2)
	x, count = after(x, 4), int(pc.C)
	top = slotOf(mem, x).Plus(3)
call: // call x with the arguments up to top, for count results
	{
		callee, dest := f.Above(), slotOf(mem, x)
		if refOfFrame(mem, callee).Plus(spareFrames) >= m.thread.FramesEnd {
			goto slow
		}
		if x.Tag == heap.TagBuiltin {
			mem.Root().Tick++
			*callee = heap.Frame{} // a literal with fields is built aside and copied, which stalls the processor
			callee.Base, callee.Dest, callee.Serial, callee.Nesting = dest.Plus(1), dest, mem.Root().Tick, f.Nesting
			callee.Want, callee.Builtin = int16(count), uint16(x.Bits)
			f.PC, m.thread.Frame, m.thread.Top = pc.ref(mem), refOfFrame(mem, callee), top
			return exitDone
		}
		if x.Tag != heap.TagClosure {
			goto slow
		}
		ref := mem.Closure(heap.Ref(x.Bits)).Proto
		proto := mem.Proto(ref)
		if proto.IsVararg || dest+heap.Slot(proto.Window) >= m.thread.StackEnd {
			goto slow
		}
		for last := dest.Plus(int(proto.NumParams)); top <= last; top += heap.ValueSize {
			*mem.Slot(top) = heap.Value{}
		}
		f.PC = pc.ref(mem)
		callee.Func, callee.Proto, callee.Base, callee.Dest = heap.Ref(x.Bits), ref, dest.Plus(1), dest
		callee.Serial, callee.Nesting = mem.Root().Tick+1, f.Nesting
		callee.Want, callee.Then, callee.Flags, callee.Builtin, callee.Step, callee.Stage = int16(count), thenNext, 0, 0, 0, 0
		f, base, k, pc = callee, windowAt(after(x, 1)), constantsOf(proto), cursor{mem.Instr(proto.Code)}.skip(-1)
		goto tick
	}

leave: // return count values from R[A] on
	{
		if f.Then > thenNative || f.Below().Serial <= m.returnFloor || mem.Root().Tick+1 >= m.deadline.Load() {
			goto slow
		}
		mem.Root().Tick++
		f.PC = pc.ref(mem)
		x, y = base.at(pc.A), mem.Slot(f.Dest)
		switch {
		case f.Want == 1 && count > 0:
			*y = *x
		case f.Want == 0:
		default:
			if f.Want < 0 {
				m.thread.Top = f.Dest.Plus(count)
			} else {
				count = min(count, int(f.Want))
			}
			for top = f.Dest; count > 0; count, top, x = count-1, top.Plus(1), after(x, 1) {
				*mem.Slot(top) = *x
			}
			for ; f.Want > 0 && top < f.Dest.Plus(int(f.Want)); top = top.Plus(1) {
				*mem.Slot(top) = heap.Value{}
			}
		}
		if f.Then == thenNative {
			if f.Want >= 0 {
				m.thread.Top = f.Dest.Plus(int(f.Want))
			}
			m.thread.Frame = refOfFrame(mem, f.Below())
			return exitDone
		}
		f = f.Below()
		base, k, pc = windowAt(mem.Slot(f.Base)), constantsOf(mem.Proto(f.Proto)), cursor{mem.Instr(f.PC)}
		goto next
	}
}
