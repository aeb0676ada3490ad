package inspect

// This file asks for OnWrite events, and says what they are about. Each comes just after its write.

import (
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// A WriteKind says what an OnWrite event is about.
type WriteKind = vm.WriteKind

// The kinds of write, with the values of their events.
const (
	// WroteEntry has a watched table, the key, the old value and the new one.
	WroteEntry = vm.WroteEntry
	// WroteMetatable has a watched table, nil, the old metatable and the new one.
	WroteMetatable = vm.WroteMetatable
	// ClearedEntries has a watched weak table, from which a collection has removed entries.
	ClearedEntries = vm.ClearedEntries
	// CreatedObject has an object that was awaited.
	CreatedObject = vm.CreatedObject
	// WroteVariable is an assignment through the debug interface. It has the cell or nil, nil, the old value and the new one.
	WroteVariable = vm.WroteVariable
	// JoinedUpvalue has a function that was given the cell of another.
	JoinedUpvalue = vm.JoinedUpvalue
)

// A Write says who made the write of an OnWrite event.
type Write struct {
	Kind   WriteKind
	Writer FrameID // the frame that wrote, which may have returned
	Native string  // its function's name, if that is a native

	// Site is the nearest Lua frame, and Proto and PC are its instruction then. They are zero if a host wrote.
	Site  FrameID
	Proto *Proto
	PC    int

	// Owner and Register are the local of a WroteVariable. They are zero if it was reached as an upvalue.
	Owner    FrameID
	Register int // negative for the varargs: -1 is the last
}

// WriteOf describes an OnWrite event.
func WriteOf(e *engine.Event) Write {
	identify := func(a vm.Activation) FrameID {
		if a.Handle() == nil {
			return FrameID{}
		}
		return FrameID{a.Handle().ID(), a.Serial()}
	}
	w := &details(e).Write
	return Write{
		Kind: w.Kind, Writer: identify(w.Writer), Native: w.Native,
		Site: identify(w.Site), Proto: w.Code.Proto(), PC: w.PC,
		Owner: identify(w.Owner), Register: w.Register,
	}
}

// WatchTable starts or ends the writes of a table, and reports whether v is one of the program's.
func WatchTable(w *engine.Watcher, v engine.Value, watch bool) bool {
	return watcher(w).WatchTable(vm.View(v), watch)
}

// Await asks for the CreatedObject write of an object that a replica is yet to create. A table is watched from then on.
func Await(w *engine.Watcher, o Object) {
	if !o.IsZero() {
		watcher(w).AwaitBirth(o.birth)
	}
}

// ClearWatches undoes every WatchTable and Await.
func ClearWatches(w *engine.Watcher) { watcher(w).ClearWatches() }

// WatchVariables starts or ends the WroteVariable and JoinedUpvalue writes.
func WatchVariables(w *engine.Watcher, watch bool) { watcher(w).WatchVariables(watch) }

// HasSetVarargs reports whether the program has replaced one of a frame's extra arguments. Few programs do.
func HasSetVarargs(s *engine.State) bool { return machine(s).Heap().Root().VarargSet }

// IsBusy reports whether a frame that is not the running one has begun its current instruction.
// It has not if a hook or a finalizer runs between two of its instructions.
func IsBusy(c engine.CallInfo) bool {
	place, ok := vm.Activation(c).Open()
	if !ok {
		return false
	}
	if place.Ref == place.Thread.Frame {
		return true // its coroutine has died there
	}
	return !vm.Interrupts(place.Heap().Frame(place.Ref + heap.FrameSize))
}
