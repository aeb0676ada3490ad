package debugger

// This file evaluates what the user types, and assigns to variables.

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// tostringTimeout is short, as the user has only opened a value and did not ask for its code to run.
const tostringTimeout = 250 * time.Millisecond

var errReadOnly = errors.New("the program cannot be changed while it is inside a native function or its host; step first")

// typedPlace starts the message of an error in what the user has just typed, where it says nothing.
var typedPlace = regexp.MustCompile(`^(expression|value|condition|log message):\d+: `)

// explain shows an error table by its fields.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*inspect.Failure](err); ok && failure.Value.Type() != engine.TypeNone {
		return errors.New(typedPlace.ReplaceAllString(messageOf(failure.Value), ""))
	}
	return err
}

func (s *Stop) look(ctx context.Context, scope inspect.Scope, expression string) ([]engine.Value, error) {
	snippet, err := parseExpression(expression, "expression")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lookTimeout, errImpatient)
	defer cancel()
	values, err := snippet.Evaluate(ctx, s.complete(scope, expression))
	return values, explain(err)
}

// complete lets "err" be the error at an error stop, unless the frame has a variable of that name.
func (s *Stop) complete(scope inspect.Scope, text string) inspect.Scope {
	scope.State = s.state
	if s.raised == nil || scope.Values != nil || !strings.Contains(text, "err") {
		return scope
	}
	if _, declared, err := scope.Lookup("err"); declared || err != nil {
		return scope
	}
	if env, _ := scope.Environment(); env.Field("err").Type() <= engine.TypeNil {
		scope.Values = map[string]engine.Value{"err": s.thrown.value()}
	}
	return scope
}

// lookAt returns an expression's first value.
func (s *Stop) lookAt(ctx context.Context, scope inspect.Scope, expression string) (engine.Value, error) {
	values, err := s.look(ctx, scope, "("+expression+"\n)")
	if err != nil || len(values) == 0 {
		return engine.Value{}, err
	}
	return values[0], nil
}

func (s *Stop) tostring(v engine.Value) (engine.Value, error) {
	if !hasTostring(v) {
		return engine.Value{}, nil
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), tostringTimeout, errImpatient)
	defer cancel()
	return s.lookAt(ctx, inspect.Scope{Values: map[string]engine.Value{"f": v.Metatable().Field("__tostring"), "v": v}}, "f(v)")
}

// luaFrame lets a native's frame borrow the names of the Lua code that called it.
func luaFrame(frame engine.CallInfo) engine.CallInfo {
	frame, _ = nearestLua(frame)
	return frame
}

// Look evaluates an expression in a frame, leaves no trace in the program, and gives up within 2 s.
// If at has a line, the names mean what they mean there.
func (s *Stop) Look(ctx context.Context, frame engine.CallInfo, at Location, expression string) (Variable, error) {
	if colon := strings.LastIndexByte(expression, ':'); colon > 0 && isIdentifier(expression[colon+1:]) && isAssignable(expression[:colon]) {
		expression = expression[:colon] + "." + expression[colon+1:] // a hover over a method
	}
	scope, err := s.scopeAt(frame, at, expression)
	if err != nil {
		return Variable{}, err
	}
	values, err := s.look(ctx, scope, expression)
	if err != nil {
		return Variable{}, err
	}
	return s.describeResults(ctx, scope, expression, values, scope.At.Chunk == nil), nil
}

// describeResults takes repeatable to mean that looking at the expression in the frame gives these values again.
func (s *Stop) describeResults(ctx context.Context, scope inspect.Scope, expression string, values []engine.Value, repeatable bool) Variable {
	frame := scope.Frame
	switch len(values) {
	case 0:
		return Variable{}
	case 1:
		name := ""
		if words := wordsOf(expression); len(words) > 0 {
			name = words.text()
		}
		if isPlace := isAssignable(name); !repeatable && (!isPlace || !s.evaluatesTo(ctx, frame, name, values[0])) {
			name = ""
		} else if !isPlace {
			name = "(" + strings.TrimSuffix(name, ";") + ")"
		}
		return located(s.describe("", name, frame, values[0]), s.asExpression(scope, expression))
	}
	rows := s.numbered("[%d]", 1, frame, values[:min(len(values), maxChildren)])
	var texts []string
	for _, row := range rows[:min(len(rows), maxListed)] {
		texts = append(texts, row.Value)
	}
	if len(values) > maxListed {
		texts = append(texts, fmt.Sprintf("… (%d values)", len(values)))
	}
	return folder("", strings.Join(texts, ", "), func() []Variable { return rows })
}

func (s *Stop) evaluatesTo(ctx context.Context, frame engine.CallInfo, expression string, v engine.Value) bool {
	result, err := s.lookAt(ctx, inspect.Scope{Frame: frame}, expression)
	return err == nil && result.Equal(v)
}

// Execute runs an expression or statements as part of the program, until ctx ends.
// Where the program cannot be changed, it only looks.
func (s *Stop) Execute(ctx context.Context, frame engine.CallInfo, at Location, text string) (Variable, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "=")
	scope, err := s.scopeAt(frame, at, text)
	if err != nil {
		return Variable{}, err
	}
	expression := text
	snippet, notExpression := inspect.Parse("return "+text, "=console")
	if notExpression != nil {
		if snippet, err = inspect.Parse(text, "=console"); err != nil {
			return Variable{}, furthest(notExpression, err)
		}
		expression = ""
	}
	if s.ReadOnly() && expression != "" {
		// A call that returns nothing can only have been made for its effect, which is undone.
		if result, err := s.Look(ctx, frame, at, expression); err != nil || result.Value != "" {
			return result, err
		}
	}
	values, err := s.execute(ctx, snippet, s.complete(scope, text))
	if err != nil {
		return Variable{}, err
	}
	result := s.describeResults(ctx, scope, expression, values, false)
	if len(values) == 1 && values[0].Type() == engine.TypeString {
		result.Value = stringLiteral(values[0], maxText)
	}
	return result, nil
}

// furthest returns the syntax error of the reading that got further, which is likely the one that was meant.
func furthest(asExpression, asStatement error) error {
	a, isSyntax := errors.AsType[*inspect.SyntaxError](asExpression)
	b, alsoSyntax := errors.AsType[*inspect.SyntaxError](asStatement)
	if isSyntax && alsoSyntax && a.Line == 1 && b.Line == 1 && a.Column-len("return ") > b.Column {
		return asExpression
	}
	return asStatement
}

func (s *Stop) execute(ctx context.Context, snippet *inspect.Snippet, scope inspect.Scope) ([]engine.Value, error) {
	switch {
	case s.InThePast():
		return nil, errInThePast
	case s.Reason == Ended:
		return nil, errors.New("the program has ended, so it cannot be changed")
	case s.ReadOnly():
		return nil, errReadOnly
	}
	scope.State = s.state
	values, err := snippet.Execute(ctx, scope)
	s.edited()
	clear(s.sizes)
	clear(s.stacks)
	clear(s.natives)
	s.target.stale = true
	return values, explain(err)
}

// SetChild assigns the value of an expression to a child of a node, and returns the child.
func (s *Stop) SetChild(ctx context.Context, parent Node, name, value string) (Variable, error) {
	at, err := s.placeOfChild(ctx, parent, name)
	if err != nil {
		return Variable{}, err
	}
	// These names hide none that the value is likely to use.
	const target, key = "luadbg_target", "luadbg_key"
	scope, left := inspect.Scope{Frame: at.frame}, target
	if n, ok := parent.(*valueNode); ok {
		scope.Frame = luaFrame(n.frame) // in which the user sees it
	}
	switch {
	case at.table.Type() == engine.TypeTable:
		scope.Values = map[string]engine.Value{target: at.table}
		switch at.key.Type() {
		case engine.TypeNone:
			left += "[" + quote(at.field) + "]"
		case engine.TypeString:
			left += "[" + quote(at.key.String()) + "]"
		default:
			left, scope.Values[key] = left+"["+key+"]", at.key
		}
	case at.function.Function().Kind.IsNative():
		return Variable{}, errors.New("the upvalues of a native cannot be set")
	default:
		scope.Aliases = map[string]inspect.Variable{target: at.variable}
	}
	row, err := s.assign(ctx, scope, left, value)
	row.Name = name
	return located(row, s.asChild(parent, name)), err
}

// SetExpression assigns the value of one expression to another, and returns it.
func (s *Stop) SetExpression(ctx context.Context, frame engine.CallInfo, left, value string) (Variable, error) {
	if !isAssignable(left) {
		return Variable{}, fmt.Errorf("'%s' cannot be assigned to", left)
	}
	scope := inspect.Scope{Frame: luaFrame(frame)}
	row, err := s.assign(ctx, scope, left, value)
	return located(row, s.asExpression(scope, left)), err
}

func (s *Stop) assign(ctx context.Context, scope inspect.Scope, left, value string) (Variable, error) {
	if _, err := parseExpression("("+value+"\n)", "value"); err != nil {
		return Variable{}, err
	}
	snippet, err := inspect.Parse("local luadbg_value = ("+value+"\n); "+left+"\n= luadbg_value; return luadbg_value", "=value")
	if err != nil {
		return Variable{}, fmt.Errorf("'%s' cannot be assigned to", left)
	}
	values, err := s.execute(ctx, snippet, s.complete(scope, value))
	if err != nil || len(values) == 0 {
		return Variable{}, err
	}
	return s.describe("", "", scope.Frame, values[0]), nil
}
