package history

// This file finds the writes of a table's field.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A fieldLead is one key of one table.
type fieldLead struct {
	table   inspect.TableID
	key     inspect.Key
	label   string
	absent  bool
	others  []string // all the keys of a small table that lacks this one
	similar []string // keys that an absent one may be a misspelling of
	global  bool
	before  Moment
}

// fieldOf returns the table that object[k] comes from, or nil if that takes a function, and the value.
func fieldOf(object, k engine.Value, before Moment) (*fieldLead, engine.Value) {
	const maxChain = 100
	l := &fieldLead{key: inspect.KeyOf(k), label: preview(k), before: before}
	var tables []engine.Value
	for range maxChain {
		if object.Type() == engine.TypeTable {
			if v := object.Get(k); v.Type() != engine.TypeNil {
				l.table = inspect.IdentifyTable(object)
				return l, v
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
	l.table, l.absent, l.similar = inspect.IdentifyTable(tables[0]), true, similarKeys(tables, k)
	l.others = fewKeys(tables[0])
	l.global = tables[0].Field("_G").Equal(tables[0])
	return l, tables[0].Get(k)
}

// fewKeys returns a table's keys, if they are few enough to read at a glance.
func fewKeys(table engine.Value) (keys []string) {
	const most = 6
	for key := range table.Entries() {
		if keys = append(keys, preview(key)); len(keys) > most {
			return nil
		}
	}
	slices.Sort(keys)
	return keys
}

// slips counts the typing errors between two words. Two neighbours that have changed places are one.
func slips(a, b string) int {
	for i := 1; i < len(a) && len(a) == len(b); i++ {
		if a[i-1] != b[i-1] && a[i-1] == b[i] && a[i] == b[i-1] && a[:i-1] == b[:i-1] && a[i+1:] == b[i+1:] {
			return 1
		}
	}
	return levenshtein.ComputeDistance(a, b)
}

// similarKeys returns the keys that are spelt most like k, or that differ from it only in type, as 1 and "1" do.
func similarKeys(tables []engine.Value, k engine.Value) []string {
	const most, maxKeys, maxLength = 3, 100_000, 100
	if k.Type() != engine.TypeNumber && (k.Type() != engine.TypeString || k.Len() > maxLength) {
		return nil
	}
	type candidate struct {
		text     string
		distance int
	}
	var candidates []candidate
	wanted, seen := strings.ToLower(k.String()), 0
	tolerance := min(len(wanted)/3, 2) + min(len(wanted)/2, 1)
	for _, t := range tables {
		for other := range t.Entries() {
			if seen++; seen > maxKeys {
				break
			}
			if other.Type() != engine.TypeNumber && (other.Type() != engine.TypeString || other.Len() > maxLength) {
				continue
			}
			distance := slips(wanted, strings.ToLower(other.String()))
			if distance == 0 || distance <= tolerance && k.Type() == engine.TypeString && other.Type() == engine.TypeString {
				candidates = append(candidates, candidate{preview(other), distance})
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, cmp.Compare(a.text, b.text)) })
	var texts []string
	for _, c := range slices.Compact(candidates) {
		if len(texts) < most && c.distance <= candidates[0].distance {
			texts = append(texts, c.text)
		}
	}
	return texts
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
}

func (l *fieldLead) watch(s *engine.State, written func(*engine.Event, fieldWrite)) {
	watcher := s.Watch(0, func(e *engine.Event) {
		birth := e.Value(1).Type() == engine.TypeNil
		if !birth && !l.key.Matches(e.Value(1)) {
			return
		}
		code, pc := inspect.WriteSite(e)
		writer, native := inspect.Writer(e)
		w := fieldWrite{birth, code.Proto(), pc, inspect.IdentifyFrame(writer), native, inspect.Operand{}, e.Value(3).Type() == engine.TypeNil}
		if w.proto != nil {
			w.stored = inspect.Stored(w.proto, pc, e.Value(1))
		}
		written(e, w)
	})
	if !inspect.WatchTable(watcher, l.table.In(s), true) {
		inspect.AwaitTable(watcher, l.table)
	}
}

func (l *fieldLead) follow(t *trail) (lead, error) {
	hit, found, err := FindLast(t.ctx, t.recording, Search[fieldWrite]{Until: l.before, Probe: l.watch, Progress: t.progress})
	if err != nil {
		return nil, err
	}
	if edited, err := t.edited(l.read, hit.Moment, l.before); edited || err != nil {
		return nil, err
	}
	w := hit.Value
	hop := func(note string) {
		if w.native != "" && w.proto != nil {
			t.add(inspect.FrameID{}, siteOf(w.proto, w.pc, hit.Moment), note)
		} else if w.proto != nil {
			t.add(w.writer, siteOf(w.proto, w.pc, hit.Moment), note)
		}
	}
	switch {
	case l.absent && (!found || w.birth):
		hop("the table was created")
		return t.end("%s", l.neverSet(found || t.recording.Extent().Whole))
	case !found:
		return t.endOfHistory()
	case w.birth:
		hop("the table was created")
		return t.end("it was put there by %s", cmp.Or(w.native, "the host"))
	case l.absent && !w.isNil:
		hop("stored under the key " + l.label)
		return t.end("the table is weak, and the collector has since removed that entry")
	case l.absent:
		hop("the key " + l.label + " was set to nil")
	default:
		hop("stored under the key " + l.label)
	}
	switch {
	case w.native == "rawset":
		return &argumentLead{w.writer, 2, w.native}, nil
	case w.native == "table.insert" && !l.absent:
		return &insertionLead{w.writer, l.key}, nil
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
	if len(l.similar) > 0 {
		text += "; did you mean " + strings.Join(l.similar, " or ") + "?"
	} else if len(l.others) > 0 {
		text += "; the table has only " + strings.Join(l.others, ", ")
	}
	return text
}

// An insertionLead is an element that a call of table.insert wrote: the new one, or one that it moved up.
type insertionLead struct {
	call inspect.FrameID
	key  inspect.Key
}

func (l *insertionLead) follow(t *trail) (lead, error) {
	e, err := t.visit(Moment{Tick: l.call.Serial})
	if err != nil {
		return nil, err
	}
	if e.NumValues() == 3 && !l.key.Matches(e.Value(1)) {
		return t.end("table.insert moved it up from the element before")
	}
	return &argumentLead{l.call, e.NumValues() - 1, "table.insert"}, nil
}
