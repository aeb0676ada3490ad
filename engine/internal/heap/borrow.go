package heap

// This file guards Go's heap. Go cannot survive a failed allocation, so whatever builds
// something there whose size a program chooses must first ask whether it fits.

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

const (
	// MaxUncheckedBytes is the most that may be allocated on Go's heap without a call of Affords.
	MaxUncheckedBytes = 1 << 20
	// goMargin is left for Go's runtime, which grows by 64 MiB of address space at a time.
	goMargin = 128 << 20
	// threadMargin is left for the stack of each thread that Go may start.
	threadMargin = 8 << 20
	// minBorrowLimit is what even a small State may borrow, so that its limit does not decide what can be compiled.
	minBorrowLimit = 1 << 30
)

// unchecked adds up the requests since the system was last asked.
var unchecked atomic.Int64

// Affords reports whether the limits of the process leave room for that much more on Go's heap.
func Affords(bytes int) bool {
	if !processIsLimited() || unchecked.Add(int64(bytes)) < MaxUncheckedBytes {
		return true
	}
	unchecked.Store(0)
	if hasRoom(bytes + margin()) {
		return true
	}
	// Go never unmaps what it has freed, but can use it again, unless it is in too many pieces.
	reusable := func() bool {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapIdle > uint64(4*bytes+margin()) && hasRoom(margin()/2)
	}
	if reusable() {
		return true
	}
	runtime.GC()
	return reusable()
}

// Affords is like the function Affords, but also refuses more than the arena's own limit.
func (h *Heap) Affords(bytes int) bool {
	return int64(bytes) <= max(h.Limit(), minBorrowLimit) && Affords(bytes)
}

// MayBorrow is Affords for pure code, which must get the same answer when it is replayed.
func (h *Heap) MayBorrow(bytes int) bool {
	refused := !h.Affords(bytes)
	if h.journal == nil {
		h.Root().requests++
		if h.Refuses != nil {
			refused = h.Refuses(h.Root().requests, refused)
		}
	}
	return !refused
}

// Borrow is MayBorrow for memory that is needed for a moment. A refusal is a memory error.
func (h *Heap) Borrow(bytes int) {
	if bytes > MaxUncheckedBytes && !h.MayBorrow(bytes) {
		h.Exhausted()
	}
}

// Excerpt returns as much of a program's text as a message may quote.
func Excerpt(text string) string { return text[:min(len(text), MaxUncheckedBytes)] }

// processIsLimited reports whether the process has a limit on its data or its address space.
func processIsLimited() bool { return processLimit() < math.MaxInt64 }

func margin() int {
	return int(min(goMargin+threadMargin*int64(runtime.GOMAXPROCS(0)), processLimit()/4))
}

// hasRoom asks the system, which alone knows what Go, C and the arenas have taken.
func hasRoom(bytes int) bool {
	region, err := mapRegion(bytes)
	if err != nil {
		return false
	}
	defer unmapRegion(region)
	return commitPages(region) == nil
}

// ownGoLimit is the last limit that limitGoHeap has set. It is guarded by process.
var ownGoLimit int64 = math.MaxInt64

// limitGoHeap has Go collect its garbage before that fills what the arenas leave, unless the host has set a limit itself.
func limitGoHeap() {
	if debug.SetMemoryLimit(-1) == ownGoLimit {
		addressSpace, _ := limits()
		ownGoLimit = max(min(processLimit()-process.committed, addressSpace-process.reserved)/4*3, int64(margin()))
		debug.SetMemoryLimit(ownGoLimit)
	}
}
