package session

// This file describes the table of commands.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/tui/text"
)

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
	for _, c := range v.adapterOnly() {
		adapters.Commands = append(adapters.Commands, *c)
	}
	var lines []text.Line
	for _, topic := range append(slices.Clip(Topics), adapters) {
		heading := []text.Line{nil, text.Of(text.Strong, topic.Title)}
		for _, c := range topic.Commands {
			if !keys && c.ScreenOnly() {
				continue
			}
			lines = append(lines, heading...)
			heading = nil
			lead := text.Of(text.Plain, "  ")
			indent := 2 + nameWidth
			if keys {
				lead = lead.Add(text.Accent, fmt.Sprintf("%-*s ", keyWidth-1, strings.Join(c.KeyList(), " ")))
				indent += keyWidth
			}
			if c.Typed() {
				lead = lead.Add(text.Function, c.Name).Add(text.Dim, strings.TrimRight(" "+c.Usage, " "))
			} else if topic.Title == "The screen" {
				indent = 2 + keyWidth + 6
			}
			if lead.Width() >= indent {
				lines = append(lines, lead)
				lead = nil
			}
			for _, part := range text.Of(text.Plain, c.Help).Wrap(max(width-indent, 20)) {
				lines = append(lines, lead.Add(text.Plain, strings.Repeat(" ", indent-lead.Width())).Join(part))
				lead = nil
			}
		}
	}
	return append(lines[1:], nil, text.Of(text.Dim, "PLACE is LINE or FILE:LINE. A hit COUNT is 3, >=3 or %3."))
}

func showHelp(_ context.Context, s *Session, name string) error {
	if name == "" {
		s.out.Print(s.view.Help(false, 120)...)
		return nil
	}
	c, _, err := s.view.Parse(name)
	if err != nil {
		return err
	}
	s.out.Print(text.Of(text.Strong, c.Synopsis()), text.Of(text.Plain, c.Help))
	if len(c.Aliases) > 0 {
		s.out.say(text.Dim, "Also: %s", strings.Join(c.Aliases, ", "))
	}
	return nil
}
