package watch

// This file follows a datum in one State. It reads the datum again after whatever may have changed it, and compares.

import (
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history/provenance"
)

// The things that a datum is read from. A path is read from the first of them that exists.
const (
	fromLocal = iota
	fromCell
	fromRoot
	numStarts
)

// A Sight is what has been found of a Datum in one State.
type Sight struct {
	*Datum
	traced    bool // the Datum was, when this was made
	frame     engine.CallInfo
	assigning bool // the frame was last seen at an assignment to the local, whose end may be just beyond the scope
	cell      *inspect.Weak
	object    *inspect.Weak // the root
	seen      [numStarts]reading
	tables    []inspect.Identity // that are being watched for a path
}

// In looks for the datum in a State or in a replica of it. Release must follow.
func (d *Datum) In(state *engine.State) *Sight {
	s := &Sight{Datum: d, traced: d.IsTraced(), object: inspect.NewWeak(d.root.In(state))}
	if v := d.variable; v != nil {
		s.cell = inspect.NewWeak(v.cell.In(state))
		s.frame, _ = v.local.Frame.In(state)
	}
	s.Observe(engine.CallInfo{})
	return s
}

// Release ends the Sight's references into its State.
func (s *Sight) Release() {
	s.cell.Drop()
	s.object.Drop()
	for i := range s.seen {
		s.seen[i].release()
	}
}

// IsOutdated reports whether the Datum has been traced since the Sight was made.
func (s *Sight) IsOutdated() bool { return s.traced != s.IsTraced() }

// IsGone reports whether the datum is a variable that no longer exists.
func (s *Sight) IsGone() bool {
	return len(s.keys) == 0 && !s.frame.Valid() && s.cell.Value().Type() == engine.TypeNone
}

// starts returns what the datum can be read from now. Running is the frame of the event, if there is one.
func (s *Sight) starts(running engine.CallInfo) (starts [numStarts]engine.Value) {
	starts[fromCell] = inspect.Content(s.cell.Value())
	starts[fromRoot] = s.object.Value()
	v := s.variable
	if v == nil {
		return starts
	}
	if !s.frame.Valid() && running.Valid() && inspect.IdentifyFrame(running) == v.local.Frame {
		s.frame = running
	}
	if !s.frame.Valid() || v.asUpvalue && s.cell != nil {
		return starts
	}
	if pc := s.frame.PC(); v.inScope(pc) || pc == v.end && s.assigning {
		starts[fromLocal] = s.frame.Register(v.local.Register)
	}
	return starts
}

// Change describes what has happened to the datum since it was last observed. It is empty if nothing has.
func (s *Sight) Change(e *engine.Event) string {
	for from, start := range s.starts(e.CallInfo()) {
		if start.Type() == engine.TypeNone || from == fromLocal && inspect.MomentOf(e).Before(s.variable.declared) {
			continue
		}
		found := provenance.Look(start, s.keys)
		text := s.describeChange(s.seen[from], found)
		if text == "" && s.seen[from].undeclared && found.Value.Type() != engine.TypeNone && !s.root.Is(start) {
			return s.Label + " is " + show(found.Value) + ", as " + s.variable.name + " was declared"
		}
		if text != "" || len(s.keys) > 0 {
			return text
		}
	}
	return ""
}

// Preview shows what the datum is now.
func (s *Sight) Preview(running engine.CallInfo) string {
	for _, start := range s.starts(running) {
		if start.Type() != engine.TypeNone {
			return show(provenance.Look(start, s.keys).Value)
		}
	}
	return "nil"
}

// Observe remembers what the datum is now. It reports whether that depends on other tables than Watch has asked for.
func (s *Sight) Observe(running engine.CallInfo) (moved bool) {
	if s.variable != nil {
		s.observeFrame(running)
	}
	var tables []engine.Value
	for from, start := range s.starts(running) {
		seen := &s.seen[from]
		if start.Type() == engine.TypeNone {
			seen.release()
			seen.undeclared = from == fromLocal && s.frame.Valid()
			continue
		}
		found := provenance.Look(start, s.keys)
		seen.take(found, s.sunk(found))
		tables = append(tables, found.Tables...)
	}
	isSame := func(table engine.Value, id inspect.Identity) bool { return inspect.IdentityOf(table) == id }
	return !slices.EqualFunc(tables, s.tables, isSame)
}

// observeFrame notes where the local's frame is, and the first capture of the local after it was named.
func (s *Sight) observeFrame(running engine.CallInfo) {
	v := s.variable
	s.assigning = false
	if s.starts(running)[fromLocal].Type() == engine.TypeNone {
		return
	}
	s.assigning = v.assignsLocal(stoppableUpTo(v.local.Proto, s.frame.PC()))
	if v.cell.IsZero() && s.frame.Thread().State() == s.State { // Trace looks through what a replay can show
		cell := inspect.Captured(s.frame, v.local.Register)
		v.cell = inspect.Identify(cell)
		s.cell = inspect.NewWeak(cell)
	}
}

// Watch asks for the OnWrite events that can change the datum.
func (s *Sight) Watch(w *engine.Watcher) {
	s.tables = s.tables[:0]
	for _, start := range s.starts(engine.CallInfo{}) {
		for _, table := range provenance.Look(start, s.keys).Tables {
			inspect.WatchTable(w, table, true)
			s.tables = append(s.tables, inspect.IdentityOf(table))
		}
	}
	// A replay can begin before the objects exist.
	if s.object == nil {
		inspect.Await(w, s.root)
	}
	if s.variable == nil {
		return
	}
	inspect.WatchVariables(w, true)
	if s.cell == nil {
		inspect.Await(w, s.variable.cell)
	}
}

// Concerns reports whether an OnWrite event may have changed the datum.
func (d *Datum) Concerns(e *engine.Event) bool { return provenance.Concerns(e, d.keys) }

// NoteCreation takes an OnWrite event, which may be about an object that the Sight is waiting for.
func (s *Sight) NoteCreation(e *engine.Event) {
	created := e.Value(0)
	if s.object == nil && s.root.Is(created) {
		s.object = inspect.NewWeak(created)
	}
	if s.variable != nil && s.cell == nil && s.variable.cell.Is(created) {
		s.cell = inspect.NewWeak(created)
	}
}
