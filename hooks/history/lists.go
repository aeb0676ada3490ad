package history

// This file follows values through the table library.

import (
	"fmt"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// elementLead returns where list[index] is, as the table library reads it.
func elementLead(list engine.Value, index int64, before Moment) lead {
	absent := list.Index(index).Type() == engine.TypeNil
	if list.Type() != engine.TypeTable || absent && list.Metatable().Field("__index").Type() > engine.TypeNil {
		return ending("it came from the __index of a list")
	}
	return &fieldLead{table: inspect.IdentifyTable(list), key: inspect.IntegerKey(index), label: fmt.Sprint(index), absent: absent, before: before}
}

// integerOr returns an optional argument.
func integerOr(v engine.Value, otherwise int64) int64 {
	if f, isFloat := v.Float(); isFloat {
		return int64(f)
	}
	if i, given := v.Integer(); given {
		return i
	}
	return otherwise
}

// takenElement returns the element that is result n of a call of table.unpack or table.remove.
func takenElement(name string, call *engine.Event, n int) lead {
	list, before := call.Value(0), inspect.MomentOf(call)
	switch {
	case list.Metatable().Field("__len").Type() > engine.TypeNil:
		return ending("it was returned by " + name)
	case name == "table.unpack":
		return elementLead(list, integerOr(call.Value(1), 1)+int64(n), before)
	case list.Type() == engine.TypeTable && list.Len() == 0:
		return ending("table.remove was called on an empty list")
	}
	return elementLead(list, integerOr(call.Value(1), list.Len()), before)
}

// A placementLead is an element that a native has written.
type placementLead struct {
	fieldWrite
	index int64
}

func (l *placementLead) follow(t *trail) (lead, error) {
	unknown := ending("it was written by " + l.native)
	call, err := t.visit(Moment{Tick: l.writer.Serial})
	if err != nil || inspect.IdentifyFrame(call.CallInfo()) != l.writer {
		return unknown, err
	}
	list, before := call.Value(0), inspect.MomentOf(call)
	switch l.native {
	case "table.pack":
		return &argumentLead{frame: l.writer, n: int(l.index) - 1, callee: l.native}, nil
	case "table.insert":
		if call.NumValues() == 2 || integerOr(call.Value(1), 0) == l.index {
			return &argumentLead{frame: l.writer, n: call.NumValues() - 1, callee: l.native}, nil
		}
		return elementLead(list, l.index-1, before), nil
	case "table.remove":
		if l.index >= list.Len() && l.isNil {
			return ending("table.remove made the list shorter"), nil
		}
		return elementLead(list, l.index+1, before), nil
	case "table.move":
		return elementLead(list, l.index-integerOr(call.Value(3), 0)+integerOr(call.Value(1), 0), before), nil
	case "table.sort":
		var sources []int64
		for i := int64(1); i <= list.Len() && len(sources) < 2; i++ {
			if l.value.Matches(list.Index(i)) {
				sources = append(sources, i)
			}
		}
		if len(sources) == 1 { // equal elements cannot be told apart
			return elementLead(list, sources[0], before), nil
		}
	}
	return unknown, nil
}
