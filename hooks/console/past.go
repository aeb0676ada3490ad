package console

// This file has the commands about the past.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/luadbg/luadbg/hooks/console/command"
	"github.com/luadbg/luadbg/hooks/debugger"
	"github.com/luadbg/luadbg/hooks/debugger/travel"
	"github.com/luadbg/luadbg/hooks/values"
)

type question func(*debugger.Stop, context.Context, values.Reference) (travel.Answer, error)

func answering(ask question) func(context.Context, Invocation) (string, error) {
	return func(ctx context.Context, call Invocation) (string, error) {
		answer, err := ask(call.Stop, ctx, values.Reference{Frame: call.Frame, Text: call.Arguments})
		if len(answer.Entries) > 0 {
			return AnswerText(answer) + "(:goto N jumps to one of these.)", err
		}
		return AnswerText(answer), err
	}
}

// AnswerText lays out an answer of why or history.
func AnswerText(a travel.Answer) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s is %s\n", a.Subject, a.Value)
	for i, e := range a.Entries {
		where := "the host"
		if e.Location.Source != nil {
			where = fmt.Sprintf("%s in %s", e.Location, e.Function)
		}
		if what := strings.Trim(e.Value+", "+e.Note, ", "); what != "" {
			where += ": " + what
		}
		fmt.Fprintf(&out, "%2d. %s\n", i+1, where)
		if e.Text != "" {
			fmt.Fprintf(&out, "      %s\n", e.Text)
		}
	}
	if a.Conclusion != "" {
		out.WriteString("=> " + a.Conclusion + "\n")
	}
	return out.String()
}

func goTo(_ context.Context, call Invocation) (string, error) {
	if strings.TrimSpace(call.Arguments) == "" {
		return "", errors.New("usage: :goto " + command.Moments)
	}
	return "", call.Stop.GoTo(call.Arguments)
}

func mark(_ context.Context, call Invocation) (string, error) {
	name, err := call.Stop.Mark(strings.TrimSpace(call.Arguments))
	return "This moment is marked as " + name + ".", err
}

func showTimeline(_ context.Context, call Invocation) (string, error) {
	if err := call.Stop.CheckHistory(); err != nil {
		return "", err
	}
	line, _ := call.Stop.Timeline()
	at := "This is the present."
	if line.Past {
		at = fmt.Sprintf("This is the past, %s, at %.0f%%.", line.Position, 100*line.Share)
	}
	reach := "the whole recorded run"
	if !line.Whole {
		reach = "what came before was dropped to save memory"
	}
	var rows []string
	for _, m := range line.Marks {
		rows = append(rows, fmt.Sprintf("%s\t%.0f%%\t%s", m.Name, 100*m.Share, m.Position))
	}
	const summary = "%s\nThe history reaches back %s: %s. It takes %d of %d MiB.\n%s"
	mebibytes := (line.Bytes + 1<<20 - 1) >> 20
	return fmt.Sprintf(summary, at, travel.RunningTime(line.Reach), reach, mebibytes, line.Budget>>20, columns(rows)), nil
}
