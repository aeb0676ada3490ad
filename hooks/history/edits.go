package history

// This file shows both sides of an edit. What a debugger's user changes is not replayed, so no search sees it.

import (
	"context"
	"slices"

	"github.com/luadbg/luadbg/engine"
)

// Edits returns the moments of those between two others, the latest first.
func (r *Recording) Edits(after, until Moment) (moments []Moment) {
	for _, c := range slices.Backward(r.checkpoints) {
		if c.end != nil && after.Before(*c.end) && c.end.Before(until) {
			moments = append(moments, *c.end)
		}
	}
	return moments
}

// BeforeEdit returns the State as it was just before one of the Edits. It lasts until the next search.
func (r *Recording) BeforeEdit(ctx context.Context, edit Moment) (*engine.State, error) {
	replica, err := r.replica(&r.search)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(r.checkpoints, func(c *checkpoint) bool { return c.end != nil && *c.end == edit })
	if i < 0 {
		return nil, ErrNoHistory
	}
	run := &stretch{Recording: r, ctx: ctx, replica: replica, base: r.checkpoints[i], until: edit}
	return replica.State(), run.run()
}

// AfterEdit is BeforeEdit for the other side. That must have been called.
func (r *Recording) AfterEdit(edit Moment) (*engine.State, error) {
	_, next := r.around(edit)
	if next == nil {
		return r.live, nil
	}
	return r.search.State(), r.search.Restore(next.Checkpoint)
}
