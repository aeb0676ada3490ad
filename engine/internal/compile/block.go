// This file opens and closes blocks, and matches gotos with labels. A break is a goto to the end of its loop.

package compile

import (
	"github.com/luadbg/luadbg/engine/internal/bytecode"
)

type block struct {
	firstVariable, firstLabel, firstGoto int

	named        int // the registers of the locals outside it
	isLoop       bool
	needsClose   bool // it has a captured or to-be-closed local
	closesValues bool // it or a block around it has a to-be-closed local, which rules out tail calls
}

// loopEnd is the name of the label that a break goes to.
const loopEnd wordID = -1

type label struct {
	name     wordID
	line, pc int
	inScope  int // the first variable that is out of scope there
	named    int
}

// A pendingGoto waits for a label further on. As blocks end, it moves out of them.
type pendingGoto struct {
	name       wordID
	line       int
	jumps      jumpList
	inScope    int
	named      int
	needsClose bool // it leaves the scope of a captured or to-be-closed local
}

func (c *compiler) BeginBlock() { c.openBlock(false) }
func (c *compiler) EndBlock()   { c.closeBlock() }

func (c *compiler) openBlock(isLoop bool) {
	f := c.fn
	c.blocks = append(c.blocks, block{
		firstVariable: f.inScope, firstLabel: len(c.labels), firstGoto: len(c.gotos),
		named: f.named, isLoop: isLoop,
		closesValues: len(c.blocks) > f.firstBlock && last(c.blocks).closesValues,
	})
}

func (c *compiler) markToBeClosed() {
	b := last(c.blocks)
	b.needsClose = true
	b.closesValues = true
	c.fn.needsClose = true
}

func (c *compiler) emitClose(register int) {
	c.emit(bytecode.ABC(bytecode.OpClose, register, 0, 0), c.parser.Last())
}

func (c *compiler) closeBlock() {
	f := c.fn
	b := last(c.blocks)
	outermost := len(c.blocks)-1 == f.firstBlock
	c.deactivate(b.firstVariable)
	breakCloses := b.isLoop && c.arrive(label{name: loopEnd, pc: f.here(), inScope: f.inScope})
	if breakCloses || b.needsClose && !outermost {
		c.emitClose(b.named)
	}
	f.free = b.named
	c.labels = c.labels[:b.firstLabel]

	for i := b.firstGoto; i < len(c.gotos); i++ {
		g := &c.gotos[i]
		switch {
		case outermost && g.name == loopEnd:
			c.failf("break outside loop at line %d", g.line)
		case outermost:
			c.failf("no visible label '%s' for <goto> at line %d", c.words.at(g.name).text, g.line)
		}
		g.needsClose = g.needsClose || b.needsClose && g.named > b.named
		g.inScope, g.named = b.firstVariable, b.named
	}
	c.blocks = c.blocks[:len(c.blocks)-1]
}

// arrive sends the current block's gotos for l to it, and reports whether any of them leaves locals to be closed.
func (c *compiler) arrive(l label) (needsClose bool) {
	first := last(c.blocks).firstGoto
	waiting := c.gotos[:first]
	for _, g := range c.gotos[first:] {
		if g.name != l.name {
			waiting = append(waiting, g)
			continue
		}
		if g.inScope < l.inScope {
			c.failf("<goto %s> at line %d jumps into the scope of local '%s'",
				c.words.at(g.name).text, g.line, c.nameOf(&c.variables[g.inScope]))
		}
		c.aim(g.jumps, l.pc)
		needsClose = needsClose || g.needsClose
	}
	c.gotos = waiting
	return needsClose
}

func (c *compiler) findLabel(name wordID) *label {
	for i := c.fn.firstLabel; i < len(c.labels); i++ {
		if c.labels[i].name == name {
			return &c.labels[i]
		}
	}
	return nil
}

func (c *compiler) Label(name string, line int, endsBlock bool) {
	f := c.fn
	l := label{name: c.words.intern(name), line: line, pc: f.here(), inScope: f.inScope, named: f.named}
	if other := c.findLabel(l.name); other != nil {
		c.failf("label '%s' already defined on line %d", name, other.line)
	}
	if endsBlock { // nothing after it can use the block's locals
		b := last(c.blocks)
		l.inScope, l.named = b.firstVariable, b.named
	}
	c.checkRoom(len(c.labels), maxListEntries, "labels/gotos")
	c.labels = append(c.labels, l)
	if c.arrive(l) {
		c.emitClose(f.named)
	}
}

func (c *compiler) Goto(name string, line int) {
	last(c.fn.statements).IsJump = true
	word := c.words.intern(name)
	l := c.findLabel(word)
	if l == nil {
		c.postpone(word, line, c.jump(c.parser.Statement()))
		return
	}
	if c.fn.named > l.named {
		c.emitClose(l.named)
	}
	c.aim(c.jump(c.parser.Statement()), l.pc)
}

func (c *compiler) Break(line int) {
	last(c.fn.statements).IsJump = true
	c.postpone(loopEnd, line, c.jump(c.parser.Statement()))
}

func (c *compiler) postpone(name wordID, line int, jumps jumpList) {
	c.checkRoom(len(c.gotos), maxListEntries, "labels/gotos")
	c.gotos = append(c.gotos, pendingGoto{name: name, line: line, jumps: jumps, inScope: c.fn.inScope, named: c.fn.named})
}
