package history

// This file names the places that hold values, in a way that means the same in every replica.

import (
	"errors"
	"fmt"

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
		l := &registerLead{frame: inspect.IdentifyFrame(c), register: o.Index, name: protoOf(c).LocalName(o.Index, c.PC()), busyAt: -1, before: before}
		if inMetamethod(c) {
			l.busyAt = c.PC() - 1
		}
		return l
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
	if register, ok := l.(*registerLead); ok && register.busyAt < 0 && (c != s.Event.CallInfo() || s.Event.Mask()&beforeInstruction == 0) {
		register.busyAt = c.PC()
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
		if object.Metatable().Field("__index").Type() > engine.TypeNil {
			return Subject{}, fmt.Errorf("%s is computed by an __index function each time: ask about a variable that it was read into", name)
		}
		return Subject{}, fmt.Errorf("%s is not stored in a table", name)
	}
	return Subject{name, preview(value), l}, nil
}

// Argument returns the subject for what a call was given, counted from 0.
func (s Stop) Argument(name string, c engine.CallInfo, n int, value engine.Value) Subject {
	return Subject{name, preview(value), &argumentLead{frame: inspect.IdentifyFrame(c), n: n}}
}

// Result returns the subject for what has just been returned, counted from 0.
func (s Stop) Result(name string, n int, value engine.Value) Subject {
	return Subject{name, preview(value), resultLead{n, s.Moment}}
}

// Raised returns the subject for the error value of an OnError stop.
func (s Stop) Raised(name string, value engine.Value) Subject {
	return Subject{name, preview(value), raisedLead(inspect.MomentOf(s.Event))}
}
