package debugger

// This file records a State, and says where in its history a stop is.

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

var (
	errNotRecorded = errors.New("this run is not being recorded, so it has no past to go to")
	errInThePast   = errors.New("the past cannot be changed; go to the present first (:goto present)")
)

// A past is a Target's history, and the places in it that the user can name.
type past struct {
	*history.Recording
	marks  map[string]*Stop
	listed []history.Site // by the last answer
}

// record leaves the State unrecorded if there is no memory for that.
func (t *Target) record() {
	if t.d.options.History == 0 {
		return
	}
	recording, err := t.d.budget.Record(t.state)
	if err != nil {
		t.d.listener.Warned("cannot record the program: " + err.Error())
		return
	}
	t.output.limit = min(t.d.options.History/outputShare, maxOutputBytes)
	recording.Charge(t.output.size.Load)
	t.past = &past{Recording: recording, marks: map[string]*Stop{}}
}

// InThePast reports whether the stop shows a replay rather than the program.
func (s *Stop) InThePast() bool { return s.present != nil && s.precedes(s.present) }

func (s *Stop) precedes(other *Stop) bool {
	return s.moment.Before(other.moment) || s.moment == other.moment && s.early && !other.early
}

// now returns the program's own stop.
func (s *Stop) now() *Stop {
	if s.present != nil {
		return s.present
	}
	return s
}

// again returns what it takes to come back to a stop. That refers to no State.
func (s *Stop) again() *Stop {
	return &Stop{
		Reason: s.Reason, Text: s.Text, Breakpoints: s.Breakpoints, ExitCode: s.ExitCode,
		moment: s.moment, early: s.early, after: s.after, trail: s.trail, site: s.site, named: s.named,
	}
}

// recording returns the history up to the present, with the user's edits, or why there is none.
func (s *Stop) recording() (*past, error) {
	p := s.target.past
	if p == nil {
		return nil, errNotRecorded
	}
	p.Settle()
	switch extent := p.Extent(); {
	case extent.Empty && extent.Whole && s.target.state.MemoryInUse() < extent.Budget/2:
		return nil, errors.New("nothing has run since the recording began")
	case extent.Empty:
		return nil, fmt.Errorf("the program's memory does not fit in the %d MiB that the history may use", extent.Budget>>20)
	}
	return p, nil
}

// edited notes that the user has run code at the stop, which has moved the State's ticks on.
func (s *Stop) edited() {
	if present := s.now(); present.event.Mask()&inspect.BeforeInstruction != 0 {
		present.moment = inspect.Now(s.state)
		s.moment = present.moment
	}
}

// A Timeline places a stop in the recorded history.
type Timeline struct {
	Position
	Past  bool
	Whole bool          // it reaches back to where the recording began
	Reach time.Duration // of running time, from its start to the present
	Marks []Mark        // in order of time

	Bytes, Budget int64
}

// A Position is a point on a Timeline.
type Position struct {
	Share float64       // from 0 at the start to 1 at the present, by work done
	Ago   time.Duration // running time before the present
}

// A Mark is a stop that the user has named.
type Mark struct {
	Name string
	Position
}

// Timeline returns false if nothing is recorded.
func (s *Stop) Timeline() (Timeline, bool) {
	p := s.target.past
	if p == nil || p.Extent().Empty {
		return Timeline{}, false
	}
	extent, present := p.Extent(), s.now().moment
	position := func(m history.Moment) Position {
		if m.Tick >= present.Tick {
			return Position{Share: 1}
		}
		done := max(m.Tick, extent.Earliest.Tick) - extent.Earliest.Tick
		return Position{float64(done) / float64(max(present.Tick-extent.Earliest.Tick, 1)), extent.To - p.TimeAt(m, present)}
	}
	line := Timeline{
		Position: position(s.moment), Past: s.InThePast(), Whole: extent.Whole, Reach: extent.To - extent.From,
		Bytes: extent.Bytes, Budget: extent.Budget,
	}
	names := slices.Sorted(maps.Keys(p.marks))
	slices.SortStableFunc(names, func(a, b string) int { return p.marks[a].moment.Compare(p.marks[b].moment) })
	for _, name := range names {
		if m := p.marks[name].moment; !m.Before(extent.Earliest) {
			line.Marks = append(line.Marks, Mark{name, position(m)})
		}
	}
	return line, true
}

// String is such as "1.25 s before the present".
func (p Position) String() string {
	if p.Ago < 5*time.Millisecond {
		return "just before the present"
	}
	return fmt.Sprintf("%.2f s before the present", p.Ago.Seconds())
}

// copyTimeout bounds the wait for the copy of a State that a stop at its end shows, for which there may be no memory.
const copyTimeout = 10 * time.Second

// StopAtEnd stops a program that has ended, so that the user can still go back in it. It returns when that stop is over.
// The State must be shared, and at rest.
func (t *Target) StopAtEnd(exitCode int) {
	begun, over := make(chan struct{}), make(chan struct{})
	t.state.Post(func() {
		inspect.Pause(t.state.Watch(0, func(e *engine.Event) {
			close(begun)
			defer close(over)
			if t.past != nil && !t.past.Extent().Empty {
				t.halt(e, &Stop{Reason: Ended, ExitCode: exitCode})
			}
		}))
	})
	select {
	case <-begun:
		<-over
	case <-time.After(copyTimeout):
	}
}
