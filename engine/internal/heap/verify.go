package heap

// This file is the checking build's test for missed barriers: of the collector before each collection,
// and of the cards in each image.

import (
	"fmt"
	"slices"
)

func corrupt(format string, args ...any) { panic(Corruption(fmt.Sprintf(format, args...))) }

// verifyBarriers checks that a minor collection would see every reference from an old object to a young one.
// Survivors have lost their marks by now, so references to them are checked as well.
func (h *Heap) verifyBarriers() {
	remembered := make(map[Value]bool, len(h.young.remembered))
	for _, packed := range h.young.remembered {
		remembered[packed.value()] = true
	}
	survivors := make(map[Value]bool, len(h.young.survivors))
	for _, s := range h.young.survivors {
		survivors[s.object.value()] = true
	}
	h.visitReachable(func(v Value) bool {
		switch {
		case v.Tag < TagTable || v.Tag == tagBlock:
		case !h.isOld(Ref(v.Bits)) && !survivors[v]:
			if h.barrierIsUp(v) {
				corrupt("the young object %v has its barrier up", v)
			}
		case !h.barrierIsUp(v) && remembered[v]:
			h.verifyRemembered(v)
		case !h.barrierIsUp(v) && v.Tag != TagProto:
			corrupt("the old object %v is not remembered, but its barrier is down", v)
		default:
			h.verifyOnlyOld(v)
		}
		return true
	})
	if running := h.Root().Running.Value(); h.barrierIsUp(running) {
		corrupt("the running thread is not remembered")
	}
}

func (h *Heap) isYoungObject(v Value) bool {
	return v.IsObject() && v.Tag != tagDead && !h.isOld(Ref(v.Bits))
}

func (h *Heap) verifyOnlyOld(owner Value) {
	verify := func(v Value) {
		if h.isYoungObject(v) {
			corrupt("missed barrier: the old object %v refers to the young %v", owner, v)
		}
	}
	if owner.Tag != TagThread {
		h.visitReferences(owner, verify)
		return
	}
	t := h.Thread(ThreadRef(owner.Bits))
	h.visitThreadFields(t, verify)
	// A store through an open upvalue remembers the upvalue and not the thread, so the upvalue answers for that slot.
	stack := slices.Clone(h.wholeStack(t))
	for r := t.Open; r != 0; r = h.Upvalue(r).Next() {
		stack[h.Upvalue(r).Slot.Minus(t.Stack)] = Value{}
	}
	visitAll(stack, verify)
}

func (h *Heap) verifyRemembered(owner Value) {
	switch owner.Tag {
	case TagThread:
		for r := h.Thread(ThreadRef(owner.Bits)).Open; r != 0; r = h.Upvalue(r).Next() {
			if h.barrierIsUp(r.Value()) {
				corrupt("the thread %v is remembered without its open upvalue %#x", owner, r)
			}
		}
	case TagTable:
		verify := func(place uint64, v Value) {
			if h.isYoungObject(v) && *h.card(place)&dirtyForCollector == 0 {
				corrupt("missed card: the table %v refers to the young %v", owner, v)
			}
		}
		array, nodes := h.Array(h.Table(owner)), h.nodes(h.Table(owner))
		for i := 0; i < len(array) && len(array)*ValueSize > maxSmall; i++ {
			verify(offsetOf(h.Mem, &array[i]), array[i])
		}
		for i := 0; i < len(nodes) && len(nodes)*NodeSize > maxSmall; i++ {
			verify(offsetOf(h.Mem, &nodes[i]), nodes[i].KeyValue())
			verify(offsetOf(h.Mem, &nodes[i]), nodes[i].Value())
		}
	}
}

// exemptFromCards notes the bytes of a userdata. Its host writes those without marking cards, and no replay reads them.
func (h *Heap) exemptFromCards(userdata Value) {
	content := h.UserBytes(userdata)
	if len(content) == 0 {
		return
	}
	first := Ref(offsetOf(h.Mem, &content[0]))
	h.hostWritten = h.hostWritten.covering(h.Root().end)
	for r := first; r < first+Ref(len(content)); r += granule {
		h.hostWritten.add(r)
	}
}

// verify checks that page i of the image is what the arena has.
func (w *imageWriter) verify(i int) {
	h := w.from
	var stored page
	w.read(w.versions[w.image.versions[i]], &stored)
	h.hostWritten = h.hostWritten.covering(h.Root().end)
	for j, word := range h.page(i) {
		if r := Ref(i*PageSize + j*8); word != stored[j] && !h.hostWritten.has(r) {
			corrupt("missed card: the word at %#x has changed from %#x to %#x", r, stored[j], word)
		}
	}
}
