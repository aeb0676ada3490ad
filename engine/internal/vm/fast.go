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

// inPlace stands for the number of results in a tail call.
const inPlace = -2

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
		switch key = y.Bits; {
		case y.Tag == heap.TagInt:
			goto setInt
		case y.Tag == heap.TagShort:
			goto setField
		case y.Tag < heap.TagTable || x.Tag != heap.TagTable:
			goto slow
		}
		t = mem.Table(*x)
		n = mem.ScatterNode(t, *y).Find(key, y.Tag)
		goto setNode

	case bytecode.OpNewTable:
		root, bytes := mem.Root(), heap.Ref(pc.C>>8)*heap.ValueSize
		r := root.Free[pc.C&63]
		if r == 0 || root.Used+int64(bytes) > root.Threshold || root.NextBirth() == m.heap.Awaited || heap.Checking {
			goto slow
		}
		root.Free[pc.C&63] = heap.Ref(*mem.Word(r))
		root.Used += int64(bytes)
		for s := r; s < r+bytes; s += heap.ValueSize {
			*mem.Slot(heap.Slot(s)) = heap.Value{}
		}
		t = mem.TableAt(heap.TableRef(r))
		root.Births++
		t.Birth = heap.Birth(root.Births)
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
		if x, y = base.at(pc.B), pc.operand(base, k); !bothInts(x, y) || y.Int() <= 0 {
			goto slow
		}
		key = uint64(x.Int() >> 63) // flips a negative dividend, so that the division rounds down
		*base.at(pc.A) = heap.Int(int64((x.Bits^key)%y.Bits ^ key + key&y.Bits))
		pc = pc.skip(1)
	case bytecode.OpIDiv, bytecode.OpIDivK:
		if x, y = base.at(pc.B), pc.operand(base, k); !bothInts(x, y) || y.Int() <= 0 {
			goto slow
		}
		key = uint64(x.Int() >> 63)
		*base.at(pc.A) = heap.Int(int64((x.Bits^key)/y.Bits ^ key))
		pc = pc.skip(1)
	case opSquare:
		if x = base.at(pc.B); x.IsNumber() {
			*base.at(pc.A) = heap.Float(toFloat(x) * toFloat(x))
			pc = pc.skip(1)
		}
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
	case bytecode.OpShlI:
		if x = base.at(pc.B); x.Tag != heap.TagInt || x.Int() < 0 {
			goto slow
		}
		*base.at(pc.A) = heap.Int(int64(int16(pc.C)) << x.Bits)
		pc = pc.skip(1)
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
	case bytecode.OpBNot:
		if x = base.at(pc.B); x.Tag != heap.TagInt {
			goto slow
		}
		*base.at(pc.A) = heap.Int(^x.Int())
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
		if t = mem.Table(*x); mem.MayHave(t.Meta, heap.HintLen) {
			goto slow
		}
		if key = uint64(t.Size); key == 0 || !mem.Element(t, key-1).IsNil() {
			if t.Nodes != heap.NoNodes && present(mem.IntNode(t, key+1).Find(key+1, heap.TagInt)) {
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
			if mem.MayHave(mem.Table(*x).Meta, heap.HintEq) || mem.MayHave(mem.Table(*y).Meta, heap.HintEq) {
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
		} else if exactFloat(x) && exactFloat(y) {
			pc = pc.branch(toFloat(x) < toFloat(y))
		} else {
			goto slow
		}
	case bytecode.OpLe:
		if x, y = base.at(pc.A), base.at(pc.B); bothInts(x, y) {
			pc = pc.branch(x.Int() <= y.Int())
		} else if exactFloat(x) && exactFloat(y) {
			pc = pc.branch(toFloat(x) <= toFloat(y))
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

	case bytecode.OpClose:
		if top = slotOf(mem, base.at(pc.A)); m.hasClosable(top) {
			goto slow
		}
		mem.CloseUpvalues(m.thread, top)
	case bytecode.OpTailCall:
		if m.hasClosable(f.Base) || m.mask&OnCall != 0 && base.at(pc.A).Tag == heap.TagClosure {
			goto slow
		}
		mem.CloseUpvalues(m.thread, f.Base)
		fallthrough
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
			if m.hasClosable(f.Base) {
				goto slow
			}
			mem.CloseUpvalues(m.thread, f.Base)
		}
		if count = int(pc.B/heap.ValueSize) - 1; count < 0 {
			count = m.thread.Top.Minus(slotOf(mem, base.at(pc.A)))
		}
		goto leave
	case bytecode.OpVararg:
		x, y = base.at(pc.A), after(base.at(0), -1-int(f.Count))
		if count = int(int16(pc.C)); count < 0 {
			count = int(f.Count)
			if top = slotOf(mem, x).Plus(count); top > m.thread.StackEnd {
				goto slow
			}
			m.thread.Top = top
		}
		adjust(x, count, y, int(f.Count))

	case bytecode.OpForPrep:
		// Only the steps 1 and -1 are prepared here; others need a division.
		if x = base.at(pc.A); !bothInts(x, after(x, 1)) || after(x, 2).Tag != heap.TagInt {
			goto slow
		}
		first, last := x.Int(), after(x, 1).Int()
		if step := after(x, 2).Int(); step == -1 {
			first, last = last, first
		} else if step != 1 {
			goto slow
		}
		if first > last {
			pc = pc.jump()
			goto next
		}
		after(x, 1).Bits, *after(x, 3) = uint64(last-first), *x
	case bytecode.OpForLoop:
		// The tags are written again because debug.setlocal can have put objects here.
		if x = base.at(pc.A); after(x, 2).Tag != heap.TagInt {
			if stepFloatLoop(x) {
				pc = pc.jump()
				goto tick
			}
		} else if left := after(x, 1).Int(); left != 0 {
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
		if x.Bits == uint64(IPairsStep) && y.Tag == heap.TagInt {
			if key = y.Bits; key < uint64(t.Size) && !mem.Element(t, key).IsNil() {
				*after(x, 4), *after(x, 5) = heap.Int(int64(key+1)), *mem.Element(t, key)
			} else if t.Nodes == heap.NoNodes && !mem.MayHave(t.Meta, heap.HintIndex) {
				*after(x, 4) = heap.Value{}
			} else {
				goto iterate
			}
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
	} else if bothFloats(x, y) {
		*base.at(pc.A) = heap.Float(x.Float() + y.Float())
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
	} else if bothFloats(x, y) {
		*base.at(pc.A) = heap.Float(x.Float() - y.Float())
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
	} else if bothFloats(x, y) {
		*base.at(pc.A) = heap.Float(x.Float() * y.Float())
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
	} else if 1<<(x.Tag&15)&(1<<heap.TagFloat|1<<heap.TagLong|1<<heap.TagUserdata) == 0 {
		pc = pc.branch(x.Bits == y.Bits || x.IsNil())
	} else if x.Tag == heap.TagFloat {
		pc = pc.branch(x.Float() == y.Float())
	} else {
		goto slow
	}
	goto next

getField: // R[A] = x[key], for an interned string
	if x.Tag == heap.TagTable {
		t = mem.Table(*x)
		if n = mem.FieldNode(t, key).Find(key, heap.TagShort); present(n) {
			*base.at(pc.A) = n.Value()
			goto next
		}
		meta = t.Meta
	} else if meta = mem.Metatable(*x); !mem.MayHave(meta, heap.HintIndex) {
		goto slow
	}
	for count = maxInherit; mem.MayHave(meta, heap.HintIndex); meta, count = t.Meta, count-1 {
		index := uint64(mem.Root().Names[heap.EventIndex])
		n = mem.FieldNode(mem.TableAt(meta), index).Find(index, heap.TagShort)
		if n == nil || n.Tag != uint8(heap.TagTable) || count == 0 {
			goto slow
		}
		t = mem.Table(n.Value())
		if n = mem.FieldNode(t, key).Find(key, heap.TagShort); present(n) {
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
		if y = mem.Element(t, key-1); y.IsNil() {
			goto absent
		}
		*base.at(pc.A) = *y
		goto next
	}
	if t.Nodes == heap.NoNodes {
		goto absent
	}
	n = mem.IntNode(t, key).Find(key, heap.TagInt)
gotNode: // R[A] = the value of t's node n, which may be nil
	if present(n) {
		*base.at(pc.A) = n.Value()
		goto next
	}
absent: // R[A] = the value of a key that t does not have
	if mem.MayHave(t.Meta, heap.HintIndex) {
		goto slow
	}
	*base.at(pc.A) = heap.Value{}
	goto next

setField: // x[key] = C, for an interned string
	if x.Tag != heap.TagTable {
		goto slow
	}
	t = mem.Table(*x)
	if n = mem.FieldNode(t, key).Find(key, heap.TagShort); n != nil {
		goto setNode
	}
	if t.Watched || mem.MayHave(t.Meta, heap.HintNewIndex) {
		goto slow
	}
	if y = pc.operand(base, k); y.IsNil() {
		goto next
	}
	if n = mem.FieldNode(t, key); present(n) || t.Nodes == heap.NoNodes {
		goto slow
	}
	t.Hints |= mem.StringAt(heap.Ref(key)).Hint()
	n.Key, n.KeyTag = key, uint8(heap.TagShort)
	n.SetValue(*y)
	goto next

setInt: // x[key] = C
	if x.Tag != heap.TagTable {
		goto slow
	}
	if t = mem.Table(*x); key-1 < uint64(t.Size) {
		if x = mem.Element(t, key-1); t.Watched || mem.MayHave(t.Meta, heap.HintNewIndex) && x.IsNil() {
			goto slow
		}
		*x = *pc.operand(base, k)
		goto next
	}
	if t.Nodes == heap.NoNodes {
		goto slow
	}
	n = mem.IntNode(t, key).Find(key, heap.TagInt)
setNode: // the value of t's node n = C, if there is such a node
	if n == nil || t.Watched || !present(n) && mem.MayHave(t.Meta, heap.HintNewIndex) {
		goto slow
	}
	n.SetValue(*pc.operand(base, k))
	goto next

iterate: // call the iterator of the generic loop at x
	*after(x, 4) = *x
	*after(x, 5) = *after(x, 1)
	*after(x, 6) = *after(x, 2)
	x, count = after(x, 4), int(pc.C)
	top = slotOf(mem, x).Plus(3)
call: // call x with the arguments up to top, for count results or inPlace
	if refOfFrame(mem, f).Plus(1+spareFrames) >= m.thread.FramesEnd {
		goto slow
	}
	if x.Tag != heap.TagClosure {
		goto callNative
	}
	k = constantsOf(mem.Proto(mem.Closure(heap.Ref(x.Bits)).Proto))
	if top+heap.Slot(k.proto().Reach) > m.thread.StackEnd {
		goto slow
	}
	if count == inPlace {
		goto replace
	}
	f.PC, f = pc.ref(mem), f.Above()
	f.Dest, f.Base, f.Nesting = slotOf(mem, x), slotOf(mem, x).Plus(1), f.Below().Nesting
	f.Want, f.Then, f.Flags, f.Builtin, f.Step, f.Stage = int16(count), thenNext, 0, 0, 0, 0
enter: // start x, whose constants are k, in frame f
	f.Func, f.Proto, f.Serial = heap.Ref(x.Bits), k.ref(mem), mem.Root().Tick+1
	for last := f.Base.Plus(int(k.proto().NumParams)); top < last; top += heap.ValueSize {
		*mem.Slot(top) = heap.Value{}
	}
	base, pc = windowAt(after(x, 1)), cursor{mem.Instr(k.proto().Code)}.skip(-1)
	if !k.proto().IsVararg {
		goto tick
	}
	f.Count, f.Base = uint32(top.Minus(f.Base))-uint32(k.proto().NumParams), top.Plus(1)
	lift(mem.Slot(top), x, 1+int(k.proto().NumParams))
	base, pc = windowAt(mem.Slot(f.Base)), pc.skip(1)
	goto tick
replace: // move x and its arguments down to where f's own function is
	if caller := mem.Proto(f.Proto); caller.IsVararg {
		f.Base = f.Base.Plus(-1 - int(f.Count) - int(caller.NumParams))
	}
	count, y = top.Minus(slotOf(mem, x)), mem.Slot(f.Base.Plus(-1))
	copyDown(y, x, count)
	x, top = y, f.Base.Plus(count-1)
	m.thread.Top, f.Flags = top, f.Flags|flagTail
	goto enter

callNative: // push its frame, and leave it to the driver
	if !x.IsFunction() {
		goto slow
	}
	mem.Root().Tick++
	f.PC, f = pc.ref(mem), f.Above()
	*f = heap.Frame{} // a literal with fields is built aside and copied, which stalls the processor
	if f.Builtin = uint16(x.Bits); x.Tag == heap.TagNative {
		f.Func, f.Builtin = heap.Ref(x.Bits), mem.Native(heap.Ref(x.Bits)).Builtin
	}
	f.Dest, f.Base, f.Serial, f.Nesting = slotOf(mem, x), slotOf(mem, x).Plus(1), mem.Root().Tick, f.Below().Nesting
	f.Want = int16(max(count, AllResults))
	m.thread.Frame, m.thread.Top = refOfFrame(mem, f), top
	return exitNative

leave: // return count values from R[A] on
	if f.Then > thenNative || f.Below().Serial <= m.returnFloor {
		goto slow
	}
	if mem.Root().Tick+1 >= m.deadline.Load() {
		goto slow
	}
	mem.Root().Tick++
	f.PC = pc.ref(mem)
	switch x, y = base.at(pc.A), mem.Slot(f.Dest); {
	case f.Want == 1 && count > 0:
		*y = *x
	case f.Want > 0:
		adjust(y, int(f.Want), x, count)
	case f.Want < 0:
		m.thread.Top = f.Dest.Plus(count)
		copyDown(y, x, count)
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
