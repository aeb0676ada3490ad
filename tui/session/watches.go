package session

// This file keeps the expressions that are shown at every stop.

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

func (in *inspector) watchRows(ctx context.Context) []Row {
	rb := in.newRowBuilder(ctx)
	for i, expression := range in.watches {
		first := len(rb.rows)
		if in.view.State != Stopped {
			rb.rows = append(rb.rows, Row{Line: text.Of(text.Dim, expression)})
		} else if value, err := in.look(ctx, expression, "watch"); err != nil {
			rb.rows = append(rb.rows, Row{Line: text.Of(text.Plain, expression).Add(text.Dim, " ("+err.Error()+")")})
		} else {
			v := godap.Variable{Name: expression, Value: value.Result, VariablesReference: value.VariablesReference, IndexedVariables: value.IndexedVariables}
			rb.variable(protocol.Variable{Variable: v}, watchesPath, 0)
		}
		row := &rb.rows[first]
		row.Line = text.Of(text.Dim, fmt.Sprint(i+1, ": ")).Join(row.Line)
		row.Expression = expression
		row.Remove = commandJob("undisplay ", expression)
	}
	return rb.rows
}

func display(ctx context.Context, s *Session, expression string) error {
	if expression != "" && !slices.Contains(s.inspector.watches, expression) {
		s.inspector.watches = append(s.inspector.watches, expression)
		s.stateFile.save()
	}
	s.view.Watches = s.inspector.watchRows(ctx)
	if expression != "" && !s.out.narrate {
		return nil
	}
	return s.out.printRows(s.view.Watches, "There are no watches.")
}

func undisplay(ctx context.Context, s *Session, argument string) error {
	index := slices.Index(s.inspector.watches, argument)
	if n, err := strconv.Atoi(argument); err == nil && index < 0 {
		index = n - 1
	}
	switch {
	case argument == "all" && index < 0:
		s.inspector.watches = nil
	case index < 0 || index >= len(s.inspector.watches):
		return fmt.Errorf("there is no watch %s", argument)
	default:
		s.inspector.watches = slices.Delete(s.inspector.watches, index, index+1)
	}
	s.view.Watches = s.inspector.watchRows(ctx)
	s.stateFile.save()
	return nil
}
