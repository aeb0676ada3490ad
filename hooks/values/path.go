package values

// This file follows a field back to the variable that its table was read from.

import (
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history/provenance"
)

// A Path is the way to a field, as far back as it can be read without running code.
type Path struct {
	Root     engine.Value
	Variable *Place // that holds the root, if one does
	Computed string // the field that gave the root through an __index function, if one did
	Keys     []inspect.Key
	Names    []string // of the value after each key
}

// Path requires a field.
func (p Place) Path() (path Path) {
	for at := &p; ; at = at.parent {
		path.Root = at.Table
		path.Keys = slices.Insert(path.Keys, 0, at.tableKey())
		path.Names = slices.Insert(path.Names, 0, at.Label)
		switch parent := at.parent; {
		case parent == nil, inspect.IsTemporary(parent.Table):
			return path
		case !parent.IsField():
			path.Variable = parent
			return path
		case provenance.Look(parent.Table, []inspect.Key{parent.tableKey()}).Computed:
			path.Computed = parent.Label
			return path
		}
	}
}

func (p Place) tableKey() inspect.Key {
	if p.Key.Type() == engine.TypeNone {
		return inspect.StringKey(p.field)
	}
	return inspect.KeyOf(p.Key)
}
