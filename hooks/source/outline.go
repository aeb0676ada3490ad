package source

// This file finds the places in a chunk that can take a breakpoint.

import (
	"cmp"
	"iter"
	"slices"

	"github.com/luadbg/luadbg/engine/inspect"
)

// An Outline is what a chunk's code offers to breakpoints.
type Outline struct {
	Main   *inspect.Proto
	lines  []int   // those with code, rising
	points []Point // by line and offset; made when a column is first asked for
}

// A Point is the start of a statement or of a call.
type Point struct {
	Line     int
	Offset   int32
	Function FunctionKey
	PC       int
}

// A FunctionKey is the same for a function in every compilation of one text.
type FunctionKey struct {
	line, size int
	end        int32
}

// KeyOf returns the key of a function.
func KeyOf(p *inspect.Proto) FunctionKey {
	key := FunctionKey{line: p.LineDefined, size: len(p.Code)}
	if p.Spans != nil {
		key.end = p.Spans[len(p.Spans)-1].End
	}
	return key
}

// Functions yields a function and all that are nested in it.
func Functions(main *inspect.Proto) iter.Seq[*inspect.Proto] {
	return func(yield func(*inspect.Proto) bool) {
		for work := []*inspect.Proto{main}; len(work) > 0; work = work[1:] {
			if !yield(work[0]) {
				return
			}
			work = append(work, work[0].Protos...)
		}
	}
}

// takesLineBreakpoint leaves out the making of a closure, which Lua puts on the line of its "end".
// A breakpoint there is meant for the function's return.
func takesLineBreakpoint(p *inspect.Proto, pc int) bool {
	if i := p.Code[pc]; i.Op() == inspect.OpClosure && p.Protos[i.Bx()].LineDefined != p.Line(pc) {
		return false
	}
	return p.Line(pc) > 0 && inspect.CanStopAt(p, pc)
}

// LineStarts yields the instructions that breakpoints on some lines trap. That is a line's first, so that a statement
// that comes back to its line stops once; and the start of an alternative to it, as in a line that reads "a or b"
// after one that ends in "and".
func LineStarts(p *inspect.Proto, wanted func(line int) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		type extent struct{ first, reach int } // a line's first instruction, and the furthest that it leads to so far
		lines, enteredFrom := map[int]extent{}, map[int]int{}
		for pc := range p.Code {
			line := p.Line(pc)
			e, begun := lines[line]
			if wanted(line) && takesLineBreakpoint(p, pc) {
				from, jumpedTo := enteredFrom[pc]
				// The value of an earlier line's comparison is loaded at the end of the expression.
				alternative := jumpedTo && from < e.first && e.reach > pc && !isBoolean(p, pc)
				if (!begun || alternative) && !yield(pc) {
					return
				}
				if !begun {
					e.first, begun = pc, true
				}
			}
			for _, next := range p.Successors(pc) {
				if _, known := enteredFrom[next]; !known && next > pc+1 {
					enteredFrom[next] = pc
				}
				e.reach = max(e.reach, next)
			}
			if begun {
				lines[line] = e
			}
		}
	}
}

func isBoolean(p *inspect.Proto, pc int) bool {
	return p.Code[pc].Op() == inspect.OpLFalseSkip || p.Code[pc-1].Op() == inspect.OpLFalseSkip
}

// NewOutline outlines the chunk of a main function. An Outline is not safe for concurrent use.
func NewOutline(main *inspect.Proto) *Outline {
	o := &Outline{Main: main}
	for p := range Functions(main) {
		for pc := range p.Code {
			if line := p.Line(pc); takesLineBreakpoint(p, pc) && (len(o.lines) == 0 || o.lines[len(o.lines)-1] != line) {
				o.lines = append(o.lines, line)
			}
		}
	}
	slices.Sort(o.lines)
	o.lines = slices.Compact(o.lines)
	return o
}

// CodeFrom returns the first line with code at or after a line, or 0.
func (o *Outline) CodeFrom(line int) int {
	if i, _ := slices.BinarySearch(o.lines, line); i < len(o.lines) {
		return o.lines[i]
	}
	return 0
}

// PointsIn returns the points from one line to another.
func (o *Outline) PointsIn(first, last int) []Point {
	if o.points == nil && o.Main.Spans != nil {
		o.findPoints()
	}
	from, _ := slices.BinarySearchFunc(o.points, first, func(p Point, line int) int { return cmp.Compare(p.Line, line) })
	to := from
	for to < len(o.points) && o.points[to].Line <= last {
		to++
	}
	return o.points[from:to]
}

func (o *Outline) findPoints() {
	starts := statementStarts(o.Main.Chunk.Text)
	for p := range Functions(o.Main) {
		first := map[int32]int{} // the first instruction of each expression and statement, by its offset
		taken := map[int]bool{}
		add := func(offset int32, pc int) {
			if line, _ := p.Chunk.Position(offset); line == p.Line(pc) && !taken[pc] {
				o.points, taken[pc] = append(o.points, Point{line, offset, KeyOf(p), pc}), true
			}
		}
		for pc, span := range p.Spans {
			if !takesLineBreakpoint(p, pc) {
				continue
			}
			if i, _ := slices.BinarySearch(starts, span.Start+1); i > 0 {
				if _, seen := first[starts[i-1]]; !seen {
					first[starts[i-1]] = pc
					add(starts[i-1], pc)
				}
			}
			if _, seen := first[span.Start]; !seen {
				first[span.Start] = pc
			}
			if IsCall(p, pc) {
				add(span.Start, first[span.Start])
			}
		}
	}
	slices.SortStableFunc(o.points, func(a, b Point) int { return cmp.Compare(a.Offset, b.Offset) })
	o.points = slices.CompactFunc(o.points, func(a, b Point) bool { return a.Offset == b.Offset })
}

// IsCall reports whether an instruction calls a function.
func IsCall(p *inspect.Proto, pc int) bool {
	return p.Code[pc].Op() == inspect.OpCall || p.Code[pc].Op() == inspect.OpTailCall
}

// statementStarts needs no parser: a statement starts at a keyword of its own, or with a name where no operand is due.
func statementStarts(text string) []int32 {
	var starts []int32
	complete := true // no operand is due
	for token := range inspect.Tokens(text) {
		if token.Kind == inspect.CommentToken {
			continue
		}
		word := text[token.Start:token.End]
		switch word {
		case "local", "return", "if", "elseif", "while", "for", "until", "break", "goto", "end":
			starts = append(starts, int32(token.Start))
		default:
			if complete && (token.Kind == inspect.NameToken || word == "function") {
				starts = append(starts, int32(token.Start))
			}
		}
		switch word {
		case ")", "]", "}", ";", "::", "...", "end", "true", "false", "nil", "then", "do", "else", "repeat", "break":
			complete = true
		default:
			complete = token.Kind != inspect.KeywordToken && token.Kind != inspect.OperatorToken
		}
	}
	return starts
}
