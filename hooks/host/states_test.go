package host_test

import (
	"slices"
	"testing"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/host"
)

func open(t *testing.T, states *host.States, name string) *engine.State {
	state, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(state.Close)
	states.Add(state, name)
	return state
}

func run(t *testing.T, state *engine.State, chunkName string, args ...string) {
	main := state.Main()
	if err := main.Load("local function f() end f()", chunkName, "t"); err != nil {
		t.Fatal(err)
	}
	for _, arg := range args {
		main.PushString(arg)
	}
	main.Call(len(args), 0)
}

func TestNames(t *testing.T) {
	var states host.States
	run(t, open(t, &states, "the\x1b[2J host's\n"), "@ignored.lua")
	open(t, &states, "")

	state := open(t, &states, "")
	run(t, state, "=prelude")
	run(t, state, "@lib/loader.lua", "agent 17")
	run(t, state, "@later.lua")

	state = open(t, &states, "")
	run(t, state, "=first")
	run(t, state, "=second")

	state = open(t, &states, "")
	state.Main().PushString("from C")
	state.Main().SetField(engine.RegistryIndex, host.NameKey)
	run(t, state, "@ignored.lua")

	state = open(t, &states, "")
	states.Add(state, "renamed")
	run(t, state, "@ignored.lua")

	var labels []string
	for _, m := range states.Members() {
		labels = append(labels, m.String())
	}
	if want := []string{"#1 the [2J host's", "#2", "#3 loader.lua agent 17", "#4 first", "#5 from C", "#6 renamed"}; !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}
}

func TestPatterns(t *testing.T) {
	var states host.States
	open(t, &states, "loader.lua agent 17")
	for pattern, want := range map[string]bool{
		"agent": true, "agent 17": true, "loader": true, "loader agent": true, "ag*": true, "1?": true, "#1": true, "*": true,
		"age": false, "agent 1": false, "#17": false, "1": false, "(": false, "\xff": false,
	} {
		if got := host.NewPattern(pattern).Matches(states.Members()[0]); got != want {
			t.Errorf("%q: got %v", pattern, got)
		}
	}
}

type diary chan string

func (d diary) Joined(m *host.Member)  { d <- "joined " + m.String() }
func (d diary) Renamed(m *host.Member) { d <- "renamed " + m.String() }
func (d diary) Closing(m *host.Member) { d <- "closing " + m.String() }

func TestFollowerHearsOfIdleAndLaterStates(t *testing.T) {
	var states host.States
	open(t, &states, "idle")
	d := make(diary, 10)
	states.Follow(d)
	got := []string{<-d}
	later := open(t, &states, "")
	run(t, later, "@job.lua")
	later.Close()
	states.Unfollow(d)
	open(t, &states, "unseen")
	for len(d) > 0 {
		got = append(got, <-d)
	}
	if want := []string{"joined #1 idle", "joined #2", "renamed #2 job.lua", "closing #2 job.lua"}; !slices.Equal(got, want) || len(states.Members()) != 2 {
		t.Errorf("got %q and %v", got, states.Members())
	}
}
