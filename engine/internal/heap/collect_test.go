package heap

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheVerifierFindsAMissedBarrierOrCard(t *testing.T) {
	for want, store := range map[string]func(h *Heap, small, large *Table, young Value){
		"missed barrier": func(h *Heap, small, _ *Table, young Value) { h.Array(small)[0] = young },
		"missed card": func(h *Heap, _, large *Table, young Value) {
			h.SetInt(large, 1, young)
			h.Array(large)[large.Size-1] = young
		},
	} {
		h := newHeap(t, nil)
		h.Root().Collector.Stopped = true
		small, large := h.NewTable(1, 0), h.NewTable(maxSmall, 0)
		h.Set(registry(h), small, large)
		collect(h, Full)
		store(h, h.Table(small), h.Table(large), h.NewTable(0, 0))
		func() {
			defer func() {
				if got, _ := recover().(Corruption); !strings.Contains(string(got), want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			h.verifyBarriers()
		}()
	}
}

// The trap is a reference that was stored without a barrier. A collection that scans it keeps its object.
func TestAMinorCollectionScansOnlyWhatWasWritten(t *testing.T) {
	if Checking {
		t.Skip("the verifier would find the trap")
	}
	const records = 10_000
	h := newHeap(t, nil)
	world := registry(h)
	for i := range int64(records) {
		h.SetInt(world, i+1, h.NewTable(1, 0))
	}
	collect(h, Full)
	before := h.Root().Used
	h.Array(h.Table(h.GetInt(world, 5000)))[0] = h.NewTable(0, 0) // in a table that is not written
	h.Array(world)[7000] = h.NewTable(0, 0)                       // far from where a table is written
	h.SetInt(world, 1, h.NewTable(0, 0))
	h.SetInt(h.Table(h.GetInt(world, 2)), 1, h.NewTable(0, 0))
	if spans := len(h.young.spans); spans > 1 {
		t.Errorf("%d spans are to be swept", spans)
	}
	collect(h, Minor)
	if kept := (h.Root().Used - before) / TableSize; kept != 2 {
		t.Errorf("%d new tables were kept, want 2", kept)
	}
}

// A replica has other cards than the program had, and rebuilds its marks.
func TestARestoredHeapGoesOnExactlyAsTheOriginal(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		m := newModel(t, random)
		store, replica := newStore(t, 1<<30)
		var image *Image
		for range 8 {
			m.write(random.IntN(500))
			image = take(store, m.h, image)
			store.Restore(replica, image)
			seed := random.Uint64()
			for _, m := range []*model{m.clone(replica), m} {
				m.random = rand.New(rand.NewPCG(seed, 0))
				for range 3 {
					m.write(100)
					m.collect()
				}
				m.check(t)
			}
			if !bytes.Equal(m.h.Bytes()[:PageSize], replica.Bytes()[:PageSize]) {
				t.Fatal("the roots differ")
			}
		}
	})
}

func TestAFewSurvivorsDoNotTieUpTheirPages(t *testing.T) {
	if Checking {
		t.Skip("needs a large heap")
	}
	const phase, keepEvery = 8 << 20, 20
	h := newHeap(t, nil)
	kept := int64(0)
	for _, size := range []int{50, 100, 150, 200, 300} {
		for i := range phase / size {
			h.Unpin()
			if s := h.NewString(strings.Repeat(string(rune('a'+size/50)), size)); i%keepEvery == 0 {
				kept++
				h.SetInt(registry(h), kept, s)
			}
		}
		collect(h, Full)
	}
	if size := len(h.Bytes()); size > 2*phase {
		t.Errorf("the arena has grown to %d bytes", size)
	}
	for _, s := range h.Entries(registry(h)) {
		if text := h.Text(s); text != strings.Repeat(string(rune('a'+len(text)/50)), len(text)) {
			t.Fatalf("a survivor has become %q", text)
		}
	}
	var counted int64
	for _, class := range h.TakeCensus().ByClass {
		counted += class.Bytes
	}
	if counted != h.Root().Used {
		t.Errorf("the census finds %d of %d bytes", counted, h.Root().Used)
	}
}
