package inspect

// This file evaluates a debugger's Lua code in a stopped program.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/compile"
	"github.com/luadbg/luadbg/engine/internal/syntax"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// ErrReadOnly is what Execute returns in a copy of a State.
var ErrReadOnly = vm.ErrReadOnly

// A Scope says what the names in a Snippet mean.
type Scope struct {
	State *engine.State
	// Frame may be in any thread. Its variables and "..." are visible, and other names are looked up in its _ENV.
	// If it is not Valid or is a native's, they are globals.
	Frame engine.CallInfo
	// Values adds names, which come before the frame's.
	Values map[string]engine.Value
	// Aliases adds names for the frame's variables, shadowed ones too.
	Aliases map[string]Variable
}

// A Failure is an error that a Snippet raised.
type Failure struct {
	Message string
	Value   engine.Value
}

func (f *Failure) Error() string { return f.Message }

// A Snippet is a debugger's Lua code. It keeps its compiled forms, outside any State.
// It is not safe for concurrent use.
type Snippet struct {
	text, name string
	plans      map[site]*plan
}

// A site is where a Snippet is evaluated. The names in scope depend on nothing else.
type site struct {
	proto *Proto
	pc    int
}

type plan struct {
	job   vm.Job
	named []int // the bindings that come from Scope.Values, or stand for the globals
}

// Parse checks the syntax of a block, such as "return x + 1". Name is its chunk name. An error is a *SyntaxError.
func Parse(block, name string) (*Snippet, error) {
	if _, err := compile.Source(block, name, compile.Options{}); err != nil {
		return nil, err
	}
	return &Snippet{block, name, map[site]*plan{}}, nil
}

// Evaluate runs the snippet and leaves no trace: every write is undone, nothing is collected, and external
// functions are refused. It ends when ctx does. Objects that it made can be looked at, and used in other
// evaluations, until the program goes on or Execute is called. An error that it raised is a *Failure.
func (s *Snippet) Evaluate(ctx context.Context, scope Scope) ([]engine.Value, error) {
	return s.run(ctx, scope, false)
}

// Execute runs the snippet as part of the program: its changes stay, and may expire every Value.
// No watcher sees it.
func (s *Snippet) Execute(ctx context.Context, scope Scope) ([]engine.Value, error) {
	return s.run(ctx, scope, true)
}

// Guard lets the program pass a watcher's breakpoint without an event whenever the snippet's first result is plainly
// false there. The watcher must still evaluate it at each event. The guard lasts until the next SetBreakpoint there.
func (s *Snippet) Guard(w *engine.Watcher, c Code, pc int) {
	if p, err := s.plan(site{c.Proto(), pc}, Scope{}); err == nil {
		watcher(w).Guard(vm.Code(c), pc, p.job.Code, p.job.Bindings)
	}
}

func (s *Snippet) run(ctx context.Context, scope Scope, effects bool) ([]engine.Value, error) {
	job, err := s.job(scope)
	if err != nil {
		return nil, err
	}
	job.Effects = effects
	views, err := machine(scope.State).Evaluate(ctx, job)
	if failure, ok := err.(*vm.Failure); ok { //nolint:errorlint // never wrapped
		return nil, &Failure{failure.Error(), engine.Value(failure.Value)}
	}
	values := make([]engine.Value, len(views))
	for i, v := range views {
		values[i] = engine.Value(v)
	}
	return values, err
}

func (s *Snippet) job(scope Scope) (vm.Job, error) {
	var at site
	if place, ok := vm.Activation(scope.Frame).Open(); ok && place.Machine == machine(scope.State) {
		at.proto, at.pc = place.Position(place.Frame)
	}
	reusable := len(scope.Values) == 0 && len(scope.Aliases) == 0
	p := s.plans[at]
	if p == nil || !reusable {
		var err error
		if p, err = s.plan(at, scope); err != nil {
			return vm.Job{}, err
		}
		if reusable {
			s.plans[at] = p
		}
	}
	job := p.job
	if at.proto != nil {
		job.Frame = vm.Activation(scope.Frame)
	}
	for _, i := range p.named {
		v, given := scope.Values[job.Code.Upvalues[i].Name]
		if !given {
			v = scope.State.Globals()
		}
		job.Bindings[i].Value = vm.View(v)
	}
	return job, nil
}

func (s *Snippet) plan(at site, scope Scope) (*plan, error) {
	visible := map[string]Variable{}
	var outer []string
	if at.proto != nil {
		for _, v := range namesAt(at.proto, at.pc) {
			visible[v.Name] = v
		}
		for token := range syntax.Tokens(s.text) {
			if name := s.text[token.Start:token.End]; token.Kind == syntax.Name && at.proto.Uncaptured != nil && at.proto.Uncaptured(name) {
				outer = append(outer, name)
			}
		}
	}
	maps.Copy(visible, scope.Aliases)
	names := slices.Concat(outer, slices.Collect(maps.Keys(visible)), slices.Collect(maps.Keys(scope.Values)))
	code, err := compile.Source(s.text, s.name, compile.Options{Upvalues: names})
	if err != nil {
		return nil, err
	}
	if at.proto != nil && !at.proto.IsVararg && slices.ContainsFunc(code.Code, isVararg) {
		return nil, errors.New("cannot use '...' outside a vararg function")
	}

	p := &plan{job: vm.Job{Code: code, Bindings: make([]vm.Binding, len(code.Upvalues))}}
	for i, upvalue := range code.Upvalues {
		_, given := scope.Values[upvalue.Name]
		switch v, isVisible := visible[upvalue.Name]; {
		case given, !isVisible && upvalue.Name == "_ENV":
			p.named = append(p.named, i)
		case !isVisible:
			return nil, fmt.Errorf("'%s' is a local of an enclosing function that this one does not capture", upvalue.Name)
		case v.constant != nil && assigns(code, i):
			return nil, fmt.Errorf("attempt to assign to const variable '%s'", upvalue.Name)
		default:
			p.job.Bindings[i] = v.binding()
		}
	}
	return p, nil
}

func isVararg(i bytecode.Instruction) bool { return i.Op() == bytecode.OpVararg }

func assigns(code *Proto, upvalue int) bool {
	return slices.ContainsFunc(code.Code, func(i bytecode.Instruction) bool {
		return i.Op() == bytecode.OpSetUpval && i.B() == upvalue
	})
}
