package inspect

// This file finds the Lua code that a frame stands for, and the scope that it is in.

import (
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// NearestLua returns a frame or its nearest caller that runs Lua code. The result is not Valid if there is none.
func NearestLua(frame engine.CallInfo) engine.CallInfo {
	for ok := true; ok; frame, ok = frame.Caller() {
		if frame.PC() >= 0 {
			return frame
		}
	}
	return engine.CallInfo{}
}

// ProtoOf returns the function that a frame runs, or nil for a native.
func ProtoOf(frame engine.CallInfo) *Proto {
	code, _ := Executing(frame)
	return code.Proto()
}

// ScopeOf returns the instructions in whose scope the local is that a register holds at pc. The end is excluded.
func ScopeOf(p *Proto, pc, register int) (start, end int) {
	for _, local := range p.Locals {
		if pc < local.StartPC || local.EndPC <= pc {
			continue
		}
		if register == 0 {
			return local.StartPC, local.EndPC
		}
		register--
	}
	return 0, 0
}

// KeepScope is for a frame that is shown at an instruction which it has just done. If that was the last of a block,
// the block's locals stay in scope until the result is called. Their registers are untouched until the frame goes on.
func KeepScope(frame engine.CallInfo, done int) (undo func()) {
	code, pc := Executing(frame)
	hasEnded := func(local bytecode.Local) bool {
		return local.StartPC <= done && done < local.EndPC && local.EndPC <= pc
	}
	if code.Proto() == nil || pc > done+2 || !slices.ContainsFunc(code.Proto().Locals, hasEnded) { // an operator may be two instructions
		return func() {}
	}
	m := machine(frame.Thread().State())
	before := m.KeptScope
	m.KeptScope = vm.KeptScope{Serial: frame.Serial(), PC: done}
	return func() { m.KeptScope = before }
}

// ScopePC returns the instruction whose variables are in scope in a frame. It is the current one, apart from KeepScope.
func ScopePC(frame engine.CallInfo) int {
	_, pc := inScope(frame)
	return pc
}

// inScope is Executing for looking up names.
func inScope(frame engine.CallInfo) (Code, int) {
	code, pc := Executing(frame)
	if code.Proto() == nil {
		return code, pc
	}
	if kept := machine(frame.Thread().State()).KeptScope; kept.Serial == frame.Serial() {
		return code, kept.PC
	}
	return code, pc
}

// LaterLocal returns the first local of a name that a frame's function has yet to declare, and where its scope starts.
func LaterLocal(frame engine.CallInfo, name string) (v Variable, start int, found bool) {
	code, pc := inScope(frame)
	if code.Proto() == nil {
		return Variable{}, 0, false
	}
	for i, local := range code.Proto().Locals {
		if local.Name != name || local.StartPC <= pc {
			continue
		}
		for _, v := range namesAt(code.Proto(), local.StartPC) {
			if v.Kind == Local && v.record == i {
				v.Frame = frame
				return v, local.StartPC, true
			}
		}
	}
	return Variable{}, 0, false
}
