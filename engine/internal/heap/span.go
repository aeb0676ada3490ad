package heap

// This file manages spans: runs of pages that tile the arena after the root page.
// A span is free, or holds blocks of one size class, or holds one large block.

import "math/bits"

// PageSize is the unit of spans and of checkpoints.
const PageSize = 4096

const (
	spanHeader  = 64 // a cache line, which also makes upvalues lie at even granules
	spanBuckets = 25 // free spans are listed by the logarithm of their length

	classFree  = 0
	classLarge = 255

	// chargeUnit is the granularity at which a policy is asked.
	chargeUnit = 16 << 10
	// discardFrom is the size from which a freed block goes back to the system at once.
	// Smaller ones are likely to be reused, and faulting them in again is slow.
	discardFrom = 4 << 20
)

type span struct {
	pages     uint32
	class     uint8
	discarded bool // free, and known to be zero after the header
	young     bool // allocated from since the last collection
	mixed     bool // its old blocks need not be of its class
	next      Ref
	oldBytes  int64
	_         uint64
	// old has the blocks that survived the last collection. A span of one page has the bit of each block's first
	// granule, and if it is mixed that of the last as well. A longer span has a bit for each block, in order.
	old pageBits
}

func (s *span) size() Ref { return Ref(s.pages) * PageSize }

// A Policy sees an arena grow and shrink. It may refuse growth by returning false.
type Policy interface {
	Resize(oldSize, newSize int64) bool
}

// Policy returns the current policy, which may be nil.
func (h *Heap) Policy() Policy { return h.policy }

// SetPolicy replaces the policy. The new one takes over the current charge without being asked.
func (h *Heap) SetPolicy(p Policy) { h.policy = p }

// Charged returns the bytes that the policy has granted.
func (h *Heap) Charged() int64 { return h.charged }

func (h *Heap) chargeFor(bytes int64) bool {
	bytes = (bytes + chargeUnit - 1) &^ (chargeUnit - 1)
	if bytes != h.charged && h.policy != nil && !h.policy.Resize(h.charged, bytes) && bytes > h.charged {
		return false
	}
	h.charged = bytes
	return true
}

// admit reports whether the arena may extend to end and use more bytes for spans.
func (h *Heap) admit(end Ref, more int64) bool {
	if h.journal != nil {
		return end <= h.journal.limit && h.commit(int(end))
	}
	root := h.Root()
	root.requests++
	need := root.inSpans + more
	refused := int64(end) > h.limit || !h.commit(int(end)) || need > h.charged && !h.chargeFor(need)
	if h.Refuses != nil {
		refused = h.Refuses(root.requests, refused)
	}
	return !refused
}

// newSpan returns 0 if there is no memory.
func (h *Heap) newSpan(pages int, class uint8) Ref {
	root := h.Root()
	size := Ref(pages) * PageSize
	link := h.findFreeSpan(pages)
	end := root.end
	if link == nil {
		h.ReleaseScratch()
		end += size
	}
	if !h.admit(end, int64(size)) {
		return 0
	}
	r := root.end
	root.end = end
	if link != nil {
		r = *link
		found := *h.span(r)
		*link = found.next
		if found.size() > size {
			h.addFreeSpan(r+size, found.size()-size, found.discarded)
		}
	}
	root.inSpans += int64(size)
	*h.span(r) = span{pages: uint32(pages), class: class}
	return r
}

// beginUse must precede allocation from a span.
func (h *Heap) beginUse(r Ref) {
	s := h.span(r)
	h.setCards(r, r+s.size(), dirty)
	if h.journal == nil {
		s.young = true
		h.young.spans = append(h.young.spans, r)
	}
}

// freeSpans yields every free span.
func (m Mem) freeSpans(yield func(Ref) bool) {
	for _, r := range m.Root().freeSpans {
		for ; r != 0; r = m.span(r).next {
			if !yield(r) {
				return
			}
		}
	}
}

func (r *Root) forgetSpanLists() {
	r.partial = [numClasses]Ref{}
	r.sparse = [numClasses]Ref{}
	r.freeSpans = [spanBuckets]Ref{}
}

// findFreeSpan returns the link to a free span that is long enough, or nil.
func (h *Heap) findFreeSpan(pages int) *Ref {
	const maxProbes = 8 // of spans that may be too short
	buckets := &h.Root().freeSpans
	for b := bits.Len(uint(pages)) - 1; b < spanBuckets; b++ {
		link := &buckets[b]
		for probe := 0; *link != 0 && probe < maxProbes; probe++ {
			s := h.span(*link)
			if int(s.pages) >= pages {
				return link
			}
			link = &s.next
		}
	}
	return nil
}

// addFreeSpan lists a free span. Neighbours are merged only by the next sweep.
func (h *Heap) addFreeSpan(r, size Ref, discarded bool) {
	pages := uint32(size / PageSize)
	bucket := &h.Root().freeSpans[bits.Len32(pages)-1]
	*h.span(r) = span{pages: pages, class: classFree, discarded: discarded, next: *bucket}
	*bucket = r
}

func (h *Heap) freeLarge(block Ref) {
	r, root := block-spanHeader, h.Root()
	size := h.span(r).size()
	root.Used -= int64(size)
	root.inSpans -= int64(size)
	if h.isOld(block) {
		h.marks.remove(block)
		root.oldBytes -= int64(size)
	}
	if size >= discardFrom {
		h.discard(block, r+size)
	} else if Checking {
		h.poisonBlock(block, int(size-spanHeader))
	}
	h.addFreeSpan(r, size, size >= discardFrom)
}
