package pattern

// This file remembers compiled patterns for the whole process. A Pattern depends on its source
// alone, so what the cache holds affects nothing but speed.

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

const (
	cacheBuckets = 1024 // of two entries, so that two hot patterns cannot keep evicting each other
	maxCached    = 1024 // bytes of source; this bounds the cache's memory
)

var (
	cache     [cacheBuckets][2]atomic.Pointer[Pattern]
	cacheSeed = maphash.MakeSeed()
)

// Cached is Compile, but reuses an earlier result when it can.
// Hash is a hash of source that the caller has at hand, or 0.
func Cached(source string, hash uint32, mayAnchor bool) *Pattern {
	if len(source) > maxCached {
		return Compile(source, mayAnchor)
	}
	if hash == 0 {
		hash = uint32(maphash.String(cacheSeed, source))
	}
	anchored := mayAnchor && strings.HasPrefix(source, "^")
	bucket := &cache[hash%cacheBuckets]
	for i := range bucket {
		if p := bucket[i].Load(); p != nil && p.anchored == anchored && p.source == source {
			return p
		}
	}
	p := Compile(source, mayAnchor)
	bucket[1].Store(bucket[0].Swap(p))
	return p
}
