package heap

// This file shrinks a Store.

import "slices"

// Spare returns the bytes of the pages that have become free since the last Trim.
func (s *Store) Spare() int64 { return int64(s.spare) * PageSize }

// Trim gives the system back what it can of the pages that no image has.
func (s *Store) Trim() {
	s.spare = 0
	slices.Sort(s.free)
	for run := s.free; len(run) > 0; {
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
