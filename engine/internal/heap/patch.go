package heap

// This file stores a page as its difference from another.

import (
	"math"
	"math/bits"
)

const (
	pageWords = PageSize / 8
	cardWords = cardSize / 8 // 64, so one word has a bit for each
	// A patch is the page's number, a bit for each of its words that differs, and those words.
	patchHeader = 1 + cardsPerPage
	maxPatch    = pageWords / 3
)

type (
	page  = [pageWords]uint64
	patch []uint64
	// A patchBuffer has room for what diff writes before it gives up.
	patchBuffer [maxPatch + cardWords + 1]uint64
)

func (p patch) page() int { return int(p[0]) }

// diff returns what turns base into page number i, or nil if that is too much. It reads only the cards that
// have their bit in changed. The others are as earlier, which may be nil, has left them.
func (b *patchBuffer) diff(i int, base, current *page, changed uint8, earlier patch) patch {
	b[0] = uint64(i)
	n, taken := patchHeader, patchHeader
	for card := range cardsPerPage {
		var differ uint64
		var kept []uint64
		if earlier != nil {
			differ = earlier[1+card]
			kept = earlier[taken:][:bits.OnesCount64(differ)]
			taken += len(kept)
		}
		if changed>>card&1 == 0 {
			n += copy(b[n:], kept)
		} else {
			differ = b.diffCard(n, (*[cardWords]uint64)(base[card*cardWords:]), (*[cardWords]uint64)(current[card*cardWords:]))
			n += bits.OnesCount64(differ)
		}
		b[1+card] = differ
		if n > maxPatch {
			return nil
		}
	}
	return b[:n]
}

// diffCard writes the words that differ from b[n] on, and returns a bit for each.
func (b *patchBuffer) diffCard(n int, old, now *[cardWords]uint64) (differ uint64) {
	if *old == *now {
		return 0
	}
	for j := range now {
		x := old[j] ^ now[j]
		bit := (x | -x) >> 63 // without a branch, which could not be predicted
		b[n] = now[j]
		differ |= bit << j
		n += int(bit)
	}
	return differ
}

// start returns a patch that sets the first few words of page number i.
func (b *patchBuffer) start(i int, words []uint64) patch {
	clear(b[:patchHeader])
	b[0] = uint64(i)
	b[1] = 1<<len(words) - 1
	return append(b[:patchHeader], words...)
}

func (p patch) apply(to *page) {
	words := p[patchHeader:]
	for group, differ := range p[1:patchHeader] {
		for ; differ != 0; differ &= differ - 1 {
			to[group*64+bits.TrailingZeros64(differ)] = words[0]
			words = words[1:]
		}
	}
}

// A patchReader goes through the patches of an image, in order of their pages.
type patchReader struct {
	store      *Store
	patchPages []int32  // those not begun
	rest       []uint64 // of the present one; a word of 0 ends it
}

// nextPage drops the patches before page i. It returns the page of the next one, or math.MaxInt if there is none.
func (r *patchReader) nextPage(i int) int {
	for {
		if len(r.rest) == 0 || r.rest[0] == 0 {
			if len(r.patchPages) == 0 {
				return math.MaxInt
			}
			r.rest = r.store.page(r.patchPages[0])[:]
			r.patchPages = r.patchPages[1:]
		}
		if page := patch(r.rest).page(); page >= i {
			return page
		}
		r.next()
	}
}

func (r *patchReader) next() patch {
	p, n := patch(r.rest), patchHeader
	for _, differ := range p[1:patchHeader] {
		n += bits.OnesCount64(differ)
	}
	r.rest = p[n:]
	return p[:n]
}

// take drops the patches up to page i, and returns the one for that page, or nil.
func (r *patchReader) take(i int) patch {
	if r.nextPage(i) != i {
		return nil
	}
	return r.next()
}
