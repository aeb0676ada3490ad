package debugger

// This file follows errors from where they are raised to where they are caught. Programs raise many on purpose,
// so a record holds only what would otherwise be lost, and the links between records are found at a stop.

import (
	"bytes"
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// The filters of SetErrorFilters.
const (
	Uncaught  = "uncaught"  // nothing in Lua will catch the error
	Caught    = "caught"    // a protected call will
	Coroutine = "coroutine" // it kills a coroutine, and resume returns it
)

const (
	keptErrors  = 64   // how many errors ago a cause can have been caught
	keptFrames  = 10   // of an error's stack
	keptMessage = 4096 // bytes
)

type raisedError struct {
	number  uint64
	thread  uint64
	catcher uint64 // the serial of the frame that it is heading for
	culprit int    // the register that caused it, or -1

	raised, delivered errorValue // a message handler or a wrap may change it on its way
	stack             [keptFrames]frameRecord
	depth             int
	goStack           []byte // of a panic
	byNative          bool   // such as error or assert, which is the only way to raise an error again

	supersedes *raisedError
	caughtAt   frameRecord
}

type frameRecord struct {
	proto *inspect.Proto
	pc    int
}

// An errorValue is a string's bytes, or else any value for as long as it lives.
type errorValue struct {
	text  []byte
	other *inspect.Weak
}

func (v *errorValue) set(to engine.Value) {
	drop(v.other)
	if v.text, v.other = to.AppendText(v.text[:0], 0, keptMessage), nil; to.Type() != engine.TypeString {
		v.other = inspect.NewWeak(to)
	}
}

type errorLog struct {
	count      uint64
	inFlight   []*raisedError // innermost last
	recent     [keptErrors]*raisedError
	next       int
	spare      *raisedError
	lastKilled uint64 // the coroutine that the last catch was the end of, or 0

	firstUnprotected *inspect.Moment // no error before it was uncaught
}

func (l *errorLog) forget() {
	for _, r := range slices.Concat(l.inFlight, l.recent[:]) {
		r.release()
	}
}

func (r *raisedError) release() {
	for ; r != nil; r = r.supersedes {
		drop(r.raised.other)
		drop(r.delivered.other)
	}
}

// headingFor returns the index of the error in flight that a frame will catch, or -1.
func (l *errorLog) headingFor(serial uint64) int {
	return slices.IndexFunc(l.inFlight, func(r *raisedError) bool { return r.catcher == serial })
}

// raised reports whether the error is a new one, rather than one that a wrap passes on.
func (l *errorLog) raised(e *engine.Event) bool {
	frame, thread := e.CallInfo(), e.Thread()
	catcher, byLua := inspect.CatchingFrame(thread)
	if !byLua && l.firstUnprotected == nil {
		l.firstUnprotected = new(inspect.MomentOf(e))
	}
	r, passedOn := l.spare, false
	if i := l.headingFor(frame.Serial()); i >= 0 && inspect.IsWrap(frame) {
		r, passedOn = l.inFlight[i], true
		l.inFlight = slices.Delete(l.inFlight, i, i+1)
	} else {
		if l.spare = nil; r == nil {
			r = new(raisedError)
		}
		l.count++
		r.record(e, l.count)
	}
	if i := l.headingFor(catcher); i >= 0 {
		if r.supersedes == nil {
			r.supersedes = l.inFlight[i]
		}
		l.inFlight = slices.Delete(l.inFlight, i, i+1)
	}
	if len(l.inFlight) == keptErrors { // coroutines can be abandoned in the middle of a __close
		l.inFlight[0].release()
		l.inFlight = slices.Delete(l.inFlight, 0, 1)
	}
	r.thread, r.catcher, l.inFlight = thread.ID(), catcher, append(l.inFlight, r)
	// A replay may have joined after the error was raised. A wrap's own errors come before its coroutine has run.
	passedOn = passedOn || inspect.IsWrap(frame) && inspect.Tick(thread.State()) != frame.Serial()
	return !passedOn
}

func (r *raisedError) record(e *engine.Event, number uint64) {
	*r = raisedError{number: number, culprit: -1, raised: errorValue{text: r.raised.text}, delivered: errorValue{text: r.delivered.text[:0]}}
	r.raised.set(e.Value(0))
	if register, known := inspect.Culprit(e); known {
		r.culprit = register
	}
	if r.byNative = e.CallInfo().PC() < 0; r.byNative {
		r.goStack = inspect.GoStack(e)
	}
	for frame, ok := nearestLua(e.CallInfo()); ok && r.depth < keptFrames; r.depth++ {
		code, pc := inspect.Executing(frame)
		r.stack[r.depth] = frameRecord{code.Proto(), pc}
		frame, _ = frame.Caller()
		frame, ok = nearestLua(frame)
	}
}

func (l *errorLog) caught(e *engine.Event) {
	frame := e.CallInfo()
	if resumer := e.Thread().Resumer(); !frame.Valid() && resumer != nil {
		frame, _ = resumer.CallInfo(0) // the coroutine is being closed
	}
	var serial uint64
	if frame.Valid() {
		serial = frame.Serial()
	}
	l.lastKilled = 0
	i := l.headingFor(serial)
	if i < 0 {
		return
	}
	r := l.inFlight[i]
	if r.thread != e.Thread().ID() {
		l.lastKilled = r.thread
	}
	if inspect.IsWrap(frame) {
		return
	}
	r.delivered.set(e.Value(0))
	if caller, ok := nearestLua(frame); ok {
		code, pc := inspect.Executing(caller)
		r.caughtAt = frameRecord{code.Proto(), pc}
	}
	l.inFlight = slices.Delete(l.inFlight, i, i+1)
	l.spare, l.recent[l.next], l.next = l.recent[l.next], r, (l.next+1)%keptErrors
	l.spare.release()
}

// causeOf returns the caught error that r is, or was made of, if there is one.
func (l *errorLog) causeOf(r *raisedError) *raisedError {
	for i := 1; r.byNative && i <= keptErrors; i++ {
		earlier := l.recent[(l.next-i+keptErrors)%keptErrors]
		if earlier == nil || earlier.number >= r.number {
			continue
		}
		repeats := earlier.stack[0] == r.stack[0] && bytes.Equal(earlier.raised.text, r.raised.text)
		if !repeats && (r.raised.wraps(earlier.delivered) || r.raised.wraps(earlier.raised)) {
			return earlier
		}
	}
	return nil
}

// shortestQuote keeps an error such as "x" from being found in every message.
const shortestQuote = 4

// wraps reports whether v is an earlier error, quotes it, or has it in a field.
func (v errorValue) wraps(earlier errorValue) bool {
	quotes := func(text []byte) bool {
		quoted := earlier.text
		if earlier.other != nil {
			quoted = messageField(earlier.other.Value()).AppendText(nil, 0, keptMessage)
		}
		return len(quoted) > 0 && bytes.Equal(text, quoted) || len(quoted) >= shortestQuote && bytes.Contains(text, quoted)
	}
	is := func(value engine.Value) bool {
		if value.Type() == engine.TypeString {
			return quotes(value.AppendText(nil, 0, 2*keptMessage))
		}
		return earlier.other != nil && value.Type() >= engine.TypeTable && value.Equal(earlier.other.Value())
	}
	if v.other == nil {
		return quotes(v.text)
	}
	if is(v.other.Value()) {
		return true
	}
	fields := 0
	for _, field := range v.other.Value().Entries() {
		if fields++; is(field) || fields > maxListed {
			return fields <= maxListed
		}
	}
	return false
}

func messageField(v engine.Value) engine.Value {
	if message := v.Field("message"); message.Type() == engine.TypeString {
		return message
	}
	return v.Field("msg")
}

// filterFor returns the filter that an error raised in a thread falls under, if it is on.
func (t *Target) filterFor(thread *engine.Thread) *armed {
	if t.filters[Caught] == nil && t.filters[Coroutine] == nil {
		if _, byLua := inspect.CatchingFrame(thread); byLua || t.filters[Uncaught] == nil {
			return nil
		}
	}
	chain := thread.ProtectedCalls()
	i := slices.IndexFunc(chain, func(b engine.Boundary) bool { return b.Kind != engine.BoundaryWrap })
	if i < 0 || isOutermost(chain[i]) {
		return t.filters[Uncaught]
	}
	filter := t.filters[Caught]
	if kind := chain[i].Kind; kind == engine.BoundaryResume || kind == engine.BoundaryHostResume {
		filter = t.filters[Coroutine]
	}
	if filter == nil || len(t.d.catalog.skip) > 0 && !t.unwindsUserCode(thread, chain[i]) {
		return nil
	}
	return filter
}

// isOutermost reports whether a boundary is a host's, with no Lua code waiting beyond it.
func isOutermost(b engine.Boundary) bool {
	if b.Kind != engine.BoundaryHostCall && b.Kind != engine.BoundaryHostResume {
		return false
	}
	_, inLua := nearestLua(b.Frame)
	return !inLua && (!b.Frame.Valid() || b.Frame.Thread().Resumer() == nil)
}

// unwindsUserCode is true of a library's error that the user's code has provoked, and false of a library's own probe.
func (t *Target) unwindsUserCode(thread *engine.Thread, catcher engine.Boundary) bool {
	for ; thread != nil; thread = thread.Resumer() {
		for frame := range thread.CallStack() {
			if frame == catcher.Frame {
				return false
			}
			if code, _ := inspect.Executing(frame); code.Proto() != nil && !t.skips(code.Proto()) {
				return true
			}
		}
	}
	return false
}
