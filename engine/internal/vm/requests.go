package vm

// This file serves requests from other goroutines. They ride on the tick: a request pulls the
// deadline forward, and the driver attends to it on its next turn.

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// restDelay is how long a request waits for Lua to run before it visits a State that is at rest.
// A stop in Lua code is the more useful one, and most external calls are brief.
const restDelay = 25 * time.Millisecond

type requests struct {
	requested atomic.Bool
	hastened  atomic.Bool                // the alarm is to ring at the next tick
	sampler   atomic.Pointer[func(bool)] // set while a sample is due

	mu           sync.Mutex // guards the next three
	posted       []func()
	interruption *string
	visitDue     bool

	alarm   uint64
	onAlarm func()
}

// Post has f run where it may look at the State and change watchers: between two instructions, inside
// a long native, or, if the State is shared, on another goroutine while it is at rest. Any goroutine may call it.
func (m *Machine) Post(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.posted = append(m.posted, f)
	m.wake()
	m.planVisit()
}

// Hold runs f as if it were a watcher, so that no visit comes meanwhile. Only the State's own goroutine may call it.
func (m *Machine) Hold(f func()) {
	if !m.inCallback {
		m.acquire()
		defer m.release()
	}
	m.asWatcher(f)
}

func (m *Machine) asWatcher(f func()) {
	m.callbacks++
	f()
	m.callbacks--
}

// Pause asks for one OnPause event. Any goroutine may call it.
func (w *Watcher) Pause() {
	w.m.Post(func() {
		w.pause.Store(true)
		w.m.refresh()
	})
}

// CancelPause withdraws a pause that has not been announced, as when the program has stopped anyway.
func (w *Watcher) CancelPause() {
	w.m.RunPosted()
	if w.pause.Swap(false) {
		w.m.refresh()
	}
}

// Interrupt raises an error in the program as soon as Lua runs. Any goroutine may call it.
func (m *Machine) Interrupt(message string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.interruption = &message
	m.wake()
}

func (m *Machine) wake() {
	m.requested.Store(true)
	m.deadline.Store(0)
}

// SetAlarm has f called once, on the driver's first turn at or after a tick. Then the arena is the whole state.
func (m *Machine) SetAlarm(tick uint64, f func()) {
	m.alarm = tick
	m.onAlarm = f
	m.setDeadline()
}

// HastenAlarm brings the alarm forward to the tick after the driver's next turn. Any goroutine may call it.
func (m *Machine) HastenAlarm() {
	m.hastened.Store(true)
	m.deadline.Store(0)
}

func (m *Machine) setDeadline() {
	deadline := m.alarm
	if m.eager || len(m.writes) > 0 {
		deadline = 0
	}
	if m.deadline.Load() != deadline {
		m.deadline.Store(deadline)
		if m.requested.Load() || m.hastened.Load() && m.evaluation == nil {
			m.deadline.Store(0)
		}
	}
}

// attend runs when the tick has reached the deadline.
func (m *Machine) attend() {
	if len(m.writes) > 0 { // before any checkpoint, which would not have them
		m.announceWrites()
	}
	if m.hastened.Load() && m.evaluation == nil {
		m.hastened.Store(false)
		if m.alarm != math.MaxUint64 {
			m.alarm = min(m.alarm, m.root.Tick+1) // a checkpoint belongs at the start of a tick
		}
	}
	if m.root.Tick >= m.alarm {
		m.alarm = math.MaxUint64
		m.callbacks++
		announced := m.announced
		m.onAlarm()
		m.announced = announced // a mask that was set just now still gets this turn's call
		m.callbacks--
	}
	if m.mask&OnCall != 0 {
		m.announceCall()
	}
	if m.requested.Load() {
		m.takeSample(true)
		m.serve(m.frame().Proto != 0)
	}
	m.setDeadline()
}

// serve runs what was posted, and raises an interruption if the innermost frame can take one.
func (m *Machine) serve(interruptible bool) {
	if m.evaluation != nil {
		m.checkEvaluation(interruptible)
		return
	}
	m.callbacks++
	m.RunPosted()
	m.callbacks--
	m.mu.Lock()
	message := m.interruption
	if interruptible {
		m.interruption = nil
	}
	m.requested.Store(m.interruption != nil || len(m.posted) > 0 || m.pausing())
	m.mu.Unlock()
	if message != nil && interruptible {
		m.diverge()
		m.throw(ErrRun, m.heap.NewString(m.Where(m.thread, 1)+*message))
	}
}

// RunPosted runs what is waiting to run. A watcher that keeps the program stopped may call it.
func (m *Machine) RunPosted() {
	m.mu.Lock()
	posted := m.posted
	m.posted = nil
	m.mu.Unlock()
	for _, f := range posted {
		f()
	}
}

func (m *Machine) pausing() bool {
	return slices.ContainsFunc(m.watchers, func(w *Watcher) bool { return w.pause.Load() })
}

func (m *Machine) pollNative() {
	if m.guarding() {
		panic(thrown{})
	}
	m.serve(true)
	m.callbacks++
	m.announceBlocked()
	m.callbacks--
}

// announceBlocked gives the watchers that asked for a pause a copy of the State. The State itself is in
// the middle of a native, or its host may be reading it, so nothing may be evaluated there.
func (m *Machine) announceBlocked() {
	for _, w := range m.watchers {
		if !w.pause.Load() {
			continue
		}
		view, err := m.Clone()
		if err != nil {
			return // the pause waits until Lua runs
		}
		w.pause.Store(false)
		m.refresh()
		view.notice.details.Blocked = true
		view.tell(w, OnPause, view.shownIndex())
		view.Release()
	}
}

// planVisit requires m.mu.
func (m *Machine) planVisit() {
	if m.shared && !m.visitDue {
		m.visitDue = true
		time.AfterFunc(restDelay, m.visit)
	}
}

// visit serves requests if the State is at rest, and otherwise comes back until they are served.
func (m *Machine) visit() {
	m.mu.Lock()
	m.visitDue = false
	m.mu.Unlock()
	if !m.requested.Load() {
		return
	}
	pending := true
	if m.lock.TryLock() {
		if m.heap.Closed() {
			pending = false
		} else if m.evaluation == nil {
			m.RunPosted()
			m.announceBlocked()
			pending = m.pausing()
		}
		m.lock.Unlock()
	}
	if pending {
		m.mu.Lock()
		m.planVisit()
		m.mu.Unlock()
	}
}
