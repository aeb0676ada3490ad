package history_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

var runLength = flag.Duration("history.run", time.Minute, "how long BenchmarkLongRun's program runs")

// BenchmarkLongRun travels in a long run with a 100 MB heap, from the error that ends it.
func BenchmarkLongRun(b *testing.B) {
	state, r := record(b, 0, engine.Options{})
	source, err := os.ReadFile("testdata/server.lua")
	if err != nil {
		b.Fatal(err)
	}
	l := state.Main()
	if err := l.Load(string(source), "@server.lua", ""); err != nil {
		b.Fatal(err)
	}
	state.Watch(engine.OnError, func(e *engine.Event) { travel(b, r, e) })
	l.PushNumber(runLength.Seconds())
	if l.PCall(1, 0, 0) == nil {
		b.Fatal("the program did not fail")
	}
}

func travel(b *testing.B, r *history.Recording, e *engine.Event) {
	present, extent := inspect.MomentOf(e), r.Extent()
	timed := func(f func() error) float64 {
		start := time.Now()
		if err := f(); err != nil {
			b.Fatal(err)
		}
		return float64(time.Since(start).Milliseconds())
	}
	var reachable int64
	for _, usage := range e.Thread().State().MemoryStats().ByType {
		reachable += usage.Bytes
	}
	b.ReportMetric(float64(reachable>>20), "MB-heap")
	b.ReportMetric(float64(extent.Bytes>>20), "MB-history")
	b.ReportMetric(float64(extent.Checkpoints), "checkpoints")
	b.ReportMetric((extent.To - extent.From).Seconds(), "s-reach")

	b.ReportMetric(timed(func() error {
		subject, err := history.Stop{Event: e, Moment: present}.Culprit()
		if err != nil {
			return err
		}
		explanation, err := r.Why(b.Context(), subject, nil)
		if want := `the key "appel" was never set; did you mean "apple"?`; err == nil && explanation.Origin != want {
			b.Errorf("the origin is %q", explanation.Origin)
		}
		return err
	}), "ms-why")

	random := rand.New(rand.NewPCG(1, 2))
	jump := func(within time.Duration) (worst float64, at history.Moment) {
		for range 8 {
			at = r.MomentAt(extent.To-time.Duration(random.Int64N(int64(within))), present)
			worst = max(worst, timed(func() error {
				_, err := seek(b, r, at)
				return err
			}))
		}
		return worst, at
	}
	recent, _ := jump(5 * time.Second)
	anywhere, at := jump(extent.To - extent.From)
	b.ReportMetric(recent, "ms-worst-recent-jump")
	b.ReportMetric(anywhere, "ms-worst-jump")

	var steps []float64
	for range 21 {
		steps = append(steps, timed(func() error {
			hit, _, err := history.FindLast(b.Context(), r, history.Search[bool]{
				Until: at,
				Probe: func(s *engine.State, report func(*engine.Event, bool)) {
					s.Watch(engine.OnLine, func(e *engine.Event) { report(e, true) })
				},
			})
			if at = hit.Moment; err == nil {
				_, err = seek(b, r, at)
			}
			return err
		}))
	}
	slices.Sort(steps)
	b.ReportMetric(steps[len(steps)/2], "ms-median-step-back")
}
