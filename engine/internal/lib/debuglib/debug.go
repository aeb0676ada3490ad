// Package debuglib is Lua's debug library, except for debug.debug, which reads the terminal.
package debuglib

import (
	"math"
	"strings"

	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// Open returns the library.
var Open = vm.DefineHidden("open debug", func(n *vm.Native) vm.Result {
	return n.ReturnOne(n.NewLibrary(functions...))
})

var functions = []vm.Builtin{
	vm.Define("debug.gethook", getHook),
	vm.Define("debug.getinfo", getInfo),
	vm.Define("debug.getlocal", getLocal),
	vm.Define("debug.getmetatable", getMetatable),
	vm.Define("debug.getregistry", getRegistry),
	vm.Define("debug.getupvalue", getUpvalue),
	vm.Define("debug.getuservalue", getUserValue),
	vm.Define("debug.setcstacklimit", setCStackLimit),
	vm.Define("debug.sethook", setHook),
	vm.Define("debug.setlocal", setLocal),
	vm.Define("debug.setmetatable", setMetatable),
	vm.Define("debug.setupvalue", setUpvalue),
	vm.Define("debug.setuservalue", setUserValue),
	vm.Define("debug.traceback", traceback),
	vm.Define("debug.upvalueid", upvalueID),
	vm.Define("debug.upvaluejoin", upvalueJoin),
}

// subject returns the thread that a function is about, and the number of the first argument after it.
func subject(n *vm.Native) (thread heap.Value, first int) {
	if v := n.Arg(1); v.Tag == heap.TagThread {
		return v, 2
	}
	return n.Running(), 1
}

// checkIndex returns an argument that counts something, clamped to a range that no count reaches.
func checkIndex(n *vm.Native, i int) int {
	return int(max(min(n.CheckInt(i), math.MaxInt32), math.MinInt32))
}

func optIndex(n *vm.Native, i, otherwise int) int {
	if n.Arg(i).IsNil() {
		return otherwise
	}
	return checkIndex(n, i)
}

func checkLevel(n *vm.Native, t *heap.Thread, i int) heap.FrameRef {
	r := n.Machine().Level(t, checkIndex(n, i))
	if r == 0 {
		n.ArgError(i, "level out of range")
	}
	return r
}

func getLocal(n *vm.Native) vm.Result {
	thread, arg := subject(n)
	index := checkIndex(n, arg+1)
	if fn := n.Arg(arg); fn.IsFunction() {
		if p := n.Machine().BytecodeOf(fn); p != nil && index >= 1 && index <= p.MaxStack && p.LocalName(index-1, 0) != "" {
			return n.ReturnString(p.LocalName(index-1, 0))
		}
		return n.ReturnOne(heap.Value{})
	}
	t := n.Thread(thread)
	name, slot := n.Machine().Local(t, checkLevel(n, t, arg), index)
	if name == "" {
		return n.ReturnOne(heap.Value{})
	}
	return n.Return(n.Heap().NewString(name), *n.Heap().Slot(slot))
}

func setLocal(n *vm.Native) vm.Result {
	thread, arg := subject(n)
	t := n.Thread(thread)
	checkIndex(n, arg)
	index := checkIndex(n, arg+1)
	name, slot := n.Machine().Local(t, checkLevel(n, t, arg), index)
	value := n.CheckAny(arg + 2)
	if name == "" {
		return n.ReturnOne(heap.Value{})
	}
	n.Machine().SetLocal(heap.ThreadRef(thread.Bits), slot, value)
	return n.ReturnString(name)
}

func checkUpvalue(n *vm.Native, arg int) (name string, variable *heap.Value, id uint64) {
	index := checkIndex(n, arg+1)
	return n.Machine().Upvalue(n.CheckType(arg, heap.TypeFunction), index)
}

func getUpvalue(n *vm.Native) vm.Result {
	name, variable, _ := checkUpvalue(n, 1)
	if variable == nil {
		return 0
	}
	return n.Return(n.Heap().NewString(name), *variable)
}

func setUpvalue(n *vm.Native) vm.Result {
	value := n.CheckAny(3)
	name, variable, _ := checkUpvalue(n, 1)
	if variable == nil {
		return 0
	}
	n.Machine().SetUpvalue(n.Arg(1), checkIndex(n, 2), value)
	return n.ReturnString(name)
}

func upvalueID(n *vm.Native) vm.Result {
	if _, variable, id := checkUpvalue(n, 1); variable != nil {
		return n.ReturnOne(heap.Value{Bits: id, Tag: heap.TagLight})
	}
	return n.ReturnOne(heap.Value{})
}

func upvalueJoin(n *vm.Native) vm.Result {
	for _, arg := range []int{1, 3} {
		if _, variable, _ := checkUpvalue(n, arg); variable == nil {
			n.ArgError(arg+1, "invalid upvalue index")
		}
	}
	for _, arg := range []int{1, 3} {
		if n.Arg(arg).Tag != heap.TagClosure {
			n.ArgError(arg, "Lua function expected")
		}
	}
	n.Machine().JoinUpvalues(n.Arg(1), checkIndex(n, 2), n.Arg(3), checkIndex(n, 4))
	return 0
}

func getMetatable(n *vm.Native) vm.Result {
	return n.ReturnOne(n.Heap().Metatable(n.CheckAny(1)).Value())
}

func setMetatable(n *vm.Native) vm.Result {
	meta := n.Arg(2)
	if meta.Tag != heap.TagTable && (!meta.IsNil() || n.Args() < 2) {
		n.TypeError(2, "nil or table")
	}
	n.Heap().SetMetatable(n.Arg(1), heap.TableRef(meta.Address()))
	return n.ReturnOne(n.Arg(1))
}

func getRegistry(n *vm.Native) vm.Result { return n.ReturnOne(n.Heap().Root().Registry) }

func userValue(n *vm.Native, index int) *heap.Value {
	if u := n.Arg(1); u.Tag == heap.TagUserdata && index >= 1 && index <= len(n.Heap().UserValues(u)) {
		return &n.Heap().UserValues(u)[index-1]
	}
	return nil
}

func getUserValue(n *vm.Native) vm.Result {
	if v := userValue(n, optIndex(n, 2, 1)); v != nil {
		return n.Return(*v, heap.Bool(true))
	}
	return n.ReturnOne(heap.Value{})
}

func setUserValue(n *vm.Native) vm.Result {
	index := optIndex(n, 3, 1)
	n.CheckType(1, heap.TypeUserdata)
	value := n.CheckAny(2)
	v := userValue(n, index)
	if v == nil {
		return n.ReturnOne(heap.Value{})
	}
	n.Heap().Store(n.Arg(1), v, value)
	return n.ReturnOne(n.Arg(1))
}

// setCStackLimit is deprecated in Lua 5.4.8, where it only reports the fixed limit.
func setCStackLimit(n *vm.Native) vm.Result {
	n.CheckInt(1)
	return n.ReturnOne(heap.Int(vm.MaxNesting))
}

func traceback(n *vm.Native) vm.Result {
	thread, arg := subject(n)
	message := n.Arg(arg)
	if !message.IsNil() && !message.IsString() && !message.IsNumber() {
		return n.ReturnOne(message)
	}
	heading, level := "", 0
	if !message.IsNil() {
		heading, _, _ = strings.Cut(n.CheckString(arg), "\x00")
		n.Heap().Borrow(2 * len(heading))
		heading += "\n"
	}
	if thread == n.Running() && n.Machine().Level(n.Thread(thread), 2) == 0 {
		thread = n.Self() // a debugger's expression has no callers, and is about the program's
	}
	if thread == n.Running() {
		level = 1
	}
	return n.ReturnString(heading + n.Machine().Traceback(n.Thread(thread), optIndex(n, arg+1, level)))
}
