package heap

// This file frees what marking left, and makes the rest old. It reads only the marks and the headers of spans,
// so its cost does not depend on the number of dead objects.

import "slices"

func (h *Heap) sweep() {
	root := h.Root()
	h.epoch++
	if h.Marked != nil {
		h.Marked()
	}
	h.sweepThreads()
	h.sweepGoValues()
	h.sweepStrings()
	root.Free = [numClasses]Ref{}
	if h.scope == Minor {
		h.sweepYoungSpans()
	} else {
		h.sweepAllSpans()
		root.FullCollections++
	}
	root.Collections++
	root.OldBirths = root.Births
	root.Used = root.oldBytes
	h.young.reset()
	h.chargeFor(min(root.inSpans, h.charged))
}

// sweepThreads unlists dead threads. Closures may outlive them, so their upvalues are closed.
func (h *Heap) sweepThreads() {
	root := h.Root()
	var end ThreadRef
	if h.scope == Minor {
		end = root.oldThreads
	}
	for link := &root.Threads; *link != end; {
		t := h.Thread(*link)
		if h.marks.has(Ref(*link)) {
			link = &t.Next
		} else {
			h.CloseUpvalues(t, 0)
			*link = t.Next
		}
	}
	root.oldThreads = root.Threads
}

func (h *Heap) sweepGoValues() {
	root := h.Root()
	owners := h.Elements(&root.owners)
	sweep := func(i GoIndex) {
		if owner := owners[i]; !h.Survives(owner) {
			*Touch(h, &owners[i]) = Int(root.freeGoIndex)
			root.freeGoIndex = int64(i)
			h.goValues[i] = nil
		} else if owner.Tag == TagProto {
			h.sweepLineage(ProtoRef(owner.Bits))
		}
	}
	if h.scope == Minor {
		for _, i := range h.young.goIndexes {
			sweep(i)
		}
		return
	}
	for i := range owners {
		sweep(GoIndex(i))
	}
}

// markedBytes returns the size of the blocks that are marked so far.
func (h *Heap) markedBytes() (total int64) {
	for r := Ref(PageSize); r < h.Root().end; r += h.span(r).size() {
		_, bytes := h.markedBlocks(r, h.span(r))
		total += bytes
	}
	return total
}

// sweepSpan makes the marked blocks of a span its old ones.
func (h *Heap) sweepSpan(r Ref, s *span) {
	s.young = false
	s.old, s.oldBytes = h.markedBlocks(r, s)
	if Checking && s.class != classFree {
		for from, to := range s.gaps(r) {
			h.poisonBlock(from, int(to-from))
		}
	}
}

// room returns the bytes of a small span that no old block takes.
func (s *span) room() int64 { return int64(s.size()) - spanHeader - s.oldBytes }

// sweepAllSpans rebuilds the lists of free and partly used spans, and merges free neighbours.
func (h *Heap) sweepAllSpans() {
	root := h.Root()
	root.forgetSpanLists()
	root.oldBytes = 0
	root.inSpans = 0
	var lastPartial, lastSparse [numClasses]*Ref
	for class := range numClasses {
		lastPartial[class] = &root.partial[class]
		lastSparse[class] = &root.sparse[class]
	}
	free := freeRun{heap: h}
	for r := Ref(PageSize); r < root.end; r += h.span(r).size() {
		s := h.span(r)
		h.sweepSpan(r, s)
		if s.oldBytes == 0 {
			free.add(r)
			continue
		}
		root.oldBytes += s.oldBytes
		root.inSpans += int64(s.size())
		s.next = 0
		if s.class == classLarge || s.room() < int64(classes[s.class].size) {
			continue
		}
		last := &lastPartial[s.class]
		if s.pages == 1 && canMix(s.class) && s.room() >= PageSize/2 {
			last = &lastSparse[s.class]
		}
		**last = r
		*last = &s.next
	}
	free.end()
	root.mergeDelay = 0
}

// sweepYoungSpans sweeps the spans that have been allocated from since the last collection.
func (h *Heap) sweepYoungSpans() {
	root := h.Root()
	empty := h.emptySpans[:0]
	for _, r := range slices.Backward(h.young.spans) {
		s := h.span(r)
		if !s.young {
			continue // a large block that its owner has freed
		}
		root.oldBytes -= s.oldBytes
		h.sweepSpan(r, s)
		root.oldBytes += s.oldBytes
		if s.oldBytes == 0 {
			root.inSpans -= int64(s.size())
			h.setCards(r, r+s.size(), 0)
			empty = append(empty, r)
			continue
		}
		Dirty(h.Mem, s)
		// One that is nearly full waits for a full collection, or each cycle would pay for it to gain a block or two.
		if s.class != classLarge && s.room() >= max(int64(classes[s.class].size), int64(s.size())/8) {
			s.next = root.partial[s.class]
			root.partial[s.class] = r
		}
	}
	slices.Reverse(empty)
	h.freeEmptySpans(empty)
}

// freeEmptySpans lists spans as free, and merges neighbours. Merging with the spans that were free before takes time
// in proportion to their number, so it waits until as many have been swept.
func (h *Heap) freeEmptySpans(spans []Ref) {
	root := h.Root()
	root.mergeDelay -= int64(len(h.young.spans))
	mergeAll := root.mergeDelay < 0
	if mergeAll {
		spans = slices.AppendSeq(spans, h.freeSpans)
		root.freeSpans = [spanBuckets]Ref{}
	}
	slices.Sort(spans)
	free := freeRun{heap: h}
	for _, r := range spans {
		free.add(r)
	}
	free.end()
	if mergeAll {
		root.mergeDelay = free.runs
	}
	h.emptySpans = spans
}

// A freeRun merges spans that are added in address order, and lists them as free.
type freeRun struct {
	heap     *Heap
	from, to Ref
	runs     int64 // listed so far
}

func (f *freeRun) add(r Ref) {
	if r != f.to {
		f.end()
		f.from = r
	}
	f.to = r + f.heap.span(r).size()
}

func (f *freeRun) end() {
	if f.from != 0 {
		first := f.heap.span(f.from)
		f.heap.addFreeSpan(f.from, f.to-f.from, first.discarded && f.from+first.size() == f.to)
		f.runs++
	}
}

// discardSurplus gives the system the long free spans beyond the first keep bytes of them.
func (h *Heap) discardSurplus(keep int64) {
	const long = 1 << 20
	for r := range h.freeSpans {
		s := h.span(r)
		if s.size() < long || s.discarded {
			continue
		}
		keep -= int64(s.size())
		if keep < 0 {
			h.discard(r+spanHeader, r+s.size())
			s.discarded = true
		}
	}
}
