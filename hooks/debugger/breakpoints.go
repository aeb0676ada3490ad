package debugger

// This file is the table of breakpoints: what the user wishes, apart from any State.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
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
	status    Status
	anchors   []anchor     // of one on a line: how the line has read, latest last
	followed  *source.Text // the text of its source that it was last looked for in
	removedAt int          // if that text lacks its line, the line in its place
	expired   bool         // its variable is gone, except in the past
}

// A Status says whether and where a breakpoint is bound.
type Status struct {
	Verified bool
	Pending  bool // it may yet bind
	Message  string
	Location Location // of one on a line, also if it is not bound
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
	var text *source.Text
	if g.source != nil {
		d.catalog.epoch.Add(1)
		d.followEdits(d.breakpoints[g])
		text, _ = g.source.content() // the status says why there is none
	}
	old := d.byWish(g)
	list := make([]*Breakpoint, len(specs))
	kept := map[*Breakpoint]bool{}
	for i, spec := range specs {
		b := old[spec]
		if b == nil || b.ID == 0 || kept[b] {
			b = d.newBreakpoint(g, spec)
		}
		kept[b] = true
		if b.ID == 0 {
			b.ID = d.lastID + 1
		}
		d.lastID = max(d.lastID, b.ID)
		if g.source != nil {
			b.anchors = []anchor{{text, spec.Line, spec.Column}}
			b.followed = text
			b.removedAt = 0
		}
		b.status = b.resolve()
		list[i] = b
	}
	d.breakpoints[g] = list
	if len(list) == 0 {
		delete(d.breakpoints, g)
	}
	d.publish()
	return list
}

// byWish gives the breakpoints of a group by the Specs that ask for them again. It requires d.mu.
func (d *Debugger) byWish(g group) map[Spec]*Breakpoint {
	wishes := map[Spec]*Breakpoint{}
	for _, b := range d.breakpoints[g] {
		wish := b.Spec
		wish.ID = 0
		if g.source == nil {
			wishes[wish] = b
			continue
		}
		at := b.wished()
		wish.Line, wish.Column = at.Line, at.Column
		wishes[wish] = b
		wish.Line = b.status.Location.Line // an editor sends a moved breakpoint back at its new place
		if wishes[wish] == nil {
			wishes[wish] = b
		}
	}
	return wishes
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
func (b *Breakpoint) resolve() Status {
	switch {
	case b.fault != nil:
		return Status{Message: b.fault.Error(), Location: b.wished()}
	case b.expired:
		return Status{Message: fmt.Sprintf("'%s' no longer exists", b.datum.label)}
	case b.source != nil:
		return b.resolveLine()
	case b.kind == onFunction && !b.status.Verified:
		return b.d.findDefinition(b)
	case b.kind == onFunction:
		return b.status
	}
	return Status{Verified: true}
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
