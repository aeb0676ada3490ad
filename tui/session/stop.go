package session

// This file takes in a stop: why it happened, and who would catch an error there.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

func (s *Session) stopped(ctx context.Context, stop *protocol.StoppedBody) {
	if s.view.Timeline = stop.Timeline; stop.Timeline == nil || !stop.Timeline.Past {
		s.view.failed = stop.Error != nil && stop.Error.CaughtBy == ""
	}
	if stop.ExitCode != nil { // the process waits, but only for the sake of its history
		s.view.ExitCode, s.exited = *stop.ExitCode, true
		s.endedWithCode()
		s.view.Stop = *stop
		return
	}
	s.view.State, s.view.Moment = Stopped, Moment{Stop: *stop, Reason: s.reason(stop)}
	s.tree.nextStop()
	clear(s.files) // the new frames are counted in the current texts
	if err := s.selectThread(ctx, stop.ThreadId); err != nil && s.life.Err() == nil {
		s.front.Fail(err)
	}
	if s.narrate {
		s.narrateStop()
	}
}

func (s *Session) reason(stop *protocol.StoppedBody) string {
	within := ""
	if stop.State != "" {
		within = " in " + stop.State
	}
	if failure := stop.Error; failure != nil {
		if failure.CaughtBy == "" {
			return "Uncaught error" + within + ": " + failure.Message
		}
		return "Error" + within + ": " + failure.Message
	}
	reason := strings.TrimPrefix(cmp.Or(stop.Description, stop.Reason), "In the past: ") // front ends have their own signs
	for _, b := range s.breakpoints {
		if b.id != 0 && slices.Contains(stop.HitBreakpointIds, b.id) {
			reason = fmt.Sprint("Breakpoint ", b.number, within)
		}
	}
	if stop.Reason == "entry" && stop.Text != "" { // the start of the history
		return stop.Text
	}
	if stop.Text != "" && !strings.Contains(reason, stop.Text) {
		reason += ": " + stop.Text
	}
	return reason
}

func (s *Session) narrateStop() {
	if s.view.Stop.Reason != "step" {
		s.say(text.Strong, "%s", s.view.Reason)
	}
	s.narrateFrame()
	if failure := s.view.Stop.Error; failure != nil {
		if failure.Expression != "" {
			s.say(text.Plain, "Failed in: %s", failure.Expression)
		}
		if failure.Culprit != "" {
			s.say(text.Plain, "Because of: %s", failure.Culprit)
		}
		if failure.CaughtBy != "" {
			s.say(text.Plain, "Will be caught by %s", failure.CaughtBy)
		}
	}
	for _, row := range s.view.Variables {
		if strings.HasPrefix(row.Line.String(), "(return") {
			s.front.Print(row.Line)
		}
	}
	if len(s.watches) > 0 {
		_ = s.printRows(s.view.Watches, "")
	}
}

func (s *Session) narrateFrame() {
	frame := s.view.Selected()
	if !s.narrate || frame.Name == "" {
		return
	}
	heading := frame.Name
	if frame.Place.Line > 0 {
		heading += " at " + s.spell(frame.Place)
	}
	if !s.view.AtStop() {
		heading = fmt.Sprintf("#%d %s", s.view.Frame, heading)
	}
	if coroutine := s.view.SelectedCoroutine(); coroutine != "" {
		heading += ", in " + coroutine
	}
	if s.view.InThePast() {
		heading = "[past] " + heading
	}
	s.say(text.Plain, "%s", heading)
	if frame.Place.Line > 0 {
		s.printSource(frame.Place.Line, frame.Place.Line)
	}
}

func (s *Session) selectThread(ctx context.Context, thread int) error {
	if err := s.loadFrames(ctx, thread, framePage); err != nil {
		return err
	}
	s.view.Thread = thread
	s.view.firstFrame = max(slices.IndexFunc(s.view.Frames, func(f Frame) bool { return f.Place.Line > 0 }), 0)
	s.loadHandlers(ctx)
	if s.coroutines <= manyCoroutines {
		s.loadCoroutines(ctx)
	} else {
		s.view.ThreadName = fmt.Sprint("coroutine #", thread)
		s.view.Coroutines = []Row{{Line: text.Of(text.Dim, fmt.Sprint("about ", s.coroutines, "…"))}}
		s.alarm.Reset(2 * blankDelay)
	}
	chosen := s.view.firstFrame
	if s.view.Stop.Error != nil { // the user's own code, if a skipped library has raised it
		chosen = max(chosen, slices.IndexFunc(s.view.Frames, func(f Frame) bool {
			return f.Place.Line > 0 && f.Place.Source.PresentationHint != "deemphasize"
		}))
	}
	s.selectFrame(ctx, chosen)
	return nil
}

// reload reads the selected frame's values again.
func (s *Session) reload(ctx context.Context) {
	if s.view.State != Stopped {
		return
	}
	s.view.scopes = nil
	if len(s.view.Frames) > 0 {
		s.view.scopes, _ = s.client.Scopes(ctx, s.view.Selected().ID) // without them the pane is empty
	}
	s.loadValues(ctx)
}

// command returns a job that runs a command line.
func command(parts ...any) Job {
	return func(s *Session, ctx context.Context) error { return s.execute(ctx, fmt.Sprint(parts...)) }
}

// visit returns a job that shows a place, or nil if there is none.
func visit(place Place) Job {
	if place.Line == 0 {
		return nil
	}
	return func(s *Session, ctx context.Context) error {
		s.show(ctx, place)
		return nil
	}
}

func (s *Session) loadHandlers(ctx context.Context) {
	var rows []Row
	if chain, _ := s.client.Errors(ctx); len(chain) > 1 || len(chain) == 1 && s.view.Stop.Error == nil {
		rows = errorRows(chain)
	}
	handlers, err := s.client.Handlers(ctx, s.view.Thread)
	if err != nil {
		rows = append(rows, Row{Line: text.Of(text.Error, err.Error())})
	}
	s.view.Handlers = append(rows, handlerRows(handlers)...)
}

func errorRows(chain []protocol.ErrorInfo) []Row {
	var rows []Row
	for _, failure := range chain {
		place := PlaceOf(failure.Location)
		rows = append(rows, Row{Line: text.Of(text.Strong, failure.State+": ").Add(text.Error, failure.Message), Place: place, Open: visit(place)})
	}
	return rows
}

func handlerRows(handlers []protocol.Handler) []Row {
	var rows []Row
	caught := false
	for _, h := range handlers {
		for _, variable := range h.Closes {
			place := PlaceOf(variable.Location)
			rows = append(rows, Row{Line: text.Of(text.Dim, "closes ").Add(text.Plain, variable.Name), Place: place, Open: visit(place)})
		}
		row := Row{Line: text.Of(text.Keyword, h.Kind), Place: PlaceOf(h.Location), Current: h.Catches && !caught}
		switch {
		case row.Current:
			row.Line = row.Line.Add(text.Strong, " catches")
		case h.Kind == "wrap":
			row.Line = row.Line.Add(text.Dim, " passes it on")
		case !h.Catches && caught: // the error never gets this far
			continue
		case !h.Catches:
			row.Line = text.Of(text.Dim, "nothing catches it")
		}
		if h.MessageHandler != "" && h.Catches {
			row.Line = row.Line.Add(text.Dim, " with ").Add(text.Function, h.MessageHandler)
		}
		row.Open = func(s *Session, ctx context.Context) error {
			if frame := slices.IndexFunc(s.view.Frames, func(f Frame) bool { return f.ID == h.FrameID }); frame >= 0 {
				s.selectFrame(ctx, frame)
			} else if h.Location != nil {
				s.show(ctx, PlaceOf(h.Location))
			}
			return nil
		}
		rows, caught = append(rows, row), caught || h.Catches
	}
	return rows
}

func (s *Session) listHandlers(context.Context, string) error {
	return s.printRows(s.view.Handlers, "Nothing would catch an error here.")
}

func (s *Session) listErrors(ctx context.Context, _ string) error {
	chain, err := s.client.Errors(ctx)
	if err != nil {
		return err
	}
	return s.printRows(errorRows(chain), "No error is in flight.")
}
