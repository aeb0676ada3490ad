package history

// This file measures how long a program has run. It is read every so many ticks, and by a timer,
// since one tick in a native can take seconds.

import (
	"time"

	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/clock"
)

// maxLap is the time after which the timer asks for a reading.
const maxLap = 10 * time.Millisecond

// A program runs in frames, as a game or a server does, for framedFor after each stay of minAbsence or more outside Lua.
const (
	minAbsence = time.Millisecond
	framedFor  = time.Second
)

// Times are how long a program has run, in two senses. Both leave out stops and waits.
type times struct {
	running time.Duration // what the user is told
	replay  time.Duration // what a replay would take, which calls no external code
}

type stopwatch struct {
	times
	clock    clock.Clock
	recorder *inspect.Recorder
	lapStart time.Duration
	// framedUntil is the time until which the program counts as one that runs in frames.
	framedUntil time.Duration

	// The timer is set anew only after it has gone off, so an idle State has none.
	timerSet  bool
	processor time.Duration // the processor time when it was set, plus the laps since then
}

// lap counts the time since the last one.
func (w *stopwatch) lap() {
	now := w.clock.Now()
	lap := now - w.lapStart
	w.lapStart = now
	late, outside := w.recorder.Hastened()
	if outside && lap >= minAbsence {
		w.framedUntil = now + framedFor
	}
	if late { // the lap may include a wait, which takes no processor time
		lap = max(min(lap, w.clock.ProcessorTime()-w.processor), 0)
		w.timerSet = false
	}
	w.processor += lap
	w.running += lap
	if outside {
		lap = min(lap, maxLap)
	}
	w.replay += lap
}

func (w *stopwatch) runsInFrames() bool { return w.lapStart < w.framedUntil }

// skip leaves out the time since the last lap, and returns it.
func (w *stopwatch) skip() time.Duration {
	now := w.clock.Now()
	skipped := now - w.lapStart
	w.lapStart = now
	w.processor = w.clock.ProcessorTime()
	return skipped
}

func (w *stopwatch) setTimer() {
	if !w.timerSet {
		w.timerSet = true
		w.processor = w.clock.ProcessorTime()
		w.clock.AfterFunc(maxLap, w.recorder.Hasten)
	}
}
