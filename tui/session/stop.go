package session

// This file gathers what is shown at a stop: frames, handlers and coroutines.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap"
	"github.com/luadbg/luadbg/tui/text"
)

const (
	framePage = 100
	maxFrames = 10_000 // more would not fit in one message
	// Above this many, coroutines are counted when the user stops stepping, and not at each step.
	manyCoroutines = 2000
)

func (s *Session) stopped(ctx context.Context, stop *dap.StoppedBody) {
	s.view.State, s.view.Moment = Stopped, Moment{Stop: *stop, Reason: s.reason(stop)}
	s.tree.nextStop()
	if err := s.selectThread(ctx, stop.ThreadId); err != nil && s.life.Err() == nil {
		s.front.Fail(err)
	}
	if s.narrate {
		s.narrateStop()
	}
}

func (s *Session) reason(stop *dap.StoppedBody) string {
	if failure := stop.Error; failure != nil {
		if failure.CaughtBy == "" {
			return "Uncaught error: " + failure.Message
		}
		return "Error: " + failure.Message
	}
	reason := cmp.Or(stop.Description, stop.Reason)
	for _, b := range s.breakpoints {
		if b.id != 0 && slices.Contains(stop.HitBreakpointIds, b.id) {
			reason = fmt.Sprint("Breakpoint ", b.number)
		}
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
	s.selectFrame(ctx, s.view.firstFrame)
	return nil
}

func (s *Session) loadFrames(ctx context.Context, thread, depth int) error {
	depth = min(depth, maxFrames)
	trace, err := s.client.StackTrace(ctx, godap.StackTraceArguments{ThreadId: thread, Levels: depth})
	if err != nil {
		return err
	}
	var frames []Frame
	label := ""
	for _, f := range trace.StackFrames {
		if f.PresentationHint == "label" {
			label = f.Name
			continue
		}
		frame := Frame{ID: f.Id, Name: f.Name, label: label}
		if f.Source != nil {
			frame.Place = Place{Source: *f.Source, Line: f.Line}
		}
		frames, label = append(frames, frame), ""
	}
	s.view.Frames, s.depth = frames, depth
	s.view.allFrames = len(frames) + max(trace.TotalFrames-len(trace.StackFrames), 0)
	return nil
}

// reach loads the stack as far as a frame, if it is that deep.
func (s *Session) reach(ctx context.Context, frame int) error {
	for frame >= len(s.view.Frames) && s.view.allFrames > len(s.view.Frames) && s.depth < maxFrames {
		if err := s.loadFrames(ctx, s.view.Thread, 2*s.depth); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) selectFrame(ctx context.Context, frame int) {
	s.view.Frame = frame
	s.view.Stack = s.stackRows()
	if place := s.view.Selected().Place; place.Line > 0 {
		s.show(ctx, place)
	}
	s.reload(ctx)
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

func (s *Session) stackRows() []Row {
	var rows []Row
	for i, frame := range s.view.Frames {
		if frame.label != "" {
			rows = append(rows, Row{Line: text.Of(text.Dim, "-- "+frame.label)})
		}
		role := text.Function
		if frame.Place.Line == 0 {
			role = text.Dim
		}
		rows = append(rows, Row{
			Line: text.Of(text.Dim, fmt.Sprintf("#%d ", i)).Add(role, frame.Name), Place: frame.Place,
			Current: i == s.view.Frame, Open: command("frame ", i),
		})
	}
	if more := s.view.allFrames - len(s.view.Frames); more > 0 {
		rows = append(rows, Row{Line: text.Of(text.Dim, fmt.Sprintf("(%d more)", more)), Open: command("frame ", len(s.view.Frames))})
	}
	return rows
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

func errorRows(chain []dap.ErrorInfo) []Row {
	var rows []Row
	for _, failure := range chain {
		place := PlaceOf(failure.Location)
		rows = append(rows, Row{Line: text.Of(text.Strong, failure.State+": ").Add(text.Error, failure.Message), Place: place, Open: visit(place)})
	}
	return rows
}

func handlerRows(handlers []dap.Handler) []Row {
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

func (s *Session) loadCoroutines(ctx context.Context) {
	all, err := s.client.Coroutines(ctx, dap.CoroutinesArguments{Limit: 5})
	s.coroutines, s.view.Coroutines = all.Total, s.coroutineRows(all, false)
	if err != nil {
		s.view.Coroutines = []Row{{Line: text.Of(text.Error, err.Error())}}
	}
	s.view.ThreadName = ""
	if s.view.Thread == mainThread {
		return
	}
	s.view.ThreadName = fmt.Sprint("coroutine #", s.view.Thread)
	for _, group := range all.Groups {
		for _, thread := range group.Threads {
			if thread.Id == s.view.Thread {
				s.view.ThreadName = asCoroutine(threadLabel(thread, group))
			}
		}
	}
}

const mainThread = 1

func asCoroutine(label string) string { return "coroutine " + strings.TrimPrefix(label, "coroutine ") }

// threadLabel returns a thread's name without its status and place.
func threadLabel(thread godap.Thread, group dap.CoroutineGroup) string {
	label, _, _ := strings.Cut(thread.Name, " ("+group.Status)
	if number := fmt.Sprint("#", thread.Id); !strings.Contains(label, number) {
		label += " " + number
	}
	return label
}

func (s *Session) coroutineRows(all dap.CoroutinesBody, withOrigin bool) []Row {
	roles := map[string]text.Role{"running": text.String, "normal": text.Accent, "suspended": text.Number, "dead": text.Dim}
	var rows []Row
	for _, group := range all.Groups {
		status, place := text.Of(roles[group.Status], " "+group.Status), PlaceOf(group.Location)
		if group.Error != "" {
			status = text.Of(text.Error, " dead of an error")
		}
		if withOrigin && group.Created != nil {
			if place.Line > 0 {
				status, place = status.Add(text.Dim, " at "+s.spell(place)), Place{}
			}
			status = status.Add(text.Dim, ", created at "+s.spell(PlaceOf(group.Created)))
		}
		for i, thread := range group.Threads {
			rows = append(rows, Row{
				Line: text.Of(text.Plain, threadLabel(thread, group)).Join(status), Place: place,
				Current: thread.Id == s.view.Thread, Open: command("coroutine ", thread.Id),
			})
			if i == 0 && group.Error != "" {
				rows = append(rows, Row{Line: text.Of(text.Error, WithoutPlace(group.Error, PlaceOf(group.Location).Line)), Depth: 1, Open: command("coroutine ", thread.Id)})
			}
		}
		if more := group.Count - len(group.Threads); more > 0 {
			rows = append(rows, Row{Line: text.Of(text.Dim, fmt.Sprintf("(%d more like it)", more))})
		}
	}
	return rows
}

func (s *Session) listCoroutines(ctx context.Context, filter string) error {
	all, err := s.client.Coroutines(ctx, dap.CoroutinesArguments{Filter: filter})
	if err != nil {
		return err
	}
	return s.printRows(s.coroutineRows(all, true), "No coroutine matches.")
}

func (s *Session) chooseCoroutine(ctx context.Context, argument string) error {
	thread, err := number(strings.TrimPrefix(argument, "#"), s.view.Stop.ThreadId)
	if err == nil {
		err = s.selectThread(ctx, thread)
	}
	if err != nil {
		return err
	}
	if s.narrateFrame(); len(s.view.Frames) == 0 {
		s.say(text.Dim, "Coroutine %d has no frames.", thread)
	}
	return nil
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

func (s *Session) backtrace(ctx context.Context, argument string) error {
	count, err := number(argument, 0)
	if err == nil {
		err = s.reach(ctx, count-1)
	}
	if err != nil {
		return err
	}
	s.view.Stack = s.stackRows()
	rows := s.view.Stack
	for i, row := range rows {
		if count > 0 && strings.HasPrefix(row.Line.String(), fmt.Sprintf("#%d ", count-1)) {
			rows = rows[:i+1]
			break
		}
	}
	return s.printRows(rows, "This coroutine has no frames.")
}

func (s *Session) chooseFrame(ctx context.Context, argument string) error {
	frame, err := number(strings.TrimPrefix(argument, "#"), s.view.Frame)
	if err == nil {
		err = s.reach(ctx, frame)
	}
	if err != nil {
		return err
	}
	if frame >= len(s.view.Frames) {
		return fmt.Errorf("there is no frame %d among the %d that can be shown", frame, len(s.view.Frames))
	}
	s.selectFrame(ctx, frame)
	s.narrateFrame()
	return nil
}

// moveFrame returns the command that goes some Lua frames outwards (1) or inwards (-1).
func moveFrame(direction int) handler {
	return func(s *Session, ctx context.Context, argument string) error {
		count, err := number(argument, 1)
		if err != nil {
			return err
		}
		target := s.view.Frame
		for at := target + direction; count > 0 && at >= 0 && s.reach(ctx, at) == nil && at < len(s.view.Frames); at += direction {
			if s.view.Frames[at].Place.Line > 0 {
				target, count = at, count-1
			}
		}
		switch {
		case target != s.view.Frame:
			return s.chooseFrame(ctx, strconv.Itoa(target))
		case direction > 0:
			return errors.New("this is the outermost frame")
		}
		return errors.New("this is the innermost frame")
	}
}
