package trace

// This file works out which instructions of a function to count, and how its figures follow from those.
//
// A line's count is how often a breakpoint on it would stop, so it is a sum over the sites that open the line.
// A way of a branch is an edge. A jump is counted itself, and the edge from the previous instruction is what remains
// of its target's count. No count is carried along straight code, as an error or a yield may end it anywhere.

import "github.com/luadbg/luadbg/engine/inspect"

// A term is the count of an instruction, to add or to subtract.
type term struct {
	pc       int
	negative bool
}

type sum []term

func (s sum) minus(other sum) sum {
	s = append(sum(nil), s...)
	for _, t := range other {
		t.negative = !t.negative
		s = append(s, t)
	}
	return s
}

// of takes the count of each instruction, or none for all zero.
func (s sum) of(counts []uint64) (total int64) {
	if counts == nil {
		return 0
	}
	for _, t := range s {
		if t.negative {
			total -= int64(counts[t.pc])
		} else {
			total += int64(counts[t.pc])
		}
	}
	return total
}

// A branch is a choice between two ways.
type branch struct {
	line int
	ways [2]sum
	// If it is foregone, only a metamethod can make it go the rare way.
	foregone bool
	rare     int
}

type plan struct {
	calls    sum
	lines    map[int]sum  // every line that can be reached
	onlyEnds map[int]bool // those of them that have just the function's "end"
	branches []branch

	definitions map[*inspect.Proto]int // the line that makes each nested function
}

func planOf(p *inspect.Proto) plan {
	layout := p.Layout()
	jumpsTo := map[int]sum{} // only jumps whose own count says how often they were taken
	for pc, i := range p.Code {
		if layout.Reachable[pc] && i.Op().AlwaysJumps() {
			target := p.Successors(pc)[0]
			jumpsTo[target] = append(jumpsTo[target], term{pc: pc})
		}
	}
	rest := func(pc int) sum { return sum{{pc: pc}}.minus(jumpsTo[pc]) }

	result := plan{calls: rest(p.FirstPC()), lines: map[int]sum{}, onlyEnds: map[int]bool{}, definitions: map[*inspect.Proto]int{}}
	for _, site := range layout.Sites {
		if line := int(site.Line); site.Opens {
			result.lines[line] = append(result.lines[line], term{pc: int(site.PC)})
			if site.Kind == inspect.EndSite {
				result.onlyEnds[line] = true
			}
		}
	}
	for pc, i := range p.Code {
		var b branch
		switch op, next := i.Op(), p.Successors(pc); {
		case !layout.Reachable[pc]:
			continue
		case op.MakesClosure():
			site, _ := p.Governing(pc)
			result.definitions[p.Protos[i.Bx()]] = int(site.Line)
			continue
		case op.IsTest() && layout.Verdicts[pc].Certainty != inspect.CertainTest:
			verdict := layout.Verdicts[pc]
			b = branch{ways: [2]sum{rest(pc + 2), {{pc: pc + 1}}}, foregone: verdict.Certainty != inspect.OpenTest}
			if !verdict.Jumps {
				b.rare = 1
			}
		case op.RepeatsFor():
			b = branch{ways: [2]sum{rest(next[1]), rest(next[0])}}
		default:
			continue
		}
		site, _ := p.Governing(pc)
		b.line = int(site.Line)
		result.branches = append(result.branches, b)
	}
	return result
}
