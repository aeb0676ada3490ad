package heap

// This file lets code that only reads compute with strings, without a journal. While an annex is open, a string
// that the arena does not have is made in the annex, and nothing else can be allocated.

// An Annex is a small mapping outside an arena. A reference into it is its distance from the arena's start, modulo 2^64.
type Annex struct {
	owner      *Heap
	blank      *Heap
	first, end Ref // of the room for strings
	next       Ref
	short      []Ref // they stand in for interned strings, so no two are equal

	// Thread is unknown to the collector. It has no room for another frame, so a call ends in AnnexFull.
	Thread *Thread
}

const (
	annexSize       = 64 << 10
	annexSlots      = 1024
	maxAnnexStrings = 32 // short strings, as they are searched one by one
)

// NewAnnex returns an annex, which must be freed.
func (h *Heap) NewAnnex() (*Annex, error) {
	blank, err := Blank(MinLimit)
	if err != nil {
		return nil, err
	}
	if !blank.commit(annexSize) {
		blank.Close()
		return nil, ErrRefused
	}
	start := Ref(h.Offset(blank.base))
	frames := FrameRef(start + threadSize)
	stack := Slot(frames.Plus(2))
	a := &Annex{owner: h, blank: blank, first: Ref(stack.Plus(annexSlots + StackSlack)), end: start + annexSize}
	a.Thread = h.Thread(ThreadRef(start))
	*a.Thread = Thread{Stack: stack, StackEnd: stack.Plus(annexSlots), Frames: frames, Frame: frames.Plus(1), FramesEnd: frames.Plus(2)}
	return a, nil
}

// Free returns the annex's memory to the system.
func (a *Annex) Free() { a.blank.Close() }

// Open empties the annex, and diverts allocation to it until Close.
func (a *Annex) Open() {
	a.owner.annex = a
	a.next = a.first
	a.short = a.short[:0]
}

// Close ends what Open began, and unpins.
func (a *Annex) Close() {
	a.owner.annex = nil
	a.owner.Unpin()
}

// Holds reports whether a string is in the annex.
func (a *Annex) Holds(v Value) bool { return Ref(v.Bits)-a.first < a.end-a.first }

// AnnexFull is the panic of an allocation that an open annex cannot serve.
type AnnexFull struct{}

func (a *Annex) alloc(size int) Ref {
	r, rounded := a.next, Ref(size+granule-1)&^(granule-1)
	if rounded > a.end-r {
		panic(AnnexFull{})
	}
	a.next += rounded
	return r
}

func (a *Annex) newShort(s string, hash uint32) Ref {
	for _, r := range a.short {
		if a.owner.Text(Value{uint64(r), TagShort}) == s {
			return r
		}
	}
	if len(a.short) == maxAnnexStrings {
		panic(AnnexFull{})
	}
	r, content := a.owner.allocString(len(s), hash)
	copy(content, s)
	a.short = append(a.short, r)
	return r
}
