package history

// This file shares memory among the recordings of many States. Each may take what the others leave, and can always
// claim an equal share. When the whole is overdrawn, the largest gives way.

import (
	"cmp"
	"sync"

	"github.com/luadbg/luadbg/engine"
)

// A Budget is the memory of any number of Recordings together. Any goroutine may use it.
type Budget struct {
	total int64

	mu        sync.Mutex
	sizes     map[*Recording]int64 // of those that have a history, short of up to one block of log
	used      int64
	shrinking *Recording // it has been asked to give way
}

// NewBudget returns one of so many bytes, or of DefaultBudget for 0.
func NewBudget(bytes int64) *Budget {
	return &Budget{total: cmp.Or(bytes, DefaultBudget), sizes: map[*Recording]int64{}}
}

// Record starts to record a State, within a budget of its own.
func Record(s *engine.State, budget int64) (*Recording, error) { return NewBudget(budget).Record(s) }

// account notes a recording's size, and returns how large it may be.
func (b *Budget) account(r *Recording, size int64) (allowance int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used += size - b.sizes[r]
	b.sizes[r] = size
	share := b.total / int64(len(b.sizes))
	if size == 0 {
		delete(b.sizes, r)
	}
	if b.shrinking == r {
		b.shrinking = nil
	}
	if b.used > b.total && b.shrinking == nil {
		largest, most := r, share
		for other, size := range b.sizes {
			if size > most {
				largest, most = other, size
			}
		}
		if largest != r { // it may be idle, and so never look at the budget by itself
			b.shrinking = largest
			largest.live.Post(largest.giveWay)
		}
	}
	return max(b.total-(b.used-size), share)
}

func (r *Recording) account() { r.budget = r.shared.account(r, r.size()) }

// giveWay returns to the system what is over the recording's allowance.
func (r *Recording) giveWay() {
	if r.closed {
		return
	}
	r.account()
	r.fit()
	r.recorder.Trim()
	r.account()
}

// fit keeps an eighth of the allowance free, for checkpoints near where the user looks.
func (r *Recording) fit() {
	for last := r.last(); r.size() > r.budget/8*7 && (r.thin(last, maxGap) || r.dropOldest(last)); {
	}
	for r.budget < r.shared.total && r.size() > r.budget && r.dropOldest(nil) {
	}
}
