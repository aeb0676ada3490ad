// Package turn decides which of several States may stop next. The user sees one stop at a time, so a State that comes
// to a breakpoint meanwhile waits there for its turn. The rest run on.
//
//	free ──Take──▶ taken ──Show──▶ shown ──Travel──▶ travelling
//	  ▲            │ ▲ ▲             │                   │
//	  ├──Release───┘ │ └────Leave────┴───────────────────┘
//	  │      │       │
//	  │      ▼       │Take, by the State that it is reserved for
//	  └── reserved ──┘
//	 after the Lease
package turn

import (
	"slices"
	"sync"
	"time"

	"github.com/luadbg/luadbg/hooks/clock"
)

// Lease is how long the turn is reserved. It cannot be for good: the State that it is kept for may be stepping over
// a call that waits for one of the others.
const Lease = 500 * time.Millisecond

type phase uint8

const (
	free       phase = iota
	reserved         // for the owner, which is expected to stop soon
	taken            // the owner stands still, and the user cannot look at it
	shown            // the user is looking at the owner, or at its past
	travelling       // the owner waits while its past is replayed
)

// A Keeper has the turn of one session. Any goroutine may use it.
type Keeper[State comparable] struct {
	clock clock.Clock

	mu        sync.Mutex
	phase     phase
	owner     State
	queue     []waiter[State]
	leases    int    // counts reservations, so that a late timer ends no later one
	interrupt func() // ends the travelling

	// What the user wishes.
	configuring bool // only a pause stops a State
	pausing     bool // the first State that can is to stop
	entering    bool // the first State that runs is to stop
	summoned    map[State]bool
	closed      bool
}

type waiter[State any] struct {
	state   State
	granted chan struct{}
}

// NewKeeper returns one whose turn is free.
func NewKeeper[State comparable](c clock.Clock) *Keeper[State] {
	return &Keeper[State]{clock: c, summoned: map[State]bool{}}
}

// Take asks for the turn. The result is nil if the State has it at once, and is otherwise closed when it does.
// Release must follow.
func (k *Keeper[State]) Take(state State) (granted <-chan struct{}) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.phase == free || k.phase == reserved && k.owner == state {
		k.phase = taken
		k.owner = state
		return nil
	}
	w := waiter[State]{state, make(chan struct{})}
	k.queue = append(k.queue, w)
	return w.granted
}

// Show says that the user is about to see a stop, which answers any pause. It is false after Close.
func (k *Keeper[State]) Show() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.pausing = false
	delete(k.summoned, k.owner)
	if !k.closed {
		k.phase = shown
	}
	return !k.closed
}

// Travel says that the user has left a stop for another in the past. Interrupt ends that early, and must not use the Keeper.
func (k *Keeper[State]) Travel(interrupt func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.phase = travelling
	k.interrupt = interrupt
	if k.closed {
		interrupt()
	}
}

// Leave ends a stop or a journey. The owner still has the turn.
func (k *Keeper[State]) Leave() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.phase = taken
	k.interrupt = nil
}

// Release passes the turn to the State that has waited longest.
func (k *Keeper[State]) Release() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.grant(0)
}

// ReleaseTo passes the turn to the State that the user expects to see next, or reserves it for that.
func (k *Keeper[State]) ReleaseTo(next State) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if i := slices.IndexFunc(k.queue, func(w waiter[State]) bool { return w.state == next }); i >= 0 {
		k.grant(i)
		return
	}
	k.phase = reserved
	k.owner = next
	k.leases++
	lease := k.leases
	k.clock.AfterFunc(Lease, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.phase == reserved && k.leases == lease {
			k.grant(0)
		}
	})
}

// grant gives the turn to a State in the queue, or frees it if that is empty.
func (k *Keeper[State]) grant(index int) {
	if len(k.queue) == 0 {
		var nobody State
		k.phase = free
		k.owner = nobody
		return
	}
	w := k.queue[index]
	k.queue = slices.Delete(k.queue, index, index+1)
	k.phase = taken
	k.owner = w.state
	close(w.granted)
}

// Pause interrupts the travelling, if there is any. It reports whether a State has to be asked to stop instead.
func (k *Keeper[State]) Pause() (ask bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch k.phase {
	case travelling:
		k.interrupt()
	case shown:
	default:
		k.pausing = true
		return true
	}
	return false
}

// Interrupt ends the travelling, if there is any.
func (k *Keeper[State]) Interrupt() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.phase == travelling {
		k.interrupt()
	}
}

// Summon is Pause for one State, which is to stop in its turn.
func (k *Keeper[State]) Summon(state State) {
	k.locked(func() { k.summoned[state] = true })
}

// Forget drops a State that has been closed.
func (k *Keeper[State]) Forget(state State) {
	k.locked(func() { delete(k.summoned, state) })
}

// IsPausing reports whether a Pause is still to be answered.
func (k *Keeper[State]) IsPausing() (is bool) {
	k.locked(func() { is = k.pausing })
	return is
}

// IsSummoned reports whether a Summon is still to be answered.
func (k *Keeper[State]) IsSummoned(state State) (is bool) {
	k.locked(func() { is = k.summoned[state] })
	return is
}

// SetConfiguring says whether the user is still setting up, so that only a pause stops a State.
func (k *Keeper[State]) SetConfiguring(configuring bool) {
	k.locked(func() { k.configuring = configuring })
}

// IsConfiguring returns what SetConfiguring was last given.
func (k *Keeper[State]) IsConfiguring() (is bool) {
	k.locked(func() { is = k.configuring })
	return is
}

// AwaitEntry asks for a stop in the first State that runs.
func (k *Keeper[State]) AwaitEntry() { k.locked(func() { k.entering = true }) }

// AwaitsEntry reports whether that stop is still to come.
func (k *Keeper[State]) AwaitsEntry() (does bool) {
	k.locked(func() { does = k.entering })
	return does
}

// ClaimEntry is AwaitsEntry, and is false from then on.
func (k *Keeper[State]) ClaimEntry() (isFirst bool) {
	k.locked(func() {
		isFirst = k.entering
		k.entering = false
	})
	return isFirst
}

// Close ends any travelling, and lets nothing be shown from now on.
func (k *Keeper[State]) Close() {
	k.locked(func() { k.closed = true })
	k.Interrupt()
}

// IsClosed reports whether Close has been called.
func (k *Keeper[State]) IsClosed() (is bool) {
	k.locked(func() { is = k.closed })
	return is
}

func (k *Keeper[State]) locked(f func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	f()
}
