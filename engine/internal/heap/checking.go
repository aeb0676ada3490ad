package heap

// This file holds the self-checks of the checking build.

import "fmt"

// Corruption is the panic of a failed self-check. The VM never turns it into a Lua error.
type Corruption string

func (c Corruption) Error() string { return "heap corruption: " + string(c) }

// poison fills freed blocks. Their first word may become a link, so the second one is tested.
const poison = 0xdead_b10c_f4ee_d00d

// smallHeap is the size up to which every allocation collects. Beyond it the gap between
// collections grows with the square of the heap, so that large programs still finish.
const smallHeap = 128 << 10

func (m Mem) check(offset uint64) {
	switch {
	case offset < PageSize:
		panic(Corruption(fmt.Sprintf("null reference %#x", offset)))
	case *m.Word(Ref(offset&^15 + 8)) == poison:
		panic(Corruption(fmt.Sprintf("use of freed memory at %#x", offset)))
	}
}

func (m Mem) poisonBlock(r Ref, size int) {
	m.dirtyRange(r, size)
	words := m.words(r, size/8)
	for i := range words {
		words[i] = poison
	}
}

// stress collects before an allocation, which makes every object old, so that a store without its barrier
// is caught at once. It also makes an ordinary collection due, minor and full by turns.
func (h *Heap) stress() {
	root := h.Root()
	if root.Collector.Stopped || h.journal != nil || h.collecting {
		return
	}
	root.sinceTest++
	if scale := root.Used / smallHeap; root.sinceTest > scale*scale {
		root.sinceTest = 0
		fullAt := root.pacing.fullAt
		h.collectInEmergency()
		root.stressed++
		if root.stressed%3 != 0 {
			root.pacing.fullAt = fullAt
		}
	}
}
