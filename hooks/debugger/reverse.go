package debugger

// This file runs backwards: to the last breakpoint, or to where the same step forwards would have begun.

import (
	"errors"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// maxFootsteps bounds the trail that a search leaves.
const maxFootsteps = 1000

// A footstep is the stop from which a step leads to another. Going back by the same motion returns there with no
// search, and so also undoes a step that left a function.
type footstep struct {
	*Stop
	motion  Motion
	version uint64 // of the breakpoints, none of which lay between
}

// footstep returns nil for a step that StepBack cannot undo.
func (s *Stop) footstep(from engine.CallInfo, motion Motion) *footstep {
	if s.target.past == nil || s.blocked || motion.Call != nil || motion.Direction == Out || from != s.Top(s.Thread()) {
		return nil
	}
	f := &footstep{s.again(), motion, s.d.version.Load()}
	if s.Reason != AtError && s.Reason != AtData {
		f.Reason, f.Text, f.Breakpoints = Stepped, "", nil
	}
	return f
}

// ReverseContinue goes back to the last breakpoint, or else to the start of the history.
func (s *Stop) ReverseContinue() error {
	start := s.again()
	return s.depart(func(v *trip) (*Stop, error) {
		return v.back(start, []leg{{from: v.target.quietUntil()}})
	})
}

// StepBack is the mirror of Step. Out goes back to the call of the frame.
func (s *Stop) StepBack(from engine.CallInfo, motion Motion) error {
	if motion.Call != nil {
		return errors.New("a step back has no target")
	}
	if f := s.trail; f != nil && f.motion == motion && f.version == s.d.version.Load() && from == s.Top(s.Thread()) {
		return s.depart(func(v *trip) (*Stop, error) {
			if f.moment.Before(v.Extent().Earliest) {
				return v.beginning()
			}
			return v.land(f.Stop, history.Landmarks)
		})
	}
	start, legs := s.again(), s.legsBack(from, motion)
	return s.depart(func(v *trip) (*Stop, error) { return v.back(start, legs) })
}

// A leg is a part of the way back, which reaches to a moment, and where a step can end in it.
type leg struct {
	from     history.Moment
	steps    bool
	motion   Motion
	frame    inspect.FrameID // the only one, unless it is zero
	anywhere bool            // skipped files too
}

// legsBack follows a frame back to its call, then its caller, and so on. Beyond the outermost, any code will do.
func (s *Stop) legsBack(from engine.CallInfo, motion Motion) (legs []leg) {
	each := leg{steps: true, motion: motion, anywhere: motion.Instruction || s.choseSkipped(luaFrame(from))}
	if from.Valid() && motion.Direction != Into {
		for _, frame := range s.Stack(from.Thread()) {
			code, _ := inspect.Executing(frame.CallInfo)
			inner := frame.Valid() && frame.Thread() == from.Thread() &&
				(frame.Serial() > from.Serial() || motion.Direction == Out && frame.Serial() >= luaFrame(from).Serial())
			if code.Proto() != nil && !inner && (each.anywhere || !s.target.skips(code.Proto())) {
				own := each
				own.from, own.frame = history.Moment{Tick: frame.Serial()}, inspect.IdentifyFrame(frame.CallInfo)
				legs = append(legs, own)
			}
		}
	}
	if each.steps = motion.Direction != Out; !each.steps {
		each.from = s.target.quietUntil()
	}
	return append(legs, each)
}

// back finds the last stop before start, leg by leg.
func (v *trip) back(start *Stop, legs []leg) (*Stop, error) {
	until := start.moment.Next()
	if end := v.end(); end.Before(until) {
		until = end
	}
	for _, l := range legs {
		if !l.from.Before(until) {
			continue
		}
		hit, found, err := history.FindLast(v.ctx, v.Recording, history.Search[*Stop]{
			From: l.from, Until: until, Dense: true, Progress: v.progress,
			Probe: func(replica *engine.State, report func(*engine.Event, *Stop)) {
				l.probe(v.target.shadow(replica), start, report)
			},
			Barren: func(replica *engine.State) history.Moment { return l.waitingSince(replica, v.target.quietUntil()) },
		})
		if err != nil {
			return nil, err
		}
		if found {
			return v.land(hit.Value, history.Landmarks)
		}
		until = l.from
	}
	return v.beginning()
}

// waitingSince returns when the leg's frame made the call that it is in, provided that no breakpoint lies since then.
func (l leg) waitingSince(replica *engine.State, quietUntil history.Moment) history.Moment {
	if !inspect.Now(replica).Before(quietUntil) {
		return never
	}
	return history.WaitingSince(replica, l.frame)
}

// probe reports each stop before start, with a trail to the one before it, which saves the next step back its search.
func (l leg) probe(shadow *Target, start *Stop, report func(*engine.Event, *Stop)) {
	last, found, version := &Stop{}, 0, shadow.d.version.Load()
	arrive := func(e *engine.Event, s *Stop) {
		if s.moment = inspect.MomentOf(e); !s.precedes(start) || s.precedes(last) {
			return
		}
		mirrored := l.motion.Direction == Into || l.motion.Direction == Over && l.frame.Thread != 0
		if s.Reason == Stepped && mirrored && found > 1 && found%maxFootsteps != 0 {
			s.trail = &footstep{last, l.motion, version}
		}
		last, found = s, found+1
		report(e, s)
	}
	shadow.engage(replay{backward: true, arrive: arrive}, nil)
	l.watch(shadow, func(e *engine.Event, s *Stop) {
		if last.early || last.moment != inspect.MomentOf(e) { // a breakpoint wins
			arrive(e, s)
		}
	})
}

// watch reports the instructions before which steps forwards would have ended, one after the other.
func (l leg) watch(shadow *Target, ended func(*engine.Event, *Stop)) {
	if !l.steps {
		return
	}
	begun := map[uint64]step{} // the step that is under way in each frame
	w := shadow.state.Watch(engine.OnInstruction, func(e *engine.Event) {
		frame := e.CallInfo()
		code, pc := inspect.Executing(frame)
		p, id := code.Proto(), inspect.IdentifyFrame(frame)
		if l.frame.Thread != 0 && id != l.frame || !l.anywhere && shadow.skips(p) {
			return
		}
		st, known := begun[id.Serial]
		if !known { // the replay may have joined in the middle of a line
			st = step{reason: Stepped, thread: id.Thread, serial: id.Serial, instruction: l.motion.Instruction || l.motion.Direction == Out}
			st.pc, st.line = lastOpening(p, pc)
		}
		if st.ends(frame) {
			stop := st.stopBefore(frame)
			st.pc = pc
			if sites := p.Layout().At(pc); len(sites) > 0 {
				st.line = int(sites[stop.site].Line)
			}
			ended(e, stop)
		}
		begun[id.Serial] = st
	})
	if thread := inspect.ThreadByID(shadow.state, l.frame.Thread); thread != nil {
		inspect.SetScope(w, thread, l.frame.Serial)
	}
}

// lastOpening returns where the step began that leads to an instruction, or that ends before it.
func lastOpening(p *inspect.Proto, pc int) (start, line int) {
	site, found := p.Governing(pc)
	for found && (!site.Opens || !site.Steps) {
		site, found = p.Governing(int(site.PC) - 1)
	}
	return int(site.PC), int(site.Line)
}
