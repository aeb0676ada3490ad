package session

// This file shows the machine under a frame: instructions, registers and the raw CallInfo.

import (
	"context"
	"fmt"
	"strings"

	"github.com/luadbg/luadbg/tui/text"
)

// ShowBytecode returns a job that starts or stops filling the View's Bytecode and Registers.
func ShowBytecode(on bool) Job {
	return func(s *Session, ctx context.Context) error {
		if s.showBytecode = on; on && s.view.State == Stopped {
			s.loadBytecode(ctx)
		}
		return nil
	}
}

func (s *Session) loadBytecode(ctx context.Context) {
	frame := s.view.Selected()
	code, err := s.client.Bytecode(ctx, frame.ID)
	if err != nil {
		s.view.Bytecode, s.view.Registers = []Row{{Line: text.Of(text.Error, err.Error())}}, nil
		return
	}
	rows := make([]Row, len(code.Instructions))
	for i, instruction := range code.Instructions {
		place := Place{Source: frame.Place.Source, Line: instruction.Line, Address: instruction.Address}
		operation, operands, _ := strings.Cut(instruction.Text, " ")
		operands, comment, commented := strings.Cut(operands, ";")
		line := text.Of(text.Dim, fmt.Sprintf("%3d %-5s ", instruction.PC+1, fmt.Sprint("[", instruction.Line, "]"))).Add(text.Keyword, operation).Add(text.Plain, " "+operands)
		if commented {
			line = line.Add(text.Comment, ";"+comment)
		}
		rows[i] = Row{
			Line: line, Place: place, Current: instruction.PC == code.PC, Open: visit(place),
			Break: func(s *Session, ctx context.Context) error { return s.toggleBreak(ctx, place) },
		}
	}
	g := s.newGrower(ctx)
	if g.branch(Row{Line: text.Of(text.Strong, "Registers")}, "Registers") {
		for _, register := range code.Registers {
			g.variable(register, "Registers", 1)
		}
	}
	for _, scope := range s.view.scopes {
		if scope.Name == "CallInfo" {
			g.scope(scope)
		}
	}
	s.view.Bytecode, s.view.Registers = rows, g.rows
}

func (s *Session) disassemble(ctx context.Context, _ string) error {
	s.loadBytecode(ctx)
	return s.printRows(s.view.Bytecode, "A native function has no bytecode.")
}

func (s *Session) listRegisters(ctx context.Context, _ string) error {
	s.loadBytecode(ctx)
	return s.printRows(s.view.Registers, "There are none.")
}

// instruction returns the place of one of the selected frame's instructions, numbered as in its listing.
func (s *Session) instruction(ctx context.Context, argument string) (Place, error) {
	if err := s.needStop(ctx); err != nil {
		return Place{}, err
	}
	code, err := s.client.Bytecode(ctx, s.view.Selected().ID)
	if err != nil {
		return Place{}, err
	}
	for _, instruction := range code.Instructions {
		if fmt.Sprint(instruction.PC+1) == argument {
			return Place{Source: s.view.Selected().Place.Source, Line: instruction.Line, Address: instruction.Address}, nil
		}
	}
	return Place{}, fmt.Errorf("%s has no instruction %s", code.Function, argument)
}
