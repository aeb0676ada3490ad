package debugger

// This file shows stacks, and names their functions.

import (
	"cmp"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
)

// A Frame is a row of a stack: a function's frame, or the seam between a coroutine and its resumer.
// The zero Frame is the only row of an idle State, and leads to its globals.
type Frame struct {
	engine.CallInfo                // not Valid at a seam
	Resumer         *engine.Thread // set at a seam
}

// Stack returns a thread's frames, innermost first, and then those of its resumers.
func (s *Stop) Stack(thread *engine.Thread) []Frame {
	if frames, known := s.stacks[thread]; known {
		return frames
	}
	var frames []Frame
	seen := map[*engine.Thread]bool{}
	for t := thread; t != nil && !seen[t]; t = t.Resumer() {
		if seen[t] = true; t != thread {
			frames = append(frames, Frame{Resumer: t})
		}
		for frame := range t.CallStack() {
			frames = append(frames, Frame{CallInfo: frame})
		}
		if last := len(frames) - 1; t.IsMain() && s.d.options.Standalone && last >= 0 && frames[last].Kind().IsNative() {
			frames = frames[:last]
		}
	}
	if s.Reason == AtError && len(frames) > 1 && frames[0].CallInfo == s.frame && frames[1].CallInfo == s.Frame() {
		if name := s.frameName(s.frame); s.frame.Kind().IsNative() && (name == "error" || name == "assert") {
			frames = frames[1:] // to the user, the line that calls these raises the error
		}
	}
	if s.idle() && thread.IsMain() {
		frames = []Frame{{}}
	}
	s.stacks[thread] = frames
	return frames
}

// FrameInfo is what a stack shows of a Frame.
type FrameInfo struct {
	Name     string
	Location Location // without a Source for a native; with an end where an error was raised
	Address  Address
}

// Describe returns what a stack shows of a frame.
func (s *Stop) Describe(f Frame) FrameInfo {
	if f.Resumer != nil {
		return FrameInfo{Name: "resumed by " + s.threadLabel(f.Resumer)}
	}
	if f == (Frame{}) {
		return FrameInfo{Name: "idle until the host calls it"}
	}
	info := FrameInfo{Name: s.frameName(f.CallInfo)}
	code, pc := inspect.Executing(f.CallInfo)
	if p := code.Proto(); p != nil {
		info.Location, info.Address = s.shownAt(f.CallInfo), s.d.addressOf(p, pc)
		if s.named != nil && s.named.Proto == p && f.CallInfo == s.Frame() {
			info.Location = s.d.startOf(*s.named)
		}
		if s.raised != nil && f.CallInfo == s.Frame() {
			if failed, _ := s.d.rangeOf(p, pc); failed.EndLine >= info.Location.Line {
				info.Location.EndLine, info.Location.EndColumn = failed.EndLine, failed.EndColumn
			}
		}
	}
	return info
}

// nearestLua returns a frame or its nearest caller that runs Lua code.
func nearestLua(frame engine.CallInfo) (engine.CallInfo, bool) {
	for ok := true; ok; frame, ok = frame.Caller() {
		if frame.PC() >= 0 {
			return frame, true
		}
	}
	return engine.CallInfo{}, false
}

func (d *Debugger) locate(frame engine.CallInfo) Location {
	if code, pc := inspect.Executing(frame); code.Proto() != nil {
		return d.lineOf(code.Proto(), pc)
	}
	return Location{}
}

// frameName prefers the name at the definition: the caller's is often just "callback" or "f".
func (s *Stop) frameName(frame engine.CallInfo) string {
	if code, _ := inspect.Executing(frame); code.Proto() != nil && code.Proto().Name == "" && code.Proto().LineDefined > 0 {
		switch kind, name := frame.CalledAs(); {
		case kind == "metamethod":
			return "__" + strings.TrimPrefix(name, "__")
		case name != "" && name != "?" && name != "integer index":
			return printable(shorten(name, previewWidth))
		}
	}
	return s.functionName(frame.Function())
}

// functionName remembers the names of natives, as each takes a search of all modules.
func (s *Stop) functionName(fn engine.Value) string {
	if code, isLua := inspect.CodeOf(fn); isLua {
		return protoName(code.Proto())
	}
	name, known := s.natives[fn.Address()]
	if !known {
		name = printable(cmp.Or(fn.GlobalName(), fn.Function().Name, "native function"))
		s.natives[fn.Address()] = name
	}
	return name
}

func protoName(p *inspect.Proto) string {
	switch {
	case p.Name != "":
		return printable(shorten(p.Name, previewWidth))
	case p.LineDefined == 0:
		return "main chunk"
	}
	return "function <" + definedAt(p) + ">"
}

func definedAt(p *inspect.Proto) string { return printable(history.DefinedAt(p)) }

// Top returns the frame that a thread's steps start from: its innermost that runs Lua code, if it has one.
func (s *Stop) Top(thread *engine.Thread) engine.CallInfo {
	top, _ := thread.CallInfo(0)
	if thread == s.Thread() && s.Reason != AtError {
		return top // from a native, a step first lets it return
	}
	if frame, ok := nearestLua(top); ok {
		return frame
	}
	return top
}
