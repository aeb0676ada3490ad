package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/luadbg/luadbg/engine"
)

func describe(e *engine.Event) string {
	words := []string{e.Mask().String(), e.CallInfo().Function().Function().Name}
	if e.Mask()&engine.OnLine != 0 {
		words[1] = fmt.Sprint(e.CallInfo().Line())
	}
	for i := range e.NumValues() {
		if v := e.Value(i); v.Type() != engine.TypeFunction && v.Type() != engine.TypeThread {
			words = append(words, v.String())
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func watchRun(t *testing.T, mask engine.Mask, source string) []string {
	l := newThread(t, engine.Options{})
	var events []string
	l.State().Watch(mask, func(e *engine.Event) { events = append(events, describe(e)) })
	run(t, l, source)
	return events
}

func TestWatcherSeesCallsErrorsAndSwitches(t *testing.T) {
	const everything = engine.OnCall | engine.OnReturn | engine.OnError | engine.OnUnwind | engine.OnCatch | engine.OnResume | engine.OnYield
	got := watchRun(t, everything, `
		local function fail(n) error(n) end
		local function tail(...) return fail(coroutine.yield(...)) end
		local co = coroutine.create(tail)
		coroutine.resume(co, 1)
		coroutine.resume(co, 2)`)
	want := []string{
		"call", "call coroutine.create", "return coroutine.create",
		"call coroutine.resume 1", "resume 1", "call tail 1", "call coroutine.yield 1", "yield coroutine.yield 1", "return coroutine.resume true 1",
		"call coroutine.resume 2", "resume coroutine.yield 2", "return coroutine.yield 2", "call fail 2", "call error 2",
		"error error 2", "unwind error 2", "unwind fail 2", "catch coroutine.resume 2", "return coroutine.resume false 2", "return",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWatcherAndHookCannotSeeEachOther(t *testing.T) {
	got := watchRun(t, engine.OnLine, `local seen = {}
		debug.sethook(function(_, line)
			seen[#seen + 1] = line
		end, "l")
		for i = 1, 2 do
			local _ = i
		end
		debug.sethook()
		assert(table.concat(seen, " ") == "5 6 5 6 5 8" and not debug.gethook())`)
	expect(t, strings.ReplaceAll(strings.Join(got, ""), "line", ""), " 1 2 4 2 5 6 5 6 5 8 9")
}

func TestHookCanFailOrSuspendItsThread(t *testing.T) {
	l := newThread(t, engine.Options{})
	l.SetHook(func(*engine.Thread, engine.Mask) error { return errors.New("out of fuel") }, engine.OnCount, 1000)
	expect(t, l.DoString("while true do end").Error(), "out of fuel")
	l.SetHook(nil, 0, 0)

	co := l.NewThread()
	co.SetHook(func(co *engine.Thread, _ engine.Mask) error {
		_, err := co.Yield(0, nil)
		return err
	}, engine.OnLine, 0)
	if err := co.Load("local a = 1\nlocal b = 2\nreturn a + b", "=s", ""); err != nil {
		t.Fatal(err)
	}
	var lines []int
	for {
		if _, err := co.Resume(0); err != nil || co.Status() != engine.StatusYield {
			break
		}
		frame, _ := co.CallInfo(0)
		lines = append(lines, frame.Line())
	}
	expect(t, fmt.Sprint(lines, popAbove(co, 0)), "[1 2 3]3")
}

func TestCallInfoDescribesAFrame(t *testing.T) {
	l := newThread(t, engine.Options{})
	var kept engine.CallInfo
	l.Register("probe", func(l *engine.Thread) (int, error) {
		frames := slices.Collect(l.CallStack())
		self, c := frames[0], frames[1]
		kept = c
		kind, name := self.CalledAs()
		expect(t, fmt.Sprint(len(frames), self.Kind(), self.PC(), self.ExpectedResults(), " ", kind, " ", name), "3 external -1 2 global probe")
		expect(t, fmt.Sprint(c.Kind(), c.IsTailCall(), c.ExpectedResults(), c.Function().Function().Name), "Lua true -1M.f")
		expect(t, c.Position(), engine.Position{Source: "=test", Line: 3, StartLine: 3, StartColumn: 17, EndLine: 3, EndColumn: 27})
		expect(t, fmt.Sprint(c.Locals(), c.Varargs(), c.Upvalues()[1].Name, c.Upvalues()[1].Value), "[{a 1 0}] [2 3]outer5")
		base, top := c.Window()
		expect(t, top-base, len(c.Registers()))
		return 0, nil
	})
	run(t, l, `local M, outer = {}, 5
		function M.f(a, ...)
			local x, y = probe(a+0) return outer
		end
		local function hop() return M.f(1, 2, 3) end
		return 0, select("#", hop())`)
	expect(t, kept.Valid(), false)
	expect(t, len(kept.Locals()), 0)
}

func TestProtectedCallsCrossCoroutines(t *testing.T) {
	l := newThread(t, engine.Options{})
	var got []string
	l.Register("probe", func(l *engine.Thread) (int, error) {
		for _, b := range l.ProtectedCalls() {
			caller, _ := b.Frame.Caller()
			entry := fmt.Sprint(b.Kind, " ", caller.Line(), " ", b.Handler.Function().Name)
			for _, c := range b.Closes {
				entry += "+" + c.Name
			}
			got = append(got, strings.TrimSpace(entry))
		}
		expect(t, len(slices.Collect(l.State().Threads())), 3)
		return 0, nil
	})
	run(t, l, `local guard = setmetatable({}, {__close = function() end})
		local function report() end
		local function inner() local a <close> = guard; local b <close> = guard; probe() end
		local function middle() local c <close> = guard; xpcall(inner, report) end
		local function outer() coroutine.wrap(middle)() end
		pcall(function() coroutine.resume(coroutine.create(outer)) end)`)
	if diff := cmp.Diff([]string{"xpcall 4 report+b+a", "wrap 5 +c", "resume 6", "pcall 6", "host call -1"}, got); diff != "" {
		t.Error(diff)
	}
}
