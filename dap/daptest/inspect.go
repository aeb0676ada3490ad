package daptest

// This file looks at a stopped program.

import (
	"slices"

	godap "github.com/google/go-dap"
)

// Stack returns a thread's frames.
func (s *Session) Stack(thread int) []godap.StackFrame {
	s.t.Helper()
	return Ask[godap.StackTraceResponseBody](s, "stackTrace", Args{"threadId": thread}).StackFrames
}

// Threads returns the listed threads.
func (s *Session) Threads() []godap.Thread {
	s.t.Helper()
	return Ask[godap.ThreadsResponseBody](s, "threads", nil).Threads
}

// Frame returns the one that an editor selects at the stop.
func (s *Session) Frame() godap.StackFrame {
	s.t.Helper()
	return Selected(s.Stack(s.Stop.ThreadId))
}

// Selected returns the first frame with a source that is not deemphasized, or else the first.
func Selected(frames []godap.StackFrame) godap.StackFrame {
	if len(frames) == 0 {
		return godap.StackFrame{}
	}
	return frames[max(0, slices.IndexFunc(frames, func(frame godap.StackFrame) bool {
		return frame.Source != nil && frame.Source.PresentationHint != "deemphasize"
	}))]
}

// Where returns the Marker of Frame.
func (s *Session) Where() string {
	s.t.Helper()
	frame := s.Frame()
	return s.Marker(frame.Source, frame.Line)
}

// Evaluate evaluates in Frame, in a context such as "watch" or "repl".
func (s *Session) Evaluate(context, expression string) godap.EvaluateResponseBody {
	s.t.Helper()
	return Ask[godap.EvaluateResponseBody](s, "evaluate", Args{"expression": expression, "context": context, "frameId": s.Frame().Id})
}

// Console types a line in the console, and returns the answer.
func (s *Session) Console(line string) string {
	s.t.Helper()
	return s.Evaluate("repl", line).Result
}

// WantValue checks what a watch shows.
func (s *Session) WantValue(expression, want string) {
	s.t.Helper()
	if got := s.Evaluate("watch", expression).Result; got != want {
		s.t.Errorf("%s is %s, want %s", expression, got, want)
	}
}

// Scopes returns a frame's scopes.
func (s *Session) Scopes(frame godap.StackFrame) []godap.Scope {
	s.t.Helper()
	return Ask[godap.ScopesResponseBody](s, "scopes", Args{"frameId": frame.Id}).Scopes
}

// Children returns those of a reference, with any more arguments of "variables".
func (s *Session) Children(reference int, more ...Args) []godap.Variable {
	s.t.Helper()
	return Ask[godap.VariablesResponseBody](s, "variables", merge(Args{"variablesReference": reference}, more)).Variables
}

// Find follows names from a frame's scopes, as in Find(frame, "Locals", "point", "x").
func (s *Session) Find(frame godap.StackFrame, path ...string) (found godap.Variable) {
	s.t.Helper()
	var rows []godap.Variable
	for _, scope := range s.Scopes(frame) {
		rows = append(rows, godap.Variable{Name: scope.Name, VariablesReference: scope.VariablesReference})
	}
	for depth, name := range path {
		if depth > 0 {
			rows = s.Children(found.VariablesReference)
		}
		i := slices.IndexFunc(rows, func(v godap.Variable) bool { return v.Name == name })
		if i < 0 {
			s.t.Fatalf("%q is not among %q", name, Rows(rows))
		}
		found = rows[i]
	}
	return found
}

// Open returns the Rows under a path from Frame's scopes.
func (s *Session) Open(path ...string) []string {
	s.t.Helper()
	return Rows(s.Children(s.Find(s.Frame(), path...).VariablesReference))
}

// Rows writes each variable as "name = value".
func Rows(variables []godap.Variable) (rows []string) {
	for _, v := range variables {
		rows = append(rows, v.Name+" = "+v.Value)
	}
	return rows
}
