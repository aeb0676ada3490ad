package vm

// This file has the fast loop's handlers for tables. See fast.go for the rules.

import "github.com/luadbg/luadbg/engine/internal/heap"

// maxInherit is the number of __index tables that the loop follows.
const maxInherit = 16

func (l *fastLoop) self() exit {
	object := l.rb()
	*after(l.ra(), 1) = *object
	return l.getField(object, l.kc().Bits)
}

func (l *fastLoop) getTable() exit {
	object, key := l.rb(), l.rc()
	if key.Tag == heap.TagInt {
		return l.getInt(object, key.Bits)
	}
	if key.Tag == heap.TagShort {
		return l.getField(object, key.Bits)
	}
	if key.Tag < heap.TagTable || object.Tag != heap.TagTable {
		return l.slow()
	}
	t := l.mem.Table(*object)
	return l.getNode(t, l.mem.ScatterNode(t, *key).Find(key.Bits, key.Tag))
}

// getField does R[A] = object[key], for an interned string.
func (l *fastLoop) getField(object *heap.Value, key uint64) exit {
	if object.Tag != heap.TagTable {
		meta := l.mem.Metatable(*object)
		if !l.mem.MayHave(meta, heap.HintIndex) {
			return l.slow()
		}
		return l.inherit(meta, key)
	}
	t := l.mem.Table(*object)
	n := l.mem.FieldNode(t, key).Find(key, heap.TagShort)
	if present(n) {
		return l.result(n.Value())
	}
	return l.inherit(t.Meta, key)
}

// inherit looks for a field in the chain of __index tables that starts at a metatable.
func (l *fastLoop) inherit(meta heap.TableRef, key uint64) exit {
	for left := maxInherit; l.mem.MayHave(meta, heap.HintIndex); left-- {
		name := uint64(l.mem.Root().Names[heap.EventIndex])
		index := l.mem.FieldNode(l.mem.TableAt(meta), name).Find(name, heap.TagShort)
		if index == nil || index.Tag != uint8(heap.TagTable) || left == 0 {
			return l.slow()
		}
		t := l.mem.Table(index.Value())
		n := l.mem.FieldNode(t, key).Find(key, heap.TagShort)
		if present(n) {
			return l.result(n.Value())
		}
		meta = t.Meta
	}
	return l.result(heap.Value{})
}

// getInt does R[A] = object[key].
func (l *fastLoop) getInt(object *heap.Value, key uint64) exit {
	if object.Tag != heap.TagTable {
		return l.slow()
	}
	t := l.mem.Table(*object)
	if key-1 < uint64(t.Size) {
		element := l.mem.Element(t, key-1)
		if element.IsNil() {
			return l.getAbsent(t)
		}
		return l.result(*element)
	}
	if t.Nodes == heap.NoNodes {
		return l.getAbsent(t)
	}
	return l.getNode(t, l.mem.IntNode(t, key).Find(key, heap.TagInt))
}

// getNode ends a read of t that found the node n, which may be nil.
func (l *fastLoop) getNode(t *heap.Table, n *heap.Node) exit {
	if present(n) {
		return l.result(n.Value())
	}
	return l.getAbsent(t)
}

// getAbsent ends a read of a key that t does not have.
func (l *fastLoop) getAbsent(t *heap.Table) exit {
	if l.mem.MayHave(t.Meta, heap.HintIndex) {
		return l.slow()
	}
	return l.result(heap.Value{})
}

func (l *fastLoop) setTable() exit {
	object, key := l.ra(), l.rb()
	if key.Tag == heap.TagInt {
		return l.setInt(object, key.Bits)
	}
	if key.Tag == heap.TagShort {
		return l.setField(object, key.Bits)
	}
	if key.Tag < heap.TagTable || object.Tag != heap.TagTable {
		return l.slow()
	}
	t := l.mem.Table(*object)
	return l.setNode(t, l.mem.ScatterNode(t, *key).Find(key.Bits, key.Tag))
}

// setField does object[key] = RK[C], for an interned string.
func (l *fastLoop) setField(object *heap.Value, key uint64) exit {
	if object.Tag != heap.TagTable {
		return l.slow()
	}
	t := l.mem.Table(*object)
	n := l.mem.FieldNode(t, key).Find(key, heap.TagShort)
	if n != nil {
		return l.setNode(t, n)
	}
	return l.addField(t, key)
}

// addField is setField for a key that has no node. It handles only a key whose main node is free.
func (l *fastLoop) addField(t *heap.Table, key uint64) exit {
	if t.Watched || l.mem.MayHave(t.Meta, heap.HintNewIndex) {
		return l.slow()
	}
	value := l.rkc()
	if value.IsNil() {
		return l.next(0)
	}
	n := l.mem.FieldNode(t, key)
	if present(n) || t.Nodes == heap.NoNodes {
		return l.slow()
	}
	t.Hints |= l.mem.StringAt(heap.Ref(key)).Hint()
	n.Key = key
	n.KeyTag = uint8(heap.TagShort)
	n.SetValue(*value)
	return l.next(0)
}

// setInt does object[key] = RK[C].
func (l *fastLoop) setInt(object *heap.Value, key uint64) exit {
	if object.Tag != heap.TagTable {
		return l.slow()
	}
	t := l.mem.Table(*object)
	if key-1 < uint64(t.Size) {
		element := l.mem.Element(t, key-1)
		if t.Watched || l.mem.MayHave(t.Meta, heap.HintNewIndex) && element.IsNil() {
			return l.slow()
		}
		*element = *l.rkc()
		return l.next(0)
	}
	if t.Nodes == heap.NoNodes {
		return l.slow()
	}
	return l.setNode(t, l.mem.IntNode(t, key).Find(key, heap.TagInt))
}

// setNode ends a write to t that found the node n, which may be nil.
func (l *fastLoop) setNode(t *heap.Table, n *heap.Node) exit {
	if n == nil || t.Watched || !present(n) && l.mem.MayHave(t.Meta, heap.HintNewIndex) {
		return l.slow()
	}
	value := *l.rkc()
	n.SetValue(value)
	return l.next(0)
}

// newTable takes a block from a free list. See decodeNewTable for its operands.
func (l *fastLoop) newTable() exit {
	root := l.mem.Root()
	class := l.pc.C & 63
	bytes := heap.Ref(l.pc.C>>8) * heap.ValueSize
	r := root.Free[class]
	if r == 0 || root.Used+int64(bytes) > root.Threshold || root.NextBirth() == l.m.heap.Awaited || heap.Checking {
		return l.slow()
	}
	root.Free[class] = heap.Ref(*l.mem.Word(r))
	root.Used += int64(bytes)
	for s := r; s < r+bytes; s += heap.ValueSize {
		*l.mem.Slot(heap.Slot(s)) = heap.Value{}
	}
	t := l.mem.TableAt(heap.TableRef(r))
	root.Births++
	t.Birth = heap.Birth(root.Births)
	t.InitTable(r, uint32(l.pc.B&255), uint32(l.pc.B>>8))
	return l.resultAndSkip(heap.Value{Bits: uint64(r), Tag: heap.TagTable})
}

func (l *fastLoop) setList() exit {
	object := l.ra()
	if object.Tag != heap.TagTable {
		return l.slow()
	}
	t := l.mem.Table(*object)
	if uint32(l.pc.B+l.pc.C)/heap.ValueSize > t.Size || t.Watched {
		return l.slow()
	}
	for i := uint16(0); i < l.pc.B; i += heap.ValueSize {
		*l.mem.Slot(t.Array + heap.Slot(l.pc.C+i)) = *windowAt(object).at(i + heap.ValueSize)
	}
	return l.next(0)
}

func (l *fastLoop) length() exit {
	object := l.rb()
	if object.IsString() {
		return l.result(heap.Int(int64(l.mem.StringAt(heap.Ref(object.Bits)).Len)))
	}
	if object.Tag != heap.TagTable {
		return l.slow()
	}
	t := l.mem.Table(*object)
	if l.mem.MayHave(t.Meta, heap.HintLen) {
		return l.slow()
	}
	size := uint64(t.Size)
	if size == 0 || !l.mem.Element(t, size-1).IsNil() {
		if t.Nodes != heap.NoNodes && present(l.mem.IntNode(t, size+1).Find(size+1, heap.TagInt)) {
			return l.slow()
		}
		return l.result(heap.Int(int64(size)))
	}
	// The array ends in nil. Try the border that was found last, and the place after it.
	border := min(uint64(t.Border), size-1)
	if !l.mem.Element(t, border).IsNil() {
		border++
	}
	if border == 0 || l.mem.Element(t, border-1).IsNil() || !l.mem.Element(t, border).IsNil() {
		return l.slow()
	}
	t.Border = uint32(border)
	return l.result(heap.Int(int64(border)))
}
