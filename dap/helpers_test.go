package dap_test

// The tests of this package speak the protocol to the built binary, so they test package debugger too.

import (
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
)

type args = daptest.Args

func want[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func wantRows(t *testing.T, got []string, rows ...string) {
	t.Helper()
	want(t, got, rows)
}

func each[From, To any](list []From, f func(From) To) (mapped []To) {
	for _, item := range list {
		mapped = append(mapped, f(item))
	}
	return mapped
}

func verified(breakpoints []godap.Breakpoint) []bool {
	return each(breakpoints, func(b godap.Breakpoint) bool { return b.Verified })
}

func frameNames(frames []godap.StackFrame) []string {
	return each(frames, func(frame godap.StackFrame) string { return frame.Name })
}

func names(variables []godap.Variable) []string {
	return each(variables, func(v godap.Variable) string { return v.Name })
}

// stopAt returns a session that has stopped at the marker "stop".
func stopAt(t *testing.T, script string) *daptest.Session {
	t.Helper()
	s := daptest.Debug(t, script, "stop")
	s.WantStop("breakpoint", "stop")
	return s
}

// latest returns the body of the last event of its type, which must exist.
func latest[Body any](t *testing.T, s *daptest.Session) *Body {
	t.Helper()
	for _, event := range slices.Backward(s.Events) {
		if body, ok := event.Body.(*Body); ok {
			return body
		}
	}
	t.Fatalf("no %T came", new(Body))
	return nil
}

func needUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a Unix shell and symbolic links")
	}
}
