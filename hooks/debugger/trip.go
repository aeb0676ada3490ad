package debugger

// This file moves between stops in the past. The program waits in its own stop throughout, and goes on only when
// a trip runs past that.

import (
	"context"
	"errors"
	"math"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// errorLead is how many ticks before a stop a replay starts to follow errors, to find those that a later one repeats.
const errorLead = 1 << 15

var errInterrupted = errors.New("interrupted")

// A trip is one request to move, from its start to the stop that it ends in.
type trip struct {
	*past
	ctx     context.Context //nolint:containedctx // ends when the user interrupts the trip
	target  *Target
	present *Stop
	start   *Stop
	reached history.Moment // nothing that would have stopped the trip lies between the start and this
	route   func(*trip) (*Stop, error)
	step    *step // what is left to do, if it runs past the present
}

// depart leaves the stop by a route, once the function given to WhileStopped has returned.
// The route returns the next stop, or nil to let the program go on.
func (s *Stop) depart(route func(*trip) (*Stop, error)) error {
	p, err := s.recording()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	s.trip = &trip{past: p, ctx: ctx, target: s.target, present: s.now(), start: s.again(), reached: s.moment, route: route}
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	if s.d.interrupt = cancel; s.d.detached.Load() {
		cancel(errInterrupted)
	}
	s.leave()
	return nil
}

// make returns the stop to show next, or nil if the program has been let go.
func (v *trip) make() *Stop {
	t, d := v.target, v.target.d
	t.sync()
	var next *Stop
	err := v.traceVariables()
	if err == nil {
		next, err = v.route(v)
	}
	interrupted := v.ctx.Err() != nil
	if errors.Is(err, errInterrupted) && !d.detached.Load() {
		next, err = v.pause()
	}
	if err != nil && !d.detached.Load() {
		d.listener.Warned("cannot show the past: " + err.Error())
		next = v.home(v.present)
	}
	if next == nil {
		t.proceed(v.step)
	}
	d.listener.Searching(1)

	d.mu.Lock()
	defer d.mu.Unlock()
	if next == nil && (interrupted || v.ctx.Err() != nil) { // the pause came too late for the trip
		d.pausing.Store(true)
		inspect.Pause(t.watcher)
	}
	d.interrupt(nil)
	d.interrupt = nil
	return next
}

// pause ends an interrupted trip where that takes no long replay: at a checkpoint on its way, or else at its start.
func (v *trip) pause() (*Stop, error) {
	v.ctx = context.WithoutCancel(v.ctx)
	to := v.start
	if moment, found := v.Nearest(v.start.moment, v.reached); found {
		to = &Stop{moment: moment}
	}
	to.Reason, to.Text, to.Breakpoints = Paused, "", nil
	return v.land(to, history.Landmarks)
}

// traceVariables lets each watched variable be followed for all its life, as a local and as a cell.
func (v *trip) traceVariables() error {
	t := v.target
	for _, a := range t.watches {
		variable := a.datum.variable
		if variable == nil || variable.traced {
			continue
		}
		if err := variable.trace(v.ctx, v.Recording, v.end(), v.searching); err != nil {
			return err
		}
		a.find(t)
		t.stale = true
	}
	t.sync()
	return nil
}

// progress is for a search that the trip could stop in.
func (v *trip) progress(reached history.Moment, share float64) {
	v.reached = reached
	v.searching(reached, share)
}

func (v *trip) searching(_ history.Moment, share float64) {
	v.target.d.listener.Searching(math.Nextafter(share, 0))
}

// home returns the program's own stop, shown for the reason that another has.
func (v *trip) home(like *Stop) *Stop {
	s := like.again()
	s.moment, s.early, s.after = v.present.moment, v.present.early, v.present.after
	if v.present.Reason == Ended || v.present.Reason == AtError {
		s.Reason, s.ExitCode = v.present.Reason, v.present.ExitCode
	}
	s.present, s.raised, s.thrown, s.values = v.present, v.present.raised, v.present.thrown, v.present.values
	s.open(v.target, &v.target.errors, v.present.event, v.present.frame)
	return s
}

// end returns the first moment that the program has not been through.
func (v *trip) end() history.Moment {
	if v.present.blocked {
		return v.present.moment
	}
	return v.present.moment.Next()
}

// A sighting is a stop that a shadow has come to.
type sighting struct {
	*Stop
	event  *engine.Event
	shadow *Target
}

// visit replays from a moment until probe's watchers report a stop, and shows that. It returns nil if none does.
func (v *trip) visit(from history.Moment, lead uint64, probe func(shadow *Target, arrive func(*engine.Event, *Stop))) (*Stop, error) {
	var shadow *Target
	hit, found, err := history.Visit(v.ctx, v.Recording, history.Search[sighting]{
		From: from, Until: v.end(), Lead: lead,
		Prepare: func(replica *engine.State) {
			before := shadow
			if shadow = v.target.shadow(replica); before != nil {
				shadow.errors = before.errors // an edit has ended the last stretch
			}
		},
		Probe: func(_ *engine.State, report func(*engine.Event, sighting)) {
			probe(shadow, func(e *engine.Event, s *Stop) { report(e, sighting{s, e, shadow}) })
		},
		Progress: func(reached history.Moment, share float64) {
			if v.progress(reached, share); shadow != nil && shadow.replay.arrive != nil {
				shadow.sync()
			}
		},
	})
	if !found {
		return nil, err
	}
	s, e := hit.Value.Stop, hit.Value.event
	if s.moment = hit.Moment; !s.precedes(v.present) {
		if v.present.precedes(s) {
			return nil, nil
		}
		return v.home(s), nil
	}
	since := handledSince(e.Thread())
	if e.Mask()&(engine.OnError|engine.OnUnwind|engine.OnCatch) != 0 {
		since = min(since, s.moment.Tick)
	}
	if lead == 0 && since < from.Tick+errorLead { // the shadow has joined too late to know what led to the error
		return v.landWithLead(s, e.Mask(), s.moment.Tick-min(since, s.moment.Tick)+errorLead)
	}
	if s.Reason == AtError && e.Mask() != engine.OnError {
		s.Reason = Arrived
	}
	s.present = v.present
	hit.Value.shadow.furnish(s, e)
	return s, nil
}

// handledSince returns when the oldest error that is being handled began to be.
func handledSince(thread *engine.Thread) uint64 {
	since := uint64(math.MaxUint64)
	for ; thread != nil; thread = thread.Resumer() {
		for _, h := range inspect.Handlings(thread) {
			since = min(since, h.Serial)
		}
	}
	return since
}

// land shows a stop at the first event of some kinds from its moment on.
func (v *trip) land(s *Stop, kinds engine.Mask) (*Stop, error) {
	return v.landWithLead(s, kinds, 0)
}

func (v *trip) landWithLead(s *Stop, kinds engine.Mask, lead uint64) (*Stop, error) {
	if !s.precedes(v.present) {
		return v.home(s), nil
	}
	if kinds&inspect.BeforeInstruction != 0 {
		kinds |= engine.OnInstruction
	}
	from, isWrite := s.moment, s.Reason == AtData && !s.early
	if isWrite { // a native makes it a tick before it is told
		from = history.Moment{Tick: from.Tick - 1}
	}
	landed, err := v.visit(from, lead, func(shadow *Target, arrive func(*engine.Event, *Stop)) {
		if isWrite {
			shadow.engage(replay{from: s.moment, backward: true, arrive: func(e *engine.Event, _ *Stop) {
				if e.Mask() == engine.OnWrite {
					arrive(e, s.again())
				}
			}}, nil)
		}
		w := shadow.state.Watch(kinds&history.Landmarks, func(e *engine.Event) {
			if inspect.MomentOf(e).Before(s.moment) {
				return
			}
			s := s.again()
			if s.early = s.early && e.Mask()&engine.OnInstruction != 0; s.after != nil && e.CallInfo().PC() < 0 {
				s.after = nil
			}
			arrive(e, s)
		})
		inspect.SeeHooks(w)
	})
	if landed == nil && err == nil {
		landed = v.home(s)
	}
	return landed, err
}

// forward runs the past from a stop until the next one. If there is none before the present, the program takes over.
func (v *trip) forward(start *Stop, st *step) (*Stop, error) {
	from := start.moment
	if !start.early {
		from = from.Next()
	}
	tracing := &v.target.d.tracing
	if quiet := v.target.quietUntil(); st == nil && from.Before(quiet) && !tracing.isOn() {
		from = quiet
	}
	var next *Stop
	var err error
	var last *Target
	if from.Before(v.end()) {
		endTrace := func() {}
		defer func() { endTrace() }()
		next, err = v.visit(from, 0, func(shadow *Target, arrive func(*engine.Event, *Stop)) {
			endTrace()
			endTrace = tracing.follow(shadow.state, start.moment)
			if last != nil {
				st = last.step
			}
			last = shadow
			shadow.engage(replay{from: from, arrive: func(e *engine.Event, s *Stop) {
				if s.moment = inspect.MomentOf(e); start.precedes(s) {
					arrive(e, s)
				}
			}}, st)
		})
	}
	if v.step = st; last != nil {
		v.step = last.step
	}
	if next == nil && err == nil && v.present.Reason == Ended {
		next = v.home(v.present)
	}
	return next, err
}

// beginning shows the first instruction that the history has.
func (v *trip) beginning() (*Stop, error) {
	return v.land(&Stop{Reason: Beginning, moment: v.Extent().Earliest}, engine.OnInstruction)
}
