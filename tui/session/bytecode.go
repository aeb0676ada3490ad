package session

// This file shows a frame as the VM has it: instructions, registers and the raw CallInfo.

import (
	"context"
	"fmt"
	"strings"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

// ShowBytecode returns a job that starts or stops filling the View's Bytecode and Registers.
func ShowBytecode(on bool) Job {
	return func(ctx context.Context, s *Session) error {
		s.inspector.showBytecode = on
		if on && s.view.State == Stopped {
			s.inspector.loadBytecode(ctx)
		}
		return nil
	}
}

func (in *inspector) loadBytecode(ctx context.Context) {
	frame := in.view.Selected()
	code, err := in.client.Bytecode(ctx, frame.ID)
	if err != nil {
		in.view.Bytecode = []Row{{Line: text.Of(text.Error, err.Error())}}
		in.view.Registers = nil
		return
	}
	rows := make([]Row, len(code.Instructions))
	for i, instruction := range code.Instructions {
		place := source.Place{Source: frame.Place.Source, Line: instruction.Line, Address: instruction.Address}
		operation, operands, _ := strings.Cut(instruction.Text, " ")
		operands, comment, commented := strings.Cut(operands, ";")
		line := text.Of(text.Dim, fmt.Sprintf("%3d %-5s ", instruction.PC+1, fmt.Sprint("[", instruction.Line, "]"))).Add(text.Keyword, operation).Add(text.Plain, " "+operands)
		if commented {
			line = line.Add(text.Comment, ";"+comment)
		}
		rows[i] = Row{
			Line: line, Place: place, Current: instruction.PC == code.PC, Open: visit(place),
			Break: func(ctx context.Context, s *Session) error { return toggleBreak(ctx, s, place) },
		}
	}
	rb := in.newRowBuilder(ctx)
	if rb.branch(Row{Line: text.Of(text.Strong, "Registers")}, registersPath) {
		for _, register := range code.Registers {
			rb.variable(register, registersPath, 1)
		}
	}
	for _, scope := range in.view.scopes {
		if scope.Kind == protocol.CallInfoScope {
			rb.scope(scope)
		}
	}
	in.view.Bytecode = rows
	in.view.Registers = rb.rows
}

func disassemble(ctx context.Context, s *Session, _ string) error {
	s.inspector.loadBytecode(ctx)
	return s.out.printRows(s.view.Bytecode, "A native function has no bytecode.")
}

func listRegisters(ctx context.Context, s *Session, _ string) error {
	s.inspector.loadBytecode(ctx)
	return s.out.printRows(s.view.Registers, "There are none.")
}

// findInstruction returns the place of one of the selected frame's instructions, numbered as in its listing.
func findInstruction(ctx context.Context, s *Session, argument string) (source.Place, error) {
	if err := s.needStop(ctx); err != nil {
		return source.Place{}, err
	}
	code, err := s.client.Bytecode(ctx, s.view.Selected().ID)
	if err != nil {
		return source.Place{}, err
	}
	for _, instruction := range code.Instructions {
		if fmt.Sprint(instruction.PC+1) == argument {
			return source.Place{Source: s.view.Selected().Place.Source, Line: instruction.Line, Address: instruction.Address}, nil
		}
	}
	return source.Place{}, fmt.Errorf("%s has no instruction %s", code.Function, argument)
}
