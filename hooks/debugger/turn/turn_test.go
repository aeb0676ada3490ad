package turn_test

import (
	"testing"

	"github.com/luadbg/luadbg/hooks/clock"
	"github.com/luadbg/luadbg/hooks/debugger/turn"
)

func isGranted(granted <-chan struct{}) bool {
	select {
	case <-granted:
		return true
	default:
		return granted == nil
	}
}

func wantGranted(t *testing.T, want bool, granted ...<-chan struct{}) {
	t.Helper()
	for i, g := range granted {
		if isGranted(g) != want {
			t.Fatalf("request %d: granted is %v", i+1, !want)
		}
	}
}

func TestStatesStopInTheOrderInWhichTheyCame(t *testing.T) {
	k := turn.NewKeeper[string](&clock.Driven{})
	a, b, c := k.Take("a"), k.Take("b"), k.Take("c")
	wantGranted(t, true, a)
	wantGranted(t, false, b, c)
	k.Release()
	wantGranted(t, true, b)
	wantGranted(t, false, c)
}

func TestAStepKeepsTheTurnOnlyForItsLease(t *testing.T) {
	c := &clock.Driven{}
	k := turn.NewKeeper[string](c)
	k.Take("stepping")
	other := k.Take("other")
	for range 3 { // the timers of earlier leases end none of the later ones
		k.ReleaseTo("stepping")
		c.Wait(turn.Lease - 1)
		wantGranted(t, false, other)
		wantGranted(t, true, k.Take("stepping"))
	}
	k.ReleaseTo("stepping")
	c.Wait(turn.Lease)
	wantGranted(t, true, other)
	wantGranted(t, false, k.Take("stepping"))
}

func TestTheChosenStatePassesTheQueue(t *testing.T) {
	k := turn.NewKeeper[string](&clock.Driven{})
	k.Take("a")
	b, c := k.Take("b"), k.Take("c")
	k.ReleaseTo("c")
	wantGranted(t, true, c)
	wantGranted(t, false, b)
}

func TestAPauseMeansWhatThePhaseNeeds(t *testing.T) {
	k := turn.NewKeeper[string](&clock.Driven{})
	if !k.Pause() || !k.IsPausing() {
		t.Fatal("a running program was not asked to stop")
	}
	k.Take("a")
	k.Show()
	if k.Pause() || k.IsPausing() {
		t.Fatal("a stop did not answer the pause")
	}
	interrupted := false
	k.Travel(func() { interrupted = true })
	if k.Pause() || !interrupted {
		t.Fatal("the travelling was not interrupted")
	}
	k.Leave()
	if !k.Pause() {
		t.Fatal("a program that is about to go on was not asked to stop")
	}
}

func TestNothingIsShownAfterClose(t *testing.T) {
	k := turn.NewKeeper[string](&clock.Driven{})
	k.Take("a")
	k.Close()
	interrupted := false
	k.Travel(func() { interrupted = true })
	k.Leave()
	if !interrupted || k.Show() {
		t.Error("the session went on")
	}
}
