// Package history records a run, so that a debugger can go back in it and ask where a value came from.
//
// The live program never rewinds. History is checkpoints and the log of the gate; to see a past moment, a replica is
// restored to the checkpoint before it and run forward. Everything here must be called where the live State
// stands still, or after it was closed, and by one goroutine at a time.
package history

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A Moment is a point in a run.
type Moment = inspect.Moment

// DefaultBudget is the memory that a Recording may use unless it is told otherwise.
const DefaultBudget = 1 << 30

const (
	// glance is the number of ticks between two looks at the clock: a fraction of a millisecond.
	glance = 1 << 13
	// maxGlance bounds what counts as running time between two looks. A longer gap is most likely a stop or a wait.
	maxGlance = 250 * time.Millisecond

	// A checkpoint is due after costRatio times what the last one took, which bounds their share of the run.
	costRatio   = 7
	minInterval = 10 * time.Millisecond
	// maxWait is how long a checkpoint that is due waits for a collection that is to be expected.
	maxWait = time.Second

	// Checkpoints are thinned to about one in each ageRatio-th of their age, and further when memory
	// is short, but never to more than maxGap apart. Then the oldest past is dropped instead.
	ageRatio = 8
	maxGap   = 5 * time.Second

	// maxNearby is the number of checkpoints kept close to where the user has been looking.
	maxNearby = 6
)

// A Recording is the history of one State.
type Recording struct {
	live     *engine.State
	recorder *inspect.Recorder
	shared   *Budget
	budget   int64 // its allowance, at the last glance
	closed   bool

	checkpoints []*checkpoint // in order of their moments
	nearby      []*checkpoint // those taken during replays, oldest first
	whole       bool          // nothing has been dropped since the recording began

	clock      time.Duration // running time so far
	lastGlance time.Time
	due        time.Duration // when the next checkpoint is wanted
	cost       time.Duration // of the last one
	collected  bool          // since the last glance
	cycleStart time.Duration // when the last collection ended
	cycle      time.Duration // from the one before to that
	diverged   bool          // since the last checkpoint

	view, search *inspect.Replica
}

type checkpoint struct {
	*inspect.Checkpoint
	at time.Duration
	// end is set if the run diverged before the next checkpoint. A replay is good only up to there.
	end *Moment
}

// Record starts to record a State. History begins when it next runs Lua.
func (b *Budget) Record(s *engine.State) (*Recording, error) {
	r := &Recording{live: s, shared: b, budget: b.total, whole: true, lastGlance: time.Now()}
	var err error
	r.recorder, err = inspect.NewRecorder(s, r.budget, inspect.RecorderHooks{
		Collected: func() { r.collected = true; r.glanceIn(1) },
		Logged:    func() { r.glanceIn(1) },
		Diverged:  r.noteDivergence,
	})
	if err != nil {
		return nil, err
	}
	r.glanceIn(1)
	return r, nil
}

// Close ends the recording, and frees its memory and its replicas.
func (r *Recording) Close() {
	if !r.live.Closed() {
		inspect.SetAlarm(r.live, math.MaxUint64, nil)
	}
	for _, replica := range []*inspect.Replica{r.view, r.search} {
		if replica != nil {
			replica.State().Close()
		}
	}
	r.recorder.Close()
	r.checkpoints, r.closed = nil, true
	r.shared.account(r, 0)
}

func (r *Recording) glanceIn(ticks uint64) {
	if !r.diverged {
		inspect.SetAlarm(r.live, inspect.Tick(r.live)+ticks, r.glance)
	}
}

func (r *Recording) noteDivergence() {
	if last := r.last(); last != nil && !r.diverged {
		// An instruction that has not begun belongs to the next stretch.
		if last.end = new(inspect.Now(r.live)); inspect.Telling(r.live)&inspect.BeforeInstruction == 0 {
			*last.end = last.end.Next()
		}
	}
	r.diverged = true
	inspect.SetAlarm(r.live, 0, r.glance)
}

// Settle makes the edits of a stop part of the history. Without it, history goes on only from the next tick.
func (r *Recording) Settle() {
	if r.diverged && inspect.Telling(r.live)&(inspect.BeforeInstruction|engine.OnCall|engine.OnWrite) != 0 {
		r.lastGlance = time.Now()
		r.glance()
	}
}

func (r *Recording) last() *checkpoint {
	if len(r.checkpoints) == 0 {
		return nil
	}
	return r.checkpoints[len(r.checkpoints)-1]
}

// glance advances the clock, and takes a checkpoint if one is due.
func (r *Recording) glance() {
	now := time.Now()
	r.clock += min(now.Sub(r.lastGlance), maxGlance)
	r.lastGlance = now
	r.account()
	if r.collected {
		r.cycleStart, r.cycle = r.clock, r.clock-r.cycleStart
	}
	if r.diverged || r.clock >= r.due && !r.awaitsCollection() || r.size() > r.budget {
		r.takeCheckpoint()
		r.account()
		r.lastGlance = time.Now()
		r.cost = (r.cost + 3*r.lastGlance.Sub(now)) / 4
		r.due = r.clock + r.interval()
	}
	r.collected, r.diverged = false, false
	r.glanceIn(glance)
}

// awaitsCollection reports whether a checkpoint had better wait, since garbage would be most of what it copies.
func (r *Recording) awaitsCollection() bool {
	deadline := r.due + r.interval()/2
	if expected := r.cycleStart + 2*r.cycle; r.cycleStart+r.cycle < r.due+maxWait {
		deadline = max(deadline, min(expected, r.due+maxWait))
	}
	return !r.collected && r.due != 0 && r.clock < deadline
}

func (r *Recording) interval() time.Duration { return min(max(costRatio*r.cost, minInterval), maxGap) }

func (r *Recording) takeCheckpoint() {
	last := r.last()
	var previous *inspect.Checkpoint
	if last != nil {
		previous = last.Checkpoint
	}
	taken := r.recorder.Checkpoint(previous, func() bool { return r.thin(last, maxGap) || r.dropOldest(last) })
	if taken == nil {
		// The heap does not fit twice. Start again from here, if it fits once.
		for r.dropOldest(nil) {
		}
		if taken = r.recorder.Checkpoint(nil, func() bool { return false }); taken == nil {
			r.whole = false
			return
		}
	}
	last = &checkpoint{Checkpoint: taken, at: r.clock}
	r.checkpoints = append(r.checkpoints, last)
	for r.thin(last, 0) {
	}
	if r.fit(); r.budget < r.shared.total && r.last() == nil {
		r.recorder.Trim() // the others have left too little for even one
	}
}

func (r *Recording) size() int64 {
	if len(r.checkpoints) == 0 {
		return r.recorder.Size(nil)
	}
	return r.recorder.Size(r.checkpoints[0].Checkpoint)
}

// thin drops the checkpoint, other than keep, that is needed least, and reports whether there was one.
// It may leave a gap of up to tolerated, or of what suits that age anyway.
func (r *Recording) thin(keep *checkpoint, tolerated time.Duration) bool {
	best, leastNeed := 0, math.Inf(1)
	for i := 1; i < len(r.checkpoints)-1; i++ {
		before, c, after := r.checkpoints[i-1], r.checkpoints[i], r.checkpoints[i+1]
		gap, age := after.at-before.at, r.clock-c.at+1
		if c == keep || before.end != nil || gap > min(max(age/ageRatio, tolerated), maxGap) {
			continue
		}
		if need := float64(gap) / float64(age); need < leastNeed {
			best, leastNeed = i, need
		}
	}
	if best > 0 {
		r.drop(r.checkpoints[best])
	}
	return best > 0
}

func (r *Recording) dropOldest(keep *checkpoint) bool {
	if len(r.checkpoints) == 0 || r.checkpoints[0] == keep {
		return false
	}
	r.drop(r.checkpoints[0])
	r.whole = false
	return true
}

func (r *Recording) drop(c *checkpoint) {
	i := slices.Index(r.checkpoints, c)
	if i > 0 {
		r.checkpoints[i-1].end = c.end
	}
	r.checkpoints = slices.Delete(r.checkpoints, i, i+1)
	r.nearby = slices.DeleteFunc(r.nearby, func(other *checkpoint) bool { return other == c })
	r.recorder.Drop(c.Checkpoint)
}

// An Extent says how far back a recording reaches.
type Extent struct {
	Empty    bool // nothing has run yet, or the program's heap is larger than the budget
	Whole    bool // it reaches back to where the recording began
	Earliest Moment
	// From and To are the running time at the earliest moment and now. Stops and long waits are left out.
	From, To      time.Duration
	Bytes, Budget int64
	Checkpoints   int
}

// Extent returns how far back the recording reaches.
func (r *Recording) Extent() Extent {
	e := Extent{Empty: true, To: r.clock, From: r.clock, Bytes: r.size(), Budget: r.budget, Checkpoints: len(r.checkpoints)}
	if len(r.checkpoints) > 0 {
		e.Empty, e.Whole, e.Earliest, e.From = false, r.whole, r.checkpoints[0].Moment, r.checkpoints[0].at
	}
	return e
}

// TimeAt estimates the running time at a moment, given the present one.
func (r *Recording) TimeAt(m, present Moment) time.Duration {
	before, after := r.around(m)
	if before == nil {
		return r.Extent().From
	}
	endTick, endTime := present.Tick, r.clock
	if after != nil {
		endTick, endTime = after.Moment.Tick, after.at
	}
	share := float64(m.Tick-before.Moment.Tick) / float64(max(endTick-before.Moment.Tick, 1))
	return before.at + time.Duration(min(share, 1)*float64(endTime-before.at))
}

// MomentAt is the inverse of TimeAt.
func (r *Recording) MomentAt(t time.Duration, present Moment) Moment {
	first := r.Extent().Earliest
	ticks := sort.Search(int(present.Tick-first.Tick), func(i int) bool {
		return r.TimeAt(Moment{Tick: first.Tick + uint64(i) + 1}, present) > t
	})
	if ticks == 0 {
		return first
	}
	return Moment{Tick: first.Tick + uint64(ticks)}
}

// around returns the last checkpoint at or before m, and the first one after it. Either may be nil.
func (r *Recording) around(m Moment) (before, after *checkpoint) {
	i := sort.Search(len(r.checkpoints), func(i int) bool { return m.Before(r.checkpoints[i].Moment) })
	if i > 0 {
		before = r.checkpoints[i-1]
	}
	if i < len(r.checkpoints) {
		after = r.checkpoints[i]
	}
	return before, after
}
