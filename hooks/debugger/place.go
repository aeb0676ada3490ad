package debugger

// This file finds the variable or field that the user means, with the whole path that leads to it.
// The name of a row is only ever compared with the names that were given out. It is never read as Lua.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A place is a variable or a field. Its Values expire when the console runs code.
type place struct {
	label string
	frame engine.CallInfo // whose variable it is; for a field, the frame in which it was named

	variable inspect.Variable
	function engine.Value // whose upvalue it is

	table, key engine.Value
	field      string // the key, if that is the zero Value
	// parent is where the table was read from. It is nil for the table of globals, and for a table
	// that came from no variable or field, such as a call's result.
	parent *place
}

// A locator finds the place that a value was read from, or nil if that holds another value by now.
type locator func(ctx context.Context, value engine.Value) *place

func errNoPlace(text string) error { return fmt.Errorf("'%s' is not a variable or a field", text) }

func (s *Stop) placeOf(ctx context.Context, q Question) (place, error) {
	if q.Parent != nil {
		return s.placeOfChild(ctx, q.Parent, q.Text)
	}
	scope, err := s.scopeAt(q.Frame, q.At, q.Text)
	if err != nil {
		return place{}, err
	}
	return s.placeOfExpression(ctx, scope, q.Text)
}

func (s *Stop) placeOfChild(ctx context.Context, parent Node, name string) (place, error) {
	switch n := parent.(type) {
	case *restNode:
		return s.placeOfChild(ctx, n.Node, name)
	case varargsNode:
		return place{}, errors.New("the values of '...' are not variables, so they cannot change")
	case *frameNode:
		for _, v := range n.variables() {
			if v.label == name {
				return placeOfVariable(v.Variable), nil
			}
		}
	case *valueNode:
		switch n.value().Type() {
		case engine.TypeNone:
			return place{}, errExpired
		case engine.TypeTable:
			if key, found := n.keyNamed(s, name); found {
				return n.placeOfEntry(ctx, name, key)
			}
		case engine.TypeFunction:
			for i, u := range n.value().Upvalues() {
				if upvalueLabel(u.Name, i) == name {
					return placeOfUpvalue(n.value(), i), nil
				}
			}
		}
	}
	return place{}, errNoPlace(name)
}

func placeOfVariable(v inspect.Variable) place {
	return place{label: v.Name, frame: v.Frame, variable: v, function: v.Frame.Function()}
}

func placeOfUpvalue(function engine.Value, index int) place {
	u := function.Upvalues()[index]
	variable := inspect.Variable{Name: u.Name, Kind: inspect.Upvalue, Index: index, Value: u.Value, Function: function}
	return place{label: upvalueLabel(u.Name, index), variable: variable, function: function}
}

// placeOfEntry returns the field of the node's table that is shown under a name.
func (n *valueNode) placeOfEntry(ctx context.Context, name string, key entryKey) (place, error) {
	at := place{label: name, frame: n.frame, table: n.value(), key: key.value(), field: key.text}
	if !key.isText && at.key.Type() == engine.TypeNone {
		return place{}, fmt.Errorf("the key %s no longer exists", name)
	}
	owner := n.expression
	if n.from != nil {
		at.parent = n.from(ctx, at.table)
	}
	if at.parent != nil {
		owner = at.parent.label
	}
	switch {
	case !key.isText || !isIdentifier(key.text):
		at.label = owner + name
	case owner != "" && !n.globals:
		at.label = owner + "." + name
	}
	return at, nil
}

// located tells a row's node where its value was read from.
func located(row Variable, from locator) Variable {
	if node, ok := row.Children.(*valueNode); ok {
		node.from = from
	}
	return row
}

// asChild locates the value of the row that a node shows under a name.
func (s *Stop) asChild(parent Node, name string) locator {
	return func(ctx context.Context, value engine.Value) *place {
		at, err := s.placeOfChild(ctx, parent, name)
		if err != nil || !at.rawValue().Equal(value) {
			return nil
		}
		return &at
	}
}

// asExpression locates the result of an evaluation.
func (s *Stop) asExpression(scope inspect.Scope, text string) locator {
	return func(ctx context.Context, value engine.Value) *place {
		if len(wordsOf(text)) == 0 {
			return nil
		}
		if now, err := s.lookAt(ctx, scope, text); err != nil || !now.Equal(value) {
			return nil
		}
		return s.pathTo(ctx, scope, text)
	}
}

// rawValue returns what a place holds, without metamethods.
func (p place) rawValue() engine.Value {
	switch {
	case p.table.Type() == engine.TypeNone:
		return p.variable.Value
	case p.key.Type() == engine.TypeNone:
		return p.table.Field(p.field)
	}
	return p.table.Get(p.key)
}

// pathTo returns nil for an expression that is no place.
func (s *Stop) pathTo(ctx context.Context, scope inspect.Scope, text string) *place {
	at, err := s.placeOfExpression(ctx, scope, text)
	if err != nil {
		return nil
	}
	return &at
}

// maxPath bounds the fields in an expression, as each is evaluated with all that comes before it.
const maxPath = 200

func (s *Stop) placeOfExpression(ctx context.Context, scope inspect.Scope, text string) (place, error) {
	words := withoutParentheses(wordsOf(text))
	if len(words) == 0 || !isAssignable(words.text()) {
		return place{}, errNoPlace(strings.TrimSpace(text))
	}
	if len(words) == 1 {
		return s.placeOfName(scope, words.text())
	}
	if len(words) > 2*maxPath {
		return place{}, errors.New("this expression is too long to follow")
	}

	at := place{label: words.text(), frame: scope.Frame}
	table, key := words.splitIndex()
	var err error
	if at.table, err = s.lookAt(ctx, scope, table); err != nil {
		return place{}, err
	}
	if at.key, err = s.lookAt(ctx, scope, key); err != nil {
		return place{}, err
	}
	if f, isFloat := at.key.Float(); at.key.Type() == engine.TypeNil || isFloat && f != f {
		return place{}, fmt.Errorf("the key of %s is %s, which no field has", at.label, preview(at.key))
	}
	at.parent = s.pathTo(ctx, scope, table)
	return at, nil
}

func (s *Stop) placeOfName(scope inspect.Scope, name string) (place, error) {
	scope.State = s.state
	v, found, err := scope.Lookup(name)
	switch {
	case err != nil:
		return place{}, err
	case found:
		return placeOfVariable(v), nil
	case name == "_ENV":
		return place{}, errors.New("'_ENV' is out of reach from this frame: the function does not capture it")
	}
	env, err := scope.Environment()
	return place{label: name, frame: scope.Frame, table: env, field: name}, err
}
