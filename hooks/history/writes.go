package history

// This file lists the writes of a variable or a field.

import (
	"context"
	"errors"
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A Write is one assignment in the past.
type Write struct {
	Site         // Proto is nil if the host wrote
	Value string // a preview
	Note  string // set unless it is a plain assignment
}

// A written is a Write before its site is looked up, which is worth it only for the last few.
type written struct {
	proto       *inspect.Proto
	pc          int
	value, note string
	first       bool   // nothing before it concerns the subject
	before      lead   // if set, it has the earlier writes
	finish      func() // fills in the value, if the replay has ended just after the instruction
}

type writeProbe = func(*engine.State, func(*engine.Event, *written))

// Writes returns the last writes of a subject, up to limit, the latest first. Complete reports whether there
// are none before them, as far as the recording reaches. Progress may be nil.
func (r *Recording) Writes(ctx context.Context, subject Subject, limit int, progress Progress) (writes []Write, complete bool, err error) {
	search := Search[*written]{Progress: progress}
	var read reading
	switch l := subject.lead.(type) {
	case *fieldLead:
		search.Until, search.Probe, read = l.before, l.writes(), l.read
	case *registerLead:
		search.From, search.Until, search.Probe, read = Moment{Tick: l.frame.Serial}, l.before, l.writes(), l.read
	case *upvalueLead:
		search.Until, search.Probe, read = l.before, l.writes(), l.read
	default:
		return nil, false, errors.New("only a variable or a field has writes")
	}
	hits, err := findLast(ctx, r, search, limit+1, func(w *written) bool {
		if w.finish != nil {
			w.finish()
		}
		return w.first
	})
	if err != nil {
		return nil, false, err
	}
	since := search.From
	if n := len(hits); n > limit || n > 0 && hits[n-1].Value.first {
		since = hits[n-1].Moment
	}
	writes, err = r.edits(ctx, read, since, search.Until, limit)
	for _, hit := range hits {
		w := Write{Site: Site{Moment: hit.Moment}, Value: hit.Value.value, Note: hit.Value.note}
		if hit.Value.proto != nil {
			w.Site = siteOf(hit.Value.proto, hit.Value.pc, hit.Moment)
		}
		if w.Value != "" || w.Note != "" { // or else its instruction has not finished
			writes = append(writes, w)
		}
	}
	slices.SortStableFunc(writes, func(a, b Write) int { return b.Moment.Compare(a.Moment) })
	if n := len(hits); n > 0 && hits[n-1].Value.before != nil && len(writes) < limit && err == nil {
		earlier, complete, err := r.Writes(ctx, Subject{lead: hits[n-1].Value.before}, limit-len(writes), progress)
		return append(writes, earlier...), complete, err
	}
	return writes[:min(len(writes), limit)], len(hits) <= limit && len(writes) <= limit, err
}

func (l *fieldLead) writes() writeProbe {
	return func(s *engine.State, report func(*engine.Event, *written)) {
		l.watch(s, func(e *engine.Event, w fieldWrite) {
			entry := &written{proto: w.proto, pc: w.pc, value: preview(e.Value(3)), first: w.birth}
			if w.birth {
				entry.note = "the table was created"
			} else if w.native != "" {
				entry.note = "by " + w.native
			}
			report(e, entry)
		})
	}
}

func assignmentAt(e *engine.Event) *written {
	c := e.CallInfo()
	p := protoOf(c)
	return &written{proto: p, pc: c.PC(), value: preview(inspect.Stored(p, c.PC(), engine.Value{}).In(c))}
}

// A reader fills in the value of a write once its instruction is done.
type reader struct {
	watcher  *engine.Watcher
	frame    engine.CallInfo
	register int
	pending  *written
}

func newReader(s *engine.State) *reader {
	r := &reader{}
	r.watcher = s.Watch(0, func(e *engine.Event) {
		if e.CallInfo() == r.frame {
			if inMetamethod(r.frame) {
				return
			}
			r.pending.value = preview(r.frame.Register(r.register))
		}
		r.watcher.SetMask(0, 0)
	})
	return r
}

// inMetamethod reports whether a frame's last operator has left its work to a metamethod.
func inMetamethod(c engine.CallInfo) bool { return protoOf(c).Code[c.PC()].Op().IsMMBin() }

// await returns the write that a frame's current instruction is about to make. It must be called by a watcher
// that was added after the reader, so that the reader has had this instruction's event.
func (r *reader) await(c engine.CallInfo, register int) *written {
	w := &written{proto: protoOf(c), pc: c.PC()}
	w.finish = func() {
		if w.value == "" && c.Valid() && c.PC() != w.pc && !inMetamethod(c) {
			w.value = preview(c.Register(register))
		}
	}
	r.frame, r.register, r.pending = c, register, w
	r.watcher.SetMask(engine.OnInstruction, 0)
	inspect.SetScope(r.watcher, c.Thread(), c.Serial())
	return w
}

func (l *registerLead) writes() writeProbe {
	return func(s *engine.State, report func(*engine.Event, *written)) {
		values := newReader(s)
		if frame, exists := l.frame.In(s); exists && inspect.Tick(s) == l.frame.Serial && l.register < protoOf(frame).NumParams {
			var entry *engine.Watcher
			entry = s.Watch(engine.OnCall, func(e *engine.Event) {
				report(e, &written{protoOf(frame), frame.PC(), preview(frame.Register(l.register)), "the argument", true, nil, nil})
				entry.Remove()
			})
		}
		l.watch(s, func(e *engine.Event) {
			switch c := e.CallInfo(); {
			case e.Mask()&engine.OnReturn != 0:
				// The call can have begun in an earlier stretch, which did not see it end.
				if caller, _ := c.Caller(); values.watcher.Mask() == 0 {
					report(e, l.awaited(values, caller))
				}
			case inspect.IdentifyFrame(c) != l.frame:
				report(e, assignmentAt(e))
			default:
				report(e, l.awaited(values, c))
			}
		})
	}
}

// awaited is reader.await for the subject. A write outside the variable's scope is its declaration.
func (l *registerLead) awaited(values *reader, c engine.CallInfo) *written {
	w := values.await(c, l.register)
	w.first = w.proto.LocalName(l.register, w.pc) != l.name
	return w
}

// writes goes back to a capture. Before that the upvalue's ID may have been another's, and the variable is a local.
func (l *upvalueLead) writes() writeProbe {
	return func(s *engine.State, report func(*engine.Event, *written)) {
		values := newReader(s)
		l.watch(s, func(e *engine.Event) { report(e, assignmentAt(e)) }, func(e *engine.Event, w openWrite) {
			c, entry := e.CallInfo(), &written{}
			if !w.capture {
				entry = values.await(c, w.register)
			}
			if inspect.MakesClosure(protoOf(c), c.PC()-1, w.register) {
				entry.first, entry.before = true, &registerLead{w.frame, w.register, l.name, -1, inspect.MomentOf(e)}
			}
			report(e, entry)
		})
	}
}
