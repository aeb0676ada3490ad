package heap

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// Each block is filled with its own number, so one that overlaps another, or is freed too early, shows.
func TestBlocksOfAllSizesKeepTheirContent(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		const places = 250
		h := newHeap(t, nil)
		h.GrowArray(registry(h), places)
		collect(h, Full)
		empty := h.Root().Used
		for range 30 {
			largest := 1 << random.IntN(17)
			for range 150 {
				h.Unpin()
				place, v := 1+random.IntN(places), h.NewUserdata(random.IntN(largest), 0, nil)
				content := h.UserBytes(v)
				if bytes.Count(content, []byte{0}) != len(content) {
					t.Fatal("a new userdata is not zero")
				}
				copy(content, bytes.Repeat([]byte{byte(place)}, len(content)))
				h.SetInt(registry(h), int64(place), v)
				if random.IntN(30) == 0 {
					collect(h, Minor)
				}
			}
			collect(h, Full)
			used := empty
			for place, v := range h.Entries(registry(h)) {
				content := h.UserBytes(v)
				if bytes.Count(content, []byte{byte(place.Int())}) != len(content) {
					t.Fatalf("block %d was overwritten", place.Int())
				}
				used += footprint(userdataHeader + len(content))
			}
			if got := h.Root().Used; got != used {
				t.Fatalf("%d bytes are counted as used, but the blocks take %d", got, used)
			}
		}
	})
}

type ceiling int64

func (c ceiling) Resize(_, newSize int64) bool { return newSize <= int64(c) }

func TestARefusalCollectsGarbageBeforeItFails(t *testing.T) {
	const limit, size = 1 << 20, 1000
	h := newHeap(t, ceiling(limit))
	for range 10 * limit / size {
		h.Unpin()
		h.NewUserdata(size, 0, nil)
	}
	kept := 0
	defer func() {
		if p := recover(); p != ErrRefused || kept*size < limit/2 || kept*size > limit { //nolint:errorlint // a panic value
			t.Errorf("after %d blocks: %v", kept, p)
		}
	}()
	for ; kept < limit; kept++ {
		h.Unpin()
		h.SetInt(registry(h), int64(kept+1), h.NewUserdata(size, 0, nil))
	}
}

func TestAGoValueIsDroppedWithItsOwner(t *testing.T) {
	h := newHeap(t, nil)
	kept, dropped := h.NewUserdata(0, 0, "kept"), h.NewUserdata(0, 0, "dropped")
	index := h.Userdata(dropped).GoIndex
	h.SetInt(registry(h), 1, kept)
	collect(h, Full)
	if got := h.GoValue(h.Userdata(kept).GoIndex); got != "kept" || h.GoValue(index) != nil {
		t.Errorf("the values are %v and %v", got, h.GoValue(index))
	}
	if next := h.Userdata(h.NewUserdata(0, 0, "next")).GoIndex; next != index {
		t.Errorf("index %d was not used again: got %d", index, next)
	}
}
