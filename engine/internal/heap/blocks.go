package heap

// This file says where the old blocks of a span are, and turns the room between them into free lists.
//
// A span that is mostly empty can pass to another size class, so that a few survivors do not tie up a page each.
// It is then mixed: its old blocks have any size, and new ones are cut from the gaps.

import (
	"iter"
	"math/bits"
)

// pageBits has a bit for each granule of a page.
type pageBits [PageSize / granule / granulesPerWord]uint64

func (b *pageBits) add(i int) { b[i>>6&3] |= 1 << (i & 63) }

func (b *pageBits) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// takeFirst removes the lowest bit and returns it, or -1 if there is none.
func (b *pageBits) takeFirst() int {
	for i, word := range b {
		if word != 0 {
			b[i] = word & (word - 1)
			return i*64 + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// addExtent records a block of a mixed span.
func (b *pageBits) addExtent(block Ref, size int) {
	first := int(block % PageSize / granule)
	b.add(first)
	b.add(first + size/granule - 1)
}

// mirrorsMarks reports whether span.old is a copy of the page's marks.
func (s *span) mirrorsMarks() bool { return s.pages == 1 && !s.mixed }

// oldBlocks yields the place and the size of each old block of the span at r, in address order.
func (s *span) oldBlocks(r Ref) iter.Seq2[Ref, int] {
	return func(yield func(Ref, int) bool) {
		old := s.old
		for i := old.takeFirst(); i >= 0; i = old.takeFirst() {
			block, size := r+Ref(i*granule), 0
			switch {
			case s.class == classLarge:
				block = r + spanHeader
				size = int(s.size()) - spanHeader
			case s.mixed:
				size = (old.takeFirst() - i + 1) * granule
			case s.pages == 1:
				size = classes[s.class].size
			default:
				size = classes[s.class].size
				block = r + spanHeader + Ref(i*size)
			}
			if !yield(block, size) {
				return
			}
		}
	}
}

// gaps yields the ranges of the span at r that no old block takes.
func (s *span) gaps(r Ref) iter.Seq2[Ref, Ref] {
	return func(yield func(from, to Ref) bool) {
		from := r + spanHeader
		for block, size := range s.oldBlocks(r) {
			if block > from && !yield(from, block) {
				return
			}
			from = block + Ref(size)
		}
		yield(from, r+s.size())
	}
}

// markedBlocks returns what span.old and span.oldBytes would be if the marked blocks of the span at r were its old ones.
func (h *Heap) markedBlocks(r Ref, s *span) (old pageBits, bytes int64) {
	switch {
	case s.class == classFree:
	case s.class == classLarge:
		if h.marks.has(r + spanHeader) {
			old.add(0)
			bytes = int64(s.size())
		}
	case s.mixed:
		return h.markedInMixed(r, s)
	case s.pages == 1:
		old = *h.pageMarks(r)
		bytes = int64(old.count() * classes[s.class].size)
	default:
		c := &classes[s.class]
		for i := range c.blocks {
			if h.marks.has(r + spanHeader + Ref(i*c.size)) {
				old.add(i)
				bytes += int64(c.size)
			}
		}
	}
	return old, bytes
}

func (h *Heap) markedInMixed(r Ref, s *span) (old pageBits, bytes int64) {
	for block, size := range s.oldBlocks(r) {
		if h.marks.has(block) {
			old.addExtent(block, size)
			bytes += int64(size)
		}
	}
	added := *h.pageMarks(r)
	for i := range added {
		added[i] &^= old[i]
	}
	size := classes[s.class].size
	for i := added.takeFirst(); i >= 0; i = added.takeFirst() {
		old.addExtent(r+Ref(i*granule), size)
		bytes += int64(size)
	}
	return old, bytes
}

// mixFrom is the size from which an arena mixes spans. They are slower to sweep, which a small arena need not pay for.
const mixFrom = 4 << 20

// canMix reports whether blocks of a class can be in a mixed span. Each needs two bits there, and may begin at any granule,
// which an upvalue must not.
func canMix(class uint8) bool {
	return classes[class].size > upvalueSize && classes[class].size <= PageSize/2
}

// adopt passes the sparse span at r to another class, and reports whether it has room for a block of that.
func (h *Heap) adopt(r Ref, class uint8) bool {
	s, fits := h.span(r), false
	for from, to := range s.gaps(r) {
		fits = fits || int(to-from) >= classes[class].size
	}
	if !fits {
		return false
	}
	var extents pageBits
	for block, size := range s.oldBlocks(r) {
		extents.addExtent(block, size)
	}
	s.old = extents
	s.mixed = true
	s.class = class
	return true
}

// linkUnused links the unused blocks of the span at r in address order. It returns the first, and how many there are.
func (h *Heap) linkUnused(r Ref) (first Ref, count int) {
	s := h.span(r)
	c := &classes[s.class]
	size := Ref(c.size)
	link := (*uint64)(&first)
	add := func(block Ref) {
		*link = uint64(block)
		link = h.Word(block)
		count++
	}
	if s.mirrorsMarks() && s.oldBytes > 0 {
		for i, starts := range c.starts {
			for unused := starts &^ s.old[i]; unused != 0; unused &= unused - 1 {
				add(r + Ref(i*granulesPerWord+bits.TrailingZeros64(unused))*granule)
			}
		}
	} else {
		for from, to := range s.gaps(r) {
			for block := from; block+size <= to; block += size {
				add(block)
			}
		}
	}
	*link = 0
	return first, count
}
