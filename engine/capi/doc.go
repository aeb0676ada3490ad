// Package capi serves Lua 5.4's C ABI, so that compiled modules load unchanged, and so that a
// program that links this package as a shared library can stand in for liblua.
//
// C functions are external code behind the VM's gate. They read the arena directly, and ask Go for
// every change. An error or a yield first changes the VM's frames; Go's frames are then unwound by a
// panic that stops at the C boundary, and C's by a longjmp that stops at the Go boundary.
//
// The ABI needs cgo, on Linux or macOS. Elsewhere the package builds, and C modules refuse to load.
package capi

import (
	"sync/atomic"

	"github.com/luadbg/luadbg/engine"
)

// An Observer is told of the States that C code makes with lua_newstate or luaL_newstate.
// Its functions may be nil. They are called on the C code's thread, so several may run at once.
type Observer struct {
	// Created is called before the State's creator sees it. It has no libraries yet.
	Created func(*engine.State)
	// Closing is called in lua_close, after the finalizers and before the State is freed.
	Closing func(*engine.State)
}

var observer atomic.Pointer[Observer]

// Observe sets the process's Observer. A State is reported closing to the one that was told of its creation.
func Observe(o Observer) { observer.Store(&o) }
