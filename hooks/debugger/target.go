package debugger

// This file binds the table of breakpoints to one State, by patching its code. Everything in a Target belongs
// to whoever holds the State still.

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/host"
	"github.com/luadbg/luadbg/hooks/source"
)

// always are the events that a Target needs even when nothing is set. They cost nothing until they happen.
const always = engine.OnLoad | engine.OnError | engine.OnCatch

// A Target is a Debugger's binding to one State.
type Target struct {
	d       *Debugger
	state   *engine.State
	watcher *engine.Watcher
	calls   *engine.Watcher // sees every call, but only while a native has a breakpoint
	paths   *engine.Watcher // sees the writes that can give a function the name of a breakpoint
	unbound bool
	past    *past   // nil unless the State is recorded
	replay  *replay // nil unless the State is a replica
	output  outputLog

	member   *host.Member               // nil unless the State is a host's
	lease    atomic.Pointer[time.Timer] // gives up the turn that is being kept for it
	heir     *host.Member               // the State that the user has left this one for
	queued   atomic.Pointer[StateInfo]  // set while it waits for its turn
	summoned atomic.Bool                // the user has asked for this State to pause

	version   uint64
	stale     bool // the console may have loaded chunks, which no watcher sees
	armed     map[*Breakpoint]*armed
	byLine    map[*Source]map[int][]*armed
	functions []*armed
	watches   []*armed
	filters   map[string]*armed
	traps     map[site][]*armed
	pruneAt   int

	step     *step
	returned returned
	errors   errorLog
	patience patience
	matches  []match // reused for each event

	lastChunk   *inspect.Chunk // remembers one answer of skips
	lastSkipped bool
}

// A site is an instruction in one State.
type site struct {
	code inspect.Code
	pc   int
}

// An armed breakpoint is ready to be judged in one State.
type armed struct {
	*Breakpoint
	actions
	name    dottedName    // of a function
	value   *inspect.Weak // the function that has this name now, if any
	native  bool
	defined bool                    // a function has this name in its definition
	sight                           // of a watched variable
	since   inspect.Moment          // when it was armed
	passed  map[inspect.Moment]bool // the hits that its count has let through
}

// Bind applies the Debugger to a State, which must be standing still: call it on the State's goroutine, or from
// State.Post. For Pause to reach a State that is blocked, inspect.Share must have been called on it.
func (d *Debugger) Bind(state *engine.State) *Target { return d.bind(state, nil) }

func newTarget(d *Debugger, state *engine.State, member *host.Member) *Target {
	t := &Target{d: d, state: state, member: member, armed: map[*Breakpoint]*armed{}, traps: map[site][]*armed{}}
	t.watcher, t.calls = state.Watch(always, t.notify), state.Watch(0, t.notifyCall)
	t.paths = state.Watch(0, t.notifyPath)
	return t
}

func (d *Debugger) bind(state *engine.State, member *host.Member) *Target {
	t := newTarget(d, state, member)
	t.record()
	t.noteChunks(false)
	d.mu.Lock()
	d.targets = append(d.targets, t)
	d.mu.Unlock()
	t.rebind()
	if d.detached.Load() {
		t.Unbind()
	} else if d.pausing.Load() {
		inspect.Pause(t.watcher)
	}
	return t
}

// noteChunks takes note of what was loaded while the Target was not watching.
func (t *Target) noteChunks(onlyNewFiles bool) {
	seen := map[*inspect.Chunk]bool{}
	for _, code := range inspect.Codes(t.state) {
		if chunk := code.Proto().Chunk; !seen[chunk] && (!onlyNewFiles || t.d.isNewFile(chunk)) {
			seen[chunk] = true
			t.d.noteChunk(chunk, nil)
		}
	}
}

func (d *Debugger) isNewFile(chunk *inspect.Chunk) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.fileOf(chunk)
	return s != nil && !s.loaded
}

// Unbind removes every trace of the Debugger from the State, which must be standing still.
func (t *Target) Unbind() {
	if t.unbound {
		return
	}
	t.unbound, t.step = true, nil
	t.watcher.Remove()
	t.calls.Remove()
	t.paths.Remove()
	t.returned.forget()
	t.errors.forget()
	if t.past != nil {
		t.past.Close()
		t.past = nil
	}
	for _, a := range t.armed {
		a.release()
	}
	t.d.mu.Lock()
	defer t.d.mu.Unlock()
	for _, datum := range t.d.data {
		if datum.state == t.state {
			drop(datum.alive)
		}
	}
	t.d.targets = slices.DeleteFunc(t.d.targets, func(other *Target) bool { return other == t })
}

// StopOnEntry stops the State at the next Lua code that it runs.
func (t *Target) StopOnEntry() { t.begin(&step{entering: true, anywhere: true, reason: Entry}) }

func (a *armed) release() {
	drop(a.value)
	drop(a.seen.value)
	drop(a.table)
	drop(a.captured)
}

func drop(w *inspect.Weak) {
	if w != nil {
		w.Drop()
	}
}

func (t *Target) sync() {
	if t.unbound {
		return
	}
	if t.stale {
		t.noteChunks(true)
	}
	if t.stale || t.version != t.d.version.Load() {
		t.stale = false
		t.rebind()
	}
}

// rebind starts afresh from the table. It takes time for every function, so steps never call it.
func (t *Target) rebind() {
	for at := range t.traps {
		inspect.SetBreakpoint(t.watcher, at.code, at.pc, false)
	}
	clear(t.traps)
	t.watchTables(false)

	t.d.mu.Lock()
	t.arm()
	var changed []*Breakpoint
	if len(t.armed) > len(t.filters) {
		for _, code := range inspect.Codes(t.state) {
			changed = append(changed, t.patch(code)...)
		}
	}
	t.d.mu.Unlock()
	t.watchTables(true)
	t.d.announce(changed)
	t.lookUpFunctions()
}

// arm requires d.mu.
func (t *Target) arm() {
	before := t.armed
	t.version, t.armed, t.functions, t.watches = t.d.version.Load(), map[*Breakpoint]*armed{}, nil, nil
	t.byLine, t.filters = map[*Source]map[int][]*armed{}, map[string]*armed{}
	for _, list := range t.d.breakpoints {
		for _, b := range list {
			if b.fault != nil && b.kind != onError || b.datum != nil && b.datum.state != t.live().state || !b.appliesIn(t) {
				continue
			}
			a := before[b]
			if delete(before, b); a == nil {
				a = &armed{Breakpoint: b, name: parseDottedName(b.Name), since: inspect.Now(t.state), passed: map[inspect.Moment]bool{}}
				a.actions, _ = compileActions(b) // a filter with a faulty condition lets everything through
				a.find(t)
			}
			switch t.armed[b] = a; b.kind {
			case onLine, onArrival:
				if t.byLine[b.source] == nil {
					t.byLine[b.source] = map[int][]*armed{}
				}
				t.byLine[b.source][b.status.Location.Line] = append(t.byLine[b.source][b.status.Location.Line], a)
			case onFunction, onInstruction:
				drop(a.value)
				a.value, a.native, t.functions = nil, false, append(t.functions, a)
			case onData:
				t.watches = append(t.watches, a)
			case onError:
				t.filters[b.Name] = a
			}
		}
	}
	for _, a := range before {
		a.release()
	}
}

// patch sets the traps of one function, and returns the breakpoints that this has verified. It requires d.mu.
func (t *Target) patch(code inspect.Code) (verified []*Breakpoint) {
	p := code.Proto()
	if len(t.byLine) > 0 {
		t.patchLines(code, t.byLine[t.d.knownSource(p.Chunk)])
	}
	for _, a := range t.functions {
		switch {
		case a.proto == p:
			t.trap(site{code, a.pc}, a)
		case a.kind == onFunction && a.name.mayName(p):
			t.trap(site{code, entryOf(p)}, a)
			if a.defined = a.defined || a.name.defines(p); a.defined && a.verify() {
				verified = append(verified, a.Breakpoint)
			}
		}
	}
	for _, a := range t.watches {
		if a.expired && t.replay == nil {
			continue
		}
		for pc := range a.datum.checkpoints(p) {
			t.trap(site{code, pc}, a)
		}
	}
	return verified
}

func (t *Target) patchLines(code inspect.Code, lines map[int][]*armed) {
	if len(lines) == 0 {
		return
	}
	p := code.Proto()
	for pc := range source.LineStarts(p, func(line int) bool { return len(lines[line]) > 0 }) {
		for _, a := range lines[p.Line(pc)] {
			if a.point == nil {
				t.trap(site{code, a.firstChance(p, pc)}, a)
			} else if a.point.Function == source.KeyOf(p) {
				t.trap(site{code, a.point.PC}, a)
			}
		}
	}
}

func (t *Target) trap(at site, a *armed) {
	if !slices.Contains(t.traps[at], a) && inspect.SetBreakpoint(t.watcher, at.code, at.pc, true) {
		if t.traps[at] = append(t.traps[at], a); len(t.traps[at]) == 1 && a.condition != nil && a.kind != onData {
			a.condition.Guard(t.watcher, at.code, at.pc)
		}
	}
}

func (t *Target) loaded(main inspect.Code) {
	if t.replay == nil {
		t.d.noteChunk(main.Proto().Chunk, main.Proto())
	}
	if t.sync(); len(t.armed) == len(t.filters) {
		return
	}
	if len(t.traps) > t.pruneAt {
		maps.DeleteFunc(t.traps, func(at site, _ []*armed) bool { return !at.code.Alive() })
		t.pruneAt = 2*len(t.traps) + 1000
	}
	var verified []*Breakpoint
	t.d.mu.Lock()
	for code := range main.All() {
		verified = append(verified, t.patch(code)...)
	}
	t.d.mu.Unlock()
	t.d.announce(verified)
	t.lookUpFunctions()
}

// noteChunk makes a chunk the current text of its source, and resolves the source's breakpoints in it. Main may be nil.
func (d *Debugger) noteChunk(chunk *inspect.Chunk, main *inspect.Proto) {
	d.mu.Lock()
	s := d.knownSource(chunk)
	if s == nil && len(d.catalog.strings) < listedStrings {
		s = d.addString(chunk)
	}
	if s == nil || s.loaded && s.chunk.Text == chunk.Text {
		d.mu.Unlock()
		return
	}
	first, moved := !s.loaded, false
	s.chunk, s.outline, s.loaded, s.checked, s.differs = chunk, nil, true, stamp{}, false
	var changed []*Breakpoint
	for _, b := range slices.Concat(d.breakpoints[group{onLine, s}], d.breakpoints[group{onArrival, s}]) {
		if s.outline == nil && main != nil {
			s.outline = source.NewOutline(main)
		}
		before := b.status
		if b.status = b.resolve(nil); b.status != before && b.kind == onLine {
			changed = append(changed, b)
		}
		if b.status.Location != before.Location {
			moved = true
		}
	}
	if moved {
		d.publish()
	}
	d.mu.Unlock()
	if first {
		d.listener.Loaded(s)
	}
	d.announce(changed)
}

func (d *Debugger) announce(changed []*Breakpoint) {
	for _, b := range changed {
		d.listener.Changed(b)
	}
}

// skips reports whether steps pass through a function.
func (t *Target) skips(p *inspect.Proto) bool {
	if p.Chunk != t.lastChunk {
		t.lastChunk, t.lastSkipped = p.Chunk, t.d.skips(p.Chunk)
	}
	return t.lastSkipped || p.Lines == nil
}
