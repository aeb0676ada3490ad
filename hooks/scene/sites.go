package scene

// This file says at which place in its source a frame is shown, and which calls it has yet to make there.

import (
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/locate"
	"github.com/luadbg/luadbg/hooks/preview"
	"github.com/luadbg/luadbg/hooks/source"
)

// ShownPC returns the instruction at which the user sees a frame.
func (s *Scene) ShownPC(frame engine.CallInfo) int {
	if frame == s.Innermost && s.After != nil {
		return *s.After
	}
	return frame.PC()
}

// ShownAt requires a frame of a Lua function.
func (s *Scene) ShownAt(frame engine.CallInfo) locate.Location {
	p, pc := inspect.ProtoOf(frame), s.ShownPC(frame)
	at := s.Sources.Line(p, pc)
	switch {
	case frame == s.Innermost && s.After != nil:
		return at
	case frame == s.Innermost && s.raised == nil:
		return s.atSite(at, p, pc)
	case p.Line(pc) != at.Line:
		// An instruction that has begun is on the line that errors and tracebacks give for it.
		return locate.Location{Source: at.Source, Line: max(p.Line(pc), 0)}
	}
	return at
}

// atSite moves the location of an instruction that is about to run to the statement that the stop is about.
func (s *Scene) atSite(at locate.Location, p *inspect.Proto, pc int) locate.Location {
	sites := p.Layout().At(pc)
	if s.Site >= len(sites) {
		return at
	}
	site := sites[s.Site]
	if int(site.Line) == at.Line && at.Column > 0 && !p.IsEntry(pc) {
		return at
	}
	at = locate.Location{Source: at.Source, Line: max(int(site.Line), 0)}
	if p.Spans != nil && site.Offset >= 0 {
		_, at.Column = locate.Position(p.Chunk, site.Offset)
	}
	return at
}

// Calls lists those that a frame has yet to make in its statement and on its line, in the order in which it makes them.
func (s *Scene) Calls(frame engine.CallInfo) []Call {
	code, from := inspect.Executing(frame)
	p := code.Proto()
	if p == nil {
		return nil
	}
	if frame != s.Innermost {
		from++
	}
	end := endOfLine(p, s.ShownPC(frame), s.ShownAt(frame).Line)
	var calls []Call
	for pc := from; pc < end && len(calls) < preview.MaxListed; pc++ {
		if !source.IsCall(p, pc) {
			continue
		}
		label := preview.Expression(p, pc)
		if label == "" {
			_, label = p.DescribeCallee(pc)
		}
		calls = append(calls, Call{label, s.Sources.Range(p, pc), pc})
	}
	return calls
}

// endOfLine returns the first instruction after pc with which a statement on another line starts.
func endOfLine(p *inspect.Proto, pc, line int) int {
	for _, site := range p.Layout().From(pc + 1) {
		if site.Kind != inspect.LineSite && int(site.Line) != line && !p.IsContinuation(int(site.PC)) {
			return int(site.PC)
		}
	}
	return len(p.Code)
}
