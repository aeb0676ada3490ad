package provenance

// This file ties a cell to the local that it was captured from, so that a variable can be followed for all its life.

import (
	"context"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// A Local is a variable of one call.
type Local struct {
	Frame    inspect.FrameID
	Proto    *inspect.Proto
	Register int
	PC       int // an instruction in its scope
}

// LocalOf returns the local in a frame's register.
func LocalOf(c engine.CallInfo, register int) Local {
	return Local{inspect.IdentifyFrame(c), inspect.ProtoOf(c), register, inspect.ScopePC(c)}
}

// Declaration returns the local that a cell was captured from, and a moment before which that variable did not exist.
// The Local is zero if it was out of scope throughout the history up to a moment.
func Declaration(ctx context.Context, r *history.Recording, cell inspect.Object, until history.Moment, progress history.Progress) (Local, history.Moment, error) {
	t := &trail{ctx: ctx, recording: r, progress: progress}
	captured, err := birthOf(ctx, r, cell, until)
	if err != nil {
		return Local{}, history.Moment{}, err
	}
	e, err := t.visit(captured)
	if err != nil {
		return Local{}, history.Moment{}, err
	}
	frame, register, open := inspect.OwnerOf(cell.In(e.Thread().State()))
	if !open {
		return Local{}, history.Moment{}, nil
	}
	local, l := LocalOf(frame, register), localOf(frame, register, captured)
	hit, _, err := history.FindLast(ctx, r, history.Search[struct{}]{
		From: history.Moment{Tick: l.frame.Serial}, Until: captured, Progress: progress,
		Probe: func(s *engine.State, report func(*engine.Event, struct{})) {
			l.watch(r, s, func(e *engine.Event, why cause) {
				if why == aboutToWrite && l.isDeclaredAt(local.Proto, e.CallInfo().PC()) {
					report(e, struct{}{})
				}
			})
		},
	})
	return local, hit.Moment, err
}

// birthOf returns when an object was created, or the start of the history if that was earlier.
func birthOf(ctx context.Context, r *history.Recording, object inspect.Object, until history.Moment) (history.Moment, error) {
	if born, known := r.AfterBirth(object); known {
		until = born
	}
	hit, found, err := history.FindLast(ctx, r, history.Search[struct{}]{
		Until: until,
		Probe: func(s *engine.State, report func(*engine.Event, struct{})) {
			inspect.Await(s.Watch(0, func(e *engine.Event) { report(e, struct{}{}) }), object)
		},
	})
	if !found {
		return r.Extent().Earliest, err
	}
	return hit.Moment, err
}

// FirstCapture returns the cell of the first closure that captures a local between two moments, or the zero Object.
func FirstCapture(ctx context.Context, r *history.Recording, local Local, from, until history.Moment, progress history.Progress) (inspect.Object, error) {
	hit, _, err := history.FindFirst(ctx, r, history.Search[inspect.Object]{
		From: from, Until: until, Progress: progress,
		Probe: func(s *engine.State, report func(*engine.Event, inspect.Object)) {
			frame, exists := local.Frame.In(s)
			if !exists {
				return
			}
			name := local.Proto.LocalName(local.Register, local.PC)
			w := s.Watch(engine.OnReturn|engine.OnUnwind, func(e *engine.Event) {
				switch {
				case e.CallInfo() != frame:
				case e.Mask() != engine.OnBreakpoint:
					report(e, inspect.Object{})
				case local.Proto.LocalName(local.Register, frame.PC()-1) == name:
					report(e, inspect.Identify(inspect.Captured(frame, local.Register)))
				}
			})
			inspect.SetScope(w, frame.Thread(), frame.Serial())
			code, _ := inspect.Executing(frame)
			for pc := range local.Proto.Code {
				if inspect.MakesClosure(local.Proto, pc, local.Register) {
					inspect.SetBreakpoint(w, code, pc+1, true)
				}
			}
		},
	})
	return hit.Value, err
}

// Start returns when a site's instruction was about to run. If the history does not have that, it returns the site's moment.
func Start(ctx context.Context, r *history.Recording, site Site, progress history.Progress) (history.Moment, error) {
	if site.Frame == (inspect.FrameID{}) {
		return site.Moment, nil
	}
	pc := site.PC
	for pc > 0 && !inspect.CanStopAt(site.Proto, pc) {
		pc--
	}
	hit, found, err := history.FindLast(ctx, r, history.Search[struct{}]{
		From: history.Moment{Tick: site.Frame.Serial}, Until: site.Moment.Next(), Progress: progress,
		Probe: func(s *engine.State, report func(*engine.Event, struct{})) {
			frame, exists := site.Frame.In(s)
			if !exists {
				return
			}
			code, _ := inspect.Executing(frame)
			inspect.SetBreakpoint(s.Watch(0, func(e *engine.Event) {
				if e.CallInfo() == frame {
					report(e, struct{}{})
				}
			}), code, pc, true)
		},
		SkipFrom: func(s *engine.State) history.Moment { return history.WaitingSince(s, site.Frame) },
	})
	if !found {
		return site.Moment, err
	}
	return hit.Moment, err
}
