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
	bySource  map[*Source][]*armed // those on lines, by the home of their source
	functions []*armed
	watches   []*armed
	filters   map[string]*armed
	traps     map[site][]*armed
	pruneAt   int
	joined    bool // the program has joined upvalues, so any function may assign to a watched variable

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
// The console has just loaded its chunks, and of those only files count.
func (t *Target) noteChunks(byConsole bool) {
	seen := map[*inspect.Chunk]bool{}
	for _, code := range inspect.Codes(t.state) {
		chunk := code.Proto().Chunk
		if seen[chunk] {
			continue
		}
		seen[chunk] = true
		if !byConsole {
			t.d.noteChunk(chunk, t.d.catalog.VersionOfEarlier(chunk))
		} else if version := t.d.catalog.VersionOf(chunk); version != nil {
			t.d.noteChunk(chunk, version)
		}
	}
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
	t.d.targets = slices.DeleteFunc(t.d.targets, func(other *Target) bool { return other == t })
}

// StopOnEntry stops the State at the next Lua code that it runs.
func (t *Target) StopOnEntry() { t.begin(&step{entering: true, anywhere: true, reason: Entry}) }

func (a *armed) release() {
	drop(a.value)
	a.sight.release()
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
	t.d.catalog.epoch.Add(1)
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
	t.joined = inspect.HasJoinedUpvalues(t.live().state)

	t.d.mu.Lock()
	t.arm()
	var changed []*Breakpoint
	if len(t.armed) > len(t.filters) {
		lines := lineTraps{}
		for _, code := range inspect.Codes(t.state) {
			changed = append(changed, t.patch(code, lines)...)
		}
	}
	t.d.mu.Unlock()
	t.watchData()
	t.d.announce(changed)
	t.lookUpFunctions()
}

// arm requires d.mu.
func (t *Target) arm() {
	before := t.armed
	t.version, t.armed, t.functions, t.watches = t.d.version.Load(), map[*Breakpoint]*armed{}, nil, nil
	t.bySource = map[*Source][]*armed{}
	t.filters = map[string]*armed{}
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
				home := b.source.home()
				t.bySource[home] = append(t.bySource[home], a)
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
func (t *Target) patch(code inspect.Code, lines lineTraps) (verified []*Breakpoint) {
	p := code.Proto()
	if len(t.bySource) > 0 {
		if _, known := lines[p.Chunk]; !known {
			lines[p.Chunk] = t.bindLines(p.Chunk)
		}
		t.patchLines(code, lines[p.Chunk])
	}
	for _, a := range t.functions {
		switch {
		case a.proto == p:
			t.trap(site{code, a.pc}, a)
		case a.kind == onFunction && a.name.mayName(p):
			t.trap(site{code, p.FirstPC()}, a)
			if a.defined = a.defined || a.name.defines(p); a.defined && a.verify() {
				verified = append(verified, a.Breakpoint)
			}
		}
	}
	for _, a := range t.watches {
		if a.expired && t.replay == nil {
			continue
		}
		for pc := range a.datum.traps(p, t.joined) {
			t.trap(site{code, pc}, a)
		}
	}
	return verified
}

// lineTraps has the line breakpoints of chunks, by the chunks' own lines.
type lineTraps map[*inspect.Chunk]map[int][]lineTrap

type lineTrap struct {
	*armed
	point *source.Point // if it is on a column
}

// bindLines requires d.mu.
func (t *Target) bindLines(chunk *inspect.Chunk) map[int][]lineTrap {
	c := t.d.catalog
	version := c.VersionOfEarlier(chunk)
	var home *Source
	if version != nil {
		home = c.files[version.File()]
	} else {
		home = c.strings[stringKey{chunk.Name, chunk.Text}]
	}
	lines := map[int][]lineTrap{}
	for _, a := range t.bySource[home] {
		if bound := a.bindInChunk(version); bound.line != 0 {
			lines[bound.line] = append(lines[bound.line], lineTrap{a, bound.point})
		}
	}
	return lines
}

func (t *Target) patchLines(code inspect.Code, lines map[int][]lineTrap) {
	if len(lines) == 0 {
		return
	}
	p := code.Proto()
	for line, pc := range source.LineStarts(p, func(line int) bool { return len(lines[line]) > 0 }) {
		for _, a := range lines[line] {
			if a.point == nil {
				t.trap(site{code, a.firstChance(p, pc)}, a.armed)
			} else if a.point.Function == source.KeyOf(p) {
				for _, pc := range a.point.PCs {
					t.trap(site{code, pc}, a.armed)
				}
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
	if chunk := main.Proto().Chunk; t.replay == nil {
		t.d.noteChunk(chunk, t.d.catalog.VersionOf(chunk))
	}
	t.sync()
	if len(t.armed) == len(t.filters) {
		return
	}
	if len(t.traps) > t.pruneAt {
		maps.DeleteFunc(t.traps, func(at site, _ []*armed) bool { return !at.code.Alive() })
		t.pruneAt = 2*len(t.traps) + 1000
	}
	var verified []*Breakpoint
	t.d.mu.Lock()
	lines := lineTraps{}
	for code := range main.All() {
		verified = append(verified, t.patch(code, lines)...)
	}
	t.d.mu.Unlock()
	t.d.announce(verified)
	t.lookUpFunctions()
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
