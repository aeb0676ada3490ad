package debugger

// This file gives the program itself to whoever ends it at a stop.

import "github.com/luadbg/luadbg/engine"

// LiveState returns the program's own State, also at a stop in the past. It is nil if no code can run there,
// because the program is inside a native function or has ended.
func (s *Stop) LiveState() *engine.State {
	if s.now().blocked {
		return nil
	}
	return s.target.state
}
