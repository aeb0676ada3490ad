package history

// This file goes to a moment of the past, and searches for one.

import (
	"context"
	"errors"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// Seek returns the first event at or after a past moment: a call, return, instruction, error, unwind, catch, resume
// or yield. Its thread is in a read-only replica, which stays as it is until the next Seek or Close.
func (r *Recording) Seek(ctx context.Context, m Moment) (*engine.Event, error) {
	return r.seek(ctx, &r.view, m)
}

func (r *Recording) seek(ctx context.Context, slot **inspect.Replica, m Moment) (*engine.Event, error) {
	hit, found, err := findNext(ctx, r, slot, Search[*engine.Event]{
		From: m, Until: endOfTime,
		Probe: func(s *engine.State, report func(*engine.Event, *engine.Event)) {
			s.Watch(everyEvent, func(e *engine.Event) { report(e, e) })
		},
	})
	if err == nil && !found {
		err = ErrNoHistory
	}
	return hit.Value, err
}

// A Search looks for events in the past, from one moment up to another that is not included.
type Search[T any] struct {
	From, Until Moment
	// Probe adds watchers to a replica, which report the events that are looked for, each with a value that
	// must not refer to the replica. It is called for each stretch of the past, shortly before that begins, and
	// its watchers go with the stretch. Events outside the search are ignored.
	Probe func(replica *engine.State, report func(*engine.Event, T))
	// Progress, if set, is told what share of the search is done, between stretches.
	Progress func(share float64)
}

// A Hit is an event that a search found.
type Hit[T any] struct {
	Moment Moment
	Value  T
}

func (s *Search[T]) stretch(ctx context.Context, r *Recording, replica *inspect.Replica, base *checkpoint, found func(Hit[T])) *stretch {
	return &stretch{
		Recording: r, ctx: ctx, replica: replica, base: base, until: s.Until, attachAt: s.From.Tick,
		attach: func() {
			s.Probe(replica.State(), func(e *engine.Event, v T) {
				if m := inspect.MomentOf(e); !m.Before(s.From) && m.Before(s.Until) {
					found(Hit[T]{m, v})
				}
			})
		},
	}
}

func (s *Search[T]) report(done, total uint64) {
	if s.Progress != nil && total > 0 {
		s.Progress(min(float64(done)/float64(total), 1))
	}
}

// FindNext returns the earliest hit of a search, if there is one.
func FindNext[T any](ctx context.Context, r *Recording, s Search[T]) (hit Hit[T], found bool, err error) {
	return findNext(ctx, r, &r.search, s)
}

func findNext[T any](ctx context.Context, r *Recording, slot **inspect.Replica, s Search[T]) (hit Hit[T], found bool, err error) {
	replica, err := r.replica(slot)
	if err != nil {
		return hit, false, err
	}
	base, next := r.around(s.From)
	if base == nil || base.end != nil && !s.From.Before(*base.end) {
		base = next
	}
	for base != nil && base.Moment.Before(s.Until) {
		run := s.stretch(ctx, r, replica, base, func(h Hit[T]) {
			hit = h
			replica.Halt(errFound)
		})
		run.focus = s.From.Tick
		if err := run.run(); err != nil {
			if errors.Is(err, errFound) {
				return hit, true, nil
			}
			return hit, false, err
		}
		if run.base.end == nil {
			break
		}
		_, base = r.around(run.base.Moment) // past an edit, which cannot be replayed
		s.report(run.until.Tick-s.From.Tick, s.Until.Tick-s.From.Tick)
	}
	return hit, false, nil
}

// FindLast returns the latest hit of a search, if there is one.
func FindLast[T any](ctx context.Context, r *Recording, s Search[T]) (hit Hit[T], found bool, err error) {
	hits, err := findLast(ctx, r, s, 1, nil)
	if len(hits) == 0 {
		return hit, false, err
	}
	return hits[0], true, err
}

// findLast returns up to limit hits, the latest first, and none beyond one that is final.
func findLast[T any](ctx context.Context, r *Recording, s Search[T], limit int, final func(T) bool) ([]Hit[T], error) {
	replica, err := r.replica(&r.search)
	if err != nil {
		return nil, err
	}
	var hits []Hit[T]
	start, first := s.Until, max(s.From.Tick, r.Extent().Earliest.Tick)
	for s.From.Before(s.Until) {
		base := r.lastBefore(s.Until)
		if base == nil {
			break
		}
		var recent []Hit[T]
		run := s.stretch(ctx, r, replica, base, func(h Hit[T]) {
			if len(recent) >= 2*limit {
				recent = append(recent[:0], recent[limit:]...)
			}
			recent = append(recent, h)
		})
		if s.Until == start {
			run.focus = start.Tick
		}
		from := base.Moment
		if err := run.run(); err != nil {
			return nil, err
		}
		for i := len(recent) - 1; i >= 0; i-- {
			if hits = append(hits, recent[i]); len(hits) == limit || final != nil && final(recent[i].Value) {
				return hits, nil
			}
		}
		s.Until = from
		s.report(start.Tick-from.Tick, start.Tick-first)
	}
	return hits, nil
}

// lastBefore returns the last checkpoint that is earlier than m, or nil.
func (r *Recording) lastBefore(m Moment) *checkpoint {
	for i := len(r.checkpoints) - 1; i >= 0; i-- {
		if r.checkpoints[i].Moment.Before(m) {
			return r.checkpoints[i]
		}
	}
	return nil
}

// Birth returns when the table that has an address at a given moment was created, or false if that was before
// the history begins. Writes to that address before then were to other tables.
func (r *Recording) Birth(ctx context.Context, address uint64, at Moment) (Moment, bool, error) {
	hit, found, err := FindLast(ctx, r, Search[struct{}]{Until: at, Probe: func(s *engine.State, report func(*engine.Event, struct{})) {
		inspect.WatchAddress(s.Watch(0, func(e *engine.Event) {
			if IsBirth(e) {
				report(e, struct{}{})
			}
		}), address)
	}})
	return hit.Moment, found, err
}

// IsBirth reports whether an OnWrite event of inspect.WatchAddress announces a new table.
func IsBirth(e *engine.Event) bool { return e.Value(1).Type() == engine.TypeNil }
