package heap

// This file shares the process's address space and data limit among its arenas.

import (
	"fmt"
	"math"
	"os"
	"sync"
)

const (
	// regionAlign is a multiple of every system's page size, and of Windows' allocation granularity.
	regionAlign = 64 << 10
	// minRegion is the least that an arena is given when address space runs short.
	minRegion = 2 << 20
	// hugeFrom is the size beyond which an arena asks for huge pages. Below it they would waste memory.
	hugeFrom = 4 << 20
)

var process struct {
	sync.Mutex
	arenas              int64
	reserved, committed int64
}

// limits are what the arenas may take together, leaving Go's runtime enough that it never fails first.
var limits = sync.OnceValues(systemLimits)

// reserve takes address space for an arena. The n-th arena gets at most an n-th of what is left, so
// thousands fit at their full size, and later ones get less rather than nothing.
// The mapping has the arena's cards, and then its region.
func reserve(size int64) (mapping, region []byte, err error) {
	process.Lock()
	defer process.Unlock()
	addressSpace, _ := limits()
	size = min(size, max((addressSpace-process.reserved)/(process.arenas+2), minRegion))
	for {
		size &^= regionAlign - 1
		cards := (size/cardSize + regionAlign - 1) &^ (regionAlign - 1)
		mapping, err = mapRegion(int(cards + size))
		if err == nil {
			process.arenas++
			process.reserved += int64(len(mapping))
			return mapping, mapping[cards:], nil
		}
		size /= 4
		if size < minRegion {
			return nil, nil, fmt.Errorf("cannot reserve memory for a Lua state: %w", err)
		}
	}
}

func unreserve(mapping []byte, committed int) {
	process.Lock()
	defer process.Unlock()
	process.arenas--
	process.reserved -= int64(len(mapping))
	process.committed -= int64(committed)
	unmapRegion(mapping)
}

// commit makes the first size bytes of the arena usable.
func (h *Heap) commit(size int) bool {
	if size <= h.committed {
		return true
	}
	if size > len(h.region) {
		return false
	}
	step := regionAlign
	if size > hugeFrom {
		step = 2 << 20
	}
	size = min((size+step-1)&^(step-1), len(h.region))

	process.Lock()
	defer process.Unlock()
	growth := int64(size - h.committed)
	if _, data := limits(); process.committed+growth > data || data < math.MaxInt64 && !hasRoom(int(growth)+margin()) {
		return false
	}
	if !h.commitCards(size) || commitPages(h.region[h.committed:size]) != nil {
		return false
	}
	if size > hugeFrom && h.committed <= hugeFrom {
		preferHugePages(h.region[hugeFrom:])
	}
	process.committed += growth
	h.committed = size
	if processIsLimited() {
		limitGoHeap()
	}
	return true
}

// commitCards makes the cards of the first size bytes usable.
func (h *Heap) commitCards(size int) bool {
	pageMask := os.Getpagesize() - 1
	have, need := (h.committed/cardSize+pageMask)&^pageMask, (size/cardSize+pageMask)&^pageMask
	end := len(h.mapping) - len(h.region)
	return need == have || commitPages(h.mapping[end-need:end-have]) == nil
}

// discard zeroes a range of the arena, and gives the system back what it can.
func (h *Heap) discard(from, to Ref) {
	first, last := (from+regionAlign-1)&^(regionAlign-1), to&^(regionAlign-1)
	if first >= last {
		clear(h.region[from:to])
		return
	}
	clear(h.region[from:first])
	discardPages(h.region[first:last])
	clear(h.region[last:to])
}

// A SideTable has a word beside each word of an arena, for a debugger's own use.
type SideTable struct {
	Mem
	heap *Heap
}

// NewSideTable returns a side table of zeroes. Only the parts that are written take memory.
func (h *Heap) NewSideTable() (*SideTable, error) {
	blank, err := Blank(h.Limit())
	if err != nil {
		return nil, err
	}
	return &SideTable{blank.Mem, blank}, nil
}

// Cover makes the words below end usable.
func (s *SideTable) Cover(end Ref) bool { return s.heap.commit(int(end)) }

// Close frees the side table.
func (s *SideTable) Close() { s.heap.Close() }
