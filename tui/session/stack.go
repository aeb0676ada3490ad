package session

// This file loads, lists and selects frames.

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

const framePage = 100

func (s *Session) loadFrames(ctx context.Context, thread, depth int) error {
	depth = min(depth, protocol.MaxFrames)
	trace, err := s.client.StackTrace(ctx, godap.StackTraceArguments{ThreadId: thread, Levels: depth})
	if err != nil {
		return err
	}
	s.view.Frames, s.depth = framesOf(trace.StackFrames), depth
	s.view.allFrames = len(s.view.Frames) + max(trace.TotalFrames-len(trace.StackFrames), 0)
	return nil
}

func framesOf(trace []godap.StackFrame) []Frame {
	var frames []Frame
	label := ""
	for _, f := range trace {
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
	return frames
}

// reach loads the stack as far as a frame, if it is that deep.
func (s *Session) reach(ctx context.Context, frame int) error {
	for frame >= len(s.view.Frames) && s.view.allFrames > len(s.view.Frames) && s.depth < protocol.MaxFrames {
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

func (f Frame) rows(number int, selected bool) []Row {
	var rows []Row
	if f.label != "" {
		rows = append(rows, Row{Line: text.Of(text.Dim, "-- "+f.label)})
	}
	role := text.Function
	if f.Place.Line == 0 {
		role = text.Dim
	}
	return append(rows, Row{
		Line: text.Of(text.Dim, fmt.Sprintf("#%d ", number)).Add(role, f.Name), Place: f.Place,
		Current: selected, Open: command("frame ", number),
	})
}

func (s *Session) stackRows() []Row {
	var rows []Row
	for i, frame := range s.view.Frames {
		rows = append(rows, frame.rows(i, i == s.view.Frame)...)
	}
	if more := s.view.allFrames - len(s.view.Frames); more > 0 {
		rows = append(rows, Row{Line: text.Of(text.Dim, fmt.Sprintf("(%d more)", more)), Open: command("frame ", len(s.view.Frames))})
	}
	return rows
}

// outermost prints the far end of the stack, which says how a runaway recursion began. Its frames count from that end.
func (s *Session) outermost(ctx context.Context, argument string) error {
	count, err := number(argument, 10)
	if err != nil {
		return err
	}
	arguments := godap.StackTraceArguments{ThreadId: s.view.Thread, Levels: 1}
	trace, err := s.client.StackTrace(ctx, arguments)
	if err == nil {
		arguments.Levels = min(max(count, 1), protocol.MaxFrames)
		arguments.StartFrame = max(trace.TotalFrames-arguments.Levels, 0)
		trace, err = s.client.StackTrace(ctx, arguments)
	}
	if err != nil {
		return err
	}
	var rows []Row
	frames := framesOf(trace.StackFrames)
	for i, frame := range frames {
		rows = append(rows, frame.rows(i-len(frames), false)...)
	}
	return s.printRows(rows, "This coroutine has no frames.")
}

func (s *Session) backtrace(ctx context.Context, argument string) error {
	if count, negative := strings.CutPrefix(argument, "-"); negative {
		return s.outermost(ctx, count)
	}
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
