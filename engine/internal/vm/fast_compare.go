package vm

// This file has the fast loop's handlers for tests. See fast.go for the rules.

import "github.com/luadbg/luadbg/engine/internal/heap"

// branch ends a test. If the outcome is K, the jump that follows is taken, and else it is skipped.
// C has the distance to the jump's target, or to the jump itself where that must be executed.
func (l *fastLoop) branch(outcome bool) exit {
	if outcome != l.pc.K {
		return l.next(1)
	}
	return l.jump(int(l.pc.C))
}

func (l *fastLoop) testSet() exit {
	x := l.rb()
	if x.Truthy() != l.pc.K {
		return l.next(1)
	}
	*l.ra() = *x
	return l.jump(int(l.pc.C))
}

func (l *fastLoop) equalRegisters() exit {
	x, y := l.ra(), l.rb()
	if bothInts(x, y) {
		return l.branch(x.Bits == y.Bits)
	}
	if x.Tag == heap.TagTable && y.Tag == heap.TagTable && x.Bits != y.Bits {
		if !l.mem.MayHave(l.mem.Table(*x).Meta, heap.HintEq) && !l.mem.MayHave(l.mem.Table(*y).Meta, heap.HintEq) {
			return l.branch(false)
		}
		return l.testEvent(heap.EventEq)
	}
	return l.equal(x, y)
}

// equal branches on x == y, unless that takes a metamethod or the text of long strings.
func (l *fastLoop) equal(x, y *heap.Value) exit {
	const notByBits = 1<<heap.TagNil | 1<<heap.TagFloat | 1<<heap.TagLong | 1<<heap.TagUserdata
	if x.Tag == y.Tag {
		if uint32(notByBits)>>(x.Tag&31)&1 == 0 {
			return l.branch(x.Bits == y.Bits)
		}
		if x.Tag == heap.TagFloat {
			return l.branch(floatAt(x) == floatAt(y))
		}
		if x.IsNil() || x.Bits == y.Bits {
			return l.branch(true)
		}
		if x.Tag == heap.TagUserdata && !l.mem.MayHave(l.mem.Userdata(*x).Meta, heap.HintEq) && !l.mem.MayHave(l.mem.Userdata(*y).Meta, heap.HintEq) {
			return l.branch(false)
		}
		return l.slow()
	}
	if x.Tag+y.Tag != heap.TagInt+heap.TagFloat || !x.IsNumber() {
		return l.branch(false)
	}
	if exactFloat(x) && exactFloat(y) {
		return l.branch(toFloat(x) == toFloat(y))
	}
	return l.slow()
}

func (l *fastLoop) equalImmediate() exit {
	x := l.ra()
	if x.Tag == heap.TagInt {
		return l.branch(x.Int() == l.pc.immediateB())
	}
	return l.branch(x.Tag == heap.TagFloat && floatAt(x) == float64(l.pc.immediateB()))
}

func (l *fastLoop) less() exit {
	x, y := l.ra(), l.rb()
	if bothInts(x, y) {
		return l.branch(x.Int() < y.Int())
	}
	if bothFloats(x, y) {
		return l.branch(floatAt(x) < floatAt(y))
	}
	if exactFloat(x) && exactFloat(y) {
		return l.branch(toFloat(x) < toFloat(y))
	}
	if x.IsString() && y.IsString() {
		return l.orderStrings(0)
	}
	return l.testEvent(heap.EventLt)
}

func (l *fastLoop) lessOrEqual() exit {
	x, y := l.ra(), l.rb()
	if bothInts(x, y) {
		return l.branch(x.Int() <= y.Int())
	}
	if bothFloats(x, y) {
		return l.branch(floatAt(x) <= floatAt(y))
	}
	if exactFloat(x) && exactFloat(y) {
		return l.branch(toFloat(x) <= toFloat(y))
	}
	if x.IsString() && y.IsString() {
		return l.orderStrings(1)
	}
	return l.testEvent(heap.EventLe)
}

// orderStrings branches on whether comparing R[A] with R[B] gives less than limit.
// It leaves a long common start to the slow path, which compares many bytes at a time.
func (l *fastLoop) orderStrings(limit int) exit {
	const maxCommon = 16
	x, y := l.mem.Text(*l.ra()), l.mem.Text(*l.rb())
	for i := 0; i < len(x) && i < len(y); i++ {
		if x[i] != y[i] {
			return l.branch(x[i] < y[i])
		}
		if i == maxCommon {
			return l.slow()
		}
	}
	return l.branch(len(x)-len(y) < limit)
}

func (l *fastLoop) lessImmediate() exit {
	x := l.ra()
	if x.Tag == heap.TagInt {
		return l.branch(x.Int() < l.pc.immediateB())
	}
	if x.Tag == heap.TagFloat {
		return l.branch(floatAt(x) < float64(l.pc.immediateB()))
	}
	return l.slow()
}

func (l *fastLoop) lessOrEqualImmediate() exit {
	x := l.ra()
	if x.Tag == heap.TagInt {
		return l.branch(x.Int() <= l.pc.immediateB())
	}
	if x.Tag == heap.TagFloat {
		return l.branch(floatAt(x) <= float64(l.pc.immediateB()))
	}
	return l.slow()
}

func (l *fastLoop) greaterImmediate() exit {
	x := l.ra()
	if x.Tag == heap.TagInt {
		return l.branch(x.Int() > l.pc.immediateB())
	}
	if x.Tag == heap.TagFloat {
		return l.branch(floatAt(x) > float64(l.pc.immediateB()))
	}
	return l.slow()
}

func (l *fastLoop) greaterOrEqualImmediate() exit {
	x := l.ra()
	if x.Tag == heap.TagInt {
		return l.branch(x.Int() >= l.pc.immediateB())
	}
	if x.Tag == heap.TagFloat {
		return l.branch(floatAt(x) >= float64(l.pc.immediateB()))
	}
	return l.slow()
}
