package debugger

// This file completes names in the console.

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A Completion is a name that can replace the word being typed.
type Completion struct {
	Name string
	Kind string // "variable", "field", "function" or "keyword"
}

// The owner is names and simple indexes, so that completing calls no function.
var lastWord = regexp.MustCompile(`(?:([A-Za-z_]\w*(?:\.[A-Za-z_]\w*|\[[^\[\]()]*\])*)([.:]))?(\w*)$`)

// Complete returns the names that can finish some text, in place of its last word.
func (s *Stop) Complete(ctx context.Context, frame engine.CallInfo, text string) (completions []Completion) {
	frame = luaFrame(frame)
	parts := lastWord.FindStringSubmatch(text)
	owner, methods, prefix := parts[1], parts[2] == ":", parts[3]
	seen := map[string]bool{}
	add := func(name, kind string, v engine.Value) {
		if v.Type() == engine.TypeFunction {
			kind = "function"
		}
		if strings.HasPrefix(name, prefix) && !seen[name] && (!methods || kind == "function") {
			seen[name], completions = true, append(completions, Completion{name, kind})
		}
	}

	scope := inspect.Scope{State: s.state, Frame: frame}
	v, _ := scope.Environment() // one that is unknown has no fields
	kind := "variable"
	switch {
	case text == ":"+prefix:
		for _, command := range s.d.Commands() {
			add(command.Name, "keyword", engine.Value{})
		}
		return completions
	case owner != "":
		v, _ = s.lookAt(ctx, scope, owner) // what fails has no fields
		kind = "field"
	default:
		for _, variable := range slices.Backward(inspect.Variables(frame)) {
			add(variable.Name, kind, variable.Value)
		}
		for _, name := range inspect.OuterNames(frame) {
			if !strings.HasPrefix(name, prefix) {
				continue
			}
			if variable, found, _ := scope.Lookup(name); found {
				add(name, kind, variable.Value)
			}
			seen[name] = true // also if it is out of reach, it hides a global
		}
		for _, word := range keywords {
			add(word, "keyword", engine.Value{})
		}
	}
	for range maxInheritance {
		for key, value := range inspect.Entries(v, false, 0) {
			if len(completions) >= maxNamed {
				break
			}
			if name, more := head(key, previewWidth); !more && strings.HasPrefix(name, prefix) && isIdentifier(name) {
				add(name, kind, value)
			}
		}
		v = v.Metatable().Field("__index")
	}
	slices.SortFunc(completions, func(a, b Completion) int { return strings.Compare(a.Name, b.Name) })
	return completions
}
