package inspect

// This file names frames, tables, keys and upvalues in ways that mean the same in a State and in all its replicas.

import (
	"math"
	"strconv"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/number"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// A FrameID names one call. Serial is the tick at which it began.
type FrameID struct{ Thread, Serial uint64 }

// IdentifyFrame returns the name of a frame.
func IdentifyFrame(c engine.CallInfo) FrameID { return FrameID{c.Thread().ID(), c.Serial()} }

// In finds the frame, if it has begun and not ended.
func (id FrameID) In(s *engine.State) (engine.CallInfo, bool) {
	if t := ThreadByID(s, id.Thread); t != nil {
		for c := range t.CallStack() {
			if c.Serial() == id.Serial {
				return c, true
			} else if c.Serial() < id.Serial {
				break
			}
		}
	}
	return engine.CallInfo{}, false
}

// A TableID names one table, apart from the others that have its address before or after it.
type TableID struct {
	ref   heap.TableRef
	birth uint32
	// When it was identified. That it was alive then mostly saves In from searching the heap.
	tick, collections uint64
}

// IdentifyTable returns the name of a table, or the zero TableID for any other value.
func IdentifyTable(v engine.Value) TableID {
	m, raw := vm.View(v).Open()
	if raw.Tag != heap.TagTable {
		return TableID{}
	}
	root := m.Heap().Root()
	return TableID{heap.TableRef(raw.Bits), m.Heap().Table(raw).Birth, root.Tick, root.Collector.Cycles}
}

// Is reports whether v is the table.
func (id TableID) Is(v engine.Value) bool {
	other := IdentifyTable(v)
	return id.ref != 0 && other.ref == id.ref && other.birth == id.birth
}

// In returns the table, or the zero Value if it does not exist yet or any more.
func (id TableID) In(s *engine.State) engine.Value {
	m := machine(s)
	root := m.Heap().Root()
	born := id.tick - uint64(uint32(id.tick)-id.birth) // or a multiple of 2^32 ticks earlier
	switch {
	case id.ref == 0, root.Tick < born && born <= math.MaxUint32:
		return engine.Value{}
	case born < root.Tick && root.Collector.Cycles <= id.collections:
	case !m.Heap().Reaches(id.ref.Value()) || m.Heap().TableAt(id.ref).Birth != id.birth:
		return engine.Value{}
	}
	return engine.Value(m.View(id.ref.Value()))
}

// AwaitTable is WatchTable for a table that a replica may be yet to create. Its creation is announced as a write whose key is nil.
func AwaitTable(w *engine.Watcher, id TableID) { watcher(w).AwaitTable(id.ref, id.birth) }

// A Key is a table's key.
type Key struct {
	kind    engine.Type
	text    string // of a string, a number or a boolean
	address uint64
}

// KeyOf returns the key that a value stands for in a table.
func KeyOf(v engine.Value) Key {
	f, isFloat := v.Float()
	switch i, exact := number.FloatToInt(f); {
	case isFloat && exact:
		return IntegerKey(i)
	case isFloat:
		return Key{kind: engine.TypeNumber, text: strconv.FormatFloat(f, 'x', -1, 64)}
	case v.Type() == engine.TypeString || v.Address() == 0:
		return Key{kind: v.Type(), text: v.String()}
	}
	return Key{kind: v.Type(), address: v.Address()}
}

// IntegerKey is KeyOf for an integer.
func IntegerKey(i int64) Key { return Key{kind: engine.TypeNumber, text: strconv.FormatInt(i, 10)} }

// Integer returns the key's value, if that is an integer.
func (k Key) Integer() (int64, bool) {
	i, err := strconv.ParseInt(k.text, 10, 64)
	return i, err == nil && k.kind == engine.TypeNumber
}

// StringKey is KeyOf for a string, which need not exist.
func StringKey(s string) Key { return Key{kind: engine.TypeString, text: s} }

// Matches reports whether v is the key.
func (k Key) Matches(v engine.Value) bool {
	return v.Type() == k.kind && (k.kind != engine.TypeString || v.Len() == int64(len(k.text))) && KeyOf(v) == k
}

// WeakUpvalue follows the captured variable that has an ID now, to tell when that may pass to another.
func WeakUpvalue(s *engine.State, id uint64) *Weak {
	return (*Weak)(machine(s).Weak(heap.UpvalueRef(id).Value()))
}

// Gone reports whether what a Weak follows has been collected.
func (w *Weak) Gone() bool { return (*vm.Weak)(w).View() == vm.View{} }

// CapturedValue returns the value of the captured variable that has an ID. That variable must exist in s.
func CapturedValue(s *engine.State, id uint64) engine.Value {
	m := machine(s)
	return engine.Value(m.View(*m.Heap().Slot(m.Heap().Upvalue(heap.UpvalueRef(id)).Slot)))
}
