package heap

// This file copies whole arenas: directly, or into a Store of images. Images share the pages that did not
// change between them. A page that changed only a little is the shared one and a patch: a program
// that updates one counter in each of a million objects touches every page, but few words.

import (
	"math"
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
	h.takeOver(other.goValues, &other.young)
	return true
}

// takeOver sets up what belongs to an arena but is outside it, after its bytes were replaced.
func (h *Heap) takeOver(goValues []any, young *young) {
	h.goValues = slices.Clone(goValues)
	h.young = young.clone()
	h.restoreMarks()
	h.setCards(0, h.Root().end, dirty)
}

// A Store holds the pages of images. They are outside Go's heap, so that its size is what they cost.
type Store struct {
	pages *Heap
	users []int32 // the number of images that have each page; page 0 stands for none
	free  []int32
	spare int // how many of the last free pages have not been offered back to the system

	pageList []int32 // of the image that was dropped last
}

// An Image is the content of an arena at one moment, with the Go values that it held.
// Of a free span it has only the header, as the rest is never read.
type Image struct {
	pages      []int32 // 0 for one that is left out
	patchPages []int32 // the pages that its patches are written on
	goValues   []any
	young      young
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
	const perGoValue = 32 // its place in the list, and a small stand-in
	return int64(4*len(i.pages) + 4*len(i.patchPages) + perGoValue*len(i.goValues) + i.young.bytes())
}

func (h *Heap) page(i int) *page { return (*page)(h.words(Ref(i)*PageSize, pageWords)) }

func (s *Store) page(id int32) *page { return s.pages.page(int(id)) }

func (s *Store) patches(image *Image) patchReader {
	return patchReader{store: s, patchPages: image.patchPages}
}

func (s *Store) newPage() int32 {
	if n := len(s.free); n > 0 {
		i := s.free[n-1]
		s.free = s.free[:n-1]
		s.spare = max(s.spare-1, 0)
		return i
	}
	if end := (len(s.users) + 1) * PageSize; int64(end) > s.pages.limit || !s.pages.commit(end) {
		return 0
	}
	s.users = append(s.users, 0)
	return int32(len(s.users) - 1)
}

// newPageList returns n zeroes. Most images soon replace another, so reusing its list spares Go's collector.
func (s *Store) newPageList(n int) []int32 {
	list := s.pageList
	s.pageList = nil
	if cap(list) < n || cap(list) > 2*n {
		return slices.Grow([]int32(nil), n)[:n]
	}
	clear(list[:n])
	return list[:n]
}

// An imageWriter is an image while it is made.
type imageWriter struct {
	*Store
	from       *Heap
	image      *Image
	previous   []int32
	earlier    patchReader // of the previous image
	patchRoom  []uint64    // what is blank of the last one
	makeRoom   func() bool
	cardsApply bool // the cards tell what has changed since the previous image
	mayCopy    int  // so many more pages that are unchanged but have a patch
	buffer     patchBuffer
}

// Take copies an arena, sharing what it can with previous, which may be nil. When the store is full it
// calls makeRoom, which may drop other images than previous. If that reports failure, Take returns nil.
// The image holds what standIn returns for each of the arena's Go values.
func (s *Store) Take(h *Heap, previous *Image, standIn func(any) any, makeRoom func() bool) *Image {
	h.ReleaseScratch()
	image := &Image{pages: s.newPageList(int(h.Root().end / PageSize)), goValues: make([]any, len(h.goValues)), young: h.young.clone()}
	for i, goValue := range h.goValues {
		image.goValues[i] = standIn(goValue)
	}
	t := imageWriter{Store: s, from: h, image: image, makeRoom: makeRoom}
	if previous != nil {
		t.previous = previous.pages
		t.earlier = s.patches(previous)
		t.cardsApply = previous == h.baseline
		t.mayCopy = max(int(h.ChangedBytes()/PageSize), minCopies)
	}
	if !t.addAll() {
		s.Drop(image)
		return nil
	}
	h.resetImageCards(image)
	return image
}

func (t *imageWriter) addAll() bool {
	// Reading the header of every span would take longer than all the rest, so the free ones are found by their lists.
	const startsFreeSpan = -1
	pages := t.image.pages
	for r := range t.from.freeSpans {
		pages[r/PageSize] = startsFreeSpan
	}
	fits := t.copy(0) // Matches reads the root page as it is
	for i := 1; fits; {
		i = t.shareUnchanged(i)
		switch {
		case i == len(pages):
			return true
		case pages[i] == startsFreeSpan:
			pages[i] = 0
			fits = t.write(t.buffer.start(i, t.from.page(i)[:spanHeader/8]))
			i += int(t.from.span(Ref(i) * PageSize).pages)
		default:
			fits = t.add(i)
			i++
		}
	}
	return false
}

// shareUnchanged is add for a run of pages that are clean and have no patch, as most are. It returns the end of the run.
func (t *imageWriter) shareUnchanged(i int) int {
	if !t.cardsApply || Checking || !t.from.pageIsClean(Ref(i-1)*PageSize) { // a write may have reached on from there
		return i
	}
	pages, users, mem := t.image.pages, t.users, t.from.Mem
	previous := t.previous[:min(len(t.previous), len(pages), t.earlier.nextPage(i))]
	for ; i < len(previous) && pages[i] == 0 && previous[i] != 0 && mem.pageIsClean(Ref(i)*PageSize); i++ {
		pages[i] = previous[i]
		users[previous[i]]++
	}
	return i
}

// minCopies is the least number of patched pages that an image copies if they have stopped changing. Otherwise
// every later image would repeat their patches. Copying all at once could cost far more than what has changed.
const minCopies = 256

// add shares the previous image's page, with a patch if need be, or else copies it.
func (t *imageWriter) add(i int) bool {
	if i >= len(t.previous) || t.previous[i] == 0 {
		return t.copy(i)
	}
	id, earlier := t.previous[i], t.earlier.take(i)
	changed := uint8(math.MaxUint8)
	if t.cardsApply {
		changed = t.from.changedCards(Ref(i) * PageSize)
	}
	p := earlier
	if changed != 0 {
		p = t.buffer.diff(i, t.page(id), t.from.page(i), changed, earlier)
		if p == nil {
			return t.copy(i)
		}
	}
	if Checking {
		t.from.verifyPage(i, *t.page(id), p)
	}
	if len(p) <= patchHeader {
		t.use(i, id)
		return true
	}
	if t.mayCopy > 0 && slices.Equal(p, earlier) {
		t.mayCopy--
		return t.copy(i)
	}
	t.use(i, id)
	return t.write(p)
}

func (t *imageWriter) use(i int, id int32) {
	t.image.pages[i] = id
	t.users[id]++
}

// allocate returns 0 if there is no room.
func (t *imageWriter) allocate() int32 {
	id := t.newPage()
	for id == 0 && t.makeRoom() {
		id = t.newPage()
	}
	return id
}

func (t *imageWriter) copy(i int) bool {
	id := t.allocate()
	if id != 0 {
		*t.page(id) = *t.from.page(i)
		t.use(i, id)
	}
	return id != 0
}

func (t *imageWriter) write(p patch) bool {
	if len(p) >= len(t.patchRoom) {
		id := t.allocate()
		if id == 0 {
			return false
		}
		t.users[id]++
		t.image.patchPages = append(t.image.patchPages, id)
		t.patchRoom = t.page(id)[:]
	}
	t.patchRoom = t.patchRoom[copy(t.patchRoom, p):]
	t.patchRoom[0] = 0
	return true
}

// Drop frees an image.
func (s *Store) Drop(image *Image) {
	s.release(image.pages)
	s.release(image.patchPages)
	s.pageList = image.pages
	*image = Image{}
}

func (s *Store) release(ids []int32) {
	for _, id := range ids {
		if id > 0 {
			s.users[id]--
			if s.users[id] == 0 {
				s.free = append(s.free, id)
				s.spare++
			}
		}
	}
}

// Restore replaces the content of an arena with an image, and reports whether that fits.
func (s *Store) Restore(h *Heap, image *Image) bool {
	if !h.commit(len(image.pages) * PageSize) {
		return false
	}
	// A replay can have been aborted anywhere.
	h.journal = nil
	h.collecting = false
	h.ReleaseScratch()
	// The user is waiting, and one core cannot use all of the memory's bandwidth.
	const pagesPerWorker, maxWorkers = 1024, 4
	workers := min(len(image.pages)/pagesPerWorker+1, runtime.GOMAXPROCS(0), maxWorkers)
	var done sync.WaitGroup
	for w := range workers {
		done.Go(func() { s.restorePages(h, image, w*len(image.pages)/workers, (w+1)*len(image.pages)/workers) })
	}
	done.Wait()
	h.takeOver(image.goValues, &image.young)
	h.resetImageCards(image)
	h.epoch++
	h.Unpin()
	return true
}

func (s *Store) restorePages(h *Heap, image *Image, from, to int) {
	patches := s.patches(image)
	for i := from; i < to; i++ {
		if id := image.pages[i]; id != 0 {
			*h.page(i) = *s.page(id)
		}
		if p := patches.take(i); p != nil {
			p.apply(h.page(i))
		}
	}
}

// Matches reports whether an arena has the root of an image. The root has the tick, the bytes in use and the
// head of every free list, so two runs that have parted ways are all but certain to differ there.
func (s *Store) Matches(h *Heap, image *Image) bool {
	return *s.page(image.pages[0]) == *h.page(0)
}
