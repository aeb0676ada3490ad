//go:build cgo && (linux || darwin)

// This file gives the VM the hooks that lua_sethook has queued.

package capi

// #include "bridge.h"
import "C"

import (
	"encoding/binary"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

type hooks struct {
	hookQueue sync.Mutex // keeps a lua_State from being freed while it is taken off the queue

	// A hook that is set while Lua runs cannot be allocated, so all such hooks are this one, with the latest's code.
	imposed      *hook
	imposedValue heap.Value

	foreignHook heap.Value // debug.sethook's, once lua_gethook has seen it
}

// A hook is the Go side of a lua_Hook.
type hook struct {
	world *world
	code  atomic.Pointer[[0]byte]
}

func (w *world) newHook(t *thread, code C.lua_Hook) *hook {
	k := &hook{world: w}
	k.code.Store(code)
	t.handle().Do(&vm.Op{Kind: vm.OpNewFunction, Payload: k})
	return k
}

func (w *world) prepareHooks(t *thread) {
	w.imposed = w.newHook(t, nil)
	w.imposedValue = t.anchor()
}

func (*hook) Name() string { return "hook" }

func (k *hook) Run(h *vm.Handle, _ vm.Status) {
	t := k.world.threadOf((*engine.Thread)(h))
	subject, _ := t.CallInfo(0)
	end := C.luadbg_hook(t.L, k.code.Load(), C.int(t.at(1).Int()), C.int(t.at(2).Int()), C.intptr_t(subject.Height()))
	yields := end.results != 0
	end.results = 0
	if t.finish(end); yields {
		_, _ = t.Yield(0, nil)
	}
	t.returnResults(0)
}

func (t *thread) currentHook() C.lua_Hook {
	v := t.raw().Hook
	if k, ok := t.world.machine.ExternalOf(v).(*hook); ok {
		return k.code.Load()
	}
	if v.IsNil() {
		return nil
	}
	if !v.IsObject() {
		t.world.foreignHook = v
	}
	return C.lua_Hook(C.luadbg_foreign_hook)
}

func (t *thread) takeHookOf(other *thread) {
	if ours, theirs := t.raw(), other.raw(); ours.Hook != theirs.Hook || ours.HookMask != theirs.HookMask || ours.HookCount != theirs.HookCount {
		t.handle().Do(&vm.Op{Kind: vm.OpSetHook, X: theirs.Hook, A: int(theirs.HookMask), B: int(theirs.HookCount)})
	}
}

// A hookChange is one call of lua_sethook.
type hookChange struct {
	thread *vm.Handle
	code   C.lua_Hook
	mask   uint8
	count  int32
}

func atomicPointer[T any](p *T) *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(p)) }

func atomicInt(p *C.int) *atomic.Int32 { return (*atomic.Int32)(unsafe.Pointer(p)) }

func (t *thread) queued() *atomic.Int32 { return atomicInt(&t.L.queued) }

func (w *world) hooksQueued() bool { return atomic.LoadPointer(atomicPointer(&w.c.hook_queue)) != nil }

func (w *world) takeHookChanges() (changes []hookChange) {
	const allEvents = vm.HookCall | vm.HookReturn | vm.HookLine | vm.HookCount
	w.hookQueue.Lock()
	defer w.hookQueue.Unlock()
	for L := (*C.lua_State)(atomic.SwapPointer(atomicPointer(&w.c.hook_queue), nil)); L != nil; {
		t, next := peerOf(L), L.next_queued
		t.queued().Store(0) // first, so that a change that is under way queues the thread again
		changes = append(changes, hookChange{
			t.handle(), C.lua_Hook(atomic.LoadPointer(atomicPointer(&L.hook))),
			uint8(atomicInt(&L.hook_mask).Load() & allEvents), atomicInt(&L.hook_count).Load(),
		})
		L = next
	}
	return changes
}

// existingHook returns the Lua value for a change that needs no new one.
func (w *world) existingHook(change hookChange) (heap.Value, bool) {
	switch {
	case change.code == nil || change.mask == 0:
		return heap.Value{}, true
	case change.code == C.lua_Hook(C.luadbg_foreign_hook):
		return w.foreignHook, true
	}
	current := change.thread.Thread().Hook
	k, ok := w.machine.ExternalOf(current).(*hook)
	return current, ok && k.code.Load() == change.code
}

// applyHooks passes the queued changes through the gate.
func (w *world) applyHooks() {
	for _, change := range w.takeHookChanges() {
		if !change.thread.Alive() {
			continue
		}
		v, exists := w.existingHook(change)
		if !exists {
			runner := w.threadOf(w.state.Running())
			runner.PushThread((*engine.Thread)(change.thread)) // it may be garbage already
			w.newHook(runner, change.code)
			v = runner.at(-1)
			runner.Pop(2)
		}
		change.thread.Do(&vm.Op{Kind: vm.OpSetHook, X: v, A: int(change.mask), B: int(change.count)})
	}
}

// imposeHooks is applyHooks for a State that is running Lua.
func (w *world) imposeHooks() {
	for _, change := range w.takeHookChanges() {
		if !change.thread.Alive() {
			continue
		}
		v, exists := w.existingHook(change)
		if !exists {
			w.imposed.code.Store(change.code)
			v = w.imposedValue
		}
		w.machine.ImposeHook(change.thread.Thread(), v, change.mask, change.count)
	}
}

// wakePipe carries the IDs of worlds with queued hooks. The variable keeps it open.
var wakePipe *os.File

// listenForHooks starts the goroutine that a signal handler can wake. If the process has run out of
// descriptors, a hook set from outside takes effect with the next C function.
func listenForHooks() {
	reader, writer, err := os.Pipe()
	if err != nil {
		return
	}
	wakePipe = writer
	if raw, err := writer.SyscallConn(); err == nil { // Fd would make a full pipe block the handler
		_ = raw.Control(func(descriptor uintptr) { C.luadbg_wake_fd = C.int(descriptor) })
	}
	go func() {
		for id := make([]byte, 8); ; {
			if _, err := io.ReadFull(reader, id); err != nil {
				return
			}
			worlds.Lock()
			if w := worlds.byID[C.uint64_t(binary.NativeEndian.Uint64(id))]; w != nil && w.hooksQueued() {
				w.machine.Post(w.imposeHooks)
			}
			worlds.Unlock()
		}
	}()
}
