package session

import (
	"context"
	"time"

	"github.com/luadbg/luadbg/hooks/clock"
)

// This file measures the session's delays on a clock that tests can drive.

// An alarm wakes the worker for work that was put off. It may ring when there is none.
type alarm struct {
	clock clock.Clock
	rings chan struct{}
	stop  func() bool // nil until it is first set
}

func newAlarm(c clock.Clock) *alarm { return &alarm{clock: c, rings: make(chan struct{}, 1)} }

// set replaces the time at which the alarm rings.
func (a *alarm) set(delay time.Duration) {
	if a.stop != nil {
		a.stop()
	}
	a.stop = a.clock.AfterFunc(delay, func() {
		select {
		case a.rings <- struct{}{}:
		default:
		}
	})
}

// withTimeout is context.WithTimeout on a Clock.
func withTimeout(ctx context.Context, c clock.Clock, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if timeout <= 0 {
		cancel()
	}
	stop := c.AfterFunc(timeout, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
