package session

// This file finds the values to show beside the lines of the source.

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

const (
	// Fields beside the source are worth this much of a step's time, and this many requests.
	inlineBudget   = 250 * time.Millisecond
	inlineRequests = 16
	inlineReach    = 60 // lines above the current one
)

// chainPattern matches a name and its fields, which can be looked at without calling anything.
var chainPattern = regexp.MustCompile(`^[A-Za-z_][\w.\[\]]*$`)

// inlineValues gives each variable or field its value on the last line that has used it so far.
func (in *inspector) inlineValues(ctx context.Context, named map[string]Row) map[int]text.Line {
	place := in.view.Selected().Place
	file := in.sources.Displayed(place)
	if file == nil {
		return nil
	}
	ctx, cancel := withTimeout(ctx, in.clock, inlineBudget)
	defer cancel()
	variables := in.variablesByLine(ctx, place.Line)
	values := map[int]text.Line{}
	done := map[string]bool{"_": true}
	requests := 0
	for line := range file.LinesUpTo(place.Line, inlineReach) {
		var simple, tables text.Line
		mentions := file.Mentions(line)
		if failure := in.view.Stop.Error; failure != nil && line == place.Line && in.view.AtStop() && chainPattern.MatchString(failure.Culprit) {
			mentions = slices.Insert(mentions, 0, failure.Culprit)
		}
		for _, mention := range mentions {
			if done[mention] {
				continue
			}
			done[mention] = true
			value, found := variables[line][mention]
			row, isVariable := named[mention]
			if !found && !isVariable && requests < inlineRequests && ctx.Err() == nil {
				requests++
				value, found = in.lookOnLine(ctx, mention, line)
			}
			if !found {
				continue
			}
			role := text.Inline
			if row.Value == value.Value && len(row.Line) > 0 && row.Line[0].Role == text.Changed {
				role = text.Changed
			}
			shown := text.Of(text.Plain, "  ").Add(role, mention+" = ").Join(text.Of(role, value.Value).Fit(48))
			if value.Type == "table" {
				tables = tables.Join(shown)
			} else {
				simple = simple.Join(shown)
			}
		}
		values[line] = simple.Join(tables)
	}
	return values
}

// variablesByLine returns what the names on the lines up to the current one stand for. Where a line has
// two variables of one name, as in "local x = x + 1", it takes the first.
func (in *inspector) variablesByLine(ctx context.Context, current int) map[int]map[string]protocol.InlineValue {
	var body protocol.InlineValuesBody
	arguments := protocol.InlineValuesArguments{FrameID: in.view.Selected().ID, FirstLine: current - inlineReach}
	if in.client.Call(ctx, protocol.RequestInlineValues, arguments, &body) != nil {
		return nil
	}
	lines := map[int]map[string]protocol.InlineValue{}
	for _, v := range slices.Backward(body.Values) {
		if lines[v.Line] == nil {
			lines[v.Line] = map[string]protocol.InlineValue{}
		}
		lines[v.Line][v.Name] = v
	}
	return lines
}

// lookOnLine returns the value of a global or a field that a line names, if there is one worth showing.
func (in *inspector) lookOnLine(ctx context.Context, mention string, line int) (_ protocol.InlineValue, found bool) {
	arguments := protocol.EvaluateArguments{
		EvaluateArguments: godap.EvaluateArguments{Expression: mention, FrameId: in.view.Selected().ID, Context: "hover"},
		WrittenAt:         protocol.WrittenAt{Line: &line},
	}
	var body godap.EvaluateResponseBody
	err := in.client.Call(ctx, "evaluate", arguments, &body)
	if err != nil || body.Type == "function" || body.Type == "nil" && !strings.Contains(mention, ".") {
		return protocol.InlineValue{}, false
	}
	return protocol.InlineValue{Value: body.Result, Type: body.Type}, true
}
