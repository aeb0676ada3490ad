package heap

// This file holds the pages and patches of images, and counts their users.

import "slices"

// A Store holds the pages of images. They are outside Go's heap, so that its size is what they cost.
type Store struct {
	pages     *Heap
	pageUsers []int32 // the number of versions that have each page, or a patch on it; page 0 stands for none
	freePages []int32
	spare     int // how many of the last free pages have not been offered back to the system

	versions     []version // version 0 stands for none
	versionUsers []int32   // the number of images that have each
	freeVersions []int32

	versionList []int32 // of the image that was dropped last, for the next one
}

// A version is the content that a page of an arena had at some time: a stored page, a patch, or both.
type version struct {
	page      int32
	patchPage int32
	patchWord int32 // where the patch begins on its page
}

// versionBytes is what a version takes in the three lists, which grow by doubling.
const versionBytes = 2 * (12 + 4 + 4)

// NewStore returns a store whose pages can take up to limit bytes.
func NewStore(limit int64) (*Store, error) {
	pages, err := Blank(limit)
	if err != nil {
		return nil, err
	}
	return &Store{pages: pages, pageUsers: []int32{0}, versions: []version{{}}, versionUsers: []int32{0}}, nil
}

// Close frees the store and all its images.
func (s *Store) Close() { s.pages.Close() }

// Size returns the bytes of the pages and versions in use.
func (s *Store) Size() int64 {
	pages, versions := len(s.pageUsers)-1-len(s.freePages), len(s.versions)-1-len(s.freeVersions)
	return int64(pages)*PageSize + int64(versions)*versionBytes
}

func (h *Heap) page(i int) *page { return (*page)(h.words(Ref(i)*PageSize, pageWords)) }

func (s *Store) page(id int32) *page { return s.pages.page(int(id)) }

// patchOf returns nil for a version without one.
func (s *Store) patchOf(v version) patch {
	if v.patchPage == 0 {
		return nil
	}
	return patchAt(s.page(v.patchPage)[v.patchWord:])
}

// read writes a version over a page. Where it has no stored page, the words outside its patch are left as they are.
func (s *Store) read(v version, to *page) {
	if v.page != 0 {
		*to = *s.page(v.page)
	}
	if p := s.patchOf(v); p != nil {
		p.apply(to)
	}
}

// newPage returns a page without users, or 0 if the store is full.
func (s *Store) newPage() int32 {
	if n := len(s.freePages); n > 0 {
		id := s.freePages[n-1]
		s.freePages = s.freePages[:n-1]
		s.spare = max(s.spare-1, 0)
		return id
	}
	if end := (len(s.pageUsers) + 1) * PageSize; int64(end) > s.pages.limit || !s.pages.commit(end) {
		return 0
	}
	s.pageUsers = push(s.pageUsers, 0)
	return int32(len(s.pageUsers) - 1)
}

// newVersion returns a version with one user.
func (s *Store) newVersion(v version) int32 {
	s.pageUsers[v.page]++
	s.pageUsers[v.patchPage]++
	if n := len(s.freeVersions); n > 0 {
		id := s.freeVersions[n-1]
		s.freeVersions = s.freeVersions[:n-1]
		s.versions[id] = v
		s.versionUsers[id] = 1
		return id
	}
	s.versions = push(s.versions, v)
	s.versionUsers = push(s.versionUsers, 1)
	return int32(len(s.versions) - 1)
}

// newVersionList returns n zeroes. Most images soon replace another, so reusing its list spares Go's collector.
func (s *Store) newVersionList(n int) []int32 {
	list := s.versionList
	s.versionList = nil
	if cap(list) < n || cap(list) > n+n/8 {
		return make([]int32, n)
	}
	clear(list[:n])
	return list[:n]
}

// Drop frees an image.
func (s *Store) Drop(image *Image) {
	users := s.versionUsers
	for _, id := range image.versions {
		if id <= 0 {
			continue
		}
		users[id]--
		if users[id] == 0 {
			s.releasePage(s.versions[id].page)
			s.releasePage(s.versions[id].patchPage)
			s.freeVersions = push(s.freeVersions, id)
		}
	}
	s.versionList = image.versions
	*image = Image{}
}

func (s *Store) releasePage(id int32) {
	s.pageUsers[id]--
	if id != 0 && s.pageUsers[id] == 0 {
		s.freePages = push(s.freePages, id)
		s.spare++
	}
}

// Spare returns the bytes of the pages that have become free since the last Trim.
func (s *Store) Spare() int64 { return int64(s.spare) * PageSize }

// Trim gives the system back what it can of the pages that no image has.
func (s *Store) Trim() {
	s.spare = 0
	slices.Sort(s.freePages)
	for run := s.freePages; len(run) > 0; {
		n := 1
		for n < len(run) && run[n] == run[0]+int32(n) {
			n++
		}
		if n*PageSize >= 2*regionAlign {
			s.pages.discard(Ref(run[0])*PageSize, Ref(int(run[0])+n)*PageSize)
		}
		run = run[n:]
	}
}
