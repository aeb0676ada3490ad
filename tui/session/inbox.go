package session

// This file holds the adapter's events until the worker gets to them.

import (
	"context"
	"slices"
	"sync"

	"github.com/luadbg/luadbg/dap/client"
)

// eventGone follows the adapter's last event.
const eventGone = "gone"

type inbox struct {
	arrived chan struct{}
	mu      sync.Mutex
	events  []client.Event
	gone    bool
}

func (in *inbox) add(e client.Event) {
	in.mu.Lock()
	in.events = append(in.events, e)
	in.gone = in.gone || e.Name == eventGone
	in.mu.Unlock()
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

// reopen makes way for a new adapter, and reports whether the old one has gone.
func (in *inbox) reopen() (wasGone bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	wasGone = in.gone
	in.gone = false
	return wasGone
}

func (in *inbox) take() []client.Event {
	in.mu.Lock()
	defer in.mu.Unlock()
	events := in.events
	in.events = nil
	return events
}

// await reports whether an event arrives before the program's end. It takes nothing out.
func (in *inbox) await(ctx context.Context, name string) bool {
	for {
		in.mu.Lock()
		found := slices.ContainsFunc(in.events, func(e client.Event) bool { return e.Name == name })
		over := in.gone || slices.ContainsFunc(in.events, func(e client.Event) bool { return e.Name == "terminated" })
		in.mu.Unlock()
		if found || over {
			return found
		}
		select {
		case <-in.arrived:
			defer in.add(client.Event{}) // so that the worker still hears of what came
		case <-ctx.Done():
			return false
		}
	}
}
