package lines_test

// This file holds what luadbg did with a script against what its instrumented copy reported.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// mayLackCode matches the statements for which Lua may emit nothing: locals that are constant or set to nil,
// a variable that is assigned to itself, and conditions that are made of literals.
var mayLackCode = regexp.MustCompile(`^(local [\w ,]+|(local )?[\w ,]+= (nil |[(,)] )+|local \w+ < const > = .*|x = [( ]*x [) ]*|` +
	`(if|elseif|while|until) ((not|and|or|true|false|nil|\d+|'text'|[()]) )+(then |do )?)$`)

type judge struct {
	*script
	*outcome
	reached []*mark
	runs    map[*mark]int
	starts  map[int][]*mark // the statements and function ends that start on each line
	tosses  map[int][]*mark
	stopsAt map[int]int
}

func newJudge(s *script, reached []*mark, o *outcome) *judge {
	j := &judge{s, o, reached, map[*mark]int{}, map[int][]*mark{}, map[int][]*mark{}, map[int]int{}}
	for _, m := range reached {
		j.runs[m]++
	}
	for _, m := range s.marks {
		if m.kind == coinToss {
			j.tosses[m.line] = append(j.tosses[m.line], m)
		} else {
			j.starts[m.line] = append(j.starts[m.line], m)
		}
	}
	for _, line := range o.stops {
		j.stopsAt[line]++
	}
	return j
}

func (j *judge) faults() (faults []string) {
	for i, text := range strings.Split(j.text, "\n") {
		if fault := j.faultOn(i + 1); fault != "" {
			faults = append(faults, fmt.Sprintf("%s:%d: %s: %s (%s)", j.name, i+1, text, fault, j.breakpoints[i+1].Message))
		}
	}
	if fault := j.faultInOrder(); len(faults) == 0 && fault != "" {
		faults = append(faults, j.name+": "+fault)
	}
	return faults
}

var refusal = regexp.MustCompile(`cannot run|no code`)

func (j *judge) isRefused(line int) bool {
	return !j.breakpoints[line].Verified && refusal.MatchString(j.breakpoints[line].Message)
}

func (j *judge) isBound(line int) bool { return !j.isRefused(line) && j.breakpoints[line].Line == line }

func (j *judge) faultOn(line int) string {
	if j.isBound(line) {
		return j.faultOfBound(line)
	}
	if _, listed := j.coverage[line]; listed {
		return "coverage lists a line that takes no breakpoint"
	}
	for _, m := range j.starts[line] {
		if j.runs[m] > 0 && !mayLackCode.MatchString(m.words) {
			return "it runs, and takes no breakpoint"
		}
	}
	if j.isRefused(line) {
		return j.faultOfRefused(line)
	}
	return j.faultOfMoved(line)
}

// around returns the statements that have started on an earlier line and go on to this one.
func (j *judge) around(line int) []*mark {
	return slices.DeleteFunc(slices.Clone(j.marks), func(m *mark) bool { return m.line >= line || m.last < line })
}

// soleStatement returns the statement or function end that has a line to itself, or nil.
func (j *judge) soleStatement(line int) *mark {
	if len(j.starts[line]) != 1 {
		return nil
	}
	m := j.starts[line][0]
	if m.kind == functionEnd {
		isCode := func(t token) bool { return t.line == line && t.text != "end" && !strings.Contains(")},;", t.text) }
		if slices.ContainsFunc(j.tokens, isCode) {
			return nil
		}
		return m
	}
	shares := func(outer *mark) bool { return outer.last == line || outer.block == m.block || m.block.first == line }
	if slices.ContainsFunc(j.around(line), shares) || j.endsScript(line) {
		return nil
	}
	return m
}

// endsScript reports whether a line has an "end" that is the last word, which the main chunk takes for its own.
func (j *judge) endsScript(line int) bool {
	last := j.tokens[len(j.tokens)-1]
	return last.line == line && last.text == "end"
}

func (j *judge) faultOfBound(line int) string {
	stops := j.stopsAt[line]
	count, listed := j.coverage[line]
	if !listed {
		count = stops
	}
	if stops != min(count, maxLogged) {
		return fmt.Sprintf("%d stops, and coverage counts %d", stops, count)
	}

	least, most := 0, 0
	for _, m := range slices.Concat(j.starts[line], j.tosses[line]) {
		if m.kind != functionEnd && !mayLackCode.MatchString(m.words) {
			if !listed && (j.runs[m] > 0 || m == j.soleStatement(line)) {
				return "coverage leaves it out"
			}
			least = max(least, min(j.runs[m], 1))
		}
	}
	if starts := j.starts[line]; len(starts) > 0 && !mayLackCode.MatchString(starts[0].words) && j.soleStatement(line) != nil {
		least = j.runs[starts[0]]
	}
	if len(j.starts[line]) == 0 {
		for _, m := range j.tosses[line] {
			least = max(least, j.runs[m])
		}
	}
	for _, m := range slices.Concat(j.starts[line], j.around(line)) {
		most += j.runs[m]
	}
	if m := j.soleStatement(line); m != nil {
		most = j.runs[m]
	}
	if j.endsScript(line) && !listed {
		most++
	}
	if !listed {
		least = min(least, maxLogged)
	}
	if count < least || count > most {
		return fmt.Sprintf("%d stops, want %d to %d", count, least, most)
	}
	return ""
}

// blockAround returns the innermost block that has all of a line.
func (j *judge) blockAround(line int) (inner *block) {
	for _, b := range j.blocks {
		if b.first < line && line < b.last {
			inner = b
		}
	}
	return inner
}

var cannotRun = regexp.MustCompile(`line (\d+) cannot run`)

func (j *judge) faultOfRefused(line int) string {
	if j.stopsAt[line] > 0 {
		return "it is refused, and stops"
	}
	var dead int
	if _, err := fmt.Sscanf(cannotRun.FindString(j.breakpoints[line].Message), "line %d", &dead); err == nil {
		for _, m := range j.starts[dead] {
			if j.runs[m] > 0 && !mayLackCode.MatchString(m.words) && !j.isBound(dead) {
				return fmt.Sprintf("line %d does run", dead)
			}
		}
		return ""
	}
	for _, m := range j.starts[line] {
		if m.kind == statement && !mayLackCode.MatchString(m.words) {
			return "it has code"
		}
	}
	return ""
}

func (j *judge) faultOfMoved(line int) string {
	to, home := j.breakpoints[line].Line, j.blockAround(line)
	switch {
	case !j.isBound(to) || j.stopsAt[line] != j.stopsAt[to]:
		return fmt.Sprintf("%d stops, and %d on line %d", j.stopsAt[line], j.stopsAt[to], to)
	case to < home.first || to > home.last:
		return "it has left its block"
	}
	return ""
}

// faultInOrder compares the order of the stops on the lines that have one statement.
func (j *judge) faultInOrder() string {
	compared := map[int]bool{}
	for line := range j.starts {
		m := j.soleStatement(line)
		compared[line] = m != nil && j.isBound(line) && !mayLackCode.MatchString(m.words)
	}
	var want []int
	seen := map[int]int{}
	for _, m := range j.reached {
		if m.kind != coinToss && compared[m.line] && seen[m.line] < maxLogged {
			seen[m.line]++
			want = append(want, m.line)
		}
	}
	got := slices.DeleteFunc(slices.Clone(j.stops), func(line int) bool { return !compared[line] })
	for i := range min(len(want), len(got)) {
		if got[i] != want[i] {
			return fmt.Sprintf("after %v, the stop is on line %d, want %d", got[max(i-5, 0):i], got[i], want[i])
		}
	}
	return ""
}
