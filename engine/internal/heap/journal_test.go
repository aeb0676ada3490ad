package heap

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestARollbackRestoresEveryByte(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		m := newModel(t, random)
		for range 10 {
			m.write(100)
			if random.IntN(2) == 0 {
				m.collect()
			}
			before := bytes.Clone(m.h.Bytes())
			m.h.BeginJournal(64 << 20)
			scratch := m.clone(m.h)
			scratch.write(200)
			scratch.check(t)
			m.h.Rollback()
			if !bytes.Equal(before, m.h.Bytes()) {
				t.Fatal("the arena has changed")
			}
			m.check(t)
		}
	})
}

func TestScratchObjectsLastUntilTheyAreReleased(t *testing.T) {
	h := newHeap(t, nil)
	h.BeginJournal(1 << 20)
	s := h.NewString("made under a journal")
	h.Rollback()
	epoch := h.ScratchEpoch()
	if !h.IsScratch(s) || h.Text(s) != "made under a journal" || h.IsScratch(h.Root().Registry) {
		t.Errorf("after the rollback the string is %q", h.Text(s))
	}
	collect(h, Full)
	if h.ScratchEpoch() == epoch {
		t.Error("a collection has kept the scratch pages")
	}
}
