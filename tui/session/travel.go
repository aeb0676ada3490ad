package session

// This file has the commands that move in time, and that ask about the past.

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/luadbg/luadbg/dap/client"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

// An Answer is what "why" or "history" found. Its rows lead to their moments.
type Answer struct {
	Title      string // the question, and the value that it is about
	Rows       []Row
	Conclusion string
}

// InThePast reports whether the stop shows a replay rather than the program.
func (m *Moment) InThePast() bool { return m.Stop.Timeline != nil && m.Stop.Timeline.Past }

// Revivable reports whether the program has ended, and can still be walked back.
func (m *Moment) Revivable() bool { return m.Stop.Reason == protocol.ReasonExit }

// Searching returns how far a long search of the past has come, in percent, if one is under way.
// Any goroutine may call it.
func (s *Session) Searching() (percent int, underWay bool) {
	if p := s.progress.Load(); p != nil {
		return *p, true
	}
	return 0, false
}

func (s *Session) setProgress(percent *int) {
	s.progress.Store(percent)
	s.front.Changed()
}

// needHistory is needStop for a command that also works from the program's end.
func (s *Session) needHistory(ctx context.Context) error {
	if err := s.needStop(ctx); !errors.Is(err, errEnded) || !s.view.Revivable() {
		return err
	}
	return nil
}

func (s *Session) reverseContinue(context.Context, string) error {
	return s.resume("reverseContinue", s.stepArguments(""))
}

func (s *Session) rewind(context.Context, string) error {
	return s.resume("restartFrame", protocol.FrameArguments{FrameID: s.view.Selected().ID})
}

func (s *Session) goTo(_ context.Context, when string) error {
	if err := s.resume(protocol.RequestGoTo, protocol.GoToArguments{When: when}); err != nil {
		return err
	}
	if entry, err := strconv.Atoi(when); err == nil && s.view.Answer != nil {
		s.view.Answer = s.view.Answer.visiting(entry)
	}
	return nil
}

// GoToOutput returns a job that jumps to when the last line with some text was printed, after passing over skip such lines.
func GoToOutput(line string, skip int) Job {
	return func(s *Session, ctx context.Context) error {
		if err := s.needHistory(ctx); err != nil {
			return err
		}
		return s.resume(protocol.RequestGoTo, protocol.GoToArguments{Output: &line, Skip: skip})
	}
}

func (s *Session) mark(ctx context.Context, name string) error {
	if err := s.evaluate(ctx, ":mark "+name); err != nil {
		return err
	}
	line, err := s.client.Timeline(ctx)
	if err == nil {
		s.view.Timeline = &line
	}
	return err
}

func (s *Session) timeline(ctx context.Context, _ string) error { return s.evaluate(ctx, ":timeline") }

// asking returns a command that puts a question about an expression in the selected frame.
// The title is a format for that expression and its value.
func asking(title string, ask func(*client.Client, context.Context, protocol.Question) (protocol.Answer, error)) handler {
	return func(s *Session, ctx context.Context, expression string) error {
		found, err := ask(s.client, ctx, protocol.Question{Name: expression, FrameID: s.view.Selected().ID})
		if s.flushOutput(ctx); ctx.Err() != nil {
			s.view.Answer = nil // the adapter has forgotten its entries
		}
		if err != nil {
			return err
		}
		s.view.Answer, s.view.Answers = answerOf(title, found), s.view.Answers+1
		if s.narrate {
			s.say(text.Plain, "%s", found.Text)
		}
		return nil
	}
}

func answerOf(title string, found protocol.Answer) *Answer {
	value := text.Of(text.Plain, found.Value).Fit(24)
	answer := &Answer{Title: fmt.Sprintf(title, found.Subject, value), Conclusion: found.Conclusion}
	for i, entry := range found.Entries {
		line := text.Of(text.Dim, fmt.Sprint(i+1, ". ")).Add(text.Function, entry.Function)
		if entry.Location == nil {
			line = line.Add(text.Function, "the host")
		}
		separator := ": "
		if entry.Value != "" {
			line, separator = line.Add(text.Dim, separator).Join(text.Lua(entry.Value)), ", "
		}
		if entry.Note != "" {
			line = line.Add(text.Dim, separator).Add(text.Plain, entry.Note)
		}
		answer.Rows = append(answer.Rows, Row{Line: line, Code: entry.Text, Place: PlaceOf(entry.Location), Open: command("goto ", i+1)})
	}
	return answer
}

// visiting returns the answer with one entry, counted from 1, as the current one.
func (a *Answer) visiting(entry int) *Answer {
	next := *a
	next.Rows = make([]Row, len(a.Rows))
	for i, row := range a.Rows {
		row.Current = i+1 == entry
		next.Rows[i] = row
	}
	return &next
}

func completeMoments(s *Session, _ context.Context, argument string) (string, []string) {
	words := []string{"present", "start", "output "}
	if line := s.View().Timeline; line != nil {
		for _, mark := range line.Marks {
			words = append(words, mark.Name)
		}
	}
	return startingWith(argument, words)
}

// parseReverse reads what follows "rev": a way to run, by the start of its name or as "ni" or "si".
func parseReverse(line string) (c *Command, argument string, err error) {
	word, argument := cutWord(line)
	var ways []string
	for c := range Commands() {
		if way, backwards := strings.CutPrefix(c.Name, "rev "); backwards {
			if ways = append(ways, way); word != "" && (strings.HasPrefix(way, word) || word == way[:1]+"i" && strings.HasSuffix(way, "i")) {
				return c, argument, nil
			}
		}
	}
	return nil, "", fmt.Errorf("usage: rev %s", strings.Join(ways, "|"))
}
