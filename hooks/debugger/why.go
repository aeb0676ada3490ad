package debugger

// This file asks the history where a value came from, and what has been written to a variable.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// maxWrites is as many as fit on a few screens.
const maxWrites = 50

// A Question names a variable or a field: a child of Parent or, without one, an expression in Frame.
// With no Text, it is about the value that caused the stop's error.
type Question struct {
	Frame  engine.CallInfo
	Parent Node
	Text   string
	At     Location // where the expression stands in a source, if that says what its names mean
}

// An Answer is a list of places in the past, newest first. GoTo takes their numbers, from 1, until the next Answer.
type Answer struct {
	Subject, Value string
	Entries        []AnswerEntry
	Conclusion     string
}

// An AnswerEntry is a line that a value passed through, or a write.
type AnswerEntry struct {
	Location Location // without a Source for a write by the host
	Function string
	Text     string // of that line
	Note     string
	Value    string // what a write stored
}

func (s *Stop) subjectOf(ctx context.Context, q Question) (history.Subject, error) {
	at := history.Stop{Event: s.event, Moment: s.moment}
	if !s.ReadOnly() {
		at.Moment = inspect.Now(s.state) // beyond any edits
	}
	if s.event.Mask() == engine.OnWrite {
		at.Moment = at.Moment.Next() // the write has been made
	}
	if q.Text = strings.TrimSpace(q.Text); q.Text == "" && s.Reason == Ended {
		return history.Subject{}, errors.New("the program has ended: go back to an error, or name a global")
	} else if q.Text == "" {
		return at.Culprit()
	}
	if subject, ok := s.unnamedSubject(at, q); ok {
		return subject, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lookTimeout, errImpatient)
	defer cancel()
	switch p, err := s.placeOf(ctx, q); {
	case err != nil:
		return history.Subject{}, err
	case p.table.Type() == engine.TypeNil:
		return history.Subject{}, fmt.Errorf("%s is a field of nil: ask about what is indexed", p.label)
	case inspect.IsTemporary(p.table):
		return history.Subject{}, fmt.Errorf("%s is not part of the program", p.label)
	case p.table.Type() != engine.TypeNone:
		if p.key.Type() == engine.TypeNone {
			p.key, err = s.lookAt(ctx, inspect.Scope{}, quote(p.field))
		}
		subject, notStored := at.Field(p.label, p.table, p.key)
		way := routeTo(p)
		return subject.Along(way.root, way.keys, way.names), errors.Join(err, notStored)
	case p.frame.Valid():
		return at.Variable(p.frame, p.variable)
	default:
		return at.Upvalue(p.function, p.variable.Index)
	}
}

// unnamedSubject is for the values that are shown beside a frame's variables: the error, results and arguments.
func (s *Stop) unnamedSubject(at history.Stop, q Question) (history.Subject, bool) {
	frame, first, arguments, format := luaFrame(q.Frame), 0, []engine.Value(nil), "[%d]"
	switch parent := q.Parent.(type) {
	case nil:
		if thrown, ok := s.complete(inspect.Scope{Frame: frame}, q.Text).Values[q.Text]; ok {
			return at.Raised(q.Text, thrown), true
		}
	case varargsNode:
		frame = parent.frame
	case *frameNode:
		frame = parent.frame
		for i, w := range s.values {
			if w != nil && frame == s.frame && q.Text == returnName(i) {
				return at.Result(q.Text, i, w.Value()), true
			}
		}
	default:
		return history.Subject{}, false
	}
	if code, _ := inspect.Executing(frame); code.Proto() != nil {
		first, arguments = code.Proto().NumParams, frame.Varargs()
	} else {
		arguments, format = frame.Registers(), argumentName
	}
	for i, v := range arguments[:min(len(arguments), maxChildren)] {
		if q.Text == fmt.Sprintf(format, i+1) || q.Text == "..." && i == 0 {
			return at.Argument(q.Text, frame, first+i, v), true
		}
	}
	return history.Subject{}, false
}

// ask has find search the history for a subject, and makes its entries the ones that GoTo counts.
func (s *Stop) ask(ctx context.Context, q Question, find func(*past, history.Subject, history.Progress, *Answer) error) (Answer, error) {
	p, err := s.recording()
	if err != nil {
		return Answer{}, err
	}
	subject, err := s.subjectOf(ctx, q)
	if err != nil {
		return Answer{}, err
	}
	defer s.d.listener.Searching(1)
	progress := func(_ history.Moment, share float64) { s.d.listener.Searching(math.Nextafter(share, 0)) }
	answer := Answer{Subject: subject.Name, Value: subject.Value}
	p.listed = nil
	if err = find(p, subject, progress, &answer); s.Reason == Ended && len(answer.Entries) == 0 {
		answer.Conclusion += " (the program has ended: step back to ask about a local)"
	}
	return answer, err
}

func (s *Stop) list(answer *Answer, site history.Site, note, value string) {
	entry := AnswerEntry{Function: printable(site.Function), Text: site.Text, Note: note, Value: value}
	if site.Proto != nil {
		entry.Location = s.d.rangeOfSite(site)
	}
	answer.Entries, s.target.past.listed = append(answer.Entries, entry), append(s.target.past.listed, site)
}

// rangeOfSite returns the site's expression or, in code that has no text, its line.
func (d *Debugger) rangeOfSite(site history.Site) Location {
	at, _ := d.rangeOf(site.Proto, site.PC)
	if at.Line == 0 {
		return d.lineOf(site.Proto, site.PC)
	}
	return at
}

func (d *Debugger) startOf(site history.Site) Location {
	at := d.rangeOfSite(site)
	at.EndLine, at.EndColumn = 0, 0
	return at
}

// Why follows a value back to where it was made.
func (s *Stop) Why(ctx context.Context, q Question) (Answer, error) {
	return s.ask(ctx, q, func(p *past, subject history.Subject, progress history.Progress, answer *Answer) error {
		explanation, err := p.Why(ctx, subject, progress)
		for _, hop := range explanation.Hops {
			s.list(answer, hop.Site, hop.Note, "")
		}
		answer.Conclusion = explanation.Origin
		return err
	})
}

// Writes lists the last writes to a variable or a field.
func (s *Stop) Writes(ctx context.Context, q Question) (Answer, error) {
	if strings.TrimSpace(q.Text) == "" {
		return Answer{}, errors.New("name a variable or a field, such as x, t.name or t[i]")
	}
	return s.ask(ctx, q, func(p *past, subject history.Subject, progress history.Progress, answer *Answer) error {
		writes, complete, err := p.Writes(ctx, subject, maxWrites, progress)
		for _, w := range writes {
			s.list(answer, w.Site, w.Note, w.Value)
		}
		switch {
		case !complete:
			answer.Conclusion = "there may be earlier writes: go to the last of these and ask again"
		case !p.Extent().Whole:
			answer.Conclusion = "the history reaches no further back"
		case len(writes) == 0:
			answer.Conclusion = "nothing has been written to it since the recording began"
		}
		return err
	})
}

// String lays the answer out for a console.
func (a Answer) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s is %s\n", a.Subject, a.Value)
	for i, e := range a.Entries {
		fmt.Fprintf(&out, "%2d. ", i+1)
		if e.Location.Source != nil {
			fmt.Fprintf(&out, "%s in %s", e.Location, e.Function)
		} else {
			out.WriteString("the host")
		}
		if what := strings.Trim(e.Value+", "+e.Note, ", "); what != "" {
			out.WriteString(": " + what)
		}
		if out.WriteByte('\n'); e.Text != "" {
			fmt.Fprintf(&out, "      %s\n", e.Text)
		}
	}
	if a.Conclusion != "" {
		out.WriteString("=> " + a.Conclusion + "\n")
	}
	return out.String()
}

func answering(ask func(*Stop, context.Context, Question) (Answer, error)) func(context.Context, Invocation) (string, error) {
	return func(ctx context.Context, call Invocation) (string, error) {
		answer, err := ask(call.Stop, ctx, Question{Frame: call.Frame, Text: call.Arguments})
		if len(answer.Entries) > 0 {
			return answer.String() + "(:goto N jumps to one of these.)", err
		}
		return answer.String(), err
	}
}
