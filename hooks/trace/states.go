package trace

// This file traces all the States of a host.

import (
	"sync"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/host"
)

// Follow traces every State on a list, now and later, under its number and name.
func (t *Tracer) Follow(states *host.States) { states.Follow(&follower{tracer: t}) }

type follower struct {
	tracer      *Tracer
	attachments sync.Map // by Member
}

// Joined waits for a new State's first chunk. Until then it has no name, and its host is only opening libraries.
func (f *follower) Joined(m *host.Member) {
	attach := func() { f.attachments.Store(m, f.tracer.attach(m.State, m.Number, m.String())) }
	if len(inspect.Codes(m.State)) > 0 {
		attach()
		return
	}
	var loads *engine.Watcher
	loads = m.State.Watch(engine.OnLoad, func(*engine.Event) {
		loads.Remove()
		attach()
	})
}

func (f *follower) Renamed(m *host.Member) {
	if a, ok := f.attachments.Load(m); ok {
		a.(*Attachment).rename(m.String())
	}
}

func (f *follower) Closing(m *host.Member) {
	if a, ok := f.attachments.LoadAndDelete(m); ok {
		a.(*Attachment).Detach()
	}
}

func (a *Attachment) rename(name string) {
	a.tracer.mu.Lock()
	defer a.tracer.mu.Unlock()
	a.name = printable(name, maxName)
	for _, th := range a.threads {
		th.stateName = a.name
	}
}
