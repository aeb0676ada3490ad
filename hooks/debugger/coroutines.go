package debugger

// This file lists and groups coroutines. It keeps none alive.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// Threads returns the running thread and its resumers, and then the newest of the others in order of creation.
// Its cost does not depend on how many there are.
func (s *Stop) Threads() []*engine.Thread {
	var chain []*engine.Thread
	for t := s.Thread(); t != nil && !slices.Contains(chain, t); t = t.Resumer() {
		chain = append(chain, t)
	}
	if !slices.Contains(chain, s.state.Main()) {
		chain = append(chain, s.state.Main())
	}
	others := slices.DeleteFunc(inspect.NewestThreads(s.state, maxListed+len(chain)), func(t *engine.Thread) bool {
		return slices.Contains(chain, t)
	})
	others = others[:min(len(others), maxListed)]
	slices.Reverse(others)
	return append(chain, others...)
}

// NoteThreads remembers the threads that a client can have been shown. Its result reports whether any has since
// been created, run or collected, as the console's code can do.
func (s *Stop) NoteThreads() (changed func() bool) {
	type standing struct {
		id, innermost uint64
		life          engine.Life
	}
	opened := slices.Collect(maps.Keys(s.stacks))
	survey := func() []standing {
		var all []standing
		for _, t := range slices.Concat(s.Threads(), opened) {
			if t.Alive() {
				top, _ := t.CallInfo(0)
				all = append(all, standing{t.ID(), top.Serial(), t.Life()})
			}
		}
		return all
	}
	before := survey()
	return func() bool { return !slices.Equal(before, survey()) }
}

// ThreadByID finds any thread, listed or not. It returns nil if there is none.
func (s *Stop) ThreadByID(id uint64) *engine.Thread { return inspect.ThreadByID(s.state, id) }

// body returns the function that a coroutine runs, or the zero Value if it has finished.
func body(t *engine.Thread) engine.Value {
	var outermost engine.CallInfo
	for outermost = range t.CallStack() { //nolint:revive // only the last counts
	}
	if !outermost.Valid() && t.Life() == engine.Suspended {
		return t.Value(1)
	}
	return outermost.Function()
}

func (s *Stop) bodyName(t *engine.Thread) string {
	fn := body(t)
	if code, isLua := inspect.CodeOf(fn); t.IsMain() {
		return "main"
	} else if isLua && code.Proto().Name == "" || fn.Type() != engine.TypeFunction {
		return "coroutine"
	}
	return s.functionName(fn)
}

func (s *Stop) threadLabel(t *engine.Thread) string {
	if t.IsMain() {
		return "main"
	}
	return fmt.Sprintf("%s #%d", s.bodyName(t), t.ID())
}

// waitsAt returns a thread's innermost Lua instruction. Before it has started, that is its function's definition.
func (s *Stop) waitsAt(t *engine.Thread) frameRecord {
	top, started := t.CallInfo(0)
	if frame, ok := nearestLua(top); ok {
		code, _ := inspect.Executing(frame)
		return frameRecord{code.Proto(), s.shownPC(frame)}
	}
	if code, isLua := inspect.CodeOf(body(t)); isLua && !started {
		return frameRecord{code.Proto(), -1}
	}
	return frameRecord{}
}

// ThreadName returns a line such as "worker #3 (suspended) at jobs.lua:12".
func (s *Stop) ThreadName(t *engine.Thread) string {
	name := fmt.Sprintf("%s (%s)", s.threadLabel(t), t.Life())
	if at := s.waitsAt(t); at.proto != nil {
		name += " at " + s.d.lineOf(at.proto, at.pc).String()
	} else if created := s.createdAt(t); created.Source != nil {
		name += " from " + created.String()
	}
	if failure, failed := t.Failure(); failed {
		name += ": " + printable(shorten(messageOf(failure), previewWidth))
	}
	return name
}

func (s *Stop) createdAt(t *engine.Thread) Location {
	if p, pc := inspect.CreatedAt(t); p != nil {
		return s.d.lineOf(p, pc)
	}
	return Location{}
}

// A Group is the threads with one status, function, place and creation site.
type Group struct {
	Label             string
	Life              engine.Life
	Function          string
	Location, Created Location
	Error             string           // what the first thread died of
	Threads           []*engine.Thread // in order of creation
}

// Groups returns those whose label has every word of a filter: the running chain first, and then the largest.
// It also returns the number of all threads. A word may instead name a function that a thread is in, such as
// skynet.call. The thread's place is then the call of that function.
func (s *Stop) Groups(filter string) (groups []*Group, total int) {
	type key struct {
		life             engine.Life
		failed           bool
		function, inside string
		at, created      frameRecord
	}
	byKey, byLabel := map[key]*Group{}, map[string]*Group{}
	chosen := map[*Group]bool{}
	join := func(t *engine.Thread, k key) (isChosen bool) {
		k.created.proto, k.created.pc = inspect.CreatedAt(t)
		failure, failed := t.Failure()
		k.failed = failed
		g := byKey[k]
		if g == nil {
			g = &Group{Life: k.life, Function: k.function, Created: s.createdAt(t)}
			if k.at.proto != nil {
				g.Location = s.d.lineOf(k.at.proto, k.at.pc)
			}
			if failed {
				g.Error = messageOf(failure)
			}
			g.Label = g.describe(k.failed, k.inside)
			// Two loads of one file, or two yields on one line, look the same to the user.
			identity := fmt.Sprintf("%s %p %p", g.Label, g.Location.Source, g.Created.Source)
			if g = cmp.Or(byLabel[identity], g); g.Threads == nil && hasWords(g.Label, filter) {
				groups, chosen[g] = append(groups, g), true
			}
			byKey[k], byLabel[identity] = g, g
		}
		g.Threads = append(g.Threads, t)
		return chosen[g]
	}
	threads, calls := slices.Collect(s.state.Threads()), callFinder{strings.Fields(strings.ToLower(filter)), map[*inspect.Proto]bool{}}
	for _, t := range slices.Backward(threads) {
		k := key{life: t.Life(), function: s.bodyName(t), at: s.waitsAt(t)}
		if !join(t, k) {
			if k.inside, k.at = calls.find(t); k.inside != "" {
				join(t, k)
			}
		}
	}
	rank := [...]int{engine.Running: 0, engine.Normal: 1, engine.Suspended: 2, engine.Dead: 2}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(rank[a.Life]-rank[b.Life], len(b.Threads)-len(a.Threads))
	})
	return groups, len(threads)
}

// A callFinder looks in stacks for a function whose name has one of some words.
type callFinder struct {
	words []string
	named map[*inspect.Proto]bool
}

// searchedFrames is deeper than a scheduler's own calls go, and keeps a search of many deep stacks quick.
const searchedFrames = 30

// find returns the name of the innermost such function, and its call.
func (f callFinder) find(t *engine.Thread) (name string, call frameRecord) {
	frame, _ := t.CallInfo(0)
	for range searchedFrames {
		var inLua bool
		if frame, inLua = nearestLua(frame); !inLua {
			break
		}
		code, pc := inspect.Executing(frame)
		p := code.Proto()
		if call = (frameRecord{p, pc}); name != "" {
			break
		}
		if _, known := f.named[p]; !known {
			f.named[p] = slices.ContainsFunc(f.words, func(word string) bool { return hasWords(p.Name, word) })
		}
		if f.named[p] {
			name = protoName(p)
		}
		frame, _ = frame.Caller()
	}
	return name, call
}

func (g *Group) describe(failed bool, inside string) string {
	label := g.Function + " (" + g.Life.String() + ")"
	if failed {
		label += " of an error"
	}
	if inside != "" {
		label += " in " + inside
	}
	if g.Location.Source != nil {
		label += " at " + g.Location.String()
	}
	if g.Created.Source != nil {
		label += ", created at " + g.Created.String()
	}
	return label
}

func hasWords(text, words string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		if !strings.Contains(strings.ToLower(text), word) {
			return false
		}
	}
	return true
}
