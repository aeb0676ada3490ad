package inspect

// This file lists the names that are in scope in a frame.

import (
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// A VariableKind says where a variable lives.
type VariableKind uint8

// The kinds of variable.
const (
	Local         VariableKind = iota // in a register
	Constant                          // a <const> local that was folded into the code
	Upvalue                           // captured
	OuterConstant                     // a Constant of an enclosing function
)

// A Variable is a name in scope in a frame.
type Variable struct {
	Name  string
	Kind  VariableKind
	Index int // of the register or the upvalue, from 0
	Value engine.Value

	constant *bytecode.Constant
}

// Variables returns a frame's variables, each of which shadows any earlier one of its name: those of enclosing
// functions, then its own in order of declaration. Those that the compiler added are left out.
func Variables(c engine.CallInfo) []Variable {
	place, ok := vm.Activation(c).Open()
	if !ok {
		return nil
	}
	p, pc := place.Position(place.Frame)
	if p == nil {
		return nil
	}
	variables, upvalues := namesAt(p, pc), c.Upvalues()
	for i := range variables {
		switch v := &variables[i]; v.Kind {
		case Local:
			v.Value = c.Register(v.Index)
		case Upvalue:
			v.Value = upvalues[v.Index].Value
		default:
			v.Value = engine.Value(place.ViewConstant(*v.constant))
		}
	}
	return variables
}

// namesAt is Variables without the values.
func namesAt(p *Proto, pc int) []Variable {
	var variables []Variable
	constants := slices.DeleteFunc(slices.Clone(p.ConstLocals), func(c bytecode.ConstLocal) bool {
		return pc < c.StartPC || pc >= c.EndPC
	})
	addConstants := func(kind VariableKind, after int) {
		for i := range constants {
			if c := &constants[i]; c.Outer == (kind == OuterConstant) && (c.Outer || c.After == after) {
				variables = append(variables, Variable{Name: c.Name, Kind: kind, constant: &c.Value})
			}
		}
	}
	addConstants(OuterConstant, 0)
	for i := range p.Upvalues {
		variables = append(variables, Variable{Name: p.UpvalueName(i), Kind: Upvalue, Index: i})
	}
	register := 0
	addConstants(Constant, register)
	for _, local := range p.Locals {
		if local.StartPC <= pc && pc < local.EndPC {
			if !strings.HasPrefix(local.Name, "(") {
				variables = append(variables, Variable{Name: local.Name, Kind: Local, Index: register})
			}
			register++
			addConstants(Constant, register)
		}
	}
	return variables
}

func (v Variable) binding() vm.Binding {
	switch v.Kind {
	case Local:
		return vm.Binding{Register: v.Index + 1}
	case Upvalue:
		return vm.Binding{Upvalue: v.Index + 1}
	}
	return vm.Binding{Constant: v.constant}
}

// Declares reports whether a name at an instruction means a variable of the function, or of one around it.
func Declares(p *Proto, pc int, name string) bool {
	return slices.ContainsFunc(namesAt(p, pc), func(v Variable) bool { return v.Name == name }) ||
		p.Uncaptured != nil && p.Uncaptured(name)
}
