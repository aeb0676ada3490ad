package debugger

// This file orders and pages a table's entries: those with numbers as keys, and then the others.

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// maxNamed is the most entries that are offered without paging, if their keys are not numbers.
const maxNamed = 1000

type tableSize struct{ numbers, others int }

func (z tableSize) all() int { return z.numbers + z.others }

// indexed returns how many of the entries are paged. A list's few named fields stay in sight.
func (z tableSize) indexed() int {
	switch {
	case z.others > maxNamed:
		return z.all()
	case z.numbers > maxListed:
		return z.numbers
	}
	return 0
}

func sizeOf(v engine.Value) (z tableSize) {
	z.numbers, z.others = inspect.CountEntries(v)
	return z
}

// sizeOf counts a large table once, however many rows show it.
func (s *Stop) sizeOf(v engine.Value) tableSize {
	z, known := s.sizes[v.Address()]
	if !known {
		if z = sizeOf(v); z.all() > maxNamed && !inspect.IsTemporary(v) {
			s.sizes[v.Address()] = z
		}
	}
	return z
}

type entry struct {
	key, value engine.Value
	rank       int
	number     float64
	text       string
}

var standardGlobals = strings.Fields(`_G _VERSION assert collectgarbage coroutine debug dofile error getmetatable io ipairs load
	loadfile math next os package pairs pcall print rawequal rawget rawlen rawset require select setmetatable string table
	tonumber tostring type utf8 warn xpcall`)

// sortEntries puts numbers first, then strings, then the rest. Among globals, the standard library's come last.
func sortEntries(entries []entry, globals bool) {
	for i := range entries {
		switch e := &entries[i]; e.key.Type() {
		case engine.TypeNumber:
			integer, _ := e.key.Integer()
			float, _ := e.key.Float()
			e.number = float64(integer) + float
		case engine.TypeString:
			e.rank = 1
			e.text, _ = head(e.key, previewWidth)
			if globals && e.text == "arg" {
				e.rank = 3
			} else if globals && slices.Contains(standardGlobals, e.text) {
				e.rank = 4
			}
		default:
			e.rank = 2
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text))
	})
}

// entriesOf yields the entries with one class of key. Too many to sort come in the order of next.
func entriesOf(v engine.Value, size tableSize, numbers bool, skip int, globals bool) iter.Seq[entry] {
	count := size.others
	if numbers {
		count = size.numbers
	}
	return func(yield func(entry) bool) {
		if skip >= count {
			return
		}
		if count > maxChildren {
			for key, value := range inspect.Entries(v, numbers, skip) {
				if !yield(entry{key: key, value: value}) {
					return
				}
			}
			return
		}
		var entries []entry
		for key, value := range inspect.Entries(v, numbers, 0) {
			entries = append(entries, entry{key: key, value: value})
		}
		sortEntries(entries, globals)
		slices.Values(entries[min(skip, len(entries)):])(yield)
	}
}

func (n *valueNode) fields(s *Stop, kind ChildKind, start int) iter.Seq[Variable] {
	v := n.value()
	size := s.sizeOf(v)
	return func(yield func(Variable) bool) {
		at := start
		if kind == NamedChildren {
			at += size.indexed()
		}
		for _, class := range []struct {
			numbers bool
			first   int
		}{{true, 0}, {false, size.numbers}} {
			for e := range entriesOf(v, size, class.numbers, max(at-class.first, 0), n.globals) {
				if kind == IndexedChildren && at >= size.indexed() {
					return
				}
				name := keyName(e.key, stringWidth)
				n.remember(s, name, e.key)
				at++
				if !yield(located(s.describe(name, n.expressionOf(name, e.key), n.frame, e.value), s.asChild(n, name))) {
					return
				}
			}
		}
		if kind != IndexedChildren {
			listNode(func() []Variable { return n.extras(s) }).children(s, AllChildren, max(at-size.all(), 0))(yield)
		}
	}
}

// An entryKey outlasts its entry. A short string is kept as text, since nothing else may keep it alive.
type entryKey struct {
	held
	text   string
	isText bool
}

func (s *Stop) holdKey(key engine.Value) entryKey {
	if key.Type() == engine.TypeString && key.Len() <= stringWidth {
		return entryKey{text: key.String(), isText: true}
	}
	return entryKey{held: s.hold(key)}
}

// remember notes which key a name stands for. The name of an object can change, and its entry can be removed.
func (n *valueNode) remember(s *Stop, name string, key engine.Value) {
	if n.keys == nil {
		n.keys = map[string]entryKey{}
	}
	n.keys[name] = s.holdKey(key)
}

// keyNamed returns the key that was shown under a name, or else would be. A plain name need not be in the table yet.
func (n *valueNode) keyNamed(s *Stop, name string) (entryKey, bool) {
	if key, shown := n.keys[name]; shown {
		return key, true
	}
	if isIdentifier(name) {
		return entryKey{text: name, isText: true}, true
	}
	for key := range n.value().Entries() {
		if keyName(key, stringWidth) == name {
			return s.holdKey(key), true
		}
	}
	return entryKey{}, false
}

// expressionOf returns "" for a key that no literal names.
func (n *valueNode) expressionOf(name string, key engine.Value) string {
	literal := key.Type() == engine.TypeNumber || key.Type() == engine.TypeBoolean || key.Type() == engine.TypeString && key.Len() <= stringWidth
	switch {
	case n.expression == "" || !literal:
		return ""
	case key.Type() != engine.TypeString:
		return n.expression + "[" + scalarSource(key) + "]"
	case !isIdentifier(name):
		return n.expression + name
	case n.globals && !n.isShadowed(name):
		return name
	}
	return n.expression + "." + name
}

func (n *valueNode) isShadowed(global string) bool {
	code, pc := inspect.Executing(n.frame)
	return global == "_ENV" || code.Proto() != nil && inspect.Declares(code.Proto(), pc, global)
}
