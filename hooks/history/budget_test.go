package history_test

import (
	"testing"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

func TestAnIdleStateGivesWayToOthers(t *testing.T) {
	const total, count = 16 << 20, 6
	budget := history.NewBudget(total, steadyPace())
	var extents []func() history.Extent
	for range count {
		state, err := engine.New(engine.Options{})
		if err != nil {
			t.Fatal(err)
		}
		inspect.Share(state)
		recording, err := budget.Record(state)
		if err != nil {
			t.Fatal(err)
		}
		defer state.Close()
		defer inspect.Hold(state, recording.Close)
		extents = append(extents, func() (e history.Extent) {
			inspect.Hold(state, func() {
				inspect.RunPosted(state) // the request to shrink may still be waiting
				e = recording.Extent()
			})
			return e
		})
		// Alone, each would fill the budget with its log.
		text := string(make([]byte, 10_000))
		state.Main().Register("read", func(t *engine.Thread) (int, error) {
			t.PushString(text)
			return 1, nil
		})
		if err := state.Main().DoString("for _ = 1, 1100 do read() end"); err != nil {
			t.Fatal(err)
		}
	}
	var used int64
	for _, extent := range extents {
		used += extent().Bytes
	}
	if used > total {
		t.Errorf("together they use %d bytes", used)
	}
	if last := extents[count-1](); last.Empty {
		t.Errorf("the last to run has no history: %+v", last)
	}
}
