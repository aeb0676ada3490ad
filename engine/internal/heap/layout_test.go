package heap

import (
	"reflect"
	"testing"
)

func TestSizesMatchTheStructs(t *testing.T) {
	for _, c := range []struct {
		name     string
		size     int
		constant int
	}{
		{"Value", SizeOf[Value](), ValueSize},
		{"String", SizeOf[String](), stringHeader},
		{"Table", SizeOf[Table](), TableSize},
		{"Node", SizeOf[Node](), NodeSize},
		{"Proto", SizeOf[Proto](), ProtoHeader},
		{"Instr", SizeOf[Instr](), InstrSize},
		{"Closure", SizeOf[Closure](), closureHeader},
		{"Upvalue", SizeOf[Upvalue](), upvalueSize},
		{"Native", SizeOf[Native](), nativeHeader},
		{"Userdata", SizeOf[Userdata](), userdataHeader},
		{"Frame", SizeOf[Frame](), FrameSize},
		{"Thread", SizeOf[Thread](), threadSize},
		{"span", SizeOf[span](), spanHeader},
	} {
		if c.size != c.constant {
			t.Errorf("%s has %d bytes, but its constant is %d", c.name, c.size, c.constant)
		}
	}
	if size := SizeOf[Root](); size > PageSize {
		t.Errorf("Root has %d bytes, which is more than a page", size)
	}
}

func fieldOffset[T any](name string) uintptr {
	field, _ := reflect.TypeFor[T]().FieldByName(name)
	return field.Offset
}

func TestOffsetsThatCodeReliesOn(t *testing.T) {
	for claim, holds := range map[string]bool{
		"NoNodes is the address of Root.noNodes":     fieldOffset[Root]("noNodes") == uintptr(NoNodes),
		"a closed upvalue's slot is its own address": fieldOffset[Upvalue]("Closed") == 0,
		"an upvalue lies at an even granule":         spanHeader%upvalueSize == 0 && !canMix(upvalueSize/granule),
		"the flags of a Barrier do not overlap":      barrierOld&barrierWatched == 0,
		"Instr.Wide covers B and C":                  fieldOffset[Instr]("C") == fieldOffset[Instr]("B")+2,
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
		if c.blocks < 1 || c.blocks > 64*len(span{}.old) || spanHeader+c.blocks*c.size > c.pages*PageSize {
			t.Errorf("the blocks of %+v do not fit its span", c)
		}
	}
}
