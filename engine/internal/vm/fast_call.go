package vm

// This file has the fast loop's handlers for calls and returns. See fast.go for the rules.

import "github.com/luadbg/luadbg/engine/internal/heap"

// argumentsEnd returns the slot after the last argument of a call.
func (l *fastLoop) argumentsEnd() heap.Slot {
	if l.pc.B == 0 {
		return l.m.thread.Top
	}
	return slotOf(l.mem, l.ra()) + heap.Slot(l.pc.B)
}

// framesAreFull reports whether a call would have to grow the thread's frames.
func (l *fastLoop) framesAreFull() bool {
	return refOfFrame(l.mem, l.f).Plus(1+spareFrames) >= l.m.thread.FramesEnd
}

// call calls fn with the arguments up to top, for want results.
func (l *fastLoop) call(fn *heap.Value, top heap.Slot, want int) exit {
	if l.framesAreFull() {
		return l.slow()
	}
	if fn.Tag != heap.TagClosure {
		return l.callNative(fn, top, want)
	}
	callee := l.mem.Proto(l.mem.Closure(heap.Ref(fn.Bits)).Proto)
	if top+heap.Slot(callee.Reach) > l.m.thread.StackEnd {
		return l.slow()
	}
	l.f.PC = l.pc.ref(l.mem)
	l.f = l.f.Above()
	l.f.Dest = slotOf(l.mem, fn)
	l.f.Base = slotOf(l.mem, fn).Plus(1)
	l.f.Nesting = l.f.Below().Nesting
	l.f.Want = int16(want)
	l.f.Then = thenNext
	l.f.Flags = 0
	l.f.Builtin = 0
	l.f.Step = 0
	l.f.Stage = 0
	return l.enter(fn, callee, top)
}

// enter starts the Lua function fn in frame f, whose Base is just above fn.
func (l *fastLoop) enter(fn *heap.Value, callee *heap.Proto, top heap.Slot) exit {
	l.k = constantsOf(callee)
	l.f.Func = heap.Ref(fn.Bits)
	l.f.Proto = l.k.ref(l.mem)
	l.f.Serial = l.mem.Root().Tick + 1
	for last := l.f.Base.Plus(int(callee.NumParams)); top < last; top += heap.ValueSize {
		*l.mem.Slot(top) = heap.Value{}
	}
	l.pc = cursor{l.mem.Instr(callee.Code)}
	if !callee.IsVararg {
		l.base = windowAt(after(fn, 1))
		return l.tick(-1)
	}
	// The function and its parameters move above the extra arguments. That is all of VARARGPREP, which is skipped.
	l.f.Count = uint32(top.Minus(l.f.Base)) - uint32(callee.NumParams)
	l.f.Base = top.Plus(1)
	lift(l.mem.Slot(top), fn, 1+int(callee.NumParams))
	l.base = windowAt(l.mem.Slot(l.f.Base))
	return l.tick(0)
}

// callNative pushes a native's frame, and leaves the rest to the driver.
func (l *fastLoop) callNative(fn *heap.Value, top heap.Slot, want int) exit {
	if !fn.IsFunction() {
		return l.slow()
	}
	l.mem.Root().Tick++
	l.f.PC = l.pc.ref(l.mem)
	frame := l.f.Above()
	*frame = heap.Frame{} // a literal with fields is built aside and copied, which stalls the processor
	frame.Builtin = uint16(fn.Bits)
	if fn.Tag == heap.TagNative {
		frame.Func = heap.Ref(fn.Bits)
		frame.Builtin = l.mem.Native(frame.Func).Builtin
	}
	frame.Dest = slotOf(l.mem, fn)
	frame.Base = slotOf(l.mem, fn).Plus(1)
	frame.Serial = l.mem.Root().Tick
	frame.Nesting = l.f.Nesting
	frame.Want = int16(want)
	l.m.thread.Frame = refOfFrame(l.mem, frame)
	l.m.thread.Top = top
	return exitNative
}

// tailCall gives frame f to a Lua function. A native is called in the ordinary way, and the RETURN
// that follows passes on its results.
func (l *fastLoop) tailCall() exit {
	fn, top := l.ra(), l.argumentsEnd()
	if l.m.hasClosable(l.f.Base) || l.m.mask&OnCall != 0 && fn.Tag == heap.TagClosure {
		return l.slow()
	}
	l.mem.CloseUpvalues(l.m.thread, l.f.Base)
	if l.framesAreFull() {
		return l.slow()
	}
	if fn.Tag != heap.TagClosure {
		return l.callNative(fn, top, AllResults)
	}
	callee := l.mem.Proto(l.mem.Closure(heap.Ref(fn.Bits)).Proto)
	if top+heap.Slot(callee.Reach) > l.m.thread.StackEnd {
		return l.slow()
	}
	// The function and its arguments move down to where the caller's caller put the caller.
	if caller := l.k.proto(); caller.IsVararg {
		l.f.Base = l.f.Base.Plus(-1 - int(l.f.Count) - int(caller.NumParams))
	}
	count := top.Minus(slotOf(l.mem, fn))
	start := l.mem.Slot(l.f.Base.Plus(-1))
	copyDown(start, fn, count)
	top = l.f.Base.Plus(count - 1)
	l.m.thread.Top = top
	l.f.Flags |= flagTail
	return l.enter(start, callee, top)
}

func (l *fastLoop) returnMany() exit {
	if l.pc.K {
		if l.m.hasClosable(l.f.Base) {
			return l.slow()
		}
		l.mem.CloseUpvalues(l.m.thread, l.f.Base)
	}
	count := int(l.pc.B/heap.ValueSize) - 1
	if count < 0 {
		count = l.m.thread.Top.Minus(slotOf(l.mem, l.ra()))
	}
	return l.leave(count)
}

// leave returns count values from R[A] on.
func (l *fastLoop) leave(count int) exit {
	if l.f.Then > thenNative || l.f.Below().Serial <= l.m.slowReturnsUpTo {
		return l.slow()
	}
	if l.mem.Root().Tick+1 >= l.m.shared.deadline.Load() {
		return l.slow()
	}
	l.mem.Root().Tick++
	l.f.PC = l.pc.ref(l.mem)
	to, from := l.mem.Slot(l.f.Dest), l.ra()
	switch {
	case l.f.Want == 1 && count > 0:
		*to = *from
	case l.f.Want > 0:
		adjust(to, int(l.f.Want), from, count)
	case l.f.Want < 0:
		l.m.thread.Top = l.f.Dest.Plus(count)
		copyDown(to, from, count)
	}
	if l.f.Then == thenNative {
		return l.leaveToNative()
	}
	l.f = l.f.Below()
	l.loadFrame()
	return l.next(0)
}

func (l *fastLoop) leaveToNative() exit {
	if l.f.Want >= 0 {
		l.m.thread.Top = l.f.Dest.Plus(int(l.f.Want))
	}
	l.m.thread.Frame = refOfFrame(l.mem, l.f.Below())
	return exitDone
}

func (l *fastLoop) closeUpvalues() exit {
	level := slotOf(l.mem, l.ra())
	if l.m.hasClosable(level) {
		return l.slow()
	}
	l.mem.CloseUpvalues(l.m.thread, level)
	return l.next(0)
}

func (l *fastLoop) vararg() exit {
	to := l.ra()
	have := int(l.f.Count)
	want := int(l.pc.immediateC())
	if want < 0 {
		want = have
		top := slotOf(l.mem, to).Plus(want)
		if top > l.m.thread.StackEnd {
			return l.slow()
		}
		l.m.thread.Top = top
	}
	adjust(to, want, after(l.base.at(0), -1-have), have)
	return l.next(0)
}
