// This file answers signals as lua does, but lets Finish run before one kills the process.

package standalone

import (
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// blockedAfter is how long a fatal signal waits for Lua code to run, before it takes the program to be blocked outside Lua.
const blockedAfter = 500 * time.Millisecond

// catchSignals returns a function that undoes it.
func (r *run) catchSignals(signals chan os.Signal) (stop func()) {
	signal.Notify(signals, slices.Concat(fatalButForGo, []os.Signal{os.Interrupt})...)
	if r.Finish != nil {
		signal.Notify(signals, syscall.SIGPIPE) // makes the write fail, which leads to brokenPipe
		for _, fatal := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
			if !signal.Ignored(fatal) {
				signal.Notify(signals, fatal)
			}
		}
	}
	return func() { signal.Stop(signals) }
}

func (r *run) handle(s os.Signal) {
	state := r.state.Load()
	switch {
	case s == syscall.SIGPIPE, s == os.Interrupt && r.libraries.InCommand():
		return
	case s == os.Interrupt && r.interruptible.Swap(false):
		if !r.libraries.InterruptRead() {
			state.Interrupt("interrupted!")
		}
		return
	}

	signal.Reset(s) // so that one more kills at once
	end := func() {
		r.finish()
		dieOf(s.(syscall.Signal))
	}
	if r.Finish != nil && state != nil {
		state.Post(end)
		time.Sleep(blockedAfter)
	}
	end()
}

func dieOf(s syscall.Signal) {
	self, err := os.FindProcess(os.Getpid())
	if err == nil && !slices.Contains(fatalButForGo, os.Signal(s)) && self.Signal(s) == nil && !signal.Ignored(s) {
		time.Sleep(100 * time.Millisecond) // delivery is not immediate
	}
	os.Exit(128 + int(s))
}

// brokenPipe ends the process quietly, with the status that shells give to death by SIGPIPE.
// Unless that signal is caught, Go has died of it before this is called.
func (r *run) brokenPipe() {
	r.finish()
	os.Exit(128 + int(syscall.SIGPIPE))
}
