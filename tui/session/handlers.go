package session

// This file lists the errors in flight, and who would catch one.

import (
	"context"
	"slices"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/hooks/console/command"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

func (st *stack) loadHandlers(ctx context.Context) {
	var rows []Row
	if chain, _ := st.client.Errors(ctx); len(chain) > 1 || len(chain) == 1 && st.view.Stop.Error == nil {
		rows = errorRows(chain)
	}
	handlers, err := st.client.Handlers(ctx, st.view.Thread)
	if err != nil {
		rows = append(rows, Row{Line: text.Of(text.Error, err.Error())})
	}
	st.view.Handlers = append(rows, handlerRows(handlers)...)
}

func errorRows(chain []protocol.ErrorInfo) []Row {
	var rows []Row
	for _, failure := range chain {
		place := source.PlaceOf(failure.Location)
		rows = append(rows, Row{Line: text.Of(text.Strong, failure.State+": ").Add(text.Error, failure.Message), Place: place, Open: visit(place)})
	}
	return rows
}

func handlerRows(handlers []protocol.Handler) []Row {
	var rows []Row
	caught := false
	for _, h := range handlers {
		for _, variable := range h.Closes {
			place := source.PlaceOf(variable.Location)
			rows = append(rows, Row{Line: text.Of(text.Dim, "closes ").Add(text.Plain, variable.Name), Place: place, Open: visit(place)})
		}
		row := Row{Line: text.Of(text.Keyword, h.Kind), Place: source.PlaceOf(h.Location), Current: h.Catches && !caught}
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
		row.Open = func(ctx context.Context, s *Session) error {
			if frame := slices.IndexFunc(s.view.Frames, func(f Frame) bool { return f.ID == h.FrameID }); frame >= 0 {
				s.stack.selectFrame(ctx, frame)
			} else if h.Location != nil {
				s.viewer.show(ctx, source.PlaceOf(h.Location))
			}
			return nil
		}
		rows = append(rows, row)
		caught = caught || h.Catches
	}
	return rows
}

// listHandlers asks about the selected coroutine, also if the selected frame is one of its resumer's.
func listHandlers(ctx context.Context, s *Session, _ string) error {
	if len(s.view.Frames) == 0 {
		s.out.say(text.Dim, "Nothing would catch an error here.")
		return nil
	}
	return evaluateIn(ctx, s, s.view.Frames[0], ":"+command.Handlers.Name)
}
