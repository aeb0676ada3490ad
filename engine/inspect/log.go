package inspect

// This file stores the gate's log. A typical Op takes a few bytes: its kind, a bit for each field
// that is set, and those fields. Blocks are linked forwards only, so old ones go with their checkpoints.

import (
	"encoding/binary"

	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

const (
	blockSize = 64 << 10
	// hostSize is charged for each Go value in the log, whose real size is not known.
	hostSize = 64
)

const (
	hasThread = 1 << iota
	hasA
	hasB
	hasX
	hasY
	hasZ
	hasText
	hasHost

	protectBit = 0x80 // in the kind
)

type block struct {
	data  []byte
	hosts []any
	next  *block
}

// A cursor is a place in the log, for writing or for reading.
type cursor struct {
	block        *block
	offset, host int
	thread       heap.ThreadRef // of the previous Op
	size         int64          // of the log before this place
}

func (c *cursor) write(op *vm.Op) {
	if len(c.block.data) >= blockSize {
		c.block.next = &block{data: make([]byte, 0, blockSize+256)}
		c.block, c.offset, c.host = c.block.next, 0, 0
	}
	b := append(c.block.data, byte(op.Kind), 0)
	var fields byte
	if op.Protect {
		b[c.offset] |= protectBit
	}
	if op.Thread != c.thread {
		fields, b, c.thread = hasThread, binary.AppendUvarint(b, uint64(op.Thread)), op.Thread
	}
	for i, n := range [...]int{op.A, op.B} {
		if n != 0 {
			fields, b = fields|hasA<<i, binary.AppendVarint(b, int64(n))
		}
	}
	for i, v := range [...]heap.Value{op.X, op.Y, op.Z} {
		if v != (heap.Value{}) {
			fields, b = fields|hasX<<i, binary.AppendUvarint(append(b, byte(v.Tag)), v.Bits)
		}
	}
	if op.Text != "" {
		fields, b = fields|hasText, append(binary.AppendUvarint(b, uint64(len(op.Text))), op.Text...)
	}
	if op.Host != nil {
		fields, c.block.hosts = fields|hasHost, append(c.block.hosts, op.Host)
		c.host++
		c.size += hostSize
	}
	b[c.offset+1] = fields
	c.size += int64(len(b) - c.offset)
	c.block.data, c.offset = b, len(b)
}

func (c *cursor) read() (op vm.Op, ok bool) {
	if c.offset == len(c.block.data) {
		if c.block.next == nil {
			return op, false
		}
		c.block, c.offset, c.host = c.block.next, 0, 0
	}
	b := c.block.data[c.offset:]
	op.Kind, op.Protect = vm.OpKind(b[0]&^protectBit), b[0]&protectBit != 0
	fields, b := b[1], b[2:]
	unsigned := func() uint64 {
		n, size := binary.Uvarint(b)
		b = b[size:]
		return n
	}
	if fields&hasThread != 0 {
		c.thread = heap.ThreadRef(unsigned())
	}
	op.Thread = c.thread
	for i, n := range [...]*int{&op.A, &op.B} {
		if fields&(hasA<<i) != 0 {
			value, size := binary.Varint(b)
			*n, b = int(value), b[size:]
		}
	}
	for i, v := range [...]*heap.Value{&op.X, &op.Y, &op.Z} {
		if fields&(hasX<<i) != 0 {
			v.Tag, b = heap.Tag(b[0]), b[1:]
			v.Bits = unsigned()
		}
	}
	if fields&hasText != 0 {
		n := unsigned()
		op.Text, b = heap.View(b[:n]), b[n:]
	}
	if fields&hasHost != 0 {
		op.Host = c.block.hosts[c.host]
		c.host++
		c.size += hostSize
	}
	end := len(c.block.data) - len(b)
	c.size += int64(end - c.offset)
	c.offset = end
	return op, true
}
