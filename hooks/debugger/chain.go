package debugger

// This file shows the chain of errors at a stop.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// An ErrorState says what has become of an error.
type ErrorState string

// The states of an error.
const (
	Active     ErrorState = "active"
	Superseded ErrorState = "superseded" // by one raised in its message handler or in a __close
	WasCaught  ErrorState = "caught"     // and then raised again, or wrapped
)

// An Error is one link of the chain of errors.
type Error struct {
	State      ErrorState
	Message    string
	Value      Variable
	Thread     uint64
	Location   Location // the sub-expression that failed
	Expression string   // its text
	Culprit    string   // the operand that was at fault, such as "a.b"
	CaughtBy   string   // empty if nothing in Lua catches it
	Filter     string   // that an Active one falls under
	Traceback  string
	GoStack    string // where a host's Go function panicked; the Traceback ends with it too
}

// Errors returns the errors that are in flight and those that led to them, newest first.
func (s *Stop) Errors() []Error {
	if s.errors != nil {
		return s.errors
	}
	log, seen := s.log, map[*raisedError]bool{}
	var add func(r *raisedError, state ErrorState)
	add = func(r *raisedError, state ErrorState) {
		if r != nil && !seen[r] && len(s.errors) < keptErrors {
			seen[r], s.errors = true, append(s.errors, s.describeError(r, state))
			add(log.causeOf(r), WasCaught)
			add(r.supersedes, Superseded)
		}
	}
	for _, r := range slices.Backward(log.inFlight) {
		for t := s.Thread(); t != nil; t = t.Resumer() {
			if t.ID() == r.thread {
				add(r, Active)
			}
		}
	}
	return s.errors
}

func (s *Stop) describeError(r *raisedError, state ErrorState) Error {
	text := string(r.raised.text)
	e := Error{State: state, Thread: r.thread, Message: printableLines(text)}
	e.Value = Variable{Value: quote(text), Type: "string"}
	if v := r.raised.other; v != nil {
		e.Value, e.Message = s.describe("", "", s.Frame(), v.Value()), s.errorMessage(v.Value())
	} else if r == s.raised {
		e.Value, e.Message = s.describe("", "", s.Frame(), s.thrown.value()), messageOf(s.thrown.value())
	}
	e.Value.Name = string(state)

	lines := []string{"stack traceback:"}
	for _, f := range r.stack[:r.depth] {
		lines = append(lines, fmt.Sprintf("\t%s:%d: in %s", printable(inspect.ShortSource(f.proto.Chunk.Name)), f.proto.Line(f.pc), protoName(f.proto)))
	}
	if r.depth == keptFrames {
		lines = append(lines, "\t...")
	}
	if e.GoStack = printableLines(strings.TrimSpace(string(r.goStack))); e.GoStack != "" {
		lines = append(lines, "Go stack:", e.GoStack)
	}
	e.Traceback = strings.Join(lines, "\n")
	if at := r.stack[0]; at.proto != nil {
		e.Location, e.Expression = s.d.rangeOf(at.proto, at.pc)
		e.Culprit = culpritText(at, r.culprit)
	}

	if at := r.caughtAt; at.proto != nil {
		e.CaughtBy = "the call at " + s.d.lineOf(at.proto, at.pc).String()
	} else if state == Active {
		e.Filter, e.CaughtBy = s.fateOf(r)
	}
	return e
}

func culpritText(at frameRecord, register int) string {
	if register < 0 {
		return ""
	}
	if name := at.proto.LocalName(register, at.pc); name != "" && name[0] != '(' {
		return name
	}
	if origin, known := at.proto.Origin(at.pc, register); known {
		return spanText(at.proto, origin)
	}
	return ""
}

// fateOf finds the boundary that an error in flight is heading for, and the first from there that keeps it.
func (s *Stop) fateOf(r *raisedError) (filter, caughtBy string) {
	handlers := s.Handlers(s.Thread())
	from := slices.IndexFunc(handlers, func(h Handler) bool { return h.serial == r.catcher })
	for _, h := range handlers[max(from, 0):] {
		if h.Catches && (h.Kind == engine.BoundaryResume || h.Kind == engine.BoundaryHostResume) {
			return Coroutine, h.Label
		}
		if h.Catches {
			return Caught, h.Label
		}
	}
	return Uncaught, ""
}

// errorMessage gives an error object's own words where it has any, and its fields where it has not.
func (s *Stop) errorMessage(v engine.Value) string {
	if text, err := s.tostring(v); err == nil && text.Type() == engine.TypeString {
		return messageOf(text)
	}
	return messageOf(v)
}
