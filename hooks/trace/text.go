package trace

// This file writes events as an indented call tree. A call's line is left open
// until the next event shows whether it is a leaf, which takes only that one line.

import (
	"strings"
	"time"

	"github.com/luadbg/luadbg/engine/inspect"
)

// maxIndent keeps a deep recursion from making the trace quadratic. Deeper lines start with their level.
const maxIndent = 40

var spaces = strings.Repeat("  ", maxIndent)

type palette struct{ name, dim, result, failure, thread, reset string }

type textFormat struct {
	palette
	timed bool

	open     *label // the thread whose call has the open line
	openSite site
}

func newTextFormat(timed, color bool) *textFormat {
	f := &textFormat{timed: timed}
	if color {
		f.palette = palette{"\x1b[1m", "\x1b[2m", "\x1b[32m", "\x1b[31m", "\x1b[36m", "\x1b[0m"}
	}
	return f
}

func (f *textFormat) event(dst []byte, e *event) []byte {
	if e.kind == returnEvent && f.open == e.thread {
		f.open = nil
		return f.endLine(f.appendResults(dst, e), f.openSite, e)
	}
	dst = f.indent(f.settle(dst), e)
	at := e.site
	switch e.kind {
	case callEvent, tailCallEvent:
		return f.appendCall(dst, e)
	case returnEvent:
		dst = f.appendResults(append(append(dst, '}', ' '), e.fn.name...), e)
		at = site{}
	case unwindEvent:
		words := " unwound"
		if e.note != noteError {
			words = " unfinished: " + e.note
		}
		dst = paint(append(append(dst, '}', ' '), e.fn.name...), f.failure, words, f.reset)
		at = site{}
	case errorEvent:
		dst = paint(dst, f.failure, "✗ error "+string(e.values.text), f.reset)
	case catchEvent:
		words := "✗ not caught: it reaches the host"
		if e.note == notePassedOn {
			words = "✗ passed on by " + e.fn.name
		} else if e.fn != nil {
			words = "✓ caught by " + e.fn.name
		}
		dst = paint(dst, f.failure, words, f.reset)
	case resumeEvent:
		dst = appendIfAny(paint(dst, f.thread, "» resume "+e.thread.name, f.reset), " with ", &e.values)
	case yieldEvent:
		dst = appendIfAny(paint(dst, f.thread, "« yield", f.reset), " ", &e.values)
	case lineEvent:
		dst = append(appendSite(append(dst, f.dim...), at), f.reset...)
		if e.note == noteContinued {
			dst = append(dst, " …"...)
		} else if e.detail != "" {
			dst = append(append(dst, ' '), e.detail...)
		}
		if len(e.values.spans) > 0 {
			dst = append(appendIfAny(append(dst, f.result...), "  ⇒ ", &e.values), f.reset...)
		}
		return append(dst, '\n')
	case instructionEvent:
		return append(paint(append(dst, "  "...), f.dim, e.detail, f.reset), '\n')
	}
	return f.endLine(dst, at, e)
}

func (f *textFormat) indent(dst []byte, e *event) []byte {
	if name := e.thread.stateName; name != "" {
		dst = append(append(append(dst, '['), name...), ']', ' ')
	}
	level := e.base + e.depth
	if e.kind == resumeEvent {
		level = e.base
	}
	if level <= maxIndent {
		return append(dst, spaces[:2*level]...)
	}
	return append(inspect.AppendInteger(append(append(dst, spaces...), '('), int64(level)), ')', ' ')
}

func (f *textFormat) appendCall(dst []byte, e *event) []byte {
	if e.kind == tailCallEvent {
		dst = paint(append(dst, '}', ' '), f.thread, "tail call: ", f.reset)
	} else if e.note != "" {
		dst = paint(dst, f.thread, e.note+": ", f.reset)
	}
	dst = paint(dst, f.name, e.fn.title, f.reset)
	if len(e.values.spans) > 0 || len(e.fn.title) == len(e.fn.name) {
		dst = append(appendValues(append(dst, '('), &e.values), ')')
	}
	f.open = e.thread
	f.openSite = e.site
	return dst
}

func (f *textFormat) appendResults(dst []byte, e *event) []byte {
	if len(e.values.spans) == 0 {
		return dst
	}
	dst = append(dst, " → "...)
	if f.reset == "" {
		return appendValues(dst, &e.values)
	}
	return append(appendValues(append(dst, f.result...), &e.values), f.reset...)
}

// endLine adds the site, if known, and the duration of an event that has one.
func (f *textFormat) endLine(dst []byte, at site, e *event) []byte {
	timed := f.timed && e != nil && (e.kind == returnEvent || e.kind == unwindEvent)
	if at.source == "" && !timed {
		return append(dst, '\n')
	}
	if f.reset != "" {
		dst = append(dst, f.dim...)
	}
	dst = appendSite(append(dst, ' ', ' ', '['), at)
	if timed {
		if at.source != "" {
			dst = append(dst, ' ')
		}
		dst = appendDuration(dst, e.duration)
	}
	dst = append(dst, ']')
	if f.reset != "" {
		dst = append(dst, f.reset...)
	}
	return append(dst, '\n')
}

func (f *textFormat) settle(dst []byte) []byte {
	if f.open == nil {
		return dst
	}
	f.open = nil
	return f.endLine(append(dst, ' ', '{'), f.openSite, nil)
}

func (f *textFormat) forget(dst []byte, _ *label, _ time.Duration) []byte { return dst }

func (f *textFormat) finish(dst []byte, _ time.Duration) []byte { return f.settle(dst) }

func paint(dst []byte, color, text, reset string) []byte {
	if color == "" {
		return append(dst, text...)
	}
	return append(append(append(dst, color...), text...), reset...)
}

func appendValues(dst []byte, vs *values) []byte {
	dst = append(dst, vs.text...)
	if vs.more > 0 {
		dst = append(inspect.AppendInteger(append(dst, ", … "...), int64(vs.more)), " more"...)
	}
	return dst
}

func appendIfAny(dst []byte, prefix string, vs *values) []byte {
	if len(vs.spans) == 0 {
		return dst
	}
	return appendValues(append(dst, prefix...), vs)
}

func appendSite(dst []byte, at site) []byte {
	dst = append(dst, at.source...)
	if at.line > 0 {
		dst = inspect.AppendInteger(append(dst, ':'), int64(at.line))
	}
	return dst
}

// appendDuration keeps one decimal, in the largest unit that fits.
func appendDuration(dst []byte, d time.Duration) []byte {
	unit := "s"
	switch {
	case d < time.Microsecond:
		return append(inspect.AppendInteger(dst, int64(d)), 'n', 's')
	case d < time.Millisecond:
		d /= time.Microsecond / 10
		unit = "µs"
	case d < time.Second:
		d /= time.Millisecond / 10
		unit = "ms"
	default:
		d /= time.Second / 10
	}
	return append(append(inspect.AppendInteger(dst, int64(d/10)), '.', byte('0'+d%10)), unit...)
}
