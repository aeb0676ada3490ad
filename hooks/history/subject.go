package history

// This file names the places that hold values, in a way that means the same in every replica.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A Subject is a variable or a field, as it was at one moment.
type Subject struct {
	Name  string // as the user would write it
	Value string // a preview
	lead  lead
}

// A lead is a place where the value was, and the moment before which it got there.
type lead interface {
	// follow adds what it finds to the trail, and returns the next lead, or nil at the origin.
	follow(*trail) (lead, error)
}

const previewWidth = 60

func preview(v engine.Value) string { return string(inspect.AppendPreview(nil, v, previewWidth)) }

func protoOf(c engine.CallInfo) *inspect.Proto {
	code, _ := inspect.CodeOf(c.Function())
	return code.Proto()
}

// operandLead returns where an operand of a frame's current instruction is, or nil for a literal.
func operandLead(c engine.CallInfo, o inspect.Operand, before Moment) lead {
	switch o.Kind {
	case inspect.InRegister:
		return &registerLead{frame: inspect.IdentifyFrame(c), register: o.Index, name: protoOf(c).LocalName(o.Index, c.PC()), busyAt: -1, before: before}
	case inspect.InUpvalue:
		return upvalueOf(c.Function(), o.Index, before)
	}
	return nil
}

func upvalueOf(fn engine.Value, index int, before Moment) lead {
	u := fn.Upvalues()[index]
	return &upvalueLead{id: u.ID, name: u.Name, chunk: fn.Function().Source, before: before}
}

// A Stop is where a question is asked: an event of the live State or of a replica, and its moment.
type Stop struct {
	Event  *engine.Event
	Moment Moment
}

// operand is operandLead for a frame that may be in the middle of its current instruction.
func (s Stop) operand(c engine.CallInfo, o inspect.Operand) lead {
	const beforeInstruction = inspect.BeforeInstruction | engine.OnCall | engine.OnWrite
	l := operandLead(c, o, s.Moment)
	if register, ok := l.(*registerLead); ok && (c != s.Event.CallInfo() || s.Event.Mask()&beforeInstruction == 0) {
		if register.busyAt = c.PC(); protoOf(c).Code[c.PC()].Op().IsMMBin() {
			register.busyAt--
		}
	}
	return l
}

// Variable returns the subject for a variable of a frame.
func (s Stop) Variable(c engine.CallInfo, v inspect.Variable) (Subject, error) {
	o := inspect.Operand{Kind: inspect.InRegister, Index: v.Index}
	switch v.Kind {
	case inspect.Upvalue:
		o.Kind = inspect.InUpvalue
	case inspect.Constant, inspect.OuterConstant:
		return Subject{}, fmt.Errorf("'%s' is a constant: it is %s wherever it is visible", v.Name, preview(v.Value))
	}
	return Subject{v.Name, preview(v.Value), s.operand(c, o)}, nil
}

// Upvalue returns the subject for an upvalue of a Lua function, counted from 0.
func (s Stop) Upvalue(fn engine.Value, index int) (Subject, error) {
	upvalues := fn.Upvalues()
	if fn.Function().Kind.IsNative() || index < 0 || index >= len(upvalues) {
		return Subject{}, errors.New("only the upvalues of Lua functions have a history")
	}
	return Subject{upvalues[index].Name, preview(upvalues[index].Value), upvalueOf(fn, index, s.Moment)}, nil
}

// Field returns the subject for object[key], which may be inherited through __index tables.
func (s Stop) Field(name string, object, k engine.Value) (Subject, error) {
	l, value := fieldOf(object, k, s.Moment)
	if l == nil {
		return Subject{}, fmt.Errorf("%s is not stored in a table", name)
	}
	return Subject{name, preview(value), l}, nil
}

var badArgument = regexp.MustCompile(`bad argument #(\d+) to|calling '.*' on bad self`)

// Culprit returns the subject for the value that caused the error of an OnError stop.
func (s Stop) Culprit() (Subject, error) {
	e, c := s.Event, s.Event.CallInfo()
	if e.Mask()&engine.OnError == 0 || !c.Valid() {
		return Subject{}, errors.New("the program has not stopped at an error: name a variable or a field")
	}
	if c.Kind().IsNative() {
		return s.culpritArgument(c)
	}
	p := protoOf(c)
	operands := inspect.Operands(p, c.PC())
	if register, known := inspect.Culprit(e); known {
		operands = []inspect.Operand{{Kind: inspect.InRegister, Index: register}}
	}
	// Otherwise blame a nil, or else the last operand that is not a literal, such as a divisor.
	operands = slices.DeleteFunc(operands, func(o inspect.Operand) bool { return o.Kind == inspect.InCode })
	if len(operands) == 0 {
		return Subject{}, errors.New("no single value caused this error")
	}
	o := operands[len(operands)-1]
	if i := slices.IndexFunc(operands, func(o inspect.Operand) bool { return o.In(c).Type() == engine.TypeNil }); i >= 0 {
		o = operands[i]
	}
	return Subject{cmp.Or(operandName(p, c.PC(), o), "the operand"), preview(o.In(c)), s.operand(c, o)}, nil
}

func operandName(p *inspect.Proto, pc int, o inspect.Operand) string {
	if o.Kind == inspect.InUpvalue {
		return p.UpvalueName(o.Index)
	}
	if name := p.LocalName(o.Index, pc); name != "" {
		return name
	}
	if setter, known := p.Origin(pc, o.Index); known {
		return sourceOf(p, setter)
	}
	return ""
}

func (s Stop) culpritArgument(c engine.CallInfo) (Subject, error) {
	n, name := 0, c.Function().Function().Name
	if match := badArgument.FindStringSubmatch(s.Event.Value(0).String()); match != nil && name != "error" && name != "assert" {
		n, _ = strconv.Atoi(match[1])
		if kind, _ := c.CalledAs(); kind != "method" {
			n--
		}
	} else if name != "error" && name != "assert" {
		return Subject{}, errors.New("no single value caused this error")
	}
	value := "missing"
	if v := c.Register(n); v.Type() != engine.TypeNone {
		value = preview(v)
	}
	return Subject{fmt.Sprintf("argument #%d of %s", n+1, name), value, &argumentLead{inspect.IdentifyFrame(c), n, name}}, nil
}
