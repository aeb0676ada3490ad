package debugger

// This file says at which place in its source a stop shows a frame.

import (
	"slices"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// shownAt requires a frame of a Lua function.
func (s *Stop) shownAt(frame engine.CallInfo) Location {
	code, _ := inspect.Executing(frame)
	p, pc := code.Proto(), s.shownPC(frame)
	at := s.d.lineOf(p, pc)
	line, offset := p.Line(pc), int32(-1) // as errors and tracebacks give it, for an instruction that has begun
	if frame == s.frame && s.after == nil && s.raised == nil {
		sites := p.Layout().At(pc)
		if s.site >= len(sites) {
			return at
		}
		line, offset = int(sites[s.site].Line), sites[s.site].Offset
		if line == at.Line && at.Column > 0 && !p.IsEntry(pc) {
			return at
		}
	} else if frame == s.frame && s.after != nil || line == at.Line {
		return at
	}
	at.Line, at.Column = max(line, 0), 0
	if p.Spans != nil && offset >= 0 {
		_, at.Column = position(p.Chunk, offset)
	}
	return at
}

// chooseSite makes a stop at a jump be about the statement that has its breakpoint. The stop may be nil.
func (t *Target) chooseSite(e *engine.Event, stop *Stop) {
	if stop == nil {
		return
	}
	code, pc := inspect.Executing(e.CallInfo())
	stop.site = max(0, slices.IndexFunc(code.Proto().Layout().At(pc), func(site inspect.Site) bool {
		return slices.ContainsFunc(t.matches, func(m match) bool {
			stops := m.kind == onArrival || slices.Contains(stop.Breakpoints, m.ID)
			return stops && m.Status().Location.Line == int(site.Line)
		})
	}))
}
