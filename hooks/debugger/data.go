package debugger

// This file watches fields and variables. A field's table sends its writes to the slow path. A variable is compared
// with its last value on either side of each instruction that can assign to it.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A datum is a field or a variable of one State, at any time in its history. It keeps nothing alive.
type datum struct {
	label string
	state *engine.State // the live one

	table inspect.TableID
	key   inspect.Key

	name       string
	proto      *inspect.Proto  // the function that it was seen in
	owner      inspect.FrameID // zero unless it is a local
	register   int
	start, end int           // the local's scope
	cell       uint64        // its ID as an upvalue, if it is captured
	alive      *inspect.Weak // follows that in the live State, if it was named there
}

// A sight is what one Target has found of a datum.
type sight struct {
	table    *inspect.Weak
	frame    engine.CallInfo
	cell     uint64
	captured *inspect.Weak // set once the cell is known to be the variable's
	seen     snapshot
}

// A snapshot is a variable's last value. Its text outlasts it.
type snapshot struct {
	value *inspect.Weak
	text  string // empty if there is none
}

// undeclared stands for the value of a local before its declaration.
const undeclared = "undeclared"

func (s snapshot) differs(now engine.Value) bool {
	return s.text == undeclared || s.value != nil && !same(s.value.Value(), now)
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

// datumPrefix differs between runs, so that a name kept from an earlier one is not taken for another variable.
var datumPrefix = fmt.Sprintf("%x:", time.Now().UnixMicro())

// datumNamed requires d.mu.
func (d *Debugger) datumNamed(name string) (*datum, error) {
	number, ours := strings.CutPrefix(name, datumPrefix)
	if i, err := strconv.Atoi(number); ours && err == nil && i >= 0 && i < len(d.data) {
		return d.data[i], nil
	}
	return nil, errors.New("this variable is not part of this run")
}

// Watchable returns the name by which SetDataBreakpoints can watch a variable, and a label for it.
// A field need not exist yet.
func (s *Stop) Watchable(ctx context.Context, q Question) (name, label string, err error) {
	at, err := s.placeOf(ctx, q)
	if err != nil {
		return "", "", err
	}
	w, err := s.newDatum(at)
	if err != nil {
		return "", "", err
	}
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.d.data = append(s.d.data, w)
	return datumPrefix + strconv.Itoa(len(s.d.data)-1), w.label, nil
}

func (s *Stop) newDatum(at place) (*datum, error) {
	w := &datum{label: at.label, state: s.target.state, name: at.variable.Name}
	code, pc := inspect.Executing(at.frame)
	switch {
	case at.table.Type() != engine.TypeNone:
		if at.table.Type() != engine.TypeTable || inspect.IsTemporary(at.table) {
			return nil, errors.New("only the fields of the program's tables can be watched")
		}
		if w.table, w.key = inspect.IdentifyTable(at.table), inspect.KeyOf(at.key); at.key.Type() == engine.TypeNone {
			w.key = inspect.StringKey(at.field)
		}
	case at.variable.Kind == inspect.Upvalue:
		if code, _ = inspect.CodeOf(at.function); code.Proto() == nil {
			return nil, errors.New("the upvalues of a native cannot be watched")
		}
		w.proto, w.cell = code.Proto(), at.function.Upvalues()[at.variable.Index].ID
	case at.variable.Kind == inspect.Local:
		w.proto, w.owner, w.register = code.Proto(), inspect.IdentifyFrame(at.frame), at.variable.Index
		w.start, w.end = scopeOf(w.proto, pc, w.register)
		w.cell = inspect.Captured(at.frame, w.register)
	default:
		return nil, fmt.Errorf("'%s' is a constant", at.label)
	}
	if w.cell != 0 && s.state == w.state {
		w.alive = inspect.WeakUpvalue(w.state, w.cell)
	}
	return w, nil
}

func (w *datum) isLocal() bool { return w.owner != inspect.FrameID{} }

// scopeOf returns the instructions in whose scope the local in a register is.
func scopeOf(p *inspect.Proto, pc, register int) (start, end int) {
	for _, local := range p.Locals {
		if local.StartPC <= pc && pc < local.EndPC {
			if register--; register < 0 {
				return local.StartPC, local.EndPC
			}
		}
	}
	return 0, 0
}

func encloses(outer, inner *inspect.Proto) bool {
	return outer != inner && outer.Chunk == inner.Chunk &&
		(outer.LineDefined == 0 || outer.LineDefined <= inner.LineDefined && inner.LastLineDefined <= outer.LastLineDefined)
}

// assigns reports whether an instruction may assign to the variable, or capture it.
func (w *datum) assigns(p *inspect.Proto, pc int) bool {
	i := p.Code[pc]
	first, last := i.Writes()
	switch {
	case i.Op() == inspect.OpSetUpval:
		return p.UpvalueName(i.B()) == w.name
	case w.isLocal():
		return p == w.proto && w.start <= pc+1 && pc < w.end && (first <= w.register && w.register <= last || i.Op() == inspect.OpClosure)
	}
	return first == last && encloses(p, w.proto) && p.LocalName(first, pc) == w.name
}

// checkpoints yields the instructions of a function before which the variable may change, or may just have.
func (w *datum) checkpoints(p *inspect.Proto) iter.Seq[int] {
	return func(yield func(int) bool) {
		if w.proto == nil || w.proto.Chunk != p.Chunk {
			return
		}
		var work []int
		for pc := range p.Code {
			if !w.assigns(p, pc) {
				continue
			}
			if work = append(work, pc); inspect.CanStopAt(p, pc) && !yield(pc) {
				return
			}
		}
		if p == w.proto && w.isLocal() && inspect.CanStopAt(p, w.start) && !yield(w.start) {
			return // a loop's next round has a new value there
		}
		for seen := map[int]bool{}; len(work) > 0; work = work[1:] {
			for _, next := range p.Successors(work[0]) {
				switch {
				case next < 0 || seen[next]:
				case !inspect.CanStopAt(p, next):
					seen[next], work = true, append(work, next)
				case !yield(next):
					return
				}
			}
		}
	}
}

// find looks for a new breakpoint's datum in a Target's State.
func (a *armed) find(t *Target) {
	w := a.datum
	if w == nil {
		return
	}
	a.table, a.cell = inspect.NewWeak(w.table.In(t.state)), w.cell
	a.frame, _ = w.owner.In(t.state)
	switch original := t.live().armed[a.Breakpoint]; {
	case t.replay == nil && w.alive != nil && w.alive.Gone():
		a.cell = 0
	case t.replay == nil && w.alive != nil:
		a.captured = inspect.WeakUpvalue(t.state, a.cell)
	case t.replay != nil && original != nil && a.cell == 0:
		a.cell = original.cell
	}
	if t.replay != nil && a.table == nil && w.proto == nil {
		inspect.AwaitTable(t.watcher, w.table)
	}
	a.observe(t, engine.CallInfo{})
}

// current returns a variable's value, if it exists. Running is the frame that is at an instruction, if any.
func (a *armed) current(t *Target, running engine.CallInfo) (engine.Value, bool) {
	w := a.datum
	if !a.frame.Valid() && running.Valid() && inspect.IdentifyFrame(running) == w.owner {
		a.frame = running
	}
	// The last assignment in a scope is seen from just beyond it.
	if pc := a.frame.PC(); a.frame.Valid() && w.start <= pc && (pc < w.end || pc == w.end && running == a.frame) {
		if cell := inspect.Captured(a.frame, w.register); cell != 0 {
			a.capture(t, cell)
		}
		return a.frame.Register(w.register), true
	}
	// The ID alone proves little, as it passes to other variables.
	if (a.captured == nil || a.captured.Gone() && t.replay != nil) && inspect.Tick(t.state) >= w.owner.Serial && a.isIn(running) {
		a.capture(t, a.cell)
	}
	if a.captured == nil || a.captured.Gone() {
		return engine.Value{}, false
	}
	return inspect.CapturedValue(t.state, a.cell), true
}

func (a *armed) capture(t *Target, cell uint64) {
	if a.captured == nil || a.captured.Gone() || a.cell != cell {
		drop(a.captured)
		a.cell, a.captured = cell, inspect.WeakUpvalue(t.state, cell)
	}
}

// isIn reports whether a frame has a captured variable with the datum's name and ID.
func (a *armed) isIn(frame engine.CallInfo) bool {
	if a.cell == 0 {
		return false
	}
	for _, u := range frame.Upvalues() {
		if u.ID == a.cell && u.Name == a.datum.name {
			return true
		}
	}
	for _, local := range frame.Locals() {
		if local.Name == a.datum.name && inspect.Captured(frame, local.Register) == a.cell {
			return true
		}
	}
	return false
}

// observe remembers the values of the watched variables.
func (t *Target) observe(running engine.CallInfo) {
	for _, a := range t.watches {
		a.observe(t, running)
	}
}

func (a *armed) observe(t *Target, running engine.CallInfo) {
	switch now, exists := a.current(t, running); {
	case exists && (a.seen.value == nil || a.seen.differs(now)):
		drop(a.seen.value)
		a.seen = snapshot{inspect.NewWeak(now), preview(now)}
	case !exists && a.seen.value == nil && a.frame.Valid() && a.frame.PC() < a.datum.start:
		a.seen.text = undeclared
	}
}

// variablesChanged returns the stop that is due for a variable, or nil.
func (t *Target) variablesChanged(e *engine.Event) *Stop {
	frame := e.CallInfo()
	code, pc := inspect.Executing(frame)
	matches := t.judgeVariables(e)
	writer := -1
	if len(matches) > 0 {
		writer = matches[0].datum.writerBefore(code.Proto(), pc)
	}
	stop := t.act(e, matches)
	t.observe(frame)
	for _, a := range t.watches {
		if t.replay == nil && a.datum.proto != nil && !a.frame.Valid() && (a.cell == 0 || a.captured != nil && a.captured.Gone()) {
			t.d.expire(a.Breakpoint)
		}
	}
	if stop != nil && writer >= 0 {
		stop.after = &writer
	}
	return stop
}

// writerBefore returns the assignment that has led straight to an instruction, or -1.
func (w *datum) writerBefore(p *inspect.Proto, pc int) int {
	for pc--; pc > 0 && !inspect.CanStopAt(p, pc); {
		pc--
	}
	if pc < 0 || !w.assigns(p, pc) {
		return -1
	}
	return pc
}

// expire ends a breakpoint whose variable is gone, so that its traps slow nothing.
func (d *Debugger) expire(b *Breakpoint) {
	d.mu.Lock()
	first := !b.expired
	if first {
		b.expired = true
		b.status = b.resolve()
		d.publish()
	}
	d.mu.Unlock()
	if first {
		d.listener.Changed(b)
	}
}

func (t *Target) watchTables(watch bool) {
	for _, a := range t.watches {
		if a.table != nil {
			inspect.WatchTable(t.watcher, a.table.Value(), watch)
		}
	}
}

// watchTable gives a watcher of a replica the writes to the datum's table, if it has one.
func (w *datum) watchTable(watcher *engine.Watcher, replica *engine.State) {
	if w.proto == nil && !inspect.WatchTable(watcher, w.table.In(replica), true) {
		inspect.AwaitTable(watcher, w.table)
	}
}

func (w *datum) isField(table, key engine.Value) bool { return w.table.Is(table) && w.key.Matches(key) }

func (w *datum) describeChange(old string, now engine.Value) string {
	if old == undeclared {
		return w.label + " was declared as " + preview(now)
	}
	return w.label + " changed from " + old + " to " + preview(now)
}
