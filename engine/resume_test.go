package engine_test

import (
	"errors"
	"testing"

	"github.com/luadbg/luadbg/engine"
)

func TestResumeGetsTheErrorOfACallMadeInsideTheCoroutine(t *testing.T) {
	state, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	broken := errors.New("broken")
	co := state.Main().NewThread()
	co.PushFunction("outer", func(inner *engine.Thread) (int, error) {
		inner.PushFunction("fail", func(*engine.Thread) (int, error) { return 0, broken })
		inner.Call(0, 0)
		t.Error("the call returned")
		return 0, nil
	})
	if _, err := co.Resume(0); !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
}
