package heap

// This file lets code run and leave no trace. Under a journal, new objects go into scratch pages
// past the end of the arena, nothing is freed, and writes to older objects are saved by Touch.
// After the rollback the scratch pages stay readable, so that results can be shown.

type journal struct {
	root  Root
	old   Ref // objects below this must be restored
	limit Ref
	saved map[Ref]*[journalLine]byte
}

// journalRoom lets a debugger evaluate in a program that has used all the memory that it may.
const journalRoom = 4 << 20

// journalLine is the unit in which old content is saved.
const journalLine = 256

type scratch struct {
	end      Ref // 0 if there is none
	goValues int
	epoch    uint64
}

// BeginJournal starts a journal, under which at most budget bytes can be allocated.
func (h *Heap) BeginJournal(budget int64) {
	root := h.Root()
	if h.scratch.end > root.end+Ref(budget) {
		h.ReleaseScratch()
	}
	if h.scratch.end == 0 {
		h.scratch.end = root.end
		h.scratch.goValues = len(h.goValues)
	}
	h.journal = &journal{root: *root, old: h.scratch.end, limit: h.scratch.end + Ref(budget)}
	root.Free = [numClasses]Ref{}
	root.forgetSpanLists()
	root.end = h.scratch.end
	root.Threshold = MaxLimit
}

// Journaling reports whether a journal is open.
func (h *Heap) Journaling() bool { return h.journal != nil }

func (h *Heap) save(r Ref, size int) {
	j := h.journal
	for line := r &^ (journalLine - 1); line < min(r+Ref(size), j.old); line += journalLine {
		if line >= PageSize && j.saved[line] == nil {
			if j.saved == nil {
				j.saved = make(map[Ref]*[journalLine]byte)
			}
			content := [journalLine]byte(h.bytes(line, journalLine))
			j.saved[line] = &content
		}
	}
}

// Rollback ends the journal and undoes every write made under it.
func (h *Heap) Rollback() {
	for line, content := range h.journal.saved {
		copy(h.bytes(line, journalLine), content[:])
	}
	h.scratch.end = h.Root().end
	*h.Root() = h.journal.root
	h.journal = nil
	h.Unpin()
}

// ReleaseScratch frees the objects that were made under journals now closed.
func (h *Heap) ReleaseScratch() {
	if h.scratch.end == 0 || h.journal != nil {
		return
	}
	if from := h.Root().end; h.scratch.end-from < discardFrom {
		clear(h.region[from:h.scratch.end])
	} else {
		h.discard(from, h.scratch.end)
	}
	clear(h.goValues[h.scratch.goValues:])
	h.goValues = h.goValues[:h.scratch.goValues]
	h.scratch = scratch{epoch: h.scratch.epoch + 1}
}

// IsScratch reports whether v was made under a journal.
func (h *Heap) IsScratch(v Value) bool {
	end := h.Root().end
	if h.journal != nil {
		end = h.journal.root.end
	}
	return v.IsObject() && Ref(v.Bits) >= end
}

// ScratchEpoch changes whenever scratch objects are freed.
func (h *Heap) ScratchEpoch() uint64 { return h.scratch.epoch }
