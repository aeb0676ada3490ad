// Package clock tells the time to code whose decisions depend on it, so that tests can drive those decisions.
package clock

import (
	"time"

	"github.com/luadbg/luadbg/engine/inspect"
)

// A Clock measures time from some start of its own. Any goroutine may use it.
type Clock interface {
	Now() time.Duration
	// ProcessorTime is what the whole process has used.
	ProcessorTime() time.Duration
	// AfterFunc has f called once a time has passed. Stop reports whether it came in time to prevent that.
	AfterFunc(d time.Duration, f func()) (stop func() bool)
}

// System is the real Clock.
var System Clock = system{time.Now()}

type system struct{ start time.Time }

func (s system) Now() time.Duration { return time.Since(s.start) }

func (system) ProcessorTime() time.Duration { return inspect.ProcessorTime() }

func (system) AfterFunc(d time.Duration, f func()) func() bool { return time.AfterFunc(d, f).Stop }
