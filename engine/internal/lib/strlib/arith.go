package strlib

// This file has the metamethods that let numerals take part in arithmetic.

import (
	"strings"

	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

var operators = []vm.Builtin{
	operator(heap.EventAdd), operator(heap.EventSub), operator(heap.EventMul), operator(heap.EventMod),
	operator(heap.EventPow), operator(heap.EventDiv), operator(heap.EventIDiv), operator(heap.EventUnm),
}

func operator(event heap.Event) vm.Builtin {
	return vm.Define("string."+event.String(), func(n *vm.Native) vm.Result {
		const delegated = 1
		if n.Step() == delegated {
			return 1
		}
		m := n.Machine()
		left := n.Arg(1)
		right := n.Arg(2)
		if x, ok := m.ToNumber(left); ok {
			if n.Args() == 1 {
				right = x
			}
			if y, ok := m.ToNumber(right); ok {
				result, _ := m.Arith(event, x, y)
				return n.ReturnOne(result)
			}
		}
		handler := n.Heap().Metamethod(right, event)
		if right.IsString() || handler.IsNil() {
			return n.Errorf("attempt to %s a '%s' with a '%s'", strings.TrimPrefix(event.String(), "__"), left.Type(), right.Type())
		}
		n.Return(handler, left, right)
		return n.Call(2, 1, delegated)
	})
}
