package debugger

// This file watches fields and variables. A field's table sends its writes to the slow path. A variable is compared
// with its last value just after each instruction that can assign to it.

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

// A datum is a field or a variable of one State. It keeps nothing alive.
type datum struct {
	label string
	state *engine.State

	table *inspect.Weak
	key   *inspect.Weak // nil for a string, which need not exist yet
	field string

	name    string
	proto   *inspect.Proto  // the function that it was seen in
	frame   engine.CallInfo // of a local
	local   inspect.Variable
	start   int // the local's scope
	end     int
	closure *inspect.Weak // has it as an upvalue, and so outlasts the frame
	upvalue int
}

func (w *datum) release() {
	drop(w.table)
	drop(w.key)
	drop(w.closure)
}

// A snapshot is a variable's last value. Its text outlasts it.
type snapshot struct {
	value *inspect.Weak
	text  string
}

func (s snapshot) differs(now engine.Value) bool {
	return s.value != nil && !same(s.value.Value(), now)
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
// With a parent, text names one of its children, which need not exist yet. Otherwise it is an expression in the frame.
func (s *Stop) Watchable(ctx context.Context, frame engine.CallInfo, parent Node, text string) (name, label string, err error) {
	if s.ReadOnly() {
		return "", "", errors.New("the program is inside a native function; step first")
	}
	var at place
	if parent != nil {
		at, err = s.placeOfChild(ctx, parent, text)
	} else {
		at, err = s.placeOfExpression(ctx, frame, text)
	}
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
	w := &datum{label: at.label, state: s.state, name: at.variable.Name}
	code, pc := inspect.Executing(at.frame)
	switch {
	case at.table.Type() != engine.TypeNone:
		if at.table.Type() != engine.TypeTable || inspect.IsTemporary(at.table) {
			return nil, errors.New("only the fields of the program's tables can be watched")
		}
		if w.table, w.field = inspect.NewWeak(at.table), at.field; at.key.Type() == engine.TypeString {
			w.field = at.key.String()
		} else if at.key.Type() != engine.TypeNone {
			w.key = inspect.NewWeak(at.key)
		}
	case at.variable.Kind == inspect.Upvalue:
		if code, _ = inspect.CodeOf(at.function); code.Proto() == nil {
			return nil, errors.New("the upvalues of a native cannot be watched")
		}
		w.proto, w.closure, w.upvalue = code.Proto(), inspect.NewWeak(at.function), at.variable.Index
	case at.variable.Kind == inspect.Local:
		w.proto, w.frame, w.local = code.Proto(), at.frame, at.variable
		w.start, w.end = scopeOf(w.proto, pc, at.variable.Index)
		w.findClosure()
	default:
		return nil, fmt.Errorf("'%s' is a constant", at.label)
	}
	return w, nil
}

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

// findClosure looks for a closure that has captured the local, through which it can be read when its frame is gone.
func (w *datum) findClosure() {
	if w.closure != nil && w.closure.Value().Type() != engine.TypeNone {
		return
	}
	for _, v := range w.frame.Registers() {
		code, isLua := inspect.CodeOf(v)
		if !isLua || !encloses(w.proto, code.Proto()) {
			continue
		}
		for i, u := range code.Proto().Upvalues {
			if u.InStack && int(u.Index) == w.local.Index && u.Name == w.name && same(v.Upvalues()[i].Value, w.frame.Register(w.local.Index)) {
				w.closure, w.upvalue = inspect.NewWeak(v), i
				return
			}
		}
	}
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
	case w.local.Name != "":
		return p == w.proto && w.start <= pc+1 && pc < w.end && (first <= w.local.Index && w.local.Index <= last || i.Op() == inspect.OpClosure)
	}
	return first == last && encloses(p, w.proto) && p.LocalName(first, pc) == w.name
}

// checkpoints yields the instructions of a function before which the variable may have just changed.
func (w *datum) checkpoints(p *inspect.Proto) iter.Seq[int] {
	return func(yield func(int) bool) {
		if w.proto == nil || w.proto.Chunk != p.Chunk {
			return
		}
		var work []int
		for pc := range p.Code {
			if w.assigns(p, pc) {
				work = append(work, pc)
			}
		}
		if p == w.proto && w.local.Name != "" && inspect.CanStopAt(p, w.start) && !yield(w.start) {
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

// current returns a variable's value, if it still exists. Running is the frame that has just done an instruction, if any.
func (w *datum) current(running engine.CallInfo) (engine.Value, bool) {
	if w.frame.Valid() {
		// The last assignment in a scope is seen from just beyond it.
		if pc := w.frame.PC(); w.start <= pc && (pc < w.end || pc == w.end && running == w.frame) {
			return w.frame.Register(w.local.Index), true
		}
	}
	if w.closure != nil {
		if upvalues := w.closure.Value().Upvalues(); w.upvalue < len(upvalues) {
			return upvalues[w.upvalue].Value, true
		}
	}
	return engine.Value{}, false
}

// observe remembers a watched variable's value.
func (a *armed) observe() { a.observeFrom(engine.CallInfo{}) }

func (a *armed) observeFrom(running engine.CallInfo) {
	if a.datum == nil {
		return
	}
	if now, ok := a.datum.current(running); ok && (a.seen.value == nil || a.seen.differs(now)) {
		drop(a.seen.value)
		a.seen = snapshot{inspect.NewWeak(now), preview(now)}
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
	for _, a := range t.watches {
		a.observeFrom(frame)
		switch w := a.datum; {
		case w.frame == frame:
			w.findClosure()
		case w.proto != nil && !w.frame.Valid() && (w.closure == nil || w.closure.Value().Type() == engine.TypeNone):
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
	first := b.fault == nil
	if first {
		b.fault = fmt.Errorf("'%s' no longer exists", b.datum.label)
		b.status = b.resolve(nil)
		d.publish()
	}
	d.mu.Unlock()
	if first {
		d.listener.Changed(b)
	}
}

func (t *Target) watchTables(watch bool) {
	for _, a := range t.watches {
		if a.datum.table != nil {
			inspect.WatchTable(t.watcher, a.datum.table.Value(), watch)
		}
	}
}

func (w *datum) isField(table, key engine.Value) bool {
	switch {
	case w.table == nil:
		return false
	case w.key != nil:
		return w.key.Value().Equal(key) && w.table.Value().Equal(table)
	}
	return key.Type() == engine.TypeString && key.Len() == int64(len(w.field)) && key.String() == w.field && w.table.Value().Equal(table)
}

func (w *datum) describeChange(old string, now engine.Value) string {
	return w.label + " changed from " + old + " to " + preview(now)
}
