package dap_test

// The tests of this package speak the protocol to the built binary, so they test package debugger too.

import (
	"testing"

	"github.com/google/go-cmp/cmp"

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
