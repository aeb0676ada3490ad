// This file packs and unpacks instructions.

package bytecode

// An Instruction is an opcode and its operands, in one of these layouts (widths in bits, high to low):
//
//	C:8 B:8 k:1 A:8 Op:7
//	Bx or sBx:17 A:8 Op:7
//	Ax or sJ:25      Op:7
//
// A signed operand is stored with half of its range added.
type Instruction uint32

// The ranges of the operands.
const (
	MaxArg = 1<<8 - 1 // A, B and C
	MaxBx  = 1<<17 - 1
	MaxAx  = 1<<25 - 1

	BiasArg = MaxArg >> 1 // added to sB and sC
	BiasBx  = MaxBx >> 1  // added to sBx
	BiasJ   = MaxAx >> 1  // added to sJ
)

// MaxShortString is the length of the longest string that can be the key of OpGetField and its kin.
const MaxShortString = 40

// ItemsPerBatch is how many items of a table constructor wait in registers for one OpSetList.
const ItemsPerBatch = 50

// ABC builds an instruction with three operands and k clear.
func ABC(op Op, a, b, c int) Instruction {
	return Instruction(op) | Instruction(a)<<7 | Instruction(b)<<16 | Instruction(c)<<24
}

// ABx builds an instruction with a register and a wide operand.
func ABx(op Op, a, bx int) Instruction {
	return Instruction(op) | Instruction(a)<<7 | Instruction(bx)<<15
}

// ExtraArg builds an OpExtraArg.
func ExtraArg(ax int) Instruction { return Instruction(OpExtraArg) | Instruction(ax)<<7 }

// Jump builds an OpJmp.
func Jump(offset int) Instruction { return Instruction(OpJmp) | Instruction(offset+BiasJ)<<7 }

// Op returns the opcode.
func (i Instruction) Op() Op { return Op(i & 0x7f) }

// A returns operand A.
func (i Instruction) A() int { return int(uint8(i >> 7)) }

// B returns operand B.
func (i Instruction) B() int { return int(uint8(i >> 16)) }

// C returns operand C.
func (i Instruction) C() int { return int(i >> 24) }

// K returns the flag k.
func (i Instruction) K() bool { return i&(1<<15) != 0 }

// SB returns B as a signed number.
func (i Instruction) SB() int { return i.B() - BiasArg }

// SC returns C as a signed number.
func (i Instruction) SC() int { return i.C() - BiasArg }

// Bx returns the wide operand.
func (i Instruction) Bx() int { return int(i >> 15) }

// SBx returns Bx as a signed number.
func (i Instruction) SBx() int { return i.Bx() - BiasBx }

// Ax returns the operand of OpExtraArg.
func (i Instruction) Ax() int { return int(i >> 7) }

// SJ returns the offset of OpJmp.
func (i Instruction) SJ() int { return i.Ax() - BiasJ }

// WithOp returns i with another opcode.
func (i Instruction) WithOp(op Op) Instruction { return i&^0x7f | Instruction(op) }

// WithA returns i with another A.
func (i Instruction) WithA(a int) Instruction { return i&^(MaxArg<<7) | Instruction(a)<<7 }

// WithB returns i with another B.
func (i Instruction) WithB(b int) Instruction { return i&^(MaxArg<<16) | Instruction(b)<<16 }

// WithC returns i with another C.
func (i Instruction) WithC(c int) Instruction { return i&^(MaxArg<<24) | Instruction(c)<<24 }

// WithK returns i with another k.
func (i Instruction) WithK(k bool) Instruction {
	if k {
		return i | 1<<15
	}
	return i &^ (1 << 15)
}

// UsesTop reports whether i consumes the open list of values that the previous instruction left.
func (i Instruction) UsesTop() bool {
	return i.Op().has(takesList) && i.B() == 0
}

// SetsTop reports whether i leaves an open list of values, starting at R[A], for the next instruction.
func (i Instruction) SetsTop() bool {
	return i.Op() == OpTailCall || opTable[i.Op()].writes == writesResults && i.C() == 0
}
