package inspect_test

import (
	"math"
	"testing"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// On arm64, converting 2^63 gives the largest integer.
func TestAFloatIsAnIntegerKeyOnlyIfItHasThatValue(t *testing.T) {
	s, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, c := range []struct {
		float   float64
		integer int64
		same    bool
	}{{2, 2, true}, {2.5, 2, false}, {-0x1p63, math.MinInt64, true}, {0x1p63, math.MaxInt64, false}} {
		s.Main().PushNumber(c.float)
		if got := inspect.IntegerKey(c.integer).Matches(s.Main().Value(-1)); got != c.same {
			t.Errorf("%g is the key %d: %v, want %v", c.float, c.integer, got, c.same)
		}
	}
}
