// This file names functions after the variables and fields that their definitions are stored in.

package compile

import (
	"strings"

	"github.com/luadbg/luadbg/engine/internal/bytecode"
)

// maxName is the length beyond which a name is no use in a list of frames.
const maxName = 120

func (c *compiler) textOf(e *operand) string { return c.chunk.Text[e.span.Start:e.span.End] }

// nameValue gives e a name if it is a function expression. If it is a constructor, its functions learn their table's.
func (c *compiler) nameValue(e *operand, name string) {
	if e.closure == 0 && e.members == 0 || len(name) > maxName || strings.ContainsAny(name, "\r\n") {
		return
	}
	for _, p := range c.functionsIn(e) {
		switch {
		case e.closure != 0:
			p.Name = name
		case p.Table == "":
			p.Table = name
		case len(p.Table) <= maxName:
			p.Table = name + "." + p.Table
		}
	}
}

// functionsIn returns the function that e is, or those that it holds under names.
func (c *compiler) functionsIn(e *operand) []*bytecode.Proto {
	switch {
	case e.closure != 0:
		return c.fn.protos[e.closure-1 : e.closure]
	case e.members != 0:
		return c.members[e.members-1]
	}
	return nil
}
