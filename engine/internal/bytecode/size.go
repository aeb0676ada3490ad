package bytecode

// This file estimates the memory of compiled code, for whoever keeps it alive within a budget.

// Size estimates the bytes of a chunk's text and functions.
func (c *Chunk) Size() int64 {
	const perChunk = 1 << 10
	size := perChunk + len(c.Name) + len(c.Text)
	if c.Main != nil {
		size += c.Main.size()
	}
	return int64(size)
}

func (p *Proto) size() int {
	const (
		perFunction    = 512
		perInstruction = 24 // with its line and its span, and the room that their slices have left
		perConstant    = 48
		perVariable    = 64
	)
	size := perFunction + perInstruction*len(p.Code) + perVariable*(len(p.Locals)+len(p.Upvalues)+len(p.ConstLocals))
	for _, c := range p.Constants {
		size += perConstant + len(c.Str)
	}
	for _, child := range p.Protos {
		size += child.size()
	}
	return size
}
