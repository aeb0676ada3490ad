package heap

// This file stores a page as its difference from another.

import "math/bits"

const (
	pageWords = PageSize / 8
	cardWords = cardSize / 8 // 64, so one word has a bit for each
	// A patch is a bit for each word of the page that differs, and those words.
	patchHeader = cardsPerPage
	maxPatch    = pageWords / 3
)

type (
	page  = [pageWords]uint64
	patch []uint64
	// A patchBuffer has room for what diff writes before it gives up.
	patchBuffer [maxPatch + cardWords + 1]uint64
)

// patchAt returns the patch that some words begin with.
func patchAt(words []uint64) patch {
	n := patchHeader
	for _, differ := range words[:patchHeader] {
		n += bits.OnesCount64(differ)
	}
	return words[:n]
}

// diff returns what turns base into current, or nil if that is too much. It reads only the cards that
// have their bit in changed. The others are as earlier, which may be nil, has left them.
func (b *patchBuffer) diff(base, current *page, changed uint8, earlier patch) patch {
	n, taken := patchHeader, patchHeader
	for card := range cardsPerPage {
		var differ uint64
		var kept []uint64
		if earlier != nil {
			differ = earlier[card]
			kept = earlier[taken:][:bits.OnesCount64(differ)]
			taken += len(kept)
		}
		if changed>>card&1 == 0 {
			n += copy(b[n:], kept)
		} else {
			differ = b.diffCard(n, (*[cardWords]uint64)(base[card*cardWords:]), (*[cardWords]uint64)(current[card*cardWords:]))
			n += bits.OnesCount64(differ)
		}
		b[card] = differ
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

// start returns a patch that sets the first few words of a page.
func (b *patchBuffer) start(words []uint64) patch {
	clear(b[:patchHeader])
	b[0] = 1<<len(words) - 1
	return append(b[:patchHeader], words...)
}

func (p patch) apply(to *page) {
	words := p[patchHeader:]
	for group, differ := range p[:patchHeader] {
		for ; differ != 0; differ &= differ - 1 {
			to[group*64+bits.TrailingZeros64(differ)] = words[0]
			words = words[1:]
		}
	}
}
