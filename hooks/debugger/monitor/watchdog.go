package monitor

// This file gives up on a condition or a log message that takes too long.

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/luadbg/luadbg/hooks/values"
)

// An evalWatchdog has no timer for each evaluation, as a hot condition runs millions of times.
// One goroutine looks in now and then, for as long as evaluations keep coming.
type evalWatchdog struct {
	ctx     context.Context //nolint:containedctx // shared by many evaluations
	cancel  atomic.Pointer[context.CancelCauseFunc]
	count   atomic.Uint64 // odd during an evaluation
	running atomic.Bool
}

func (w *evalWatchdog) begin() context.Context {
	if w.ctx == nil || w.ctx.Err() != nil {
		ctx, cancel := context.WithCancelCause(context.Background())
		w.ctx = ctx
		w.cancel.Store(&cancel)
	}
	w.count.Add(1)
	if !w.running.Load() && w.running.CompareAndSwap(false, true) {
		go w.run()
	}
	return w.ctx
}

func (w *evalWatchdog) end() { w.count.Add(1) }

func (w *evalWatchdog) run() {
	const looks = 6
	seen := w.count.Load()
	unchanged := 0
	for {
		time.Sleep(values.LookTimeout / looks)
		now := w.count.Load()
		switch {
		case now != seen:
			seen = now
			unchanged = 0
		case now%2 == 1:
			unchanged++
			if unchanged >= looks-1 {
				(*w.cancel.Load())(values.ErrTimeout)
			}
		case w.retire(now):
			return
		}
	}
}

// retire reports whether the goroutine may end. An evaluation that has begun meanwhile may be counting on it.
func (w *evalWatchdog) retire(count uint64) bool {
	w.running.Store(false)
	return w.count.Load() == count || !w.running.CompareAndSwap(false, true)
}
