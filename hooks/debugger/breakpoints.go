package debugger

// This file is the table of breakpoints: what the user wishes, apart from any State.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/host"
	"github.com/luadbg/luadbg/hooks/source"
)

// A Spec is a wish to stop. Which of its first fields count depends on the method that it is given to.
type Spec struct {
	Line, Column int
	Name         string // of a function, an error filter, or a variable from Stop.Watchable
	Address      Address

	Condition    string // a Lua expression, "in NAME" for some of a host's States, or "in NAME and EXPRESSION"
	HitCondition string // such as "3", ">=3" or "%3"; counts the hits whose Condition holds
	LogMessage   string // printed instead of stopping, with each {expression} replaced

	// ID, if not 0, is the number that the breakpoint had in an earlier run.
	ID int
}

type kind uint8

const (
	onLine kind = iota
	onFunction
	onInstruction
	onData
	onError
	onArrival // the place of a Stop.RunTo
)

// A group is the breakpoints that are replaced together.
type group struct {
	kind   kind
	source *Source
}

// A Breakpoint is a Spec that the Debugger has taken.
type Breakpoint struct {
	Spec
	d      *Debugger
	kind   kind
	source *Source
	states *host.Pattern // nil for all
	rule   hitRule
	hits   atomic.Int64
	fault  error // in the Spec itself

	proto *inspect.Proto // with pc, the instruction at Address
	pc    int
	datum *datum

	// These change under d.mu.
	status  Status
	point   *source.Point // if it is on a column
	expired bool          // its variable is gone, except in the past
}

// A Status says whether and where a breakpoint is bound.
type Status struct {
	Verified bool
	Pending  bool // it may yet bind
	Message  string
	Location Location
}

// Status returns the breakpoint's status now.
func (b *Breakpoint) Status() Status {
	b.d.mu.Lock()
	defer b.d.mu.Unlock()
	return b.status
}

// SetLineBreakpoints replaces those of a source.
func (d *Debugger) SetLineBreakpoints(source *Source, specs []Spec) []*Breakpoint {
	return d.replace(group{onLine, source}, specs)
}

// SetFunctionBreakpoints replaces those on functions, named as in "f", "M.f" or "Class:method".
func (d *Debugger) SetFunctionBreakpoints(specs []Spec) []*Breakpoint {
	return d.replace(group{kind: onFunction}, specs)
}

// SetInstructionBreakpoints replaces those on addresses.
func (d *Debugger) SetInstructionBreakpoints(specs []Spec) []*Breakpoint {
	return d.replace(group{kind: onInstruction}, specs)
}

// SetDataBreakpoints replaces those on variables and fields.
func (d *Debugger) SetDataBreakpoints(specs []Spec) []*Breakpoint {
	return d.replace(group{kind: onData}, specs)
}

// SetErrorFilters chooses among Uncaught, Caught and Coroutine. A condition finds the error in "err".
func (d *Debugger) SetErrorFilters(specs []Spec) []*Breakpoint {
	return d.replace(group{kind: onError}, specs)
}

// replace keeps the number and the hit count of a breakpoint whose wish is unchanged.
func (d *Debugger) replace(g group, specs []Spec) []*Breakpoint {
	d.mu.Lock()
	defer d.mu.Unlock()
	old := map[Spec]*Breakpoint{}
	for _, b := range d.breakpoints[g] {
		wish := b.Spec
		wish.ID = 0
		old[wish] = b
		if g.kind == onLine { // an editor sends a moved breakpoint back at its new place
			wish.Line = b.status.Location.Line
			if _, taken := old[wish]; !taken {
				old[wish] = b
			}
		}
	}
	var unreadable error
	if g.source != nil && len(specs) > 0 {
		unreadable = g.source.read()
	}
	list, kept := make([]*Breakpoint, len(specs)), map[*Breakpoint]bool{}
	for i, spec := range specs {
		b := d.newBreakpoint(g, spec)
		if was := old[spec]; was != nil && was.ID != 0 && !kept[was] {
			if kept[was] = true; g.kind == onLine && was.Line != spec.Line {
				b.ID = was.ID
				b.hits.Store(was.hits.Load())
			} else {
				b = was
			}
		}
		if b.ID == 0 {
			b.ID = d.lastID + 1
		}
		d.lastID = max(d.lastID, b.ID)
		list[i], b.status = b, b.resolve(unreadable)
	}
	if d.breakpoints[g] = list; len(list) == 0 {
		delete(d.breakpoints, g)
	}
	d.publish()
	return list
}

// publish has every State bound afresh before it runs further. It requires d.mu.
func (d *Debugger) publish() {
	d.version.Add(1)
	for _, t := range d.targets {
		t.state.Post(t.sync)
	}
}

func (d *Debugger) newBreakpoint(g group, spec Spec) *Breakpoint {
	b := &Breakpoint{Spec: spec, d: d, kind: g.kind, source: g.source}
	b.states, _ = splitCondition(spec.Condition)
	var badCount, badPlace error
	b.rule, badCount = parseHitRule(spec.HitCondition)
	switch g.kind {
	case onInstruction:
		b.proto, b.pc, badPlace = d.stoppableAt(spec.Address)
	case onData:
		b.datum, badPlace = d.datumNamed(spec.Name)
	case onFunction:
		if !functionName.MatchString(strings.TrimSpace(spec.Name)) {
			badPlace = errors.New("a function is named as in f, M.f or Class:method")
		}
	case onError:
		if spec.Name != Uncaught && spec.Name != Caught && spec.Name != Coroutine {
			badPlace = fmt.Errorf("there is no filter %q", spec.Name)
		}
	}
	_, badCode := compileActions(b)
	b.fault = errors.Join(badPlace, badCount, badCode)
	return b
}

// resolve requires d.mu.
func (b *Breakpoint) resolve(unreadable error) Status {
	switch {
	case b.fault != nil:
		return Status{Message: b.fault.Error()}
	case b.expired:
		return Status{Message: fmt.Sprintf("'%s' no longer exists", b.datum.label)}
	case unreadable != nil && errors.Is(unreadable, fs.ErrNotExist) && b.d.catalog.mapped.cover(b.source.file):
		return Status{Pending: true, Message: "it will bind when the file is loaded"} // which a host may have built in
	case unreadable != nil:
		return Status{Message: unreadable.Error()}
	case b.source != nil:
		return b.resolveLine()
	case b.kind == onFunction && !b.status.Verified:
		return b.d.findDefinition(b)
	case b.kind == onFunction:
		return b.status
	}
	return Status{Verified: true}
}

func (b *Breakpoint) resolveLine() Status {
	s, o := b.source, b.source.outlined()
	if o == nil {
		return Status{Message: "this chunk has no text"}
	}
	line := o.CodeFrom(b.Line)
	if line == 0 || b.Line < 1 {
		return Status{Message: fmt.Sprintf("there is no code at or after line %d", b.Line)}
	}
	status := Status{Verified: s.loaded || s.expected, Location: Location{Source: s, Line: line}}
	var notes []string
	b.point = nil
	if line != b.Line {
		notes = append(notes, fmt.Sprintf("moved from line %d to the next code, on line %d", b.Line, line))
	} else if b.Column > 0 {
		points := o.PointsIn(line, line)
		column := func(i int) int { _, column := position(o.Main.Chunk, points[i].Offset); return column }
		if len(points) > 0 {
			i := max(sort.Search(len(points), func(i int) bool { return column(i) > b.Column })-1, 0)
			b.point, status.Location.Column = &points[i], column(i)
		}
	}
	if status.Pending = !status.Verified; status.Pending {
		notes = append(notes, "it will bind when the file is loaded")
	}
	if s.changedOnDisk() {
		notes = append(notes, "the file "+changedNote)
	}
	status.Message = strings.Join(notes, "; ")
	return status
}

// A hitRule says which hits, counted from 1, stop the program.
type hitRule struct {
	operator string // empty for all
	n        int64
}

var hitSyntax = regexp.MustCompile(`^\s*(==|=|>=|<=|>|<|%)?\s*(\d+)\s*$`)

func parseHitRule(text string) (hitRule, error) {
	if strings.TrimSpace(text) == "" {
		return hitRule{}, nil
	}
	if parts := hitSyntax.FindStringSubmatch(text); parts != nil {
		if n, err := strconv.ParseInt(parts[2], 10, 64); err == nil && (n > 0 || strings.HasPrefix(parts[1], ">")) {
			return hitRule{cmp.Or(parts[1], "=="), n}, nil
		}
	}
	return hitRule{}, fmt.Errorf("the hit count %q is not like 3, >=3 or %%3", text)
}

func (r hitRule) allows(hit int64) bool {
	switch r.operator {
	case "":
		return true
	case ">=":
		return hit >= r.n
	case "<=":
		return hit <= r.n
	case ">":
		return hit > r.n
	case "<":
		return hit < r.n
	case "%":
		return hit%r.n == 0
	}
	return hit == r.n
}
