package session

// This file takes in the adapter's events. Output goes straight to the front end, so a busy worker holds
// none of it up. Everything else waits in the inbox for the worker.

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/client"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

// eventGone follows the adapter's last event.
const eventGone = "gone"

// A flush is an event of our own, which is closed once the output before it has been shown.
type flush chan struct{}

type inbox struct {
	arrived chan struct{}
	mu      sync.Mutex
	events  []client.Event
	gone    bool
}

func (in *inbox) add(e client.Event) {
	in.mu.Lock()
	in.events, in.gone = append(in.events, e), in.gone || e.Name == eventGone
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

func (s *Session) pump() {
	for e := range s.client.Events() {
		if e.Dropped > 0 {
			s.say(text.Dim, "(%d bytes of output came too fast to show)", e.Dropped)
		}
		switch body := e.Body.(type) {
		case flush:
			close(body)
		case *godap.LoadedSourceEventBody: // a program may load millions; they are asked for when needed
		case *godap.ProgressStartEventBody:
			s.setProgress(&body.Percentage)
		case *godap.ProgressUpdateEventBody:
			s.setProgress(&body.Percentage)
		case *godap.ProgressEndEventBody:
			s.setProgress(nil)
		case *godap.OutputEventBody:
			if s.narrate && string(body.Data) == protocol.Echo {
				continue
			}
			switch body.Category {
			case "telemetry":
			case "stdout":
				s.front.Output(text.Plain, body.Output)
			case "stderr":
				s.front.Output(text.Error, body.Output)
			case "important":
				s.say(text.Error, "%s", body.Output)
			default:
				s.say(text.Accent, "%s", body.Output)
			}
		default:
			s.inbox.add(e)
		}
	}
	s.inbox.add(client.Event{Name: eventGone})
}

// flushOutput waits until what the program has written so far is shown.
func (s *Session) flushOutput(ctx context.Context) {
	shown := make(flush)
	s.client.Post(client.Event{Body: shown})
	select {
	case <-shown:
	case <-ctx.Done():
	case <-time.After(2 * time.Second): // the adapter has gone
	}
}

func (s *Session) handleEvents() {
	for _, e := range s.inbox.take() {
		switch body := e.Body.(type) {
		case *protocol.StoppedBody:
			s.stopped(s.life, body)
		case *godap.ContinuedEventBody:
			s.resumed()
		case *godap.BreakpointEventBody:
			s.breakpointChanged(body.Breakpoint)
		case *godap.InvalidatedEventBody:
			s.reload(s.life)
		case *godap.ExitedEventBody:
			s.view.ExitCode, s.exited = body.ExitCode, true
		}
		if e.Name == eventGone {
			s.unlaunched = true
		}
		if e.Name == "terminated" || e.Name == eventGone {
			s.forgetHistory()
		}
		switch {
		case s.view.State == Ended:
		case e.Name == "terminated" && s.exited:
			s.endedWithCode()
		case e.Name == "terminated":
			s.ended("The program has ended")
		case e.Name == eventGone:
			s.view.ExitCode = 1
			s.ended("The connection to the program was lost")
		}
	}
}

func (s *Session) forgetHistory() {
	s.view.Timeline, s.view.Answer, s.view.Stop = nil, nil, protocol.StoppedBody{}
	s.setProgress(nil)
}

func (s *Session) resumed() {
	if s.view.State != Running {
		s.view.State, s.view.Moment, s.resumedAt = Running, Moment{}, time.Now()
	}
}

func (s *Session) endedWithCode() {
	s.ended(fmt.Sprint("The program exited with code ", s.view.ExitCode))
}

func (s *Session) ended(reason string) {
	s.view.State, s.view.Moment = Ended, Moment{Reason: reason}
	s.say(text.Accent, "%s.", reason)
}

// awaitStop lets a step that has only just begun come to its end.
func (s *Session) awaitStop(ctx context.Context) {
	patience := time.After(typeAhead - time.Since(s.resumedAt))
	for s.view.State == Running {
		select {
		case <-s.inbox.arrived:
			s.handleEvents()
			s.publish()
		case <-s.alarm.C:
			s.publish()
		case <-patience:
			return
		case <-ctx.Done():
			return
		}
	}
}
