package session

// This file has the commands that make the program go, stop and end.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

// resume sends a request after which the program runs. The user cannot
// cancel it, as then nobody would know whether the program had gone on.
func (s *Session) resume(request string, arguments any) error {
	if err := s.client.Call(s.life, request, arguments, nil); err != nil {
		return err
	}
	s.resumed()
	return nil
}

func (s *Session) stepArguments(granularity string) protocol.StepArguments {
	arguments := protocol.StepArguments{ThreadID: s.view.Thread, Granularity: granularity}
	if s.view.Frame != s.view.firstFrame {
		arguments.FrameID = s.view.Selected().ID
	}
	return arguments
}

// stepping returns the command that sends a request from the selected frame, as many times as its argument says.
func stepping(request, granularity string) handler {
	return func(s *Session, ctx context.Context, argument string) error {
		count, err := number(argument, 1)
		for ; err == nil && count > 0; count-- {
			if err = s.resume(request, s.stepArguments(granularity)); err != nil || count == 1 {
				break
			}
			for s.view.State == Running && ctx.Err() == nil {
				s.inbox.await(ctx, "stopped")
				s.handleEvents()
			}
			if s.publish(); s.view.Stop.Reason != "step" || ctx.Err() != nil {
				break
			}
		}
		return err
	}
}

func (s *Session) stepIn(ctx context.Context, name string) error {
	if _, err := number(name, 1); err == nil {
		return stepping("stepIn", "")(s, ctx, name)
	}
	targets, err := s.client.StepInTargets(ctx, s.view.Selected().ID)
	if err != nil {
		return err
	}
	var labels []string
	for _, target := range targets {
		labels = append(labels, target.Label)
	}
	chosen := slices.Index(labels, name)
	if chosen < 0 {
		chosen = slices.IndexFunc(labels, func(label string) bool { return strings.Contains(label, name) })
	}
	switch {
	case len(labels) == 0:
		return errors.New("no call is left on this line")
	case chosen < 0:
		return fmt.Errorf("the calls left on this line are %s", strings.Join(labels, ", "))
	}
	arguments := s.stepArguments("")
	arguments.TargetID = targets[chosen].Id
	return s.resume("stepIn", arguments)
}

func (s *Session) proceed(context.Context, string) error {
	return s.resume("continue", s.stepArguments(""))
}

func (s *Session) until(ctx context.Context, argument string) error {
	place, err := s.parsePlace(argument)
	if err != nil {
		return err
	}
	return s.runTo(ctx, place)
}

func (s *Session) runTo(_ context.Context, place Place) error {
	place, _, found := s.follow(place, s.files[place.key()])
	if !found {
		return errors.New("that line has been removed from the file")
	}
	return s.resume(protocol.RequestRunTo, protocol.RunToArguments{Source: place.Source, Line: place.Line, Column: place.Column})
}

func (s *Session) pause(ctx context.Context, _ string) error {
	if s.view.State != Running {
		return nil
	}
	return s.client.Pause(ctx)
}

func (s *Session) restart(ctx context.Context, _ string) error {
	if s.options.Attached {
		return errors.New("a program that was attached to cannot be restarted from here")
	}
	if s.unlaunched && s.options.Adapter != nil {
		return s.relaunch(ctx)
	}
	s.followEdits()
	if err := s.resume("restart", nil); err != nil {
		return s.restartFailed(ctx, err)
	}
	s.forgetRun()
	return nil
}

// relaunch restarts under a new adapter, which has to be told everything again.
func (s *Session) relaunch(ctx context.Context) error {
	if s.inbox.reopen() {
		err := s.client.Replace(s.options.Adapter())
		s.spawn(s.pump) // after a failure, it reports once more that the adapter has gone
		if err != nil {
			return err
		}
	}
	if err := s.begin(s.life); err != nil {
		return s.restartFailed(ctx, err)
	}
	s.unlaunched = false
	s.forgetRun()
	s.followEdits()
	return s.resume("configurationDone", nil)
}

// forgetRun drops what belongs to the run before a restart.
func (s *Session) forgetRun() {
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b Breakpoint) bool {
		lasts := b.data == "" && b.place.Address == "" && b.place.Source.SourceReference == 0
		if !lasts {
			s.say(text.Dim, "Breakpoint %s (removed, as it lasts for one run)", s.breakpointRow(b, true).Line)
		}
		return !lasts
	})
	s.forgetHistory()
	s.forgetTexts()
	s.tree.forget()
	s.view.ExitCode = 0
	s.exited = false
}

// restartFailed leaves a script that has not ended as it was, which is also what the adapter does.
func (s *Session) restartFailed(ctx context.Context, err error) error {
	s.showSyntaxError(ctx, err.Error())
	if s.view.State != Ended && s.options.Script != "" {
		return fmt.Errorf("not restarted, so this is still the earlier run: %w", err)
	}
	s.view.ExitCode = 1
	s.exited = false
	return err
}

func (s *Session) kill(context.Context, string) error {
	switch {
	case s.view.State == Ended:
		return errEnded
	case s.options.Attached:
		return s.resume("disconnect", godap.DisconnectArguments{TerminateDebuggee: true})
	}
	return s.resume("terminate", nil)
}

func (s *Session) input(ctx context.Context, line string) error {
	return s.client.Input(ctx, protocol.InputArguments{Text: line + "\n"})
}

func (s *Session) endInput(ctx context.Context, _ string) error {
	return s.client.Input(ctx, protocol.InputArguments{Close: true})
}

func (s *Session) quit(context.Context, string) error {
	s.published.Store(new(s.view))
	s.end(nil)
	return nil
}
