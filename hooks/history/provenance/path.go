package provenance

// This file reads a path of keys, such as state.cfg.port, as the program would but without running its code.

import (
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// maxChain is the length to which Lua follows a chain of __index or __newindex.
const maxChain = 2000

var (
	indexKey    = inspect.StringKey("__index")
	newIndexKey = inspect.StringKey("__newindex")
)

// A Lookup is the outcome of reading a path. What is absent or nil is the zero Value.
type Lookup struct {
	Value    engine.Value
	Computed bool // an __index function decides, so there is no Value

	Object engine.Value   // what the last key was looked up in
	Chain  []engine.Value // the tables that were tried for the last key; with a Value, the last of them has it
	Sink   engine.Value   // the table that an assignment would go to by __newindex, if that is not in Chain

	// Tables are those in which a write can change the outcome.
	Tables []engine.Value
}

// Look reads root[keys[0]][keys[1]]... through __index tables.
func Look(root engine.Value, keys []inspect.Key) Lookup {
	l := Lookup{Value: root}
	for _, key := range keys {
		if l.Value.Type() <= engine.TypeNil {
			return Lookup{Computed: l.Computed, Tables: l.Tables}
		}
		l.index(key)
	}
	if len(keys) > 0 {
		l.findSink(keys[len(keys)-1])
	}
	return l
}

// lookRaw reads one key without metamethods.
func lookRaw(table engine.Value, key inspect.Key) Lookup {
	only := []engine.Value{table}
	l := Lookup{Object: table, Chain: only, Tables: only}
	if v := key.In(table); v.Type() > engine.TypeNil {
		l.Value = v
	}
	return l
}

// index moves the lookup on by one key.
func (l *Lookup) index(key inspect.Key) {
	l.Object, l.Value, l.Chain = l.Value, engine.Value{}, nil
	object := l.Object
	for range maxChain {
		if object.Type() == engine.TypeTable {
			l.Chain = append(l.Chain, object)
			l.dependOn(object)
			if v := key.In(object); v.Type() > engine.TypeNil {
				l.Value = v
				return
			}
		}
		object = l.metamethod(object, indexKey)
		l.Computed = object.Type() == engine.TypeFunction
		if l.Computed || object.Type() <= engine.TypeNil {
			return
		}
	}
}

func (l *Lookup) findSink(key inspect.Key) {
	object := l.Object
	for range maxChain {
		l.dependOn(object)
		if key.In(object).Type() > engine.TypeNil {
			break
		}
		handler := l.metamethod(object, newIndexKey)
		if handler.Type() == engine.TypeFunction {
			return
		}
		if handler.Type() <= engine.TypeNil {
			break
		}
		object = handler
	}
	if object.Type() == engine.TypeTable && !slices.ContainsFunc(l.Chain, object.Equal) {
		l.Sink = object
	}
}

func (l *Lookup) metamethod(object engine.Value, name inspect.Key) engine.Value {
	l.dependOn(object.Metatable())
	return name.In(object.Metatable())
}

func (l *Lookup) dependOn(table engine.Value) {
	if table.Type() == engine.TypeTable && !slices.ContainsFunc(l.Tables, table.Equal) {
		l.Tables = append(l.Tables, table)
	}
}

// holder returns the table that has the Value, or the zero Value.
func (l *Lookup) holder() engine.Value {
	if l.Value.Type() == engine.TypeNone || len(l.Chain) == 0 {
		return engine.Value{}
	}
	return l.Chain[len(l.Chain)-1]
}

// Concerns reports whether an OnWrite event may have changed the outcome of a path.
func Concerns(e *engine.Event, keys []inspect.Key) bool {
	key := e.Value(1)
	matches := func(k inspect.Key) bool { return k.Matches(key) }
	return key.Type() == engine.TypeNil || slices.ContainsFunc(keys, matches) || matches(indexKey) || matches(newIndexKey)
}
