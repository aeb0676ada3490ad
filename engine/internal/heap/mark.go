package heap

// This file finds the live objects. Marks go into a bitmap outside the arena, one bit for each granule,
// so marking changes a page only to clear a dead slot or key.

import "strings"

type marker struct {
	marks []uint64
	gray  []Value // marked, but not looked into yet
	// grayFrom is the first tag that is worth looking into. Only a census visits strings.
	grayFrom Tag

	// conservative is set in an emergency collection, which may run in the middle of any operation.
	// It frees only what nothing can name, and so cannot be observed.
	conservative bool
	// liveTop ends the live slots of the running thread.
	liveTop Slot

	weakValues, weakKeys []*Table
	unconverged          []*Table           // ephemerons not looked into yet
	waiting              map[uint64][]Value // values that live if their key does

	visit func(Value) // set while objects are only counted
}

func (h *Heap) beginMarking() {
	words := int(h.Root().end / granule / 64)
	if cap(h.marks) < words {
		h.marks = make([]uint64, words+words/4)
	}
	h.marks = h.marks[:words]
	clear(h.marks)
	h.grayFrom = TagTable
	h.weakValues = h.weakValues[:0]
	h.weakKeys = h.weakKeys[:0]
	h.waiting = nil
}

func (k *marker) marked(r Ref) bool { return k.marks[r>>10]>>(r>>4&63)&1 != 0 }

// markBlock accepts 0, and the inner parts of a block: the sweep ignores those bits.
func (k *marker) markBlock(r Ref) { k.marks[r>>10] |= 1 << (r >> 4 & 63) }

func (k *marker) mark(v Value) {
	if !v.IsObject() {
		return
	}
	word, bit := &k.marks[v.Bits>>10], uint64(1)<<(v.Bits>>4&63)
	if *word&bit == 0 {
		*word |= bit
		if v.Tag >= k.grayFrom {
			k.gray = append(k.gray, v)
		}
	}
}

func (k *marker) markRef(r uint64, tag Tag) {
	if r != 0 {
		k.mark(Value{r, tag})
	}
}

func (k *marker) markAll(values []Value) {
	for _, v := range values {
		k.mark(v)
	}
}

// Survives reports whether v outlives the collection in progress.
func (h *Heap) Survives(v Value) bool { return !v.IsObject() || h.marked(Ref(v.Bits)) }

func (h *Heap) markRoots() {
	root := h.Root()
	for _, name := range root.Names {
		h.markBlock(name)
	}
	for _, name := range root.TypeNames {
		h.markBlock(name)
	}
	for _, meta := range root.Metatables {
		h.mark(meta.Value())
	}
	h.markBlock(root.strings)
	h.markBlock(Ref(root.owners.Data))
	h.markBlock(Ref(root.finalizable.Data))
	h.markBlock(Ref(root.queued.Data))
	h.markAll(h.Elements(&root.queued))
	h.mark(root.Registry)
	h.mark(root.Warn)
	h.markRef(uint64(root.Main), TagThread)
	h.markRef(uint64(root.Running), TagThread)
}

// propagate marks everything that the marked objects keep alive.
func (h *Heap) propagate() {
	for {
		for len(h.gray) > 0 {
			v := h.gray[len(h.gray)-1]
			h.gray = h.gray[:len(h.gray)-1]
			h.scan(v)
			if len(h.waiting) > 0 {
				h.markAll(h.waiting[v.Bits])
				delete(h.waiting, v.Bits)
			}
		}
		if len(h.unconverged) == 0 {
			return
		}
		t := h.unconverged[len(h.unconverged)-1]
		h.unconverged = h.unconverged[:len(h.unconverged)-1]
		h.scanEphemeron(t)
	}
}

func (h *Heap) scan(v Value) {
	if h.visit != nil {
		h.visit(v)
	}
	switch v.Tag {
	case TagTable:
		h.scanTable(h.Table(v))
	case TagClosure:
		c := h.Closure(Ref(v.Bits))
		h.markRef(uint64(c.Proto), TagProto)
		for i := range uint16(c.Upvalues) {
			h.markRef(uint64(*c.Upvalue(i)), tagUpvalue)
		}
	case tagUpvalue:
		h.mark(*h.Slot(h.Upvalue(UpvalueRef(v.Bits)).Slot))
	case TagProto:
		h.markAll(h.Constants(ProtoRef(v.Bits)))
	case TagNative:
		h.markAll(h.NativeUpvalues(Ref(v.Bits)))
	case TagUserdata:
		h.mark(h.Userdata(v).Meta.Value())
		h.markAll(h.UserValues(v))
	case TagThread:
		h.scanThread(ThreadRef(v.Bits))
	}
}

func (h *Heap) scanTable(t *Table) {
	h.markBlock(Ref(t.Array))
	h.markBlock(t.Nodes)
	if t.Meta != 0 {
		h.mark(Value{uint64(t.Meta), TagTable})
		if h.MayHave(t.Meta, HintRare) && !h.conservative && h.deferWeak(t) {
			return
		}
	}
	h.markAll(h.Array(t))
	nodes := h.nodes(t)
	for i := range nodes {
		if n := &nodes[i]; n.Tag != uint8(TagNil) {
			h.mark(n.KeyValue())
			h.mark(n.Value())
		} else {
			h.dropKey(n)
		}
	}
}

// dropKey lets go of the key of a cleared entry.
func (h *Heap) dropKey(n *Node) {
	switch {
	case !n.KeyValue().IsObject() || n.KeyTag == uint8(tagDead):
	case h.conservative:
		h.mark(n.KeyValue())
	default:
		n.KeyTag = uint8(tagDead)
	}
}

// deferWeak marks what a weak table holds strongly, lists it for later, and reports whether it is weak.
func (h *Heap) deferWeak(t *Table) bool {
	mode := h.MetaField(t.Meta, EventMode)
	if mode.Tag != TagShort {
		return false
	}
	keys, values := strings.Contains(h.Text(mode), "k"), strings.Contains(h.Text(mode), "v")
	if !keys && !values {
		return false
	}
	if keys {
		h.weakKeys = append(h.weakKeys, t)
	}
	if values {
		h.weakValues = append(h.weakValues, t)
	} else {
		h.unconverged = append(h.unconverged, t)
	}
	// Strings are values rather than objects: a weak table never loses them.
	markIf := func(strong bool, v Value) {
		if strong || v.IsString() {
			h.mark(v)
		}
	}
	for _, v := range h.Array(t) {
		markIf(!values, v)
	}
	nodes := h.nodes(t)
	for i := range nodes {
		if n := &nodes[i]; n.Tag == uint8(TagNil) {
			h.dropKey(n)
		} else {
			markIf(false, n.Value())
			if !keys {
				h.mark(n.KeyValue())
			}
		}
	}
	return true
}

// scanEphemeron marks the values whose keys are marked. The others wait for their keys,
// which keeps a long chain of entries linear.
func (h *Heap) scanEphemeron(t *Table) {
	nodes := h.nodes(t)
	for i := range nodes {
		switch n := &nodes[i]; {
		case h.Survives(n.Value()):
		case h.Survives(n.KeyValue()) || n.KeyValue().IsString():
			h.mark(n.Value())
		default:
			if h.waiting == nil {
				h.waiting = make(map[uint64][]Value)
			}
			h.waiting[n.Key] = append(h.waiting[n.Key], n.Value())
		}
	}
}

func (h *Heap) scanThread(r ThreadRef) {
	t := h.Thread(r)
	h.markBlock(Ref(t.Stack))
	h.markBlock(Ref(t.Frames))
	h.markBlock(Ref(t.Closables.Data))
	h.mark(t.Error)
	h.mark(t.Hook)
	h.markRef(uint64(t.Resumer), TagThread)
	h.markRef(uint64(t.CreatedIn), TagProto)
	for u := t.Open; u != 0; u = h.Upvalue(u).Next() {
		h.markRef(uint64(u), tagUpvalue)
	}
	for at := t.Frames; at <= t.Frame; at += FrameSize {
		if f := h.Frame(at); f.Proto != 0 {
			h.markRef(uint64(f.Func), TagClosure)
		} else if f.Func != 0 {
			h.markRef(uint64(f.Func), TagNative)
			h.markRef(uint64(f.PC), TagNative)
		} else {
			h.markRef(uint64(f.PC), TagThread)
		}
	}

	stack := h.wholeStack(t)
	if h.visit != nil {
		stack = stack[:h.LiveTop(t).Minus(t.Stack)]
	} else if !h.conservative {
		// Clearing the dead slots means that no slot ever refers to a freed object.
		top := h.LiveTop(t)
		if r == h.Root().Running {
			top = h.liveTop
		}
		clear(stack[top.Minus(t.Stack):])
		stack = stack[:top.Minus(t.Stack)]
	}
	h.markAll(stack)
}

func (h *Heap) noteCleared(t *Table) {
	if t.Watched {
		h.Cleared(h.TableRef(t))
	}
}

func (h *Heap) clearWeakValues(tables []*Table) {
	for _, t := range tables {
		array, nodes := h.Array(t), h.nodes(t)
		for i, v := range array {
			if !h.Survives(v) {
				array[i] = Value{}
				h.noteCleared(t)
			}
		}
		for i := range nodes {
			if n := &nodes[i]; !h.Survives(n.Value()) {
				n.SetValue(Value{})
				h.dropKey(n)
				h.noteCleared(t)
			}
		}
	}
}

func (h *Heap) clearWeakKeys() {
	for _, t := range h.weakKeys {
		nodes := h.nodes(t)
		for i := range nodes {
			switch n := &nodes[i]; {
			case n.Tag == uint8(TagNil):
			case n.KeyValue().IsString():
				h.mark(n.KeyValue()) // only now, so that it goes with a value that was cleared
			case !h.Survives(n.KeyValue()):
				n.SetValue(Value{})
				h.dropKey(n)
				h.noteCleared(t)
			}
		}
	}
}
