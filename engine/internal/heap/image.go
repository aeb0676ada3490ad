package heap

// This file copies whole arenas: directly, or into a Store of images that share their unchanged pages.

import "slices"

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

type page = [PageSize]byte

// A Store holds the pages of images. They are outside Go's heap, so that its size is what they cost.
type Store struct {
	pages *Heap
	users []int32 // the number of images that have each page; page 0 stands for none
	free  []int32
}

// An Image is the content of an arena at one moment, with the Go values that it held.
// It leaves out free spans, whose content is never read.
type Image struct {
	pages []int32
	hosts []any
}

// NewStore returns a store that can grow to limit bytes.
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
func (i *Image) Overhead() int64 { return int64(4*len(i.pages) + ValueSize*len(i.hosts)) }

func (h *Heap) page(i int) *page { return (*page)(h.region[i*PageSize:]) }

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

// Take copies an arena, sharing what it can with previous, which may be nil. When the store is full it
// calls makeRoom, which may drop other images than previous. If that reports failure, Take returns nil.
func (s *Store) Take(h *Heap, previous *Image, makeRoom func() bool) *Image {
	h.ReleaseScratch()
	image := &Image{pages: make([]int32, h.Root().end/PageSize), hosts: slices.Clone(h.hosts)}
	keep := func(i int) bool {
		var id int32
		if previous != nil && i < len(previous.pages) {
			id = previous.pages[i]
		}
		if id == 0 || *s.pages.page(int(id)) != *h.page(i) {
			for id = s.newPage(); id == 0; id = s.newPage() {
				if !makeRoom() {
					return false
				}
			}
			*s.pages.page(int(id)) = *h.page(i)
		}
		s.users[id]++
		image.pages[i] = id
		return true
	}
	for first, count := 0, 1; first < len(image.pages); first += count {
		used := 1
		if first > 0 {
			span := h.span(Ref(first) * PageSize)
			if count = int(span.pages); span.class != classFree {
				used = count
			}
		}
		for i := range used {
			if !keep(first + i) {
				s.Drop(image)
				return nil
			}
		}
	}
	return image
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
	for i, id := range image.pages {
		if id != 0 {
			*h.page(i) = *s.pages.page(int(id))
		}
	}
	h.hosts = append(h.hosts[:0], image.hosts...)
	h.epoch++
	h.Unpin()
	return true
}

// Matches reports whether an arena has the root of an image. The root has the tick, the bytes in use and the
// head of every free list, so two runs that have parted ways are all but certain to differ there.
func (s *Store) Matches(h *Heap, image *Image) bool {
	return *s.pages.page(int(image.pages[0])) == *h.page(0)
}
