package heap

// This file allocates blocks. A small one comes from the free list of its size class.

const (
	granule    = 16
	numClasses = 41
	maxSmall   = 16 << 10
)

type sizeClass struct{ size, pages, blocks int }

// classes has a class for each granule up to 256 bytes, and then four for each doubling.
// classOf maps a size in granules to its class.
var classes, classOf = func() (classes [numClasses]sizeClass, classOf [maxSmall/granule + 1]uint8) {
	size, step := 0, granule
	for c := 1; c < numClasses; c++ {
		if size >= 256 && size&(size-1) == 0 {
			step = size / 4
		}
		for g := size/granule + 1; g <= (size+step)/granule; g++ {
			classOf[g] = uint8(c)
		}
		size += step
		pages := 1
		for bytes := PageSize; (bytes-spanHeader)%size > bytes/8; bytes += PageSize {
			pages++
		}
		classes[c] = sizeClass{size, pages, (pages*PageSize - spanHeader) / size}
	}
	classOf[0] = 1
	return classes, classOf
}()

// ClassFor returns the class of a small block, and the bytes that it really takes.
func ClassFor(size int) (class uint8, rounded int) {
	class = classOf[(size+granule-1)/granule]
	return class, classes[class].size
}

// alloc returns a block with arbitrary content. The caller must pin it, or make it reachable,
// before it allocates again.
func (h *Heap) alloc(size int) Ref {
	if h.annex != nil {
		panic(AnnexFull{})
	}
	if Checking {
		h.stress()
	}
	r := h.tryAlloc(size)
	if r == 0 && h.journal == nil && int64(size) < h.Limit() {
		h.collectInEmergency()
		r = h.tryAlloc(size)
	}
	if r == 0 {
		h.Exhausted()
	}
	return r
}

// allocBlock returns a pinned block of zeroes that the collector will not look into.
func (h *Heap) allocBlock(size int) Ref {
	r := h.alloc(size)
	clear(h.bytes(r, size))
	h.Pin(Value{uint64(r), tagBlock})
	return r
}

// tryAlloc returns 0 if there is no memory.
func (h *Heap) tryAlloc(size int) Ref {
	if uint(size) > maxSmall {
		return h.tryAllocLarge(size)
	}
	root := h.Root()
	class, rounded := ClassFor(size)
	r := root.Free[class]
	if r == 0 {
		r = h.refill(class)
		if r == 0 {
			return 0
		}
	}
	root.Free[class] = Ref(*h.Word(r))
	root.Used += int64(rounded)
	if Checking {
		clear(h.bytes(r, rounded))
	}
	return r
}

func (h *Heap) tryAllocLarge(size int) Ref {
	if uint(size) > MaxLimit {
		return 0
	}
	pages := (size + spanHeader + PageSize - 1) / PageSize
	r := h.newSpan(pages, classLarge)
	if r == 0 {
		return 0
	}
	h.Root().Used += int64(pages) * PageSize
	if Checking {
		clear(h.bytes(r+spanHeader, pages*PageSize-spanHeader))
	}
	if h.Refilled != nil {
		h.Refilled(pages * PageSize)
	}
	return r + spanHeader
}

// refill links the unused blocks of one span, in address order, and returns the first.
// Doing so here rather than in the sweep touches dead memory only when it is about to be used.
func (h *Heap) refill(class uint8) Ref {
	root, c := h.Root(), &classes[class]
	r := root.partial[class]
	if r != 0 {
		root.partial[class] = h.span(r).next
	} else {
		r = h.newSpan(c.pages, class)
	}
	if r == 0 {
		return 0
	}
	live := &h.span(r).live
	var first Ref
	count := 0
	for i := c.blocks - 1; i >= 0; i-- {
		if live[i>>6&3]>>(i&63)&1 == 0 {
			block := r + spanHeader + Ref(i*c.size)
			*h.Word(block) = uint64(first)
			first = block
			count++
		}
	}
	if h.Refilled != nil {
		h.Refilled(count * c.size)
	}
	return first
}

// free releases a block that had one owner, such as the array of a table.
func (h *Heap) free(r Ref, size int) {
	switch {
	case size == 0 || h.journal != nil:
	case size > maxSmall:
		h.freeLarge(r)
	default:
		root := h.Root()
		class, rounded := ClassFor(size)
		if Checking {
			h.poisonBlock(r, rounded)
		}
		*h.Word(r) = uint64(root.Free[class])
		root.Free[class] = r
		root.Used -= int64(rounded)
	}
}

// footprint returns the bytes that a block of the given size takes.
func footprint(size int) int64 {
	switch {
	case size == 0:
		return 0
	case size > maxSmall:
		return int64(size+spanHeader+PageSize-1) &^ (PageSize - 1)
	}
	_, rounded := ClassFor(size)
	return int64(rounded)
}

// A Vector is a growable list of Values. The collector keeps its block, but not its elements.
type Vector struct {
	Data     Slot
	Len, Cap uint32
}

// Elements returns a view of the list, valid until it next grows.
func (m Mem) Elements(v *Vector) []Value { return m.Slots(v.Data, int(v.Len)) }

// Append adds x to the list.
func (h *Heap) Append(v *Vector, x Value) {
	h.Reserve(v, int(v.Len)+1)
	Touch(h, v).Len++
	*Touch(h, &h.Elements(v)[v.Len-1]) = x
}

// Reserve makes room for n elements.
func (h *Heap) Reserve(v *Vector, n int) {
	if n > int(v.Cap) {
		n = max(n, 2*int(v.Cap))
		h.moveVector(v, n, h.allocBlock(n*ValueSize))
	}
}

func (h *Heap) moveVector(v *Vector, capacity int, block Ref) {
	copy(h.Slots(Slot(block), capacity), h.Elements(v))
	h.free(Ref(v.Data), int(v.Cap)*ValueSize)
	*Touch(h, v) = Vector{Slot(block), v.Len, uint32(capacity)}
}
