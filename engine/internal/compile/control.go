// This file compiles if statements and loops.

package compile

import (
	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/syntax"
)

// A control is an open if statement or loop.
type control struct {
	failed jumpList // taken when the latest condition is false
	done   jumpList // from the end of each branch to the end of the if
	start  int      // where a loop repeats from; in a for loop, the instruction that prepares it

	statement int // the header of a while loop, in function.statements

	generic bool
	base    int // the first register of a for loop
	names   int
	header  syntax.Span
}

func (c *compiler) BeginIf() { c.controls = append(c.controls, control{}) }

func (c *compiler) Then() {
	last(c.controls).failed = c.exitWhen(c.pop(), whenFalse)
	c.openBlock(false)
}

// ThenBreak lets the condition's own jumps leave the loop.
func (c *compiler) ThenBreak(line int) {
	jumps := c.exitWhen(c.pop(), whenTrue)
	c.EndStatement()
	c.addBreakBy(jumps, line)
	c.openBlock(false)
	c.postpone(loopEnd, line, jumps)
}

func (c *compiler) AfterBreak() { last(c.controls).failed = c.jump(c.parser.Last()) }

func (c *compiler) EndBranch(skip bool) {
	s := last(c.controls)
	c.closeBlock()
	if skip {
		c.join(&s.done, c.jump(c.parser.Last()))
	}
	c.land(s.failed)
	s.failed = jumpList{}
}

func (c *compiler) EndIf() { c.land(pop(&c.controls).done) }

// loopCondition returns the jumps that are taken when it is false.
func (c *compiler) loopCondition() jumpList {
	e := c.pop()
	if e.kind == constant && e.value.kind == bytecode.Nil {
		e.value = boolLiteral(false)
	}
	return c.exitWhen(e, whenFalse)
}

func (c *compiler) BeginWhile() {
	c.controls = append(c.controls, control{start: c.fn.here(), statement: len(c.fn.statements) - 1})
}

func (c *compiler) WhileTest() {
	last(c.controls).failed = c.loopCondition()
	c.openBlock(true)
}

func (c *compiler) EndWhileBody() {
	f := c.fn
	s := last(c.controls)
	if f.pc() == s.start { // in "while true do end", the jump back is all that the header has
		f.statements[s.statement].EndPC++
	}
	c.aim(c.jump(c.parser.Last()), s.start)
}

func (c *compiler) EndWhile() {
	c.closeBlock()
	c.land(pop(&c.controls).failed)
}

func (c *compiler) BeginRepeat() {
	c.BeginWhile()
	c.openBlock(true)
	c.openBlock(false)
}

func (c *compiler) Until() {
	again := c.loopCondition()
	body := *last(c.blocks)
	c.closeBlock()
	if body.needsClose { // on the way back too
		leave := c.jump(c.parser.Last())
		c.land(again)
		c.emitClose(body.named)
		again = c.jump(c.parser.Last())
		c.land(leave)
	}
	c.aim(again, pop(&c.controls).start)
	c.closeBlock()
}

// hidden returns how many registers a for loop keeps its state in.
func (s *control) hidden() int {
	if s.generic {
		return 4
	}
	return 3
}

func (c *compiler) BeginFor(generic bool) {
	c.openBlock(true)
	c.controls = append(c.controls, control{generic: generic, base: c.fn.free})
	for range last(c.controls).hidden() {
		c.Declare("(for state)")
	}
}

func (c *compiler) ForBound() { c.toNext(c.pop()) }

func (c *compiler) ForValues(values int) {
	s := last(c.controls)
	s.header = c.parser.Statement()
	if s.generic {
		c.fitList(c.popList(values), s.hidden())
		c.markToBeClosed()
		c.need(3) // to call the iterator in
	} else if values == 2 {
		c.loadLiteral(integerLiteral(1), c.reserve(1), s.header)
	}
	c.activate(s.hidden())
}

func (c *compiler) BeginForBody() {
	s := last(c.controls)
	prepare := bytecode.OpForPrep
	if s.generic {
		prepare = bytecode.OpTForPrep
	}
	s.start = c.emit(bytecode.ABx(prepare, s.base, 0), s.header)
	s.names = len(c.variables) - c.fn.inScope
	c.openBlock(false)
	c.activate(s.names)
	c.reserve(s.names)
}

func (c *compiler) EndForBody(line int) {
	f := c.fn
	s := pop(&c.controls)
	c.closeBlock()
	prepare := f.at(s.start)
	*prepare = bytecode.ABx(prepare.Op(), s.base, f.here()-s.start-1)
	repeat := bytecode.OpForLoop
	if s.generic {
		c.emitOn(line, bytecode.ABC(bytecode.OpTForCall, s.base, 0, s.names), s.header)
		repeat = bytecode.OpTForLoop
	}
	back := f.pc() - s.start
	if back > bytecode.MaxBx {
		c.parser.FailNear("control structure too long")
	}
	c.emitOn(line, bytecode.ABx(repeat, s.base, back), s.header)
}

func (c *compiler) EndFor() { c.closeBlock() }
