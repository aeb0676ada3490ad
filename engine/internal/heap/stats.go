package heap

// This file measures an arena without changing it.

// A Tally is a number of blocks and their bytes.
type Tally struct{ Count, Bytes int64 }

// A Census describes the reachable objects of an arena.
type Census struct {
	ByType  [NumTypes]Tally // parts, such as a table's array, count towards their owner's bytes
	ByClass []ClassTally    // ascending; the last is for large blocks
}

// A ClassTally describes one size class.
type ClassTally struct {
	BlockSize int   // 0 for large blocks
	Reserved  int64 // bytes in spans
	Tally
}

// visitReachable calls visit for each object that the program may still use, weakly held ones included.
func (h *Heap) visitReachable(visit func(Value)) {
	h.beginMarking()
	h.conservative = true
	h.visit = visit
	h.grayFrom = TagShort
	h.markRoots()
	h.markAll(h.Elements(&h.Root().finalizable))
	h.propagate()
	h.visit = nil
}

// Reaches reports whether the program may still use an object, which need not exist.
func (h *Heap) Reaches(object Value) (found bool) {
	h.visitReachable(func(v Value) {
		found = found || v == object
		if found {
			h.gray = h.gray[:0]
		}
	})
	return found
}

// TakeCensus counts what is reachable.
func (h *Heap) TakeCensus() *Census {
	root, c := h.Root(), &Census{ByClass: make([]ClassTally, numClasses)}
	h.visitReachable(func(v Value) { c.count(h.Mem, v) })

	for r := Ref(PageSize); r < root.end; r += h.span(r).size() {
		s := h.span(r)
		if s.class == classFree {
			continue
		}
		tally, size, blocks := &c.ByClass[numClasses-1], int(s.size()), 1
		if s.class != classLarge {
			tally = &c.ByClass[s.class-1]
			size = classes[s.class].size
			blocks = classes[s.class].blocks
		}
		tally.Reserved += int64(s.size())
		for i := range blocks {
			if h.marked(r + spanHeader + Ref(i*size)) {
				tally.Count++
				tally.Bytes += int64(size)
			}
		}
	}
	for class := 1; class < numClasses; class++ {
		c.ByClass[class-1].BlockSize = classes[class].size
	}
	return c
}

func (c *Census) count(m Mem, v Value) {
	var bytes int64
	switch v.Tag {
	case TagShort, TagLong:
		bytes = footprint(stringHeader + len(m.Text(v)) + 1)
	case TagTable:
		bytes = tableFootprint(m, m.Table(v))
	case TagClosure:
		bytes = footprint(closureHeader + 8*int(m.Closure(Ref(v.Bits)).Upvalues))
	case TagNative:
		bytes = footprint(nativeHeader + ValueSize*len(m.NativeUpvalues(Ref(v.Bits))))
	case TagUserdata:
		bytes = footprint(userdataHeader + ValueSize*len(m.UserValues(v)) + len(m.UserBytes(v)))
	case TagThread:
		t := m.Thread(ThreadRef(v.Bits))
		bytes = threadSize + footprint(t.stackBytes()) + footprint(int(t.FramesEnd-t.Frames))
	case TagProto:
		p := m.Proto(ProtoRef(v.Bits))
		bytes = footprint(int(uint64(p.Code)-v.Bits) + int(p.CodeLen)*InstrSize)
	case tagUpvalue:
		bytes = upvalueSize
	}
	tally := &c.ByType[v.Type()]
	tally.Bytes += bytes
	if v.Tag <= TagThread {
		tally.Count++
	}
}

func tableFootprint(m Mem, t *Table) int64 {
	block, apart := TableSize, int64(0)
	add := func(inline bool, size int) {
		if inline {
			block += size
		} else {
			apart += footprint(size)
		}
	}
	add(t.inline&inlineArray != 0, int(t.Size)*ValueSize)
	add(t.inline&inlineNodes != 0, len(m.nodes(t))*NodeSize)
	return footprint(block) + apart
}
