// This file numbers the distinct names and strings of a chunk. One lookup then gives both
// the variable that a name refers to and the constant that holds it.

package compile

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

type wordID int32

type word struct {
	text     string
	variable int32 // the innermost variable of this name that is in scope, or noVariable
	constant int32 // where it was last put among the constants, in any function
}

// A wordTable is an open-addressed hash set. Unlike a Go map it can start each chunk at a size
// that suits it, and so be emptied in a time that does not depend on earlier chunks.
type wordTable struct {
	words []word
	slots []wordSlot // a power of two, at most half full
}

type wordSlot struct {
	hash uint32
	next wordID // one more than the word's ID; 0 in an empty slot
}

var wordSeed = maphash.MakeSeed()

func (t *wordTable) at(id wordID) *word { return &t.words[id] }

func (t *wordTable) reset(sourceSize int) {
	const bytesPerSlot = 32 // typical code has a new word every 100 bytes or so
	size := 16 << bits.Len(uint(min(sourceSize, maxPooledSource)/bytesPerSlot/16))
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
}

// release lets go of the source that the words are part of.
func (t *wordTable) release() {
	clear(t.words)
	t.words = t.words[:0]
}

func (t *wordTable) intern(text string) wordID {
	hash := uint32(maphash.String(wordSeed, text))
	mask := uint32(len(t.slots) - 1)
	i := hash & mask
	for ; t.slots[i].next != 0; i = (i + 1) & mask {
		if s := t.slots[i]; s.hash == hash && t.words[s.next-1].text == text {
			return s.next - 1
		}
	}
	t.words = append(roomy(t.words), word{text: text, variable: noVariable})
	t.slots[i] = wordSlot{hash, wordID(len(t.words))}
	if 2*len(t.words) > len(t.slots) {
		t.grow()
	}
	return wordID(len(t.words) - 1)
}

func (t *wordTable) grow() {
	old := t.slots
	t.slots = make([]wordSlot, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.next != 0 {
			i := s.hash & mask
			for t.slots[i].next != 0 {
				i = (i + 1) & mask
			}
			t.slots[i] = s
		}
	}
}

// roomy doubles a full buffer. Left to itself, append grows a large one by a quarter and so copies it five times over.
func roomy[T any](buffer []T) []T {
	if len(buffer) < cap(buffer) {
		return buffer
	}
	return append(make([]T, 0, 2*len(buffer)+16), buffer...)
}
