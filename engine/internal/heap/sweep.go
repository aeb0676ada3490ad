package heap

// This file frees what marking left. It reads only the mark bitmap and the headers of spans,
// so its cost does not depend on the amount of garbage.

func (h *Heap) sweep() {
	h.epoch++
	if h.Marked != nil {
		h.Marked()
	}
	h.sweepThreads()
	h.sweepGoValues()
	h.sweepStrings()
	h.sweepSpans()
	h.chargeFor(min(h.Root().inSpans, h.charged))
}

// sweepThreads unlists dead threads. Closures may outlive them, so their upvalues are closed.
func (h *Heap) sweepThreads() {
	for link := &h.Root().Threads; *link != 0; {
		t := h.Thread(*link)
		if h.marked(Ref(*link)) {
			link = &t.Next
		} else {
			h.CloseUpvalues(t, 0)
			*link = t.Next
		}
	}
}

func (h *Heap) sweepGoValues() {
	root := h.Root()
	owners := h.Elements(&root.owners)
	for i, owner := range owners {
		if !h.Survives(owner) {
			owners[i] = Int(root.freeGoIndex)
			root.freeGoIndex = int64(i)
			h.goValues[i] = nil
		} else if owner.Tag == TagProto {
			h.sweepLineage(ProtoRef(owner.Bits))
		}
	}
}

// sweepSpans rebuilds the lists of free and partly used spans, and merges free neighbours.
func (h *Heap) sweepSpans() {
	root := h.Root()
	root.Free = [numClasses]Ref{}
	root.partial = [numClasses]Ref{}
	root.freeSpans = [spanBuckets]Ref{}
	root.Used = 0
	root.inSpans = 0
	var lastPartial [numClasses]*Ref
	for class := range lastPartial {
		lastPartial[class] = &root.partial[class]
	}
	var freeFrom Ref // the start of the current run of free spans
	endRun := func(end Ref) {
		if freeFrom != 0 {
			first := h.span(freeFrom)
			h.addFreeSpan(freeFrom, end-freeFrom, first.discarded && freeFrom+first.size() == end)
			freeFrom = 0
		}
	}
	for r := Ref(PageSize); r < root.end; {
		s := h.span(r)
		used, full := h.sweepSpan(r, s)
		if used > 0 {
			endRun(r)
			root.Used += used
			root.inSpans += int64(s.size())
			s.next = 0
			if !full {
				*lastPartial[s.class], lastPartial[s.class] = r, &s.next
			}
		} else if freeFrom == 0 {
			freeFrom = r
		}
		r += s.size()
	}
	endRun(root.end)
}

// sweepSpan records which blocks of a span are live, and returns their bytes.
func (h *Heap) sweepSpan(r Ref, s *span) (used int64, full bool) {
	first := r + spanHeader
	switch s.class {
	case classFree:
		return 0, false
	case classLarge:
		if h.marked(first) {
			return int64(s.size()), true
		}
		if Checking {
			h.poisonBlock(first, int(s.size()-spanHeader))
		}
		return 0, false
	}
	var anyMark uint64
	for _, word := range h.marks[r>>10 : (r+s.size())>>10] {
		anyMark |= word
	}
	if anyMark == 0 && !Checking {
		return 0, false
	}
	c := &classes[s.class]
	var live [4]uint64
	count := 0
	for i, block := 0, first; i < c.blocks; i, block = i+1, block+Ref(c.size) {
		bit := h.marks[block>>10] >> (block >> 4 & 63) & 1
		live[i>>6&3] |= bit << (i & 63)
		count += int(bit)
		if Checking && bit == 0 {
			h.poisonBlock(block, c.size)
		}
	}
	s.live = live
	return int64(count * c.size), count == c.blocks
}

// discardSurplus gives the system the long free spans beyond the first keep bytes of them.
func (h *Heap) discardSurplus(keep int64) {
	const firstLongBucket = 8 // 1 MiB
	for _, r := range h.Root().freeSpans[firstLongBucket:] {
		for ; r != 0; r = h.span(r).next {
			if s := h.span(r); !s.discarded {
				keep -= int64(s.size())
				if keep < 0 {
					h.discard(r+spanHeader, r+s.size())
					s.discarded = true
				}
			}
		}
	}
}
