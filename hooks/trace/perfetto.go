package trace

// This file writes Chrome's trace event format, which Perfetto reads. A State is a process, a coroutine a thread,
// and a call a slice between a "B" and an "E". Viewers sort by time, so times rise strictly on each track.

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

// MaxPerfettoDepth is how many levels of calls a track shows. Perfetto's importer drops a slice or an instant that
// would be the 513th level, and the slice's end then closes an outer one. One level more stands for all deeper calls,
// and the last is for the instants and arrows in that.
const MaxPerfettoDepth = 510

const deeperCalls = "(deeper calls are left out)"

type perfettoFormat struct {
	tooDeep bool // some calls have been left out
	timed   bool
	started bool
	tracks  map[*label]*track
	states  map[int]bool // those that have been named
	flows   int64
	now     time.Duration // of the event; without times, a microsecond for each
	made    int           // tracks
	scratch []byte
}

type track struct {
	*label
	order int
	open  int // slices
	deep  int // open calls beyond MaxPerfettoDepth, which share one slice
	last  time.Duration
}

func newPerfettoFormat(timed bool) *perfettoFormat {
	return &perfettoFormat{timed: timed, tracks: map[*label]*track{}, states: map[int]bool{}}
}

func (f *perfettoFormat) setClock(now time.Duration) {
	f.now += time.Microsecond
	if f.timed {
		f.now = now
	}
}

func (f *perfettoFormat) event(dst []byte, e *event) []byte {
	f.setClock(e.time)
	dst, tr := f.track(dst, e.thread)
	if tr.deep > 0 || tr.open == MaxPerfettoDepth && e.kind == callEvent {
		if e.kind == callEvent || e.kind == tailCallEvent || e.kind == returnEvent || e.kind == unwindEvent {
			return f.deepCall(dst, tr, e.kind)
		}
	}
	switch e.kind {
	case callEvent, tailCallEvent:
		note := e.note
		if e.kind == tailCallEvent {
			dst = f.end(dst, tr)
			note = noteTail
		}
		dst = f.args(f.begin(dst, tr, e.fn.title, "call"), e, "arguments", "note", note)
	case returnEvent, unwindEvent:
		if tr.open > 0 { // a ring may have lost the call
			key := "results"
			tr.open--
			if e.kind == unwindEvent {
				key = "error"
			}
			dst = f.args(f.head(dst, tr, 'E'), e, key, "unwound", e.note)
		}
	case errorEvent:
		dst = f.args(f.instant(dst, tr, "error", "error"), e, "error", "catcher", e.detail)
	case yieldEvent:
		dst = f.args(f.instant(dst, tr, "yield", "coroutine"), e, "values", "", "")
	case lineEvent:
		dst = f.args(f.instant(dst, tr, string(appendSite(nil, e.site)), "line"), e, "changed", "text", e.detail)
	case instructionEvent:
		dst = f.args(f.instant(dst, tr, e.detail, "instruction"), e, "", "", "")
	case resumeEvent:
		dst = f.resume(dst, tr, e)
	}
	return dst
}

// deepCall takes the start or the end of a call that is too deep to show.
func (f *perfettoFormat) deepCall(dst []byte, tr *track, kind eventKind) []byte {
	switch kind {
	case tailCallEvent:
	case callEvent:
		f.tooDeep = true
		tr.deep++
		if tr.deep == 1 {
			dst = append(f.begin(dst, tr, deeperCalls, "call"), '}')
		}
	default:
		tr.deep--
		if tr.deep == 0 {
			dst = f.end(dst, tr)
		}
	}
	return dst
}

// resume draws an arrow. Each end of one belongs to the slice around it, and a filter or
// a new coroutine may leave none, so each gets a brief slice of its own.
func (f *perfettoFormat) resume(dst []byte, to *track, e *event) []byte {
	if e.from == nil {
		return dst
	}
	f.flows++
	arrow := func(tr *track, phase byte, slice, binding string) {
		dst = f.args(f.begin(dst, tr, slice, "coroutine"), e, "values", "", "")
		dst = appendNumber(appendField(appendField(f.head(dst, tr, phase), "name", "resume"), "cat", "coroutine"), "id", f.flows)
		dst = f.end(append(appendField(dst, "bp", binding), '}'), tr)
	}
	dst, from := f.track(dst, e.from)
	arrow(from, 's', "resume", "")
	to.last = max(to.last, from.last)
	arrow(to, 'f', "resumed", "e")
	return dst
}

func (f *perfettoFormat) track(dst []byte, of *label) ([]byte, *track) {
	if tr := f.tracks[of]; tr != nil {
		return dst, tr
	}
	f.made++
	tr := &track{label: of, order: f.made}
	f.tracks[of] = tr
	name := func(what, name string) {
		dst = appendField(f.head(dst, &track{label: of}, 'M'), "name", what)
		dst = append(appendJSON(append(dst, `,"args":{"name":`...), name), '}', '}')
	}
	if !f.states[of.state] {
		f.states[of.state] = true
		name("process_name", cmp.Or(of.stateName, "Lua"))
	}
	name("thread_name", of.name)
	return dst, tr
}

// head starts an object, and leaves it open.
func (f *perfettoFormat) head(dst []byte, tr *track, phase byte) []byte {
	if f.started {
		dst = append(dst, ',', '\n')
	}
	dst = append(append(f.start(dst), `{"ph":"`...), phase, '"')
	dst = appendNumber(appendNumber(dst, "pid", int64(tr.state)), "tid", int64(tr.id))
	tr.last = max(f.now, tr.last+1)
	micros, nanos := int64(tr.last/time.Microsecond), int(tr.last%time.Microsecond)
	return append(strconv.AppendInt(appendKey(dst, "ts"), micros, 10), '.', byte('0'+nanos/100), byte('0'+nanos/10%10), byte('0'+nanos%10))
}

func (f *perfettoFormat) start(dst []byte) []byte {
	if f.started {
		return dst
	}
	f.started = true
	return fmt.Appendln(dst, `{"displayTimeUnit":"ns","traceEvents":[`)
}

func (f *perfettoFormat) begin(dst []byte, tr *track, name, category string) []byte {
	tr.open++
	return appendField(appendField(f.head(dst, tr, 'B'), "name", name), "cat", category)
}

func (f *perfettoFormat) end(dst []byte, tr *track) []byte {
	if tr.open == 0 {
		return dst
	}
	tr.open--
	return append(f.head(dst, tr, 'E'), '}')
}

func (f *perfettoFormat) instant(dst []byte, tr *track, name, category string) []byte {
	return appendField(appendField(appendField(f.head(dst, tr, 'i'), "name", name), "cat", category), "s", "t")
}

// args closes an object with the event's values and site, and one more field.
func (f *perfettoFormat) args(dst []byte, e *event, valuesKey, key, text string) []byte {
	dst = append(dst, `,"args":`...)
	start := len(dst)
	f.scratch = appendValues(f.scratch[:0], &e.values)
	dst = appendField(appendField(dst, valuesKey, f.scratch), key, text)
	if e.kind != returnEvent && e.kind != unwindEvent {
		f.scratch = appendSite(f.scratch[:0], e.site)
		dst = appendField(dst, "at", f.scratch)
	}
	if len(dst) == start {
		dst = append(dst, ',')
	}
	dst[start] = '{' // in place of the first field's comma
	return append(dst, '}', '}')
}

func (f *perfettoFormat) settle(dst []byte) []byte { return dst }

// forget ends the slices of a coroutine that stays suspended.
func (f *perfettoFormat) forget(dst []byte, of *label, now time.Duration) []byte {
	f.setClock(now)
	for tr := f.tracks[of]; tr != nil && tr.open > 0; {
		dst = f.end(dst, tr)
	}
	delete(f.tracks, of)
	return dst
}

func (f *perfettoFormat) finish(dst []byte, now time.Duration) []byte {
	for _, of := range sortedBy(f.tracks, func(of *label) int { return f.tracks[of].order }) {
		dst = f.forget(dst, of, now)
	}
	return append(f.start(dst), "\n]}\n"...)
}
