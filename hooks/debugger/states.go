package debugger

// This file debugs the many States of a host: it binds them as they come, and lists and chooses among them.

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/host"
)

// Follow binds the Debugger to every State on a list, now and later, until Detach.
// Only a Pause stops them before Ready is called.
func (d *Debugger) Follow(states *host.States) {
	d.AddCommand(
		Command{Name: "states", Usage: "[NAME]", Help: "List the host's States, or those that match a name.", AnyTime: true, Run: showStates},
		Command{Name: "state", Usage: "NAME", Help: "Stop the State with this name or #number, and let the present one go on.", AnyTime: true, Run: chooseState},
	)
	d.mu.Lock()
	d.states = states
	d.mu.Unlock()
	d.early.Store(true)
	states.Follow(follower{d})
	if d.detached.Load() {
		states.Unfollow(follower{d})
	}
	d.States(context.Background(), nil, "") // waits until they are bound, so that their sources are known
}

// Ready says that the user has set the breakpoints and chosen the filters.
func (d *Debugger) Ready() { d.early.Store(false) }

// StopOnEntry stops at the first Lua code that any State runs, of those that the Debugger follows.
func (d *Debugger) StopOnEntry() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.entering.Store(true)
	for _, t := range d.targets {
		t.state.Post(t.StopOnEntry)
	}
}

type follower struct{ *Debugger }

func (d follower) Joined(m *host.Member) {
	if d.detached.Load() {
		return
	}
	if t := d.bind(m.State, m); d.entering.Load() {
		t.StopOnEntry()
	}
}

func (d follower) Renamed(m *host.Member) {
	if t := d.targetOf(m); t != nil {
		t.rebind()
	}
}

func (d follower) Closing(m *host.Member) {
	if t := d.targetOf(m); t != nil {
		t.Unbind()
	}
}

func (d *Debugger) targetOf(m *host.Member) *Target {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.targets, func(t *Target) bool { return t.member == m }); i >= 0 {
		return d.targets[i]
	}
	return nil
}

// StateLabel returns the number and name of the State that has stopped, or "" if the program is a plain script.
func (s *Stop) StateLabel() string {
	if s.target.member == nil || s.d.options.Standalone {
		return ""
	}
	return s.target.member.String()
}

// idle reports whether the stop is in a host's State that has no call under way.
func (s *Stop) idle() bool { return s.StateLabel() != "" && !s.frame.Valid() && s.Thread().IsMain() }

// "in" is a keyword, so no Lua expression starts like this.
var stateClause = regexp.MustCompile(`(?s)^\s*in\s+(?:"([^"]*)"|'([^']*)'|(\S+))(?:\s*$|\s+and\b(.*\S.*))`)

// splitCondition separates the States in "in NAME and EXPRESSION". Both results may be empty.
func splitCondition(condition string) (states *host.Pattern, expression string) {
	parts := stateClause.FindStringSubmatch(condition)
	if parts == nil {
		return nil, condition
	}
	return new(host.NewPattern(parts[1] + parts[2] + parts[3])), parts[4]
}

func (b *Breakpoint) appliesIn(t *Target) bool {
	return b.states == nil || t.member != nil && b.states.Matches(t.member)
}

// onlyHere returns the condition that holds in this State alone.
func (t *Target) onlyHere() string {
	if t.member == nil {
		return ""
	}
	return fmt.Sprint("in #", t.member.Number)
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
	Location        Location
	Coroutines      int
	Memory, History int64 // bytes
}

// survey requires that the State stands still.
func (t *Target) survey(activity Activity) *StateInfo {
	info := &StateInfo{Member: t.member, Activity: activity, Memory: t.state.MemoryInUse()}
	if t.past != nil {
		info.History = t.past.Extent().Bytes
	}
	for thread := range t.state.Threads() {
		if !thread.IsMain() && thread.Life() != engine.Dead {
			info.Coroutines++
		}
	}
	top, inCall := t.state.Running().CallInfo(0)
	if frame, inLua := nearestLua(top); inLua {
		info.Location = t.d.locate(frame)
	} else if !inCall && activity == StateRunning {
		info.Activity = StateIdle
	}
	return info
}

// surveyTimeout bounds the wait for States that are in a long collection, or that the system has not scheduled.
const surveyTimeout = 2 * time.Second

// States describes those that match a name, or all. Stop is nil while the program runs.
func (d *Debugger) States(ctx context.Context, stop *Stop, name string) []StateInfo {
	members := d.membersNamed(name)
	found := make([]atomic.Pointer[StateInfo], len(members))
	answered := make(chan struct{}, len(members))
	for i, m := range members {
		answer := func(info *StateInfo) {
			found[i].Store(info)
			answered <- struct{}{}
		}
		switch t := d.targetOf(m); {
		case stop != nil && t == stop.target:
			answer(t.survey(StateStopped))
		case t != nil && t.queued.Load() != nil:
			answer(t.queued.Load())
		default:
			m.State.Post(func() { answer(d.surveyMember(m)) })
		}
	}
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	list := make([]StateInfo, len(members))
	for range members {
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
	for i, m := range members {
		if list[i] = (StateInfo{Member: m, Activity: StateRunning}); found[i].Load() != nil {
			list[i] = *found[i].Load()
		}
	}
	return list
}

func (d *Debugger) surveyMember(m *host.Member) *StateInfo {
	if t := d.targetOf(m); t != nil {
		return t.survey(StateRunning)
	}
	return nil
}

func (d *Debugger) membersNamed(name string) []*host.Member {
	d.mu.Lock()
	states := d.states
	d.mu.Unlock()
	if states == nil {
		return nil
	}
	if name = strings.Trim(name, " \t\"'"); name == "" {
		return states.Members()
	}
	pattern := host.NewPattern(name)
	return slices.DeleteFunc(states.Members(), func(m *host.Member) bool { return !pattern.Matches(m) })
}

func showStates(ctx context.Context, call Invocation) (string, error) {
	list := call.Debugger.States(ctx, call.Stop, call.Arguments)
	if len(list) == 0 {
		return "There is no such State.", nil
	}
	rows := []string{"State\tcoroutines\tmemory\thistory\tactivity"}
	for _, info := range list[:min(len(list), maxListed)] {
		activity := string(info.Activity)
		if info.Location.Source != nil {
			activity += " at " + info.Location.String()
		}
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d KiB\t%d KiB\t%s", info.Member, info.Coroutines, info.Memory>>10, info.History>>10, activity))
	}
	if len(list) > maxListed {
		rows = append(rows, fmt.Sprintf("and %d more; add a name to narrow them", len(list)-maxListed))
	}
	return columns(rows), nil
}

func chooseState(_ context.Context, call Invocation) (string, error) {
	name := strings.TrimSpace(call.Arguments)
	if name == "" {
		return "", errors.New("usage: :state NAME, with a name or a #number from :states")
	}
	members := call.Debugger.membersNamed("#" + name)
	if len(members) == 0 {
		members = call.Debugger.membersNamed(name)
	}
	switch {
	case len(members) == 0:
		return "", fmt.Errorf("no State matches %q; :states lists them", name)
	case len(members) > 1:
		return "", fmt.Errorf("%d States match %q, such as %s and %s; choose one by its number", len(members), name, members[0], members[1])
	case call.Stop != nil && call.Stop.target.member == members[0]:
		return members[0].String() + " is stopped already.", nil
	}
	answer := "Stopping " + members[0].String() + "."
	if call.Stop == nil {
		call.Debugger.summon(members[0])
		return answer, nil
	}
	call.Stop.target.heir = members[0]
	return answer, call.Stop.Release()
}
