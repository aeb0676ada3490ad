package inspect

// This file finds the Lua code that a frame stands for.

import "github.com/luadbg/luadbg/engine"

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
