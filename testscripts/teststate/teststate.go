// Package teststate makes States for tests that run Lua in their own process.
package teststate

import (
	"testing"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/stdlib"
)

// New returns a State with the standard library, which is closed when the test ends.
func New(t testing.TB, opts engine.Options) *engine.State {
	t.Helper()
	state, err := engine.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(state.Close)
	if err := stdlib.Open(state.Main(), stdlib.Options{}); err != nil {
		t.Fatal(err)
	}
	return state
}
