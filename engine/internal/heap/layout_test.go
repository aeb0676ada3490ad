package heap

import (
	"testing"
	"unsafe"
)

func TestSizesMatchTheStructs(t *testing.T) {
	for _, c := range []struct {
		name     string
		size     uintptr
		constant uintptr
	}{
		{"Value", unsafe.Sizeof(Value{}), ValueSize},
		{"String", unsafe.Sizeof(String{}), stringHeader},
		{"Table", unsafe.Sizeof(Table{}), TableSize},
		{"Node", unsafe.Sizeof(Node{}), NodeSize},
		{"Proto", unsafe.Sizeof(Proto{}), ProtoHeader},
		{"Instr", unsafe.Sizeof(Instr{}), InstrSize},
		{"Closure", unsafe.Sizeof(Closure{}), closureHeader},
		{"Upvalue", unsafe.Sizeof(Upvalue{}), upvalueSize},
		{"Native", unsafe.Sizeof(Native{}), nativeHeader},
		{"Userdata", unsafe.Sizeof(Userdata{}), userdataHeader},
		{"Frame", unsafe.Sizeof(Frame{}), FrameSize},
		{"Thread", unsafe.Sizeof(Thread{}), threadSize},
		{"span", unsafe.Sizeof(span{}), spanHeader},
	} {
		if c.size != c.constant {
			t.Errorf("%s has %d bytes, but its constant is %d", c.name, c.size, c.constant)
		}
	}
	if size := unsafe.Sizeof(Root{}); size > PageSize {
		t.Errorf("Root has %d bytes, which is more than a page", size)
	}
}

func TestOffsetsThatCodeReliesOn(t *testing.T) {
	for claim, holds := range map[string]bool{
		"NoNodes is the address of Root.noNodes":     unsafe.Offsetof(Root{}.noNodes) == uintptr(NoNodes),
		"a closed upvalue's slot is its own address": unsafe.Offsetof(Upvalue{}.Closed) == 0,
		"Instr.Wide covers B and C":                  unsafe.Offsetof(Instr{}.C) == unsafe.Offsetof(Instr{}.B)+2,
	} {
		if !holds {
			t.Errorf("it is no longer true that %s", claim)
		}
	}
}

func TestEachSizeGetsTheSmallestClassThatFits(t *testing.T) {
	for size := 1; size <= maxSmall; size++ {
		class, rounded := ClassFor(size)
		if rounded < size || rounded%granule != 0 || classes[class-1].size >= size {
			t.Fatalf("%d bytes get class %d of %d bytes", size, class, rounded)
		}
	}
	for _, c := range classes[1:] {
		if c.blocks < 1 || c.blocks > 64*len(span{}.live) || spanHeader+c.blocks*c.size > c.pages*PageSize {
			t.Errorf("the blocks of %+v do not fit its span", c)
		}
	}
}
