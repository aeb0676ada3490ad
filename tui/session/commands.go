package session

// This file reads command lines, and describes the table.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

var (
	errRunning = errors.New("the program is running; Ctrl-C pauses it")
	errEnded   = errors.New(`the program has ended; "restart" runs it again`)
)

// Commands yields the table's rows.
func Commands() iter.Seq[*Command] {
	return func(yield func(*Command) bool) {
		for _, topic := range Topics {
			for i := range topic.Commands {
				if !yield(&topic.Commands[i]) {
					return
				}
			}
		}
	}
}

// ScreenOnly reports whether the full screen must carry the command out.
func (c *Command) ScreenOnly() bool { return c.run == nil }

// Typed reports whether the command is offered by name, rather than by its keys alone.
func (c *Command) Typed() bool { return c.run != nil || c.complete != nil }

// NeedsHistory reports whether the command works only on a recorded program.
func (c *Command) NeedsHistory() bool { return c.recorded }

// Synopsis returns the name with the argument.
func (c *Command) Synopsis() string { return strings.TrimSpace(c.Name + " " + c.Usage) }

// At returns the job of a command whose Subject is AtPlace.
func (c *Command) At(place Place) Job {
	job := func(s *Session, ctx context.Context) error { return c.atPlace(s, ctx, place) }
	if c.stopped {
		return whenStopped(job)
	}
	return job
}

func whenStopped(job Job) Job {
	return func(s *Session, ctx context.Context) error {
		if err := s.needStop(ctx); err != nil {
			return err
		}
		return job(s, ctx)
	}
}

func (s *Session) needStop(ctx context.Context) error {
	switch s.awaitStop(ctx); {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.view.State == Running:
		return errRunning
	case s.view.State == Ended && s.view.Revivable():
		return fmt.Errorf(`%w, and "rev step" goes back into it`, errEnded)
	case s.view.State == Ended:
		return errEnded
	}
	return nil
}

// typed lists the commands that have names: the table's, then the adapter's that those do not hide.
func (v *View) typed() []*Command {
	var all []*Command
	for c := range Commands() {
		if c.Typed() {
			all = append(all, c)
		}
	}
	return append(all, v.adapters()...)
}

func (v *View) adapters() []*Command {
	var all []*Command
	for _, theirs := range v.AdapterCommands {
		if !slices.ContainsFunc(slices.Collect(Commands()), func(c *Command) bool { return c.Typed() && c.Name == theirs.Name }) {
			all = append(all, adapterCommand(theirs))
		}
	}
	return all
}

func adapterCommand(theirs protocol.Command) *Command {
	usage := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(theirs.Usage, ":"), theirs.Name))
	return &Command{
		Name: theirs.Name, Usage: usage, Help: theirs.Help, complete: completeLua,
		run: func(s *Session, ctx context.Context, argument string) error {
			s.awaitStop(ctx) // the adapter knows which of its commands need one
			return s.evaluate(ctx, strings.TrimSpace(":"+theirs.Name+" "+argument))
		},
	}
}

// Parse finds the command of a line: by its name, an alias, or a start that only one name has.
// A colon may come first, and so may gdb's "info". A bare number means "open".
func (v *View) Parse(line string) (c *Command, argument string, err error) {
	word, argument := cutWord(strings.TrimPrefix(strings.TrimSpace(line), ":"))
	if word == "info" || word == "i" {
		if word, argument = cutWord(argument); word == "" {
			word = "help"
		} else if strings.HasPrefix("breakpoints", word) || strings.HasPrefix("watchpoints", word) {
			word = "breakpoints"
		}
	}
	if word == "rev" || word == "reverse" {
		return parseReverse(argument)
	}
	if _, err := number(word, 0); err == nil && word != "" {
		word, argument = "open", word
	}
	var names []string
	for _, each := range v.typed() {
		if each.Name == word || slices.Contains(each.Aliases, word) {
			return each, argument, nil
		}
		if strings.HasPrefix(each.Name, word) {
			c, names = each, append(names, each.Name)
		}
	}
	switch len(names) {
	case 0:
		return nil, "", fmt.Errorf(`there is no command %q; try "print EXPR", "eval CODE" or "help"`, word)
	case 1:
		return c, argument, nil
	}
	return nil, "", fmt.Errorf("%q could be %s", word, strings.Join(names, ", "))
}

func (s *Session) execute(ctx context.Context, line string) error {
	c, argument, err := s.view.Parse(line)
	switch {
	case err != nil:
		return err
	case !utf8.ValidString(line):
		return errors.New(`the command is not UTF-8: write other bytes as in "\xE9"`)
	case c.run == nil:
		return fmt.Errorf("%q needs the full screen", c.Name)
	case argument == "" && c.Usage != "" && c.Usage[0] != '[', argument != "" && c.Usage == "":
		return fmt.Errorf("usage: %s", c.Synopsis())
	case c.stopped:
		err = s.needStop(ctx)
	case c.recorded:
		err = s.needHistory(ctx)
	}
	if err != nil {
		return err
	}
	return c.run(s, ctx, argument)
}

// KeyList spells a command's keys.
func (c *Command) KeyList() []string {
	if len(c.Keys) > 4 {
		return []string{c.Keys[0] + "…" + c.Keys[len(c.Keys)-1]}
	}
	keys := slices.Clone(c.Keys)
	if i := slices.Index(keys, "Backtab"); i >= 0 {
		keys[i] = "Shift-Tab"
	}
	return keys
}

// Help describes every command, within a width. With keys it is for the full screen.
func (v *View) Help(keys bool, width int) []text.Line {
	const keyWidth, nameWidth = 15, 27
	adapters := Topic{Title: "More"}
	for _, c := range v.adapters() {
		adapters.Commands = append(adapters.Commands, *c)
	}
	var lines []text.Line
	for _, topic := range append(slices.Clip(Topics), adapters) {
		heading := []text.Line{nil, text.Of(text.Strong, topic.Title)}
		for _, c := range topic.Commands {
			if !keys && c.ScreenOnly() {
				continue
			}
			lines, heading = append(lines, heading...), nil
			lead, indent := text.Of(text.Plain, "  "), 2+nameWidth
			if keys {
				lead, indent = lead.Add(text.Accent, fmt.Sprintf("%-*s ", keyWidth-1, strings.Join(c.KeyList(), " "))), indent+keyWidth
			}
			if c.Typed() {
				lead = lead.Add(text.Function, c.Name).Add(text.Dim, strings.TrimRight(" "+c.Usage, " "))
			} else if topic.Title == "The screen" {
				indent = 2 + keyWidth + 6
			}
			if lead.Width() >= indent {
				lines, lead = append(lines, lead), nil
			}
			for _, part := range text.Of(text.Plain, c.Help).Wrap(max(width-indent, 20)) {
				lines, lead = append(lines, lead.Add(text.Plain, strings.Repeat(" ", indent-lead.Width())).Join(part)), nil
			}
		}
	}
	return append(lines[1:], nil, text.Of(text.Dim, "PLACE is LINE or FILE:LINE. A hit COUNT is 3, >=3 or %3."))
}

func (s *Session) help(_ context.Context, name string) error {
	if name == "" {
		s.front.Print(s.view.Help(false, 120)...)
		return nil
	}
	c, _, err := s.view.Parse(name)
	if err != nil {
		return err
	}
	s.front.Print(text.Of(text.Strong, c.Synopsis()), text.Of(text.Plain, c.Help))
	if len(c.Aliases) > 0 {
		s.say(text.Dim, "Also: %s", strings.Join(c.Aliases, ", "))
	}
	return nil
}
