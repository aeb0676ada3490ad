//go:build !race && !luadbg_check

package history_test

// This file records a game loop: a large heap of which each frame changes a little.

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/clock"
	"github.com/luadbg/luadbg/hooks/history"
	"github.com/luadbg/luadbg/testscripts/teststate"
)

const frameTime = time.Second / 60

// A game is the size of testdata/game.lua.
type game struct {
	megabytes, frames int
	writes            int  // new objects that each frame stores into random old ones
	step              bool // each frame ends with collectgarbage("step")
}

// play runs a recorded game, and calls vsync after each frame.
func (g game) play(t testing.TB, pace history.Pace, vsync func(*history.Recording)) (*engine.State, *history.Recording) {
	state := teststate.New(t, engine.Options{})
	l := state.Main()
	recording, err := history.NewBudget(0, pace).Record(state)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(recording.Close)
	l.Register("vsync", func(*engine.Thread) (int, error) {
		vsync(recording)
		return 0, nil
	})
	if err := l.DoString(fmt.Sprintf("loadfile 'testdata/game.lua'(%d, %d, %d, %v)", g.megabytes, g.frames, g.writes, g.step)); err != nil {
		t.Fatal(err)
	}
	return state, recording
}

// growthByFrame plays on a driven clock, and returns what each frame after the first few has added to the history.
func (g game) growthByFrame(t *testing.T) (growth []int64) {
	const warmUp = 10
	var driven clock.Driven
	var before int64
	state, recording := g.play(t, history.Pace{Clock: &driven}, func(r *history.Recording) {
		size := r.Extent().Bytes
		growth = append(growth, size-before)
		before = size
		driven.Work(frameTime / 4)
		driven.Wait(frameTime / 4 * 3)
	})
	// A search through everything compares the replay with each checkpoint.
	_, _, err := history.FindLast(t.Context(), recording, history.Search[int]{
		Until: inspect.Now(state), Probe: func(*engine.State, func(*engine.Event, int)) {},
	})
	if err != nil {
		t.Error(err)
	}
	if extent := recording.Extent(); !extent.Whole || extent.Checkpoints < 3 {
		t.Errorf("the history is %+v", extent)
	}
	return growth[warmUp:]
}

func TestNoFramePaysForMoreThanAFewFramesChanges(t *testing.T) {
	for _, step := range []bool{true, false} {
		growth := game{megabytes: 20, frames: 200, writes: 100, step: step}.growthByFrame(t)
		// At worst half a megabyte and one frame's pages have changed.
		if most := slices.Max(growth); most > 1<<20 {
			t.Errorf("step=%v: one frame has added %d bytes", step, most)
		}
	}
}

func TestFramesThatChangeMuchGetFewCheckpoints(t *testing.T) {
	growth := game{megabytes: 20, frames: 400, writes: 4000, step: true}.growthByFrame(t)
	long := slices.DeleteFunc(slices.Clone(growth), func(bytes int64) bool { return bytes < 1<<20 })
	if len(long) == 0 || len(long) > len(growth)/100 {
		t.Errorf("%d of %d frames had a long checkpoint", len(long), len(growth))
	}
}

// BenchmarkFrames reports the processor time of whole frames at 60 Hz, which includes the collector and checkpoints.
// Run it with -benchtime 1x.
func BenchmarkFrames(b *testing.B) {
	for _, writes := range []int{0, 200, 800, 2000} {
		for _, step := range []bool{true, false} {
			b.Run(fmt.Sprintf("writes=%d/step=%v", writes, step), func(b *testing.B) {
				var times []time.Duration
				var began time.Duration
				ticker := time.NewTicker(frameTime)
				defer ticker.Stop()
				game{megabytes: 100, frames: 1200, writes: writes, step: step}.play(b, history.Pace{}, func(*history.Recording) {
					if began != 0 {
						times = append(times, inspect.ProcessorTime()-began)
					}
					<-ticker.C
					began = inspect.ProcessorTime()
				})
				slices.Sort(times)
				for name, percent := range map[string]int{"median-ms": 50, "p99-ms": 99, "worst-ms": 100} {
					b.ReportMetric(times[(len(times)-1)*percent/100].Seconds()*1000, name)
				}
			})
		}
	}
}
