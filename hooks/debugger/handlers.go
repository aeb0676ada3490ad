package debugger

// This file shows who would catch an error.

import (
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A Handler is one boundary in an error's way.
type Handler struct {
	Kind           engine.BoundaryKind
	Label          string
	Catches        bool            // false if the error goes on, or is uncaught here
	MessageHandler Variable        // without a Name if there is none
	HandlerName    string          // of that function
	Site           engine.CallInfo // the Lua frame that made the call; may not be Valid
	Function       string          // its name
	Location       Location
	Closes         []Variable // the <close> variables on the way here, innermost first, each with its declaration

	serial uint64
}

// maxHandlers is above the depth to which Lua lets protected calls nest.
const maxHandlers = 250

// Handlers lists the boundaries that an error in a thread would meet, innermost first, through its resumers.
func (s *Stop) Handlers(thread *engine.Thread) []Handler {
	var handlers []Handler
	for _, b := range thread.ProtectedCalls() {
		handlers = append(handlers, s.describeBoundary(b))
		if isOutermost(b) || len(handlers) == maxHandlers {
			break
		}
	}
	return handlers
}

func (s *Stop) describeBoundary(b engine.Boundary) Handler {
	h := Handler{Kind: b.Kind, Label: b.Kind.String(), Catches: b.Kind != engine.BoundaryWrap && !isOutermost(b)}
	if b.Frame.Valid() {
		h.serial = b.Frame.Serial()
	}
	if b.Coroutine != nil {
		h.Label += " of " + s.threadLabel(b.Coroutine)
	}
	if b.Handler.Type() == engine.TypeFunction && (!s.d.options.Standalone || !isOutermost(b)) {
		h.HandlerName, h.MessageHandler = s.functionName(b.Handler), s.describe("handler", "", b.Frame, b.Handler)
		h.Label += " with handler " + h.HandlerName
	}
	if site, ok := nearestLua(b.Frame); ok {
		h.Site, h.Function, h.Location = site, s.frameName(site), s.d.locate(site)
		h.Label += ", at " + h.Location.String()
	}
	if b.Kind == engine.BoundaryWrap {
		h.Label += " (passes the error on)"
	} else if !h.Catches {
		h.Label += " (the error is uncaught here)"
	}
	closes := b.Closes[:min(len(b.Closes), maxListed)]
	if len(closes) > 0 && (b.Kind == engine.BoundaryResume || b.Kind == engine.BoundaryHostResume) {
		// A coroutine that dies under resume keeps its stack, and closes nothing until coroutine.close.
		var names []string
		for _, c := range closes {
			names = append(names, c.Name)
		}
		h.Label += " (leaves " + shorten(strings.Join(names, ", "), previewWidth) + " unclosed)"
		return h
	}
	for _, c := range closes {
		v := s.describe(c.Name, "", c.Frame, c.Value)
		v.Location = s.declarationOf(c)
		h.Closes = append(h.Closes, v)
	}
	return h
}

func (s *Stop) declarationOf(c engine.Closable) Location {
	code, pc := inspect.Executing(c.Frame)
	for _, local := range c.Frame.Locals() {
		if local.Name == c.Name && local.Value.Equal(c.Value) {
			start, _ := scopeOf(code.Proto(), pc, local.Register)
			return Location{Source: s.d.sourceOf(code.Proto().Chunk), Line: max(code.Proto().Line(start), 0)}
		}
	}
	return Location{}
}
