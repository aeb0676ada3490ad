package debugger

// This file debugs the many States of a host: it binds them as they come, and lists and chooses among them.

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/host"
	"github.com/luadbg/luadbg/hooks/locate"
)

// Follow binds the Debugger to every State on a list, now and later, until Detach.
// Only a Pause stops them before Ready is called.
func (d *Debugger) Follow(states *host.States) {
	d.states.Store(states)
	d.turn.SetConfiguring(true)
	states.Follow(follower{d})
	if d.turn.IsClosed() {
		states.Unfollow(follower{d})
	}
	d.States(context.Background(), nil, "") // waits until they are bound, so that their sources are known
}

// IsFollowing reports whether Follow has been called.
func (d *Debugger) IsFollowing() bool { return d.states.Load() != nil }

// Ready says that the user has set the breakpoints and chosen the filters.
func (d *Debugger) Ready() { d.turn.SetConfiguring(false) }

// StopOnEntry stops at the first Lua code that any State runs, of those that the Debugger follows.
func (d *Debugger) StopOnEntry() {
	d.turn.AwaitEntry()
	d.targets.post((*Target).StopOnEntry)
}

type follower struct{ d *Debugger }

func (f follower) Joined(m *host.Member) {
	if f.d.turn.IsClosed() {
		return
	}
	t := f.d.bind(m.State, m)
	if f.d.turn.AwaitsEntry() {
		t.StopOnEntry()
	}
}

func (f follower) Renamed(m *host.Member) {
	if t := f.d.targets.of(m); t != nil {
		t.monitor.Rebind()
	}
}

func (f follower) Closing(m *host.Member) {
	if t := f.d.targets.of(m); t != nil {
		t.Unbind()
	}
}

// Members lists the host's States that match a name, or all.
func (d *Debugger) Members(name string) []*host.Member {
	states := d.states.Load()
	if states == nil {
		return nil
	}
	name = strings.Trim(name, " \t\"'")
	if name == "" {
		return states.Members()
	}
	pattern := host.NewPattern(name)
	return slices.DeleteFunc(states.Members(), func(m *host.Member) bool { return !pattern.Matches(m) })
}

// SwitchTo stops a State, and lets the one that is stopped go on. Stop is nil while the program runs.
// It reports false if that State is the one.
func (d *Debugger) SwitchTo(m *host.Member, stop *Stop) bool {
	switch {
	case stop == nil:
		d.summon(m)
	case stop.target.member == m:
		return false
	default:
		stop.target.nextToStop = m
		stop.resumeProgram(nil)
	}
	return true
}

// summon stops one State, in its turn.
func (d *Debugger) summon(m *host.Member) {
	if t := d.targets.of(m); t != nil {
		d.turn.Summon(t)
		t.monitor.Pause()
		return
	}
	m.State.Post(func() { // it is about to be bound
		if d.targets.of(m) != nil {
			d.summon(m)
		}
	})
}

// An Activity is what a State is doing.
type Activity string

// The activities.
const (
	StateStopped Activity = "stopped"
	StateQueued  Activity = "waiting to stop" // until the one that is stopped goes on
	StateRunning Activity = "running"         // also if it is blocked in a function of the host's
	StateIdle    Activity = "idle"
)

// StateInfo describes a State. One that was too busy to be looked at has only its Member and its Activity.
type StateInfo struct {
	*host.Member
	Activity        Activity
	Location        locate.Location
	Coroutines      int
	Memory, History int64 // bytes
}

// survey requires that the State stands still.
func (t *Target) survey(activity Activity) *StateInfo {
	info := &StateInfo{Member: t.member, Activity: activity, Memory: t.state.MemoryInUse()}
	if past := t.recorded(); past != nil {
		info.History = past.Recording.Extent().Bytes
	}
	for thread := range t.state.Threads() {
		if !thread.IsMain() && thread.Life() != engine.Dead {
			info.Coroutines++
		}
	}
	top, inCall := t.state.Running().CallInfo(0)
	info.Location = t.d.Sources.Frame(inspect.NearestLua(top))
	if !inCall && activity == StateRunning {
		info.Activity = StateIdle
	}
	return info
}

// surveyTimeout bounds the wait for States that are in a long collection, or that the system has not scheduled.
const surveyTimeout = 2 * time.Second

// States describes those that match a name, or all. Stop is nil while the program runs.
func (d *Debugger) States(ctx context.Context, stop *Stop, name string) []StateInfo {
	var answers []<-chan *StateInfo
	members := d.Members(name)
	for _, m := range members {
		answers = append(answers, d.askAbout(m, stop))
	}
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	list := make([]StateInfo, len(members))
	for i, m := range members {
		list[i] = StateInfo{Member: m, Activity: StateRunning}
		if info := awaitAnswer(ctx, answers[i]); info != nil {
			list[i] = *info
		}
	}
	return list
}

// askAbout answers nil for a State that is not bound.
func (d *Debugger) askAbout(m *host.Member, stop *Stop) <-chan *StateInfo {
	answer := make(chan *StateInfo, 1)
	var known *StateInfo
	if t := d.targets.of(m); stop != nil && t == stop.target {
		known = t.survey(StateStopped)
	} else if t != nil {
		known = t.queued.Load()
	}
	if known != nil {
		answer <- known
		return answer
	}
	m.State.Post(func() {
		if t := d.targets.of(m); t != nil {
			answer <- t.survey(StateRunning)
		}
		close(answer)
	})
	return answer
}

// awaitAnswer takes one that is there, even if ctx has ended.
func awaitAnswer(ctx context.Context, answer <-chan *StateInfo) *StateInfo {
	if len(answer) > 0 {
		return <-answer
	}
	select {
	case info := <-answer:
		return info
	case <-ctx.Done():
		return nil
	}
}
