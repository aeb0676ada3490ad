package debuggee

// This file ends a program in good order. Each State closes its <close> variables, runs its finalizers and flushes its
// files, and runs no other code. That is no Lua error, so no pcall can keep the program alive.
// A State that is idle, or blocked in a call that cannot be interrupted, only has its files flushed.

import (
	"sync"
	"time"

	"github.com/luadbg/luadbg/dap/server"
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/engine/stdlib"
	"github.com/luadbg/luadbg/hooks/debugger"
	"github.com/luadbg/luadbg/hooks/host"
)

const (
	// interruptAfter is how long a State has to come to Lua code by itself, before the call that it is in is interrupted.
	interruptAfter = 100 * time.Millisecond
	// blockedAfter is how long it then has, before it is taken to be blocked for good.
	blockedAfter = time.Second
	// shutdownTimeout bounds the whole. It is below the time after which the adapter kills the process, so that the adapter hears of the end.
	shutdownTimeout = 3 * time.Second
	// terminatedCode is the exit code that shells give to a process that SIGTERM has ended.
	terminatedCode = 128 + 15
)

// A closing is the shutdown of one State.
type closing struct {
	state     *engine.State
	libraries *stdlib.Libraries // nil if a Go host has opened them itself

	once        sync.Once // the State's goroutine and the one that awaits it may both try to clean up
	begun, done chan struct{}
}

// A shutdown has a closing for each State. It does not change once it is made.
type shutdown map[*engine.State]*closing

func statesOf(list *host.States) (states []*engine.State) {
	for _, member := range list.Members() {
		states = append(states, member.State)
	}
	return states
}

// closeStates returns when the States are cleaned up, or have had their time. The caller must then end the process.
// Unblock, if not nil, is called when a State is waiting for something outside it.
func closeStates(s *server.Server, states []*engine.State, librariesOf func(*engine.State) *stdlib.Libraries, unblock func()) {
	all := shutdown{}
	for _, state := range states {
		all[state] = &closing{state: state, libraries: librariesOf(state), begun: make(chan struct{}), done: make(chan struct{})}
	}
	s.DivertStops(all.atStop) // a State that is running is left to its watcher
	var closings sync.WaitGroup
	for _, c := range all {
		c.state.Post(c.watch)
		closings.Go(func() { c.await(unblock) })
	}

	done := make(chan struct{})
	go func() {
		closings.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(shutdownTimeout):
	}
}

// atStop cleans up from inside a stop, because going on from there would run the statement that it is about.
func (all shutdown) atStop(stop *debugger.Stop) error {
	if c := all[stop.LiveState()]; c != nil {
		c.terminate()
	}
	return stop.Release()
}

// watch has the State cleaned up before its next instruction, or as soon as the call that it is in fails.
func (c *closing) watch() {
	if _, inCall := c.state.Running().CallInfo(0); !inCall {
		c.cleanUp(c.flush)
		return
	}
	c.state.Watch(engine.OnInstruction|engine.OnError, func(*engine.Event) { c.terminate() })
}

// terminate runs on the State's goroutine, and never returns.
func (c *closing) terminate() {
	c.cleanUp(func() {
		c.flush()                      // in case a __close never returns
		_ = inspect.Terminate(c.state) // errors are dropped, as when a State is closed
		c.flush()
	})
	select {}
}

func (c *closing) cleanUp(how func()) {
	c.once.Do(func() {
		close(c.begun)
		defer close(c.done)
		how()
	})
}

func (c *closing) flush() {
	if c.libraries != nil {
		c.libraries.Flush()
	}
}

// await interrupts what the State is waiting for, until it is cleaned up.
func (c *closing) await(unblock func()) {
	defer func() { <-c.done }()
	if c.beginsWithin(interruptAfter) {
		return
	}
	c.state.Interrupt("terminated") // a long native raises it, and the watcher sees that before any handler
	for deadline := time.Now().Add(blockedAfter); time.Now().Before(deadline); {
		reading := c.libraries != nil && c.libraries.InterruptRead()
		if c.beginsWithin(interruptAfter) {
			return
		}
		if !reading && unblock != nil {
			unblock()
			unblock = nil
		}
	}
	c.cleanUp(c.flush)
}

func (c *closing) beginsWithin(delay time.Duration) bool {
	select {
	case <-c.begun:
		return true
	case <-time.After(delay):
		return false
	}
}
