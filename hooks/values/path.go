package values

// This file follows a field back to the variable that its table was read from.

import (
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history/provenance"
	"github.com/luadbg/luadbg/hooks/preview"
)

// A Path is the way to a field, as far back as it can be read without running code.
type Path struct {
	Root     engine.Value
	Variable *Place // that holds the root, if one does
	Computed string // the field that gave the root through an __index function, if one did
	Keys     []inspect.Key
	Names    []string // of the value after each key

	HasObjectKey bool // a key that no literal names
}

// Path requires a field.
func (p Place) Path() (path Path) {
	for at := &p; ; at = at.parent {
		path.Root = at.Table
		path.Keys = slices.Insert(path.Keys, 0, at.tableKey())
		path.Names = slices.Insert(path.Names, 0, at.Label)
		path.HasObjectKey = path.HasObjectKey || at.Key.Type() >= engine.TypeTable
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

// FixedLabel is the Label with literals in place of the keys that were computed, such as list[2] for list[i].
func (p Place) FixedLabel() string {
	if p.owner == "" {
		return p.Label
	}
	owner := p.owner
	if p.parent != nil {
		owner = p.parent.FixedLabel()
	}
	suffix := strings.TrimPrefix(p.Label, p.owner)
	if !strings.HasSuffix(suffix, "]") || p.Key.Type() >= engine.TypeTable {
		return owner + suffix
	}
	return owner + "[" + preview.Brief(p.Key, preview.Width) + "]"
}

func (p Place) tableKey() inspect.Key {
	if p.Key.Type() == engine.TypeNone {
		return inspect.StringKey(p.field)
	}
	return inspect.KeyOf(p.Key)
}
