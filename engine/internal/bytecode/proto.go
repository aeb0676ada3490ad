// Package bytecode describes compiled Lua functions: Lua 5.4's instruction set,
// the binary chunk format, and what can be learned from code without running it.
package bytecode

import "sync"

// A Proto is one compiled function. It is immutable once built, so States may share it.
type Proto struct {
	Code      []Instruction
	Constants []Constant
	Upvalues  []Upvalue
	Protos    []*Proto // nested functions, indexed by OpClosure

	NumParams int
	IsVararg  bool
	MaxStack  int // registers used

	Chunk           *Chunk // shared by all functions compiled together; never nil
	LineDefined     int    // 0 for a main chunk
	LastLineDefined int
	Lines           []int32 // one per instruction; nil when stripped
	Locals          []Local // in order of StartPC; nil when stripped
	LineAnchors     []int32 // rising pcs whose line a binary chunk gives in full, besides those where it must

	// The rest is known only for functions compiled from source.

	Name        string                 // as written where it is defined: "f", "M.f", "Class:method"; may be empty
	Spans       []Span                 // one per instruction: the expression or statement that it computes
	ConstLocals []ConstLocal           // <const> locals folded at compile time, those of enclosing functions included
	Uncaptured  func(name string) bool // reports whether name is a local of an enclosing function, in scope at the definition; nil for a main chunk
}

// A Chunk is the origin of a group of functions.
type Chunk struct {
	Name string // the chunk name: "@file", "=label" or the source itself; "=?" when stripped
	Text string // the source as compiled; empty for a binary chunk
	Main *Proto // if set, it lives as long as any of the chunk's functions

	indexOnce  sync.Once
	lineStarts []int32
}

// A Span is a range of bytes in Chunk.Text, end excluded.
type Span struct{ Start, End int32 }

// A Local is a named register, live for StartPC <= pc < EndPC.
// The n-th local that is live at a pc occupies register n-1.
type Local struct {
	Name           string
	StartPC, EndPC int
}

// A ConstLocal is a <const> local that has no register, in scope for StartPC <= pc < EndPC.
type ConstLocal struct {
	Local
	Value Constant
	After int  // how many register locals were live at its declaration; settles shadowing
	Outer bool // declared by an enclosing function
}

// An Upvalue says where a closure finds one captured variable when it is created.
type Upvalue struct {
	Name    string // empty when stripped
	InStack bool   // a register of the enclosing function, rather than one of its upvalues
	Index   uint8
	Kind    uint8 // as in binary chunks: 0 regular, 1 const, 2 to-be-closed
}

// ConstantKind is the type of a Constant.
type ConstantKind uint8

// The types that a constant can have.
const (
	Nil ConstantKind = iota
	False
	True
	Integer
	Float
	String
)

// A Constant is a literal. Only the field that matches Kind is set.
type Constant struct {
	Kind  ConstantKind
	Int   int64
	Float float64
	Str   string
}
