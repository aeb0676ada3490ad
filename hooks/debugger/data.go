package debugger

// This file names what a data breakpoint watches: a variable, or a path of fields along its whole length.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// A datum is a variable or a path of one State, at any time in its history. It keeps nothing alive.
type datum struct {
	label string
	state *engine.State // the live one

	// A path starts at the variable while that exists, and otherwise at the object that it started at when it was named.
	variable *variable // nil for a path whose start is never assigned to
	anchor   inspect.Object
	keys     []inspect.Key // empty for a plain variable
}

// datumPrefix differs between runs, so that a name kept from an earlier one is not taken for another variable.
var datumPrefix = fmt.Sprintf("%x:", time.Now().UnixMicro())

// datumNamed requires d.mu.
func (d *Debugger) datumNamed(name string) (*datum, error) {
	number, ours := strings.CutPrefix(name, datumPrefix)
	if i, err := strconv.Atoi(number); ours && err == nil && i >= 0 && i < len(d.data) {
		return d.data[i], nil
	}
	return nil, errors.New("this variable is not part of this run")
}

// Watchable returns the name by which SetDataBreakpoints can watch a variable, and a description of it.
// A field need not exist yet.
func (s *Stop) Watchable(ctx context.Context, q Question) (name, description string, err error) {
	at, err := s.placeOf(ctx, q)
	if err != nil {
		return "", "", err
	}
	w := &datum{label: at.label, state: s.target.state}
	description = at.label
	if at.table.Type() == engine.TypeNone {
		w.variable, err = s.variableAt(at)
	} else {
		description, err = s.watchPath(w, at)
	}
	if err != nil {
		return "", "", err
	}
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.d.data = append(s.d.data, w)
	return datumPrefix + strconv.Itoa(len(s.d.data)-1), description, nil
}

func (s *Stop) watchPath(w *datum, at place) (description string, err error) {
	r := routeTo(at)
	found := history.Look(r.root, r.keys)
	switch {
	case found.Computed:
		return "", fmt.Errorf("%s is computed by an __index function each time, so no write tells when it changes: watch the field that it is made from", at.label)
	case len(found.Tables) == 0 && r.variable == nil, inspect.IsTemporary(r.root):
		return "", errors.New("only the fields of the program's tables can be watched")
	case at.key.Type() != engine.TypeString && inspect.IsTemporary(at.key):
		return "", fmt.Errorf("the key of %s is not part of the program", at.label)
	}
	w.anchor, w.keys = inspect.Identify(r.root), r.keys
	if r.variable != nil {
		if v, err := s.variableAt(*r.variable); err == nil && v.isEverAssigned() {
			w.variable = v
		}
	}
	switch {
	case w.variable == nil && w.anchor.IsZero():
		return "", errors.New("only the fields of the program's tables can be watched")
	case r.computed != "":
		return at.label + " (in the table that " + r.computed + " gives now)", nil
	}
	return at.label, nil
}

// A route is the way to a field, as far back as it can be read without running code.
type route struct {
	root     engine.Value
	variable *place // that holds the root, if one does
	computed string // the field that gave the root through an __index function, if one did
	keys     []inspect.Key
	names    []string // of the value after each key
}

func routeTo(field place) (r route) {
	for at := &field; ; at = at.parent {
		r.root = at.table
		r.keys = slices.Insert(r.keys, 0, at.tableKey())
		r.names = slices.Insert(r.names, 0, at.label)
		switch parent := at.parent; {
		case parent == nil:
			return r
		case parent.table.Type() == engine.TypeNone:
			r.variable = parent
			return r
		case inspect.IsTemporary(parent.table):
			return r
		case history.Look(parent.table, []inspect.Key{parent.tableKey()}).Computed:
			r.computed = parent.label
			return r
		}
	}
}

// tableKey requires a field.
func (p place) tableKey() inspect.Key {
	if p.key.Type() == engine.TypeNone {
		return inspect.StringKey(p.field)
	}
	return inspect.KeyOf(p.key)
}

// expire ends a breakpoint whose variable is gone, so that its traps slow nothing.
func (d *Debugger) expire(b *Breakpoint) {
	d.mu.Lock()
	first := !b.expired
	if first {
		b.expired = true
		b.status = b.resolve()
		d.publish()
	}
	d.mu.Unlock()
	if first {
		d.listener.Changed(b)
	}
}
