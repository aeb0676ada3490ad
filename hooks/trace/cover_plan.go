package trace

// This file works out which instructions of a function to count, and how its figures follow from those.
//
// A line's count is the number of times that a line hook would be called for it: when control comes
// from another line, or jumps backwards. So it is a sum over the edges that lead to the line's instructions.
// A jump is counted itself, and the edge from the previous instruction is what remains of its target's count.
// No count is carried along straight code, as an error or a yield may end it anywhere.

import "github.com/luadbg/luadbg/engine/inspect"

// A term is a count to add or subtract: of an instruction, or of the entries into the loop that it prepares.
type term struct {
	pc       int
	entries  bool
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

// A branch is a choice between two ways.
type branch struct {
	line int
	ways [2]sum
}

type plan struct {
	calls    sum
	lines    map[int]sum // every line with code that can be reached
	branches []branch
}

func planOf(p *inspect.Proto) plan {
	// Only jumps whose own count says how often they were taken.
	jumpsTo := map[int]sum{}
	entry, reachable := 0, make([]bool, len(p.Code))
	if p.IsVararg {
		entry = 1
	}
	for work := []int{entry}; len(work) > 0; {
		pc := work[len(work)-1]
		if work = work[:len(work)-1]; pc < 0 || reachable[pc] {
			continue
		}
		reachable[pc] = true
		next := p.Successors(pc)
		if op := p.Code[pc].Op(); op == inspect.OpJmp || op == inspect.OpLFalseSkip || op == inspect.OpTForPrep {
			jumpsTo[next[0]] = append(jumpsTo[next[0]], term{pc: pc})
		}
		work = append(work, next[:]...)
	}
	rest := func(pc int) sum { return sum{{pc: pc}}.minus(jumpsTo[pc]) }

	result := plan{calls: rest(entry), lines: map[int]sum{}}
	for pc := entry; pc < len(p.Code); pc++ {
		if !reachable[pc] {
			continue
		}
		line := p.Line(pc)
		switch op, next := p.Code[pc].Op(), p.Successors(pc); {
		case op.IsTest():
			result.branches = append(result.branches, branch{line, [2]sum{rest(pc + 2), {{pc: pc + 1}}}})
		case op == inspect.OpForLoop || op == inspect.OpTForLoop:
			result.branches = append(result.branches, branch{line, [2]sum{rest(next[1]), rest(next[0])}})
		}
		if !inspect.CanStopAt(p, pc) {
			continue
		}
		var starting, other sum
		for _, jump := range jumpsTo[pc] {
			if p.Code[jump.pc].Op() != inspect.OpTForPrep && (jump.pc >= pc || p.Line(seenAs(p, jump.pc)) != line) {
				starting = append(starting, jump)
			} else {
				other = append(other, jump)
			}
		}
		switch before := seenAs(p, pc-1); {
		case pc == entry || p.Line(before) != line || p.Code[before].Op() == inspect.OpTForPrep:
			starting = sum{{pc: pc}}.minus(other)
		case p.Code[before].Op() == inspect.OpForPrep: // a loop's body that starts on the loop's line
			starting = sum{{pc: pc}}.minus(append(other, term{pc: before, entries: true}))
		}
		result.lines[line] = append(result.lines[line], starting...)
	}
	return result
}

// seenAs returns the instruction that a hook sees of the one at pc, which may only complete it.
func seenAs(p *inspect.Proto, pc int) int {
	for pc > 0 && !inspect.CanStopAt(p, pc) {
		pc--
	}
	return pc
}

// terms visits every term of the plan.
func (pl plan) terms(visit func(term)) {
	sums := []sum{pl.calls}
	for _, s := range pl.lines {
		sums = append(sums, s)
	}
	for _, b := range pl.branches {
		sums = append(sums, b.ways[:]...)
	}
	for _, s := range sums {
		for _, t := range s {
			visit(t)
		}
	}
}
