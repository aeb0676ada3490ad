package vm

// This file owns everything in a Machine that other goroutines may touch, with its locks.

import (
	"sync"
	"sync/atomic"

	"github.com/luadbg/luadbg/engine/internal/heap"
)

// sharedState is safe for any goroutine. The rest of a Machine belongs to whoever holds the gate.
type sharedState struct {
	deadline  atomic.Uint64              // the tick at which the driver must attend to something
	requested atomic.Bool                // something was posted, or an interruption or a pause waits
	hastened  atomic.Bool                // the alarm is to ring at the next tick
	sampler   atomic.Pointer[func(bool)] // set while a sample is due

	// Once visits are allowed, gate is held while Lua runs and during each Op.
	// So whoever takes it finds the State at rest.
	gate      sync.Mutex
	visitable bool // set once, by the State's own goroutine

	mu           sync.Mutex // protects the fields below
	posted       []func()
	interruption *string
	visitPlanned bool
	handles      map[heap.ThreadRef]*Handle
}

func (s *sharedState) lockGate() {
	if s.visitable {
		s.gate.Lock()
	}
}

func (s *sharedState) unlockGate() {
	if s.visitable {
		s.gate.Unlock()
	}
}

// allowVisits starts the locking of the gate. In the middle of an Op it takes the lock that the Op will release.
func (s *sharedState) allowVisits(inOp bool) {
	if s.visitable {
		return
	}
	s.mu.Lock()
	s.visitable = true
	s.mu.Unlock()
	if inOp {
		s.gate.Lock()
	}
}

// ifAtRest calls f with the gate held, unless the State's own goroutine has it.
func (s *sharedState) ifAtRest(f func()) {
	if s.gate.TryLock() {
		defer s.gate.Unlock()
		f()
	}
}

// wake has the driver attend to requests on its next round.
func (s *sharedState) wake() {
	s.requested.Store(true)
	s.deadline.Store(0)
}

func (s *sharedState) post(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posted = append(s.posted, f)
	s.wake()
}

func (s *sharedState) takePosted() []func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	posted := s.posted
	s.posted = nil
	return posted
}

func (s *sharedState) interrupt(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interruption = &message
	s.wake()
}

// endRequests clears the flag of requests unless some are left. If the program is interruptible,
// it also takes and returns the message of an interruption.
func (s *sharedState) endRequests(interruptible, pausing bool) (message *string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if interruptible {
		message = s.interruption
		s.interruption = nil
	}
	s.requested.Store(s.interruption != nil || len(s.posted) > 0 || pausing)
	return message
}

// planVisit reports whether the caller must arrange a visit, as visits are allowed and none is on its way.
func (s *sharedState) planVisit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.visitable || s.visitPlanned {
		return false
	}
	s.visitPlanned = true
	return true
}

func (s *sharedState) beginVisit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visitPlanned = false
}

// handle returns the one handle of a live thread of m.
func (s *sharedState) handle(m *Machine, r heap.ThreadRef) *Handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.handles[r]
	if h == nil {
		h = &Handle{m, r, m.mem.Thread(r).ID}
		s.handles[r] = h
	}
	return h
}

// dropHandles expires the handles of the threads that are gone.
func (s *sharedState) dropHandles(gone func(heap.Value) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for r, h := range s.handles {
		if gone(r.Value()) {
			h.ref = 0
			delete(s.handles, r)
		}
	}
}
