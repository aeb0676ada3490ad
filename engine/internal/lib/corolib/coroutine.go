// Package corolib is Lua's coroutine library.
package corolib

import (
	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// Open returns the library.
var Open = vm.DefineHidden("open coroutine", func(n *vm.Native) vm.Result {
	return n.ReturnOne(n.NewLibrary(functions...))
})

var functions = []vm.Builtin{
	vm.Define("coroutine.close", closeCoroutine),
	vm.Define("coroutine.create", create),
	vm.Define("coroutine.isyieldable", isYieldable),
	vm.Define("coroutine.resume", resume).As(vm.RoleResume),
	vm.Define("coroutine.running", running),
	vm.Define("coroutine.status", status),
	vm.Define("coroutine.wrap", wrap),
	vm.Define("coroutine.yield", yield),
}

func create(n *vm.Native) vm.Result {
	return n.ReturnOne(n.NewCoroutine(n.CheckType(1, heap.TypeFunction)))
}

func resume(n *vm.Native) vm.Result {
	co := n.CheckType(1, heap.TypeThread)
	if n.Step() == 0 {
		if refusal := n.Resume(co, n.Args()-1, 1); refusal != "" {
			return n.Return(heap.Bool(false), n.Heap().NewString(refusal))
		}
		return vm.Pending
	}
	n.SetTop(1)
	count, ok := n.TakeResults(co)
	n.SetArg(1, heap.Bool(ok))
	return vm.Result(1 + count)
}

func wrap(n *vm.Native) vm.Result {
	return n.ReturnOne(n.NewClosure(wrapped, n.NewCoroutine(n.CheckType(1, heap.TypeFunction))))
}

var wrapped = vm.Define("wrapped coroutine", func(n *vm.Native) vm.Result {
	const resumed, closed = 1, 2
	co := n.Upvalues()[0]
	if co.Tag != heap.TagThread {
		return n.Errorf("the coroutine of a wrapped function was replaced")
	}
	if n.Step() == 0 {
		if refusal := n.Resume(co, n.Args(), resumed); refusal != "" {
			return n.Errorf("%s", refusal)
		}
		return vm.Pending
	}
	count, ok := n.TakeResults(co)
	if n.Step() == resumed {
		if ok {
			return vm.Result(count)
		}
		if n.Machine().LifeOf(n.Thread(co)) == vm.Dead && vm.Status(n.Thread(co).Status) != vm.OK {
			return n.CloseCoroutine(co, closed)
		}
	}
	h, err := n.Heap(), n.Peek()
	if err.IsString() && err != h.Name(heap.MessageNoMemory) {
		h.Borrow(len(h.Text(err)))
		err = h.NewString(n.Where(1) + h.Text(err))
	}
	return n.Raise(err)
}).As(vm.RoleWrap)

func yield(n *vm.Native) vm.Result {
	if n.Step() == 0 {
		return n.Yield(1)
	}
	return vm.Result(n.Thread(n.Running()).Transferred)
}

func status(n *vm.Native) vm.Result {
	return n.ReturnString(n.ApparentLife(n.CheckType(1, heap.TypeThread)).String())
}

func running(n *vm.Native) vm.Result {
	self := n.Self()
	return n.Return(self, heap.Bool(self == n.Heap().Root().Main.Value()))
}

func isYieldable(n *vm.Native) vm.Result {
	co := n.Self()
	if n.Args() > 0 {
		co = n.CheckType(1, heap.TypeThread)
	}
	return n.ReturnOne(heap.Bool(n.Machine().Yieldable(n.Thread(co))))
}

func closeCoroutine(n *vm.Native) vm.Result {
	co := n.CheckType(1, heap.TypeThread)
	if n.Step() == 0 {
		if life := n.Machine().LifeOf(n.Thread(co)); life == vm.Running || life == vm.Normal {
			return n.Errorf("cannot close a %s coroutine", life)
		}
		return n.CloseCoroutine(co, 1)
	}
	n.SetTop(1)
	errors, _ := n.TakeResults(co)
	n.SetArg(1, heap.Bool(errors == 0))
	return vm.Result(1 + errors)
}
