package debugger

// This file gives instructions addresses, and lists them.

import (
	"errors"
	"fmt"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// An Address names an instruction for the length of a session. Each function has a range of its own, with room
// before its start, since editors look at what comes before an instruction.
type Address uint64

// InstructionSize is the distance between two addresses.
const InstructionSize = 4

const functionRange, functionStart = 1 << 32, 1 << 28

func (d *Debugger) addressOf(p *inspect.Proto, pc int) Address {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.addresses[p] == 0 {
		d.functions = append(d.functions, p)
		d.addresses[p] = Address(len(d.functions))*functionRange + functionStart
	}
	return d.addresses[p] + Address(pc*InstructionSize)
}

// instructionAt returns nil if there is none. It requires d.mu.
func (d *Debugger) instructionAt(a Address) (*inspect.Proto, int) {
	function, pc := int(a/functionRange)-1, int((int64(a%functionRange)-functionStart)/InstructionSize)
	if a%InstructionSize != 0 || function < 0 || function >= len(d.functions) || pc < 0 || pc >= len(d.functions[function].Code) {
		return nil, 0
	}
	return d.functions[function], pc
}

// stoppableAt requires d.mu.
func (d *Debugger) stoppableAt(a Address) (*inspect.Proto, int, error) {
	p, pc := d.instructionAt(a)
	switch {
	case p == nil:
		return nil, 0, errors.New("there is no instruction at this address")
	case !inspect.CanStopAt(p, pc):
		return nil, 0, errors.New("this instruction runs as part of another")
	}
	return p, pc, nil
}

// An Instruction is one line of a listing.
type Instruction struct {
	Address  Address
	PC       int
	Text     string // as luac -l shows it; empty if there is no instruction at Address
	Word     uint32
	Function string
	Location Location
}

func instructionText(p *inspect.Proto, pc int) string {
	mnemonic, operands, comment := p.Disassemble(pc)
	text := fmt.Sprintf("%-10s %s", mnemonic, operands)
	if comment != "" {
		text = fmt.Sprintf("%-22s ; %s", text, printable(shorten(comment, previewWidth/2)))
	}
	return strings.TrimSpace(text)
}

// Disassemble lists count instructions from an address.
func (d *Debugger) Disassemble(from Address, count int) []Instruction {
	listing := make([]Instruction, count)
	var source *Source
	var last *inspect.Proto
	for i := range listing {
		address := from + Address(i*InstructionSize)
		d.mu.Lock()
		p, pc := d.instructionAt(address)
		d.mu.Unlock()
		if listing[i].Address = address; p == nil {
			continue
		}
		if p != last {
			source, last = d.sourceOf(p.Chunk), p
		}
		at := Location{Source: source, Line: max(p.Line(pc), 0)}
		listing[i] = Instruction{address, pc, instructionText(p, pc), uint32(p.Code[pc]), protoName(p), at}
	}
	return listing
}

// Listing returns up to limit instructions of a frame's function, around the current one.
func (s *Stop) Listing(frame engine.CallInfo, limit int) []Instruction {
	code, pc := inspect.Executing(frame)
	p := code.Proto()
	if p == nil {
		return nil
	}
	first := max(min(pc-limit/2, len(p.Code)-limit), 0)
	return s.d.Disassemble(s.d.addressOf(p, first), min(limit, len(p.Code)))
}
