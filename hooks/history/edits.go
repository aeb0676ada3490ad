package history

// This file finds what a debugger's user has changed. An edit is not replayed, so no search sees it:
// the place is read on both sides of it instead.

import (
	"context"
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

const editNote = "set from the debugger"

// A reading returns what a place holds in a State, or the zero Value if it is not there.
type reading func(*engine.State) engine.Value

func (l *registerLead) read(s *engine.State) engine.Value {
	frame, _ := l.frame.In(s)
	return frame.Register(l.register)
}

func (l *cellLead) read(s *engine.State) engine.Value { return inspect.Content(l.cell.In(s)) }

// Two readings have equal content if their values are equal. A Key would not do, as it makes 1 and 1.0 equal.
type content struct {
	inspect.Key
	isFloat bool
}

func contentOf(v engine.Value) content {
	_, isFloat := v.Float()
	return content{inspect.KeyOf(v), isFloat}
}

// edits returns up to limit of those that changed a place after one moment and up to another, the latest first.
func (r *Recording) edits(ctx context.Context, read reading, after, until Moment, limit int) (edits []Write, err error) {
	var gaps []Moment
	for _, c := range slices.Backward(r.checkpoints) {
		if c.end != nil && after.Before(*c.end) && c.end.Before(until) {
			gaps = append(gaps, *c.end)
		}
	}
	for _, gap := range gaps {
		if len(edits) == limit {
			break
		}
		// A search that finds nothing leaves the replica at its end.
		_, _, err := FindLast(ctx, r, Search[bool]{From: Moment{Tick: gap.Tick}, Until: gap, Probe: func(*engine.State, func(*engine.Event, bool)) {}})
		if err != nil {
			return nil, err
		}
		state := r.search.State()
		old, edit := contentOf(read(state)), Write{Site: Site{Moment: gap}, Note: editNote}
		for c := range state.Running().CallStack() {
			if p := protoOf(c); p != nil {
				edit.Site = siteOf(inspect.FrameID{}, p, c.PC(), gap)
				break
			}
		}
		if _, next := r.around(gap); next == nil {
			state = r.live
		} else if err := r.search.Restore(next.Checkpoint); err != nil {
			return nil, err
		}
		if now := read(state); contentOf(now) != old {
			edit.Value = previewOrNil(now)
			edits = append(edits, edit)
		}
	}
	return edits, nil
}

// edited ends the trail if the user changed a place after its last write.
func (t *trail) edited(read reading, written, until Moment) (bool, error) {
	edits, err := t.recording.edits(t.ctx, read, written, until, 1)
	if len(edits) == 0 {
		return false, err
	}
	t.Origin = "it was " + editNote
	if edits[0].Proto != nil {
		t.Hops = append(t.Hops, Hop{Site: edits[0].Site, Note: "the program was stopped here"})
	}
	return true, nil
}
