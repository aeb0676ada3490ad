package heap

// This file copies whole arenas: directly, or into a Store of images. Images share the pages that did not
// change between them. A page that changed only a little is the shared one and a patch: a program
// that updates one counter in each of a million objects touches every page, but few words.

import (
	"math/bits"
	"runtime"
	"slices"
	"sync"
)

// Bytes returns a view of the whole arena.
func (h *Heap) Bytes() []byte { return h.region[:h.Root().end] }

// CopyFrom makes a blank arena the same as another, byte for byte, and reports whether that fits.
func (h *Heap) CopyFrom(other *Heap) bool {
	other.ReleaseScratch()
	if !h.commit(len(other.Bytes())) {
		return false
	}
	copy(h.region, other.Bytes())
	h.hosts = slices.Clone(other.hosts)
	return true
}

const (
	pageWords = PageSize / 8
	// A patch is the page's number, a bit for each of its words that differs, and those words.
	patchHeader = 1 + pageWords/64
	maxPatch    = pageWords / 3
)

type page = [pageWords]uint64

// A Store holds the pages of images. They are outside Go's heap, so that its size is what they cost.
type Store struct {
	pages   *Heap
	users   []int32 // the number of images that have each page; page 0 stands for none
	free    []int32
	patches []uint64 // of the image being taken
}

// An Image is the content of an arena at one moment, with the Go values that it held.
// It leaves out free spans, whose content is never read.
type Image struct {
	pages   []int32
	patches []uint64 // in order of their pages
	hosts   []any
}

// NewStore returns a store whose pages can take up to limit bytes.
func NewStore(limit int64) (*Store, error) {
	pages, err := Blank(limit)
	if err != nil {
		return nil, err
	}
	return &Store{pages: pages, users: []int32{0}}, nil
}

// Close frees the store and all its images.
func (s *Store) Close() { s.pages.Close() }

// Size returns the bytes of the pages in use.
func (s *Store) Size() int64 { return int64(len(s.users)-1-len(s.free)) * PageSize }

// Overhead returns the bytes that an image takes besides its pages.
func (i *Image) Overhead() int64 {
	return int64(4*len(i.pages) + 8*len(i.patches) + ValueSize*len(i.hosts))
}

func (h *Heap) page(i int) *page { return (*page)(h.words(Ref(i)*PageSize, pageWords)) }

func (s *Store) newPage() int32 {
	if n := len(s.free); n > 0 {
		i := s.free[n-1]
		s.free = s.free[:n-1]
		return i
	}
	if !s.pages.commit((len(s.users) + 1) * PageSize) {
		return 0
	}
	s.users = append(s.users, 0)
	return int32(len(s.users) - 1)
}

// appendPatch adds what turns base into page number i, or returns false if that is too much.
func appendPatch(patches []uint64, i int, base, current *page) ([]uint64, bool) {
	start := len(patches)
	patches = slices.Grow(patches, patchHeader+pageWords+1)
	patch := patches[start : start+patchHeader+pageWords+1]
	patch[0] = uint64(i)
	n := patchHeader
	for group := range pageWords / 64 {
		var differ uint64
		old, now := (*[64]uint64)(base[group*64:]), (*[64]uint64)(current[group*64:])
		for j := range now {
			x := old[j] ^ now[j]
			bit := (x | -x) >> 63 // without a branch, which could not be predicted
			patch[n] = now[j]
			differ |= bit << j
			n += int(bit)
		}
		if patch[1+group] = differ; n > maxPatch {
			return patches, false
		}
	}
	return patches[:start+n], true
}

// takePatch drops the patches up to page i, and returns the one for that page, or nil.
func takePatch(patches *[]uint64, i int) (patch []uint64) {
	for p := *patches; len(p) > 0 && p[0] <= uint64(i); p = *patches {
		n := patchHeader
		for _, differ := range p[1:patchHeader] {
			n += bits.OnesCount64(differ)
		}
		if *patches = p[n:]; p[0] == uint64(i) {
			patch = p[:n]
		}
	}
	return patch
}

func applyPatch(p *page, patch []uint64) {
	words := patch[patchHeader:]
	for group, differ := range patch[1:patchHeader] {
		for ; differ != 0; differ &= differ - 1 {
			p[group*64+bits.TrailingZeros64(differ)], words = words[0], words[1:]
		}
	}
}

// A taking is an image while it is made.
type taking struct {
	*Store
	from     *Heap
	image    *Image
	previous Image // its patches are those not passed yet
	makeRoom func() bool
}

// Take copies an arena, sharing what it can with previous, which may be nil. When the store is full it
// calls makeRoom, which may drop other images than previous. If that reports failure, Take returns nil.
func (s *Store) Take(h *Heap, previous *Image, makeRoom func() bool) *Image {
	h.ReleaseScratch()
	image := &Image{pages: make([]int32, h.Root().end/PageSize), hosts: slices.Clone(h.hosts)}
	t := taking{Store: s, from: h, image: image, makeRoom: makeRoom}
	if s.patches = s.patches[:0]; previous != nil {
		t.previous = *previous
	}
	for first, count := 0, 1; first < len(image.pages); first += count {
		used := 1
		if first > 0 {
			span := h.span(Ref(first) * PageSize)
			if count = int(span.pages); span.class != classFree {
				used = count
			}
		}
		for i := first; i < first+used; i++ {
			if !t.share(i) && !t.copy(i) {
				s.Drop(image)
				return nil
			}
			s.users[image.pages[i]]++
		}
	}
	image.patches = slices.Clone(s.patches)
	return image
}

// share tries to use the previous image's page, with a patch if need be. The root page is always copied.
func (t *taking) share(i int) bool {
	if i == 0 || i >= len(t.previous.pages) || t.previous.pages[i] == 0 {
		return false
	}
	t.image.pages[i] = t.previous.pages[i]
	base := t.pages.page(int(t.image.pages[i]))
	if *base == *t.from.page(i) {
		return true
	}
	earlier := takePatch(&t.previous.patches, i)
	// A page that has stopped changing is copied, or every later image would repeat its patch.
	patches, small := appendPatch(t.patches, i, base, t.from.page(i))
	if !small || slices.Equal(earlier, patches[len(t.patches):]) {
		t.image.pages[i] = 0
		return false
	}
	t.patches = patches
	return true
}

func (t *taking) copy(i int) bool {
	id := t.newPage()
	for ; id == 0; id = t.newPage() {
		if !t.makeRoom() {
			return false
		}
	}
	*t.pages.page(int(id)) = *t.from.page(i)
	t.image.pages[i] = id
	return true
}

// Drop frees an image.
func (s *Store) Drop(image *Image) {
	for _, id := range image.pages {
		if id != 0 {
			if s.users[id]--; s.users[id] == 0 {
				s.free = append(s.free, id)
			}
		}
	}
	*image = Image{}
}

// Restore replaces the content of an arena with an image, and reports whether that fits.
func (s *Store) Restore(h *Heap, image *Image) bool {
	if !h.commit(len(image.pages) * PageSize) {
		return false
	}
	h.journal, h.collecting = nil, false // a replay can have been aborted anywhere
	h.ReleaseScratch()
	// The user is waiting, and one core cannot use all of the memory's bandwidth.
	const pagesPerWorker, maxWorkers = 1024, 4
	workers := min(len(image.pages)/pagesPerWorker+1, runtime.GOMAXPROCS(0), maxWorkers)
	var done sync.WaitGroup
	for w := range workers {
		done.Go(func() { s.restorePages(h, image, w*len(image.pages)/workers, (w+1)*len(image.pages)/workers) })
	}
	done.Wait()
	h.hosts = append(h.hosts[:0], image.hosts...)
	h.epoch++
	h.Unpin()
	return true
}

func (s *Store) restorePages(h *Heap, image *Image, from, to int) {
	patches := image.patches
	for i := from; i < to; i++ {
		if id := image.pages[i]; id != 0 {
			*h.page(i) = *s.pages.page(int(id))
			if patch := takePatch(&patches, i); patch != nil {
				applyPatch(h.page(i), patch)
			}
		}
	}
}

// Matches reports whether an arena has the root of an image. The root has the tick, the bytes in use and the
// head of every free list, so two runs that have parted ways are all but certain to differ there.
func (s *Store) Matches(h *Heap, image *Image) bool {
	return *s.pages.page(int(image.pages[0])) == *h.page(0)
}
