package engine_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/luadbg/luadbg/engine"
)

func TestStackManipulation(t *testing.T) {
	l := newThread(t, engine.Options{})
	for i := range int64(5) {
		l.PushInteger(i + 1)
	}
	l.Rotate(2, 1)
	l.Insert(1)
	l.Remove(3)
	l.PushCopy(1)
	l.Replace(-2)
	l.SetTop(5)
	expect(t, popAbove(l, 0), "4 1 2 4 nil")
}

func TestOperatorsUseMetamethods(t *testing.T) {
	l := newThread(t, engine.Options{})
	run(t, l, `log = {}
		o = setmetatable({}, {
			__index = function(_, k) return k .. "?" end, __newindex = log, __len = function() return 7 end,
			__add = function() return "sum" end, __concat = function() return "joined" end,
			__lt = function() return true end, __tostring = function() return "text" end})`)
	l.GetGlobal("o")
	l.GetField(1, "a")
	l.GetIndex(1, 2)
	l.Len(1)
	l.PushCopy(1)
	l.PushInteger(1)
	l.Arith(engine.OpAdd)
	l.PushString("x")
	l.PushCopy(1)
	l.PushNumber(1.5)
	l.Concat(3)
	l.PushBoolean(l.Compare(1, 2, engine.OpLt))
	l.PushString(l.Format(1))
	l.PushInteger(9)
	l.SetField(1, "stored")
	expect(t, popAbove(l, 1), "a? 2? 7 sum xjoined true text")
	expect(t, run(t, l, "return log.stored, rawget(o, 'stored')"), "9 nil")
}

func TestUpvaluesReferencesAndClosableSlots(t *testing.T) {
	l := newThread(t, engine.Options{})
	l.PushInteger(0)
	l.PushClosure("count", func(l *engine.Thread) (int, error) {
		l.MarkToClose(1)
		l.PushInteger(l.CheckInteger(engine.UpvalueIndex(1)) + 1)
		l.Copy(-1, engine.UpvalueIndex(1))
		return 1, nil
	}, 1)
	ref := l.Ref(engine.RegistryIndex)
	l.RawGetIndex(engine.RegistryIndex, int64(ref))
	l.SetGlobal("count")
	l.Unref(engine.RegistryIndex, ref)
	l.NewTable()
	expect(t, l.Ref(engine.RegistryIndex), ref)
	expect(t, run(t, l, `local closed = 0
		local guard = setmetatable({}, {__close = function() closed = closed + 1 end})
		return count(guard), count(guard), closed`), "1 2 2")
}

// Whatever a Function does with the API, the State raises an error or goes on.
func TestMisuseCannotCorruptAState(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		l := newThread(t, engine.Options{MaxMemory: 32 << 20})
		defer l.State().Close()
		other := l.NewThread()
		run(t, l, "function f(...) return coroutine.isyieldable() and coroutine.yield(...), {...} end")
		l.Register("misuse", func(l *engine.Thread) (int, error) {
			for range rapid.IntRange(1, 30).Draw(rt, "steps") {
				on := rapid.SampledFrom([]*engine.Thread{l, l, other, l.State().Main()}).Draw(rt, "thread")
				a := rapid.IntRange(-4, 5).Draw(rt, "a")
				b := rapid.IntRange(-2, 3).Draw(rt, "b")
				rapid.SampledFrom([]func(){
					on.NewTable, on.PushNil, on.PushGlobals, l.State().Collect,
					func() { on.GetGlobal("f") }, func() { on.PushString(fmt.Sprint(a)) }, func() { on.PushCopy(a) },
					func() { on.SetTop(a) }, func() { on.Rotate(a, b) }, func() { on.Copy(a, b) }, func() { on.MoveTo(other, a) },
					func() { on.RawSet(a) }, func() { on.GetTable(a) }, func() { on.Next(a) }, func() { on.SetMetatable(a) },
					func() { on.Concat(a) }, func() { on.MarkToClose(a) }, func() { on.SetUserValue(a, b) },
					func() { _ = on.PCall(a, b, b) }, func() { on.Call(b, a) }, func() { _, _ = on.Resume(b) },
					func() { _ = on.Reset() }, func() { _, _ = on.Yield(b, nil) }, func() { on.SetUpvalue(a, b) },
				}).Draw(rt, "operation")()
			}
			return rapid.IntRange(-1, 3).Draw(rt, "results"), nil
		})
		_ = l.DoString("pcall(misuse, 1, {}) coroutine.resume(coroutine.create(misuse), f)")
		expect(t, run(t, l, "collectgarbage() return #{1, 2}"), "2")
	})
}
