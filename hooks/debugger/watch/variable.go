package watch

// This file says which instructions can change a watched variable. It is compared with its last value
// on either side of each of them.

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
	"github.com/luadbg/luadbg/hooks/history/provenance"
	"github.com/luadbg/luadbg/hooks/scene"
	"github.com/luadbg/luadbg/hooks/values"
)

// A variable is a local for as long as it is in scope, and a cell from when a closure captures it.
// It is named as one of the two, and the other is found when the program or a search comes to it.
type variable struct {
	name  string
	proto *inspect.Proto // the function that it was named in
	named history.Moment

	local      provenance.Local // zero if it is not known
	start, end int              // the local's scope
	cell       inspect.Object

	// One that was named as a local is watched in every round of its loop. One that was named as an upvalue is
	// the variable of one round, which was declared at this moment.
	asUpvalue bool
	declared  history.Moment

	hasLifetime bool // the history has been searched for its other half
}

func variableAt(s *scene.Scene, at values.Place) (*variable, error) {
	v := &variable{name: at.Variable.Name, named: s.Moment}
	switch at.Variable.Kind {
	case inspect.Upvalue:
		code, _ := inspect.CodeOf(at.Function)
		if code.Proto() == nil {
			return nil, errors.New("the upvalues of a native cannot be watched")
		}
		cell := inspect.CellOf(at.Function, at.Variable.Index)
		v.proto = code.Proto()
		v.cell = inspect.Identify(cell)
		v.asUpvalue = true
		v.declared = scene.Never
		if owner, register, open := inspect.OwnerOf(cell); open {
			v.setLocal(provenance.LocalOf(owner, register))
		}
	case inspect.Local:
		v.setLocal(provenance.LocalOf(at.Frame, at.Variable.Index))
		v.proto = v.local.Proto
		v.cell = inspect.Identify(inspect.Captured(at.Frame, v.local.Register))
		v.hasLifetime = !v.cell.IsZero() || !s.Past || !inspect.MayCapture(v.proto, v.local.Register)
	default:
		return nil, fmt.Errorf("'%s' is a constant", at.Label)
	}
	return v, nil
}

// laterVariable is a local that its frame has yet to declare.
func laterVariable(s *scene.Scene, later *values.LaterLocal) *variable {
	local := provenance.LocalOf(later.Frame, later.Index)
	local.PC = later.Start
	v := &variable{name: later.Name, proto: local.Proto, named: s.Moment}
	v.setLocal(local)
	v.hasLifetime = !s.Past || !inspect.MayCapture(v.proto, local.Register)
	return v
}

func (v *variable) setLocal(local provenance.Local) {
	v.local = local
	v.start, v.end = inspect.ScopeOf(local.Proto, local.PC, local.Register)
}

func (v *variable) inScope(pc int) bool { return v.start <= pc && pc < v.end }

func writes(p *inspect.Proto, pc, register int) bool {
	first, last := p.Code[pc].Writes()
	return first <= register && register <= last
}

// assignsLocal reports whether an instruction of the local's own function assigns to it.
func (v *variable) assignsLocal(pc int) bool {
	return v.inScope(pc) && writes(v.local.Proto, pc, v.local.Register)
}

// assignsCell reports whether an instruction may assign to it as an upvalue. After a join, any can.
func (v *variable) assignsCell(p *inspect.Proto, pc int, joined bool) bool {
	i, assigns := inspect.AssignedUpvalue(p, pc)
	return assigns && (joined || p.Chunk == v.proto.Chunk && p.UpvalueName(i) == v.name)
}

// isEverAssigned reports whether the code has an assignment to the variable, apart from its declaration.
func (v *variable) isEverAssigned() bool {
	work := []*inspect.Proto{v.proto}
	if v.asUpvalue && v.proto.Chunk.Main != nil {
		work[0] = v.proto.Chunk.Main
	}
	for ; len(work) > 0; work = work[1:] {
		p := work[0]
		for pc := range p.Code {
			first, last := p.Code[pc].Writes()
			byName := v.asUpvalue && first == last && p.LocalName(first, pc) == v.name
			if byName || v.assignsCell(p, pc, false) || p == v.local.Proto && v.assignsLocal(pc) {
				return true
			}
		}
		work = append(work, p.Protos...)
	}
	return false
}

// matters reports whether an instruction may assign to the variable, capture it, or lead into its scope.
func (v *variable) matters(p *inspect.Proto, pc int, joined bool) bool {
	switch {
	case v.assignsCell(p, pc, joined):
		return true
	case p != v.local.Proto:
		return false
	case v.inScope(pc):
		return v.assignsLocal(pc) || inspect.MakesClosure(p, pc, v.local.Register)
	}
	successors := p.Successors(pc)
	return slices.Contains(successors[:], v.start)
}

// Traps yields the instructions of a function before which the datum's variable may change, or may just have.
// Joined says that the program has given functions the upvalues of others.
func (d *Datum) Traps(p *inspect.Proto, joined bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		v := d.variable
		if v == nil || !joined && p.Chunk != v.proto.Chunk && p != v.local.Proto {
			return
		}
		var work []int
		for pc := range p.Code {
			if v.matters(p, pc, joined) {
				work = append(work, pc)
				if !yield(stoppableUpTo(p, pc)) {
					return
				}
			}
		}
		if p == v.local.Proto && inspect.CanStopAt(p, v.start) && !yield(v.start) {
			return // a parameter begins there
		}
		for seen := map[int]bool{}; len(work) > 0; work = work[1:] {
			for _, next := range p.Successors(work[0]) {
				switch {
				case next < 0 || seen[next]:
				case !inspect.CanStopAt(p, next):
					seen[next] = true
					work = append(work, next)
				case !yield(next):
					return
				}
			}
		}
	}
}

// stoppableUpTo returns the instruction that another runs as part of, which may be itself.
func stoppableUpTo(p *inspect.Proto, pc int) int {
	for pc > 0 && !inspect.CanStopAt(p, pc) {
		pc--
	}
	return pc
}

// WriterBefore returns the assignment or declaration that has led straight to a frame's instruction, or nil.
func (d *Datum) WriterBefore(frame engine.CallInfo) *int {
	v := d.variable
	code, next := inspect.Executing(frame)
	if v == nil || next <= 0 {
		return nil
	}
	p := code.Proto()
	pc := stoppableUpTo(p, next-1)
	if v.assignsCell(p, pc, true) || p == v.local.Proto && (v.assignsLocal(pc) || next == v.start) {
		return &pc
	}
	return nil
}
