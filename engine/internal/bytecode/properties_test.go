package bytecode

import "testing"

func TestEveryOpcodeHasOneRow(t *testing.T) {
	names := map[string]bool{}
	for op, row := range opTable {
		if (row != properties{}) != (op < NumOps) {
			t.Errorf("opcode %d of %d has the row %+v", op, NumOps, row)
		}
		if op < NumOps && (row.name == "" || names[row.name]) {
			t.Errorf("opcode %d has the name %q, which is empty or taken", op, row.name)
		}
		names[row.name] = true
	}
}
