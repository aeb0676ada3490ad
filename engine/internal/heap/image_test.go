package heap

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func newStore(t *testing.T, limit int64) (store *Store, blank *Heap) {
	store, err := NewStore(limit)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	blank, err = Blank(1 << 30)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(blank.Close)
	return store, blank
}

func take(s *Store, h *Heap, previous *Image) *Image {
	return s.Take(h, previous, func(v any) any { return v }, func() bool { return false })
}

func TestAnImageOutlastsLaterWritesAndTheDroppingOfOthers(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		m := newModel(t, random)
		store, replica := newStore(t, 1<<30)
		var previous *Image
		var images []*Image
		models := map[*Image]*model{}
		for range 30 {
			m.write(1 << random.IntN(9))
			if random.IntN(3) == 0 {
				m.collect()
			}
			previous = take(store, m.h, previous)
			if len(images) > 0 && random.IntN(3) == 0 {
				i := random.IntN(len(images))
				store.Drop(images[i])
				images = slices.Delete(images, i, i+1)
			}
			images = append(images, previous)
			models[previous] = m.clone(replica)
		}
		random.Shuffle(len(images), func(i, j int) { images[i], images[j] = images[j], images[i] })
		for _, image := range images {
			if !store.Restore(replica, image) || !store.Matches(replica, image) {
				t.Fatal("the image was not restored")
			}
			// The copy must also be fit to go on with.
			models[image].write(50)
			models[image].collect()
			models[image].check(t)
			store.Drop(image)
		}
		if store.Size() != 0 {
			t.Errorf("%d bytes are left without any image", store.Size())
		}
	})
}

func TestAnImageOfFewChangesIsSmall(t *testing.T) {
	const slots = 1 << 18
	h := newHeap(t, nil)
	store, _ := newStore(t, 1<<30)
	h.GrowArray(registry(h), slots)
	first := take(store, h, nil)
	whole := store.Size()
	for i := int64(1); i <= slots; i += PageSize / ValueSize {
		h.SetInt(registry(h), i, Int(i))
	}
	take(store, h, first)
	if growth := store.Size() - whole; growth > whole/20 {
		t.Errorf("one value in each page added %d bytes to %d", growth, whole)
	}
}

func TestAFullStoreRefusesAnImageAndKeepsNothingOfIt(t *testing.T) {
	h := newHeap(t, nil)
	store, _ := newStore(t, MinLimit)
	h.GrowArray(registry(h), MinLimit)
	if image := take(store, h, nil); image != nil || store.Size() != 0 {
		t.Errorf("the store has taken %d bytes", store.Size())
	}
}
