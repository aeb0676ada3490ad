// Package breakpoint keeps the user's breakpoints of every kind in one numbered list, and tells the adapter of them.
package breakpoint

import (
	"github.com/luadbg/luadbg/tui/saved"
	"github.com/luadbg/luadbg/tui/source"
)

// A Breakpoint is on a line, an instruction, a function, a kind of error, or data.
type Breakpoint struct {
	saved.Breakpoint
	Number     int // the user's name for it
	Place      source.Place
	Expression string // of a data breakpoint
	DataID     string // the adapter's name for that

	// The adapter's last answer.
	ID       int
	Verified bool
	Message  string

	basis *source.File // the text that Place is counted in, if it could be read
}

// A kind says which request sets a breakpoint.
type kind uint8

const (
	onLine kind = iota
	onInstruction
	onFunction
	onError
	onData
)

// A group is the breakpoints that one request replaces.
type group struct {
	kind   kind
	source source.Key // of those on lines
}

func (b *Breakpoint) group() group {
	switch {
	case b.Function != "":
		return group{kind: onFunction}
	case b.Catch != "":
		return group{kind: onError}
	case b.DataID != "":
		return group{kind: onData}
	case b.Place.Address != "":
		return group{kind: onInstruction}
	}
	return group{kind: onLine, source: b.Place.Key()}
}

// OnLine reports whether the breakpoint is on a line of a source.
func (b *Breakpoint) OnLine() bool { return b.group().kind == onLine }

// outlastsRun is false for data, instructions and texts that only the adapter has. Their names are valid for one run.
func (b *Breakpoint) outlastsRun() bool {
	return b.DataID == "" && b.Place.Address == "" && b.Place.Source.SourceReference == 0
}

func (b *Breakpoint) sameTarget(other Breakpoint) bool {
	return b.group() == other.group() && b.Function == other.Function && b.Catch == other.Catch && b.DataID == other.DataID &&
		b.Place.Line == other.Place.Line && b.Place.Column == other.Place.Column && b.Place.Address == other.Place.Address
}
