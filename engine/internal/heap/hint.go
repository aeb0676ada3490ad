package heap

// This file answers "no such metamethod" without a lookup, which is the usual answer.

// A Hint is a set of metamethods. A table gathers the hints of its keys, and never drops one.
type Hint uint8

// The hints. The other events have none.
const (
	HintIndex Hint = 1 << iota
	HintNewIndex
	HintLen
	HintEq
	HintRare // __gc, __mode, __metatable and __pairs
)

var hintOf = [numEvents]Hint{
	EventIndex: HintIndex, EventNewIndex: HintNewIndex, EventLen: HintLen, EventEq: HintEq,
	EventGC: HintRare, EventMode: HintRare, EventMetatable: HintRare, EventPairs: HintRare,
}

// A short string keeps its hint in the bits of its hash that no table is large enough to use.
const (
	hintShift = 26
	hintBits  = (2*uint32(HintRare) - 1) << hintShift
)

// Hint requires a short string.
func (s *String) Hint() Hint { return Hint(s.Hash >> hintShift) }

// MayHave is false only if a metatable, which may be 0, has none of some metamethods.
func (m Mem) MayHave(meta TableRef, hints Hint) bool {
	return meta != 0 && m.TableAt(meta).Hints&hints != 0
}
