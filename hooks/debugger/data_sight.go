package debugger

// This file follows a datum in one State. It reads the datum again after whatever may have changed it, and compares.

import (
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// The things that a datum is read from. A path is read from the first of them that exists.
const (
	fromLocal = iota
	fromCell
	fromAnchor
	numStarts
)

// A sight is what one Target has found of a datum.
type sight struct {
	frame     engine.CallInfo
	assigning bool // the frame was last seen at an assignment to the local, whose end may be just beyond the scope
	cell      *inspect.Weak
	root      *inspect.Weak // the anchor
	seen      [numStarts]snapshot
	tables    []inspect.Identity // that a path depends on
}

func (s *sight) release() {
	drop(s.cell)
	drop(s.root)
	for i := range s.seen {
		s.seen[i].release()
	}
	*s = sight{}
}

// A snapshot is the last reading from one start.
type snapshot struct {
	known      bool
	undeclared bool // the local's frame is outside its scope
	computed   bool
	value      remembered
	sink       inspect.Identity
	sunk       remembered // what the sink has under the key
}

func (s *snapshot) release() {
	drop(s.value.weak)
	drop(s.sunk.weak)
	*s = snapshot{}
}

// A remembered value has a text that outlasts it. The zero one is nil.
type remembered struct {
	weak *inspect.Weak
	text string
}

func (r *remembered) set(v engine.Value) {
	if r.is(v) {
		return
	}
	drop(r.weak)
	*r = remembered{}
	if v.Type() > engine.TypeNil {
		*r = remembered{inspect.NewWeak(v), brief(v, stringWidth)}
	}
}

func (r remembered) is(v engine.Value) bool {
	if r.weak == nil || v.Type() <= engine.TypeNil {
		return r.weak == nil && v.Type() <= engine.TypeNil
	}
	return same(r.weak.Value(), v)
}

func (r remembered) String() string {
	switch {
	case r.weak == nil:
		return "nil"
	case r.weak.Value().Type() == engine.TypeNone:
		return r.text
	}
	return preview(r.weak.Value())
}

// same tells 1 from 1.0, and takes NaN to be itself.
func same(a, b engine.Value) bool {
	if a.Type() == engine.TypeNumber && b.Type() == engine.TypeNumber {
		x, isFloat := a.Float()
		y, alsoFloat := b.Float()
		return isFloat == alsoFloat && (a.Equal(b) || x != x && y != y)
	}
	return a.Equal(b)
}

func valueOf(w *inspect.Weak) engine.Value {
	if w == nil {
		return engine.Value{}
	}
	return w.Value()
}

// find looks for a breakpoint's datum in a Target's State.
func (a *armed) find(t *Target) {
	w := a.datum
	if w == nil {
		return
	}
	a.sight.release()
	a.root = inspect.NewWeak(w.anchor.In(t.state))
	if v := w.variable; v != nil {
		a.cell = inspect.NewWeak(v.cell.In(t.state))
		a.frame, _ = v.local.Frame.In(t.state)
	}
	a.observe(t, engine.CallInfo{})
}

// starts returns what the datum can be read from now. Running is the frame of the event, if there is one.
func (a *armed) starts(running engine.CallInfo) (starts [numStarts]engine.Value) {
	starts[fromCell], starts[fromAnchor] = inspect.Content(valueOf(a.cell)), valueOf(a.root)
	v := a.datum.variable
	if v == nil {
		return starts
	}
	if !a.frame.Valid() && running.Valid() && inspect.IdentifyFrame(running) == v.local.Frame {
		a.frame = running
	}
	if !a.frame.Valid() || v.asUpvalue && a.cell != nil {
		return starts
	}
	if pc := a.frame.PC(); v.inScope(pc) || pc == v.end && a.assigning {
		starts[fromLocal] = a.frame.Register(v.local.Register)
	}
	return starts
}

// change describes what has happened to the datum since it was last observed. It is empty if nothing has.
func (a *armed) change(e *engine.Event) string {
	w := a.datum
	for from, start := range a.starts(e.CallInfo()) {
		if start.Type() == engine.TypeNone || from == fromLocal && inspect.MomentOf(e).Before(w.variable.declared) {
			continue
		}
		if text := w.describeChange(a.seen[from], history.Look(start, w.keys)); text != "" || len(w.keys) > 0 {
			return text
		}
	}
	return ""
}

func (w *datum) describeChange(old snapshot, now history.Lookup) string {
	const computed = "a value that an __index function computes"
	show := func(v engine.Value) string {
		if v.Type() == engine.TypeNone {
			return "nil"
		}
		return preview(v)
	}
	switch {
	case old.undeclared && len(w.keys) == 0:
		return w.label + " was declared as " + show(now.Value)
	case !old.known, old.computed && now.Computed:
		return ""
	case old.computed:
		return w.label + " changed from " + computed + " to " + show(now.Value)
	case now.Computed:
		return w.label + " changed from " + old.value.String() + " to " + computed
	case !old.value.is(now.Value):
		return w.label + " changed from " + old.value.String() + " to " + show(now.Value)
	case old.sink == inspect.IdentityOf(now.Sink) && !old.sunk.is(w.sunk(now)):
		return w.label + " changed from " + old.sunk.String() + " to " + show(w.sunk(now)) + " in the table of its __newindex"
	}
	return ""
}

// sunk returns what the table that assignments go to has under the path's last key.
func (w *datum) sunk(l history.Lookup) engine.Value {
	if l.Sink.Type() == engine.TypeNone {
		return engine.Value{}
	}
	return w.keys[len(w.keys)-1].In(l.Sink)
}

// observe remembers what the datum is now. It returns the tables that this depends on.
func (a *armed) observe(t *Target, running engine.CallInfo) (tables []engine.Value) {
	w := a.datum
	if w.variable != nil {
		a.observeFrame(t, running)
	}
	for from, start := range a.starts(running) {
		seen := &a.seen[from]
		if start.Type() == engine.TypeNone {
			seen.release()
			seen.undeclared = from == fromLocal && a.frame.Valid()
			continue
		}
		found := history.Look(start, w.keys)
		seen.known, seen.undeclared = true, false
		seen.computed, seen.sink = found.Computed, inspect.IdentityOf(found.Sink)
		seen.value.set(found.Value)
		seen.sunk.set(w.sunk(found))
		tables = append(tables, found.Tables...)
	}
	return tables
}

// observeFrame notes where the local's frame is, and the first capture of a local that the program itself comes to.
func (a *armed) observeFrame(t *Target, running engine.CallInfo) {
	v := a.datum.variable
	a.assigning = false
	if a.starts(running)[fromLocal].Type() == engine.TypeNone {
		return
	}
	a.assigning = v.assignsLocal(stoppableUpTo(v.local.Proto, a.frame.PC()))
	if t.replay == nil && v.cell.IsZero() {
		cell := inspect.Captured(a.frame, v.local.Register)
		v.cell, a.cell = inspect.Identify(cell), inspect.NewWeak(cell)
	}
}

// observe remembers all that is watched, and watches the tables that it now depends on.
func (t *Target) observe(running engine.CallInfo) {
	if t.observeAll(running) {
		t.watchData()
	}
}

// observeAll reports whether any datum has come to depend on other tables.
func (t *Target) observeAll(running engine.CallInfo) (moved bool) {
	for _, a := range t.watches {
		tables := a.observe(t, running)
		isSame := func(table engine.Value, id inspect.Identity) bool { return inspect.IdentityOf(table) == id }
		if !slices.EqualFunc(tables, a.tables, isSame) {
			moved = true
		}
	}
	return moved
}

// watchData asks afresh for the writes that can change a datum.
func (t *Target) watchData() {
	inspect.ClearWatches(t.watcher)
	inspect.WatchVariables(t.watcher, false)
	for _, a := range t.watches {
		a.tables = a.tables[:0]
		for _, table := range a.dependencies() {
			inspect.WatchTable(t.watcher, table, true)
			a.tables = append(a.tables, inspect.IdentityOf(table))
		}
		if t.replay != nil && a.root == nil {
			inspect.Await(t.watcher, a.datum.anchor)
		}
		if v := a.datum.variable; v != nil {
			inspect.WatchVariables(t.watcher, true)
			if t.replay != nil && a.cell == nil {
				inspect.Await(t.watcher, v.cell)
			}
		}
	}
}

func (a *armed) dependencies() (tables []engine.Value) {
	for _, start := range a.starts(engine.CallInfo{}) {
		tables = append(tables, history.Look(start, a.datum.keys).Tables...)
	}
	return tables
}

// concernsData reports whether an OnWrite event may have changed a datum.
func (t *Target) concernsData(e *engine.Event) bool {
	return slices.ContainsFunc(t.watches, func(a *armed) bool { return history.Concerns(e, a.datum.keys) })
}

// afterWrite takes note of an OnWrite event, once it has been judged.
func (t *Target) afterWrite(e *engine.Event) {
	for _, a := range t.watches {
		if a.root == nil && a.datum.anchor.Is(e.Value(0)) {
			a.root = inspect.NewWeak(e.Value(0))
		}
		if v := a.datum.variable; v != nil && a.cell == nil && v.cell.Is(e.Value(0)) {
			a.cell = inspect.NewWeak(e.Value(0))
		}
	}
	t.observe(e.CallInfo())
	if t.replay == nil && !t.joined && inspect.HasJoinedUpvalues(t.state) {
		t.rebind()
	}
}

// judgeData is judge for the data breakpoints.
func (t *Target) judgeData(e *engine.Event) []match {
	t.matches = t.matches[:0]
	for _, a := range t.watches {
		if text := a.change(e); text != "" {
			t.consider(a, e, text)
		}
	}
	return t.matches
}

// written stops for what the write of an OnWrite event has changed.
func (t *Target) written(e *engine.Event) {
	if !t.concernsData(e) {
		return
	}
	stop := t.act(e, t.judgeData(e))
	t.afterWrite(e)
	if w := inspect.WriteOf(e); stop != nil && w.Proto != nil && w.Site == inspect.IdentifyFrame(e.CallInfo()) {
		stop.after = &w.PC
	}
	t.halt(e, stop)
}

// variablesChanged returns the stop that is due for what the last instruction has done to a variable, or nil.
func (t *Target) variablesChanged(e *engine.Event) *Stop {
	matches, writer := t.judgeData(e), -1
	if len(matches) > 0 {
		writer = matches[0].datum.variable.writerBefore(e.CallInfo())
	}
	stop := t.act(e, matches)
	t.observe(e.CallInfo())
	for _, a := range t.watches {
		if t.replay == nil && len(a.datum.keys) == 0 && !a.frame.Valid() && valueOf(a.cell).Type() == engine.TypeNone {
			t.d.expire(a.Breakpoint)
		}
	}
	if stop != nil && writer >= 0 {
		stop.after = &writer
	}
	return stop
}
