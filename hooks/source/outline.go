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
	lines  []int   // those with code that can run, rising
	points []Point // by offset; made when a column is first asked for
	blocks *blocks // made when a line without code is first asked for
}

// A Point is the start of a statement or of a call.
type Point struct {
	Line     int
	Offset   int32
	Function FunctionKey
	PCs      []int // each run of it passes one of these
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

// LiveFunctions is Functions without those whose definitions cannot run.
func LiveFunctions(main *inspect.Proto) iter.Seq[*inspect.Proto] {
	return func(yield func(*inspect.Proto) bool) {
		for work := []*inspect.Proto{main}; len(work) > 0; work = work[1:] {
			p := work[0]
			if !yield(p) {
				return
			}
			for pc, i := range p.Code {
				if i.Op().MakesClosure() && p.Layout().Reachable[pc] {
					work = append(work, p.Protos[i.Bx()])
				}
			}
		}
	}
}

// LineStarts yields the lines and the instructions that breakpoints on some lines of a function trap.
func LineStarts(p *inspect.Proto, wanted func(line int) bool) iter.Seq2[int, int] {
	return func(yield func(line, pc int) bool) {
		for _, site := range p.Layout().Sites {
			if site.Opens && wanted(int(site.Line)) && !yield(int(site.Line), int(site.PC)) {
				return
			}
		}
	}
}

// NewOutline outlines the chunk of a main function. An Outline is not safe for concurrent use.
func NewOutline(main *inspect.Proto) *Outline {
	o := &Outline{Main: main}
	for p := range LiveFunctions(main) {
		for _, site := range p.Layout().Sites {
			if site.Opens {
				o.lines = append(o.lines, int(site.Line))
			}
		}
	}
	slices.Sort(o.lines)
	o.lines = slices.Compact(o.lines)
	return o
}

// CodeFrom returns the first line at or after a line that has code which can run, or 0.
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
	for p := range LiveFunctions(o.Main) {
		o.addSites(p)
		o.addCalls(p)
	}
	slices.SortStableFunc(o.points, func(a, b Point) int { return cmp.Compare(a.Offset, b.Offset) })
	o.points = slices.CompactFunc(o.points, func(a, b Point) bool { return a.Offset == b.Offset })
}

// addSites adds the statements of a function, and its end.
func (o *Outline) addSites(p *inspect.Proto) {
	added := map[int32]int{} // positions in o.points, by offset
	for _, site := range p.Layout().Sites {
		if site.Kind != inspect.StatementSite && site.Kind != inspect.EndSite {
			continue
		}
		n, known := added[site.Offset]
		if !known {
			n = len(o.points)
			added[site.Offset] = n
			o.points = append(o.points, Point{Line: int(site.Line), Offset: site.Offset, Function: KeyOf(p)})
		}
		o.points[n].PCs = append(o.points[n].PCs, int(site.PC))
	}
}

// addCalls adds the calls that do not begin with their statement's first instruction.
func (o *Outline) addCalls(p *inspect.Proto) {
	layout := p.Layout()
	first := map[int32]int{} // the first instruction of each expression, by its offset
	for pc, span := range p.Spans {
		if !layout.Reachable[pc] || !p.CanStopAt(pc) {
			continue
		}
		if _, seen := first[span.Start]; !seen {
			first[span.Start] = pc
		}
		if !IsCall(p, pc) {
			continue
		}
		start := first[span.Start]
		line, _ := p.Chunk.Position(span.Start)
		sites := layout.At(start)
		if line == p.ShownLine(start) && (len(sites) == 0 || sites[0].Kind == inspect.LineSite) {
			o.points = append(o.points, Point{line, span.Start, KeyOf(p), []int{start}})
		}
	}
}

// IsCall reports whether an instruction calls a function.
func IsCall(p *inspect.Proto, pc int) bool {
	return p.Code[pc].Op().IsCall()
}
