package debugger

// This file finds the functions that a breakpoint names: by their definitions, or by where the program keeps them.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/source"
)

var functionName = regexp.MustCompile(`^[\w-]+([.:][\w-]+)*$`)

// A dottedName has "a.b" for "a:b" and for "a['b']", as all name the same field.
type dottedName string

var toDots = strings.NewReplacer(":", ".", `["`, ".", `['`, ".", `"]`, "", `']`, "", " ", "", "\t", "")

func parseDottedName(name string) dottedName {
	return dottedName(toDots.Replace(strings.TrimSpace(name)))
}

func (n dottedName) lastPart() dottedName { return n[strings.LastIndexByte(string(n), '.')+1:] }

// defines reports whether a function's definition has the name, or ends with it. For a field of a constructor,
// that includes the name of the table.
func (n dottedName) defines(p *inspect.Proto) bool {
	return n.mayName(p) && strings.HasSuffix(string(parseDottedName("."+p.Table+"."+p.Name)), "."+string(n))
}

// mayName allows for a module that calls itself M, and is known as json once it has been loaded.
func (n dottedName) mayName(p *inspect.Proto) bool {
	return parseDottedName(p.Name).lastPart() == n.lastPart()
}

// lookUp follows the name from the globals or from a loaded module, without running any code.
// If passed is not nil, it is given each value that the search looks into.
func (n dottedName) lookUp(state *engine.State, passed func(engine.Value)) engine.Value {
	parts := strings.Split(string(n), ".")
	loaded := state.Registry().Field(engine.RegistryLoaded)
	for split := range len(parts) + 1 {
		v := state.Globals()
		if split > 0 {
			v = inherited(loaded, strings.Join(parts[:split], "."), passed)
		}
		for _, part := range parts[split:] {
			v = inherited(v, part, passed)
		}
		if v.Type() == engine.TypeFunction {
			return v
		}
	}
	return engine.Value{}
}

// maxInheritance bounds a walk along __index, which may be a loop.
const maxInheritance = 20

func inherited(v engine.Value, name string, passed func(engine.Value)) engine.Value {
	for range maxInheritance {
		if passed != nil {
			passed(v)
		}
		if field := v.Field(name); field.Type() > engine.TypeNil {
			return field
		}
		if v = v.Metatable().Field("__index"); v.Type() != engine.TypeTable {
			break
		}
	}
	return engine.Value{}
}

// findDefinition looks in the script that is about to run. Targets look in what is loaded. It requires d.mu.
func (d *Debugger) findDefinition(b *Breakpoint) Status {
	name := parseDottedName(b.Name)
	for _, s := range d.catalog.expected {
		if outline := s.outlined(); outline != nil {
			for p := range source.Functions(outline.Main) {
				if name.defines(p) {
					return Status{Verified: true}
				}
			}
		}
	}
	return Status{Pending: true, Message: "no function of this name has been loaded yet"}
}

// verify reports whether the status has changed. It requires d.mu.
func (b *Breakpoint) verify() bool {
	was := b.status.Verified
	b.status = Status{Verified: true}
	return !was
}

func (d *Debugger) verify(b *Breakpoint) {
	d.mu.Lock()
	changed := b.verify()
	d.mu.Unlock()
	if changed {
		d.listener.Changed(b)
	}
}

// lookUpFunctions binds names to the functions that have them now, which is the only way to find a native.
// The tables on the way are watched for later assignments, unless a definition or a library has the name.
func (t *Target) lookUpFunctions() {
	var mask engine.Mask
	inspect.ClearWatches(t.paths)
	for _, a := range t.functions {
		if a.kind != onFunction {
			continue
		}
		var tables []engine.Value
		fn := a.name.lookUp(t.state, func(v engine.Value) { tables = append(tables, v) })
		if fn.Type() == engine.TypeFunction && (a.value == nil || !a.value.Value().Equal(fn)) {
			drop(a.value)
			code, isLua := inspect.CodeOf(fn)
			if a.value, a.native = inspect.NewWeak(fn), !isLua; isLua {
				t.trap(site{code, code.Proto().FirstPC()}, a)
			}
			t.d.verify(a.Breakpoint)
		}
		if a.native {
			mask = engine.OnCall
		} else if !a.defined {
			for _, table := range tables {
				inspect.WatchTable(t.paths, table, true)
			}
		}
	}
	if mask != t.calls.Mask() {
		t.calls.SetMask(mask, 0)
	}
}

func (t *Target) notifyPath(e *engine.Event) {
	if key := e.Value(1); key.Type() == engine.TypeString && e.Value(3).Type() >= engine.TypeTable &&
		slices.ContainsFunc(t.functions, func(a *armed) bool { return strings.Contains(string(a.name), key.String()) }) {
		t.lookUpFunctions()
	}
}

// entered reports whether a frame at a function breakpoint's trap has just entered the function that it names.
func (a *armed) entered(frame engine.CallInfo, p *inspect.Proto) bool {
	state := frame.Thread().State()
	if frame.Serial() != inspect.Tick(state) {
		return false // a loop has come back to the first instruction
	}
	return a.name.defines(p) || a.name.lookUp(state, nil).Equal(frame.Function())
}
