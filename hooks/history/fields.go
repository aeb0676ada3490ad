package history

// This file finds the writes of a table's field.

import (
	"cmp"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A fieldLead is one key of one table.
type fieldLead struct {
	table  inspect.TableID
	key    inspect.Key
	label  string
	before Moment

	absent    bool
	global    bool
	hint      string      // at what the program may have meant by an absent key
	fallbacks []fieldLead // other places whose clearing would explain that: inherited fields, and __index
}

func rawField(table, k engine.Value, before Moment) fieldLead {
	return fieldLead{
		table: inspect.IdentifyTable(table), key: inspect.KeyOf(k), label: preview(k), before: before,
		absent: table.Get(k).Type() == engine.TypeNil,
	}
}

// fieldOf returns the table that object[k] comes from, or nil if that takes a function, and the value.
func fieldOf(object, k engine.Value, before Moment) (*fieldLead, engine.Value) {
	const maxChain = 100
	var tables []engine.Value
	var places []fieldLead
	for range maxChain {
		if object.Type() == engine.TypeTable {
			if places = append(places, rawField(object, k, before)); !places[len(places)-1].absent {
				return &places[len(places)-1], object.Get(k)
			}
			tables = append(tables, object)
		}
		if object = object.Metatable().Field("__index"); object.Type() <= engine.TypeNil || object.Type() == engine.TypeFunction {
			break
		}
	}
	if len(tables) == 0 || object.Type() == engine.TypeFunction {
		return nil, engine.Value{}
	}
	l := &places[0]
	l.global, l.hint, l.fallbacks = tables[0].Field("_G").Equal(tables[0]), hintFor(tables, k), places[1:]
	if last := tables[len(tables)-1].Metatable(); last.Type() == engine.TypeTable {
		l.fallbacks = append(l.fallbacks, fieldLead{
			table: inspect.IdentifyTable(last), key: inspect.StringKey("__index"), label: `"__index" of its metatable`, before: before, absent: true,
		})
	}
	return l, tables[0].Get(k)
}

func (t *trail) field(object, k engine.Value, before Moment) (lead, error) {
	if l, _ := fieldOf(object, k, before); l != nil {
		return l, nil
	}
	return t.end("it came from an __index function")
}

// iteration follows result n of a loop's iterator, if that is next or the one of ipairs.
func (t *trail) iteration(iterator, table, previous engine.Value, n int, before Moment) (lead, error) {
	switch k, standard := inspect.NextKey(iterator, table, previous); {
	case standard && k.Type() == engine.TypeNil:
		return t.end("the traversal was at its end")
	case standard && n == 0:
		return t.end("it is a key of %s", preview(table))
	case standard && n == 1:
		return t.field(table, k, before)
	}
	return t.end("the iterator gave no such value")
}

// A fieldWrite is a write of the field, or the creation of its table.
type fieldWrite struct {
	birth  bool
	proto  *inspect.Proto // nil if no Lua code was running
	pc     int
	writer inspect.FrameID
	native string
	stored inspect.Operand
	isNil  bool
	value  inspect.Key // set only for table.sort
}

func (l *fieldLead) watch(s *engine.State, written func(*engine.Event, fieldWrite)) {
	watcher := s.Watch(0, func(e *engine.Event) {
		birth := e.Value(1).Type() == engine.TypeNil
		if !birth && !l.key.Matches(e.Value(1)) {
			return
		}
		code, pc := inspect.WriteSite(e)
		writer, native := inspect.Writer(e)
		w := fieldWrite{
			birth: birth, proto: code.Proto(), pc: pc, writer: inspect.IdentifyFrame(writer), native: native,
			isNil: e.Value(3).Type() == engine.TypeNil,
		}
		if native == "table.sort" {
			w.value = inspect.KeyOf(e.Value(3))
		}
		if w.proto != nil {
			w.stored = inspect.Stored(w.proto, pc, e.Value(1))
		}
		written(e, w)
	})
	if !inspect.WatchTable(watcher, l.table.In(s), true) {
		inspect.AwaitTable(watcher, l.table)
	}
}

func (l *fieldLead) lastWrite(t *trail) (Hit[fieldWrite], bool, error) {
	return FindLast(t.ctx, t.recording, Search[fieldWrite]{Until: l.before, Probe: l.watch, Progress: t.progress})
}

func (l *fieldLead) follow(t *trail) (lead, error) {
	hit, found, err := l.lastWrite(t)
	if err != nil {
		return nil, err
	}
	if edited, err := t.edited(l.read, hit.Moment, l.before); edited || err != nil {
		return nil, err
	}
	if !l.absent || found && !hit.Value.birth {
		return l.written(t, hit, found)
	}
	for _, other := range l.fallbacks {
		if hit, found, err := other.lastWrite(t); err != nil {
			return nil, err
		} else if found && !hit.Value.birth {
			return other.written(t, hit, found)
		}
	}
	t.passWrite(hit, "the table was created")
	return t.end("%s", l.neverSet(found || t.recording.Extent().Whole))
}

func (t *trail) passWrite(hit Hit[fieldWrite], note string) {
	if w := hit.Value; w.proto != nil && w.native != "" {
		t.add(inspect.FrameID{}, siteOf(w.proto, w.pc, hit.Moment), note)
	} else if w.proto != nil {
		t.add(w.writer, siteOf(w.proto, w.pc, hit.Moment), note)
	}
}

// written follows the value of the field's last write.
func (l *fieldLead) written(t *trail, hit Hit[fieldWrite], found bool) (lead, error) {
	w := hit.Value
	index, isElement := l.key.Integer()
	switch {
	case !found:
		return t.endOfHistory()
	case w.birth && (w.native != "table.pack" || !isElement):
		t.passWrite(hit, "the table was created")
		return t.end("it was put there by %s", cmp.Or(w.native, "the host"))
	case l.absent && !w.isNil:
		t.passWrite(hit, "stored under the key "+l.label)
		return t.end("the table is weak, and the collector has since removed that entry")
	case l.absent:
		t.passWrite(hit, "the key "+l.label+" was set to nil")
	case w.native == "table.remove":
		t.passWrite(hit, "moved down the list")
	default:
		t.passWrite(hit, "stored under the key "+l.label)
	}
	switch {
	case w.native == "rawset":
		return &argumentLead{frame: w.writer, n: 2, callee: w.native}, nil
	case w.native != "" && isElement:
		return &placementLead{w, index}, nil
	case w.native != "" || w.stored.Kind == inspect.NoOperand:
		return t.end("it was written by %s", cmp.Or(w.native, "the host"))
	case w.stored.Kind == inspect.InCode:
		return t.end("it is written in the code")
	}
	return &registerLead{w.writer, w.stored.Index, w.proto.LocalName(w.stored.Index, w.pc), -1, hit.Moment}, nil
}

func (l *fieldLead) neverSet(certain bool) string {
	text := "the key " + l.label + " was never set"
	if l.global {
		text = "the global " + l.label + " was never set"
	}
	if !certain {
		text += " within the recorded history"
	}
	return text + l.hint
}
