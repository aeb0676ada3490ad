package engine_test

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/luadbg/luadbg/engine"
)

// callArgument is a Function that calls its first argument without protection.
func callArgument(l *engine.Thread) (int, error) {
	l.Call(l.Top()-1, engine.AllResults)
	return l.Top(), nil
}

func failure(t *testing.T, err error) *engine.Error {
	t.Helper()
	var failed *engine.Error
	if !errors.As(err, &failed) {
		t.Fatalf("got %v, want an *engine.Error", err)
	}
	return failed
}

func TestFailedCallRestoresFramesClosesUpvaluesAndRunsClose(t *testing.T) {
	l := newThread(t, engine.Options{})
	l.Register("call", callArgument)
	l.PushString("below")
	err := l.DoString(`
		local captured = "kept"
		function read() return captured end
		local guard <close> = setmetatable({}, {__close = function(_, e) closedWith = e end})
		call(error, "boom", 0)`)
	expect(t, failure(t, err).Status, engine.StatusRuntimeError)
	_, hasFrame := l.CallInfo(0)
	expect(t, hasFrame, false)
	expect(t, run(t, l, "local a, b, c = 1, 2, 3 return read(), closedWith"), "kept boom")
	expect(t, popAbove(l, 0), "below")
}

func TestStatusCodes(t *testing.T) {
	l := newThread(t, engine.Options{MaxMemory: 8 << 20})
	expect(t, failure(t, l.Load("x =", "=s", "")).Status, engine.StatusSyntaxError)
	expect(t, failure(t, l.DoString(`local t = {} for i = 1, 1e9 do t[i] = {} end`)).Status, engine.StatusMemoryError)

	l.PushFunction("handler", func(*engine.Thread) (int, error) { return 0, errors.New("again") })
	l.GetGlobal("error")
	expect(t, failure(t, l.PCall(0, 0, 1)).Status, engine.StatusHandlerError)
	expect(t, l.Top(), 2)
}

func TestMessageHandlerRunsBeforeTheStackUnwinds(t *testing.T) {
	l := newThread(t, engine.Options{})
	l.PushFunction("handler", func(l *engine.Thread) (int, error) {
		l.PushString(l.CheckString(1) + "\n" + l.Traceback(1))
		return 1, nil
	})
	run(t, l, "function inner() local t; return t.x end")
	l.GetGlobal("inner")
	expect(t, l.PCall(0, 2, 1).Error(), "test:1: attempt to index a nil value (local 't')\nstack traceback:\n\ttest:1: in function 'inner'")
	expect(t, l.Top(), 2)
}

func TestGoErrorsAndPanicsBecomeLuaErrors(t *testing.T) {
	l := newThread(t, engine.Options{})
	l.Register("fails", func(*engine.Thread) (int, error) { return 0, fs.ErrNotExist })
	l.Register("panics", func(l *engine.Thread) (int, error) {
		defer l.Pop(5) // runs while the function is alive, and fails in turn
		var table map[string]int
		l.SetTop(5)
		table["x"] = 1 //nolint:staticcheck // the panic under test
		return 0, nil
	})
	expect(t, run(t, l, "return pcall(function() fails() end)"), "false test:1: file does not exist")
	expect(t, errors.Is(l.DoString("fails()"), fs.ErrNotExist), true)
	expect(t, run(t, l, "return pcall(panics)"), "false Go panic: assignment to entry in nil map")
	if stack := string(failure(t, l.DoString("panics()")).GoStack); !strings.Contains(stack, "call_test.go") {
		t.Errorf("the Go stack does not show the function:\n%s", stack)
	}
}

func TestErrorCrossesGoFramesAndIgnoresTheirDeferredCalls(t *testing.T) {
	l := newThread(t, engine.Options{})
	deferred := 0
	l.Register("call", func(l *engine.Thread) (int, error) {
		defer func() {
			deferred++
			l.PushString("ignored")
			l.Pop(3)
		}()
		return callArgument(l)
	})
	expect(t, run(t, l, "local e = {} return select(2, pcall(call, call, call, error, e)) == e"), "true")
	expect(t, deferred, 3)
	expect(t, run(t, l, "local function f() call(f) end return select(2, pcall(f))"), "C stack overflow")
}

func TestUnprotectedErrorReachesThePanicFunction(t *testing.T) {
	l := newThread(t, engine.Options{})
	var seen []string
	l.State().SetPanicFunc(func(l *engine.Thread, err *engine.Error) { seen = append(seen, l.Value(-1).String()) })
	for _, provoke := range []func(){
		func() { l.GetGlobal("error"); l.PushString("raised"); l.Call(1, 0) },
		func() { l.PushNil(); l.PushNil(); l.RawSet(engine.RegistryIndex) },
		func() { l.Pop(9) },
	} {
		func() {
			defer func() { expect(t, failure(t, recover().(error)).Message, seen[len(seen)-1]) }()
			provoke()
		}()
	}
	expect(t, strings.Join(seen, "; "), "raised; table index is nil; misuse of the engine API: not enough values on the stack")
	expect(t, run(t, l, "return 1 + 1"), "2")
}

func TestGoexitLeavesTheStateUsable(t *testing.T) {
	l := newThread(t, engine.Options{})
	l.Register("call", callArgument)
	l.Register("exit", func(*engine.Thread) (int, error) {
		runtime.Goexit()
		return 0, nil
	})
	var done sync.WaitGroup
	done.Go(func() {
		_ = l.DoString(`
			local guard <close> = setmetatable({}, {__close = function() closed = true end})
			co = coroutine.create(function() pcall(call, exit) end)
			pcall(call, function() coroutine.resume(co) end)
			reached = true`)
		t.Error("the call returned")
	})
	done.Wait()
	expect(t, l.Top(), 0)
	expect(t, run(t, l, "return closed, reached, coroutine.status(co), coroutine.isyieldable()"), "true nil dead false")
}

func TestContinuations(t *testing.T) {
	l := newThread(t, engine.Options{})
	finish := func(l *engine.Thread, err error) (int, error) {
		l.PushString(fmt.Sprint("k:", err))
		return l.Top(), nil
	}
	l.Register("yieldk", func(l *engine.Thread) (int, error) { return l.Yield(1, finish) })
	l.Register("yield", func(l *engine.Thread) (int, error) { return l.Yield(l.Top(), nil) })
	l.Register("callk", func(l *engine.Thread) (int, error) {
		l.CallK(l.Top()-1, engine.AllResults, finish)
		return l.Top(), nil
	})
	l.Register("pcallk", func(l *engine.Thread) (int, error) {
		_ = l.PCallK(l.Top()-1, engine.AllResults, 0, finish)
		return l.Top(), nil
	})
	l.Register("call", callArgument)
	for source, want := range map[string]string{
		`local co = coroutine.wrap(yieldk) return co("kept", "out"), co("in")`:                         "out kept in k:<nil>",
		`local co = coroutine.wrap(yield) return co(1), co(2, 3)`:                                      "1 2 3",
		`return coroutine.wrap(callk)(math.max, 1, 2)`:                                                 "2",
		`local co = coroutine.wrap(callk) return co(callk, yield, 1), co(2)`:                           "1 2 k:<nil> k:<nil>",
		`local co = coroutine.wrap(pcallk) co(function() yield() error("late", 0) end) return co()`:    "late k:late",
		`local co = coroutine.wrap(pcall) co(callk, function() yield() error("e", 0) end) return co()`: "false e",
		`return coroutine.wrap(pcall)(call, yield)`:                                                    "false attempt to yield across a C-call boundary",
	} {
		expect(t, run(t, l, source), want)
	}
}

func TestHostResumesAndResetsACoroutine(t *testing.T) {
	l := newThread(t, engine.Options{})
	co := l.NewThread()
	run(t, l, `function body(n)
		local guard <close> = setmetatable({}, {__close = function() closed = true end})
		error(coroutine.yield(n + 1, n + 2), 0)
	end`)
	l.GetGlobal("body")
	l.PushInteger(1)
	l.MoveTo(co, 2)
	n, err := co.Resume(1)
	expect(t, fmt.Sprint(n, err, co.Status(), co.Life()), "2 <nil> yield suspended")
	expect(t, popAbove(co, co.Top()-n), "2 3")

	co.PushString("fatal")
	_, err = co.Resume(1)
	expect(t, fmt.Sprint(err, co.Status(), co.Life()), "fatal runtime error dead")
	expect(t, co.Traceback(0), "stack traceback:\n\t[C]: in function 'error'\n\ttest:3: in function 'body'")
	_, err = co.Resume(0)
	expect(t, fmt.Sprint(err), "cannot resume dead coroutine")

	expect(t, fmt.Sprint(co.Reset()), "fatal")
	expect(t, run(t, l, "return closed"), "true")
	co.SetTop(0)
	expect(t, run(t, co, "return coroutine.running() ~= nil, coroutine.isyieldable()"), "true false")
}

func TestInterruptEndsLoopsAndLongNatives(t *testing.T) {
	for _, source := range []string{"while true do end", `("a"):rep(60):find(("a*"):rep(30) .. "b")`} {
		l := newThread(t, engine.Options{})
		timer := time.AfterFunc(10*time.Millisecond, func() { l.State().Interrupt("stop") })
		if err := l.DoString(source); err == nil || !strings.HasSuffix(err.Error(), "stop") {
			t.Errorf("%s: %v", source, err)
		}
		timer.Stop()
	}
}

func TestStatesRunInParallel(t *testing.T) {
	var done sync.WaitGroup
	for i := range 8 {
		l := newThread(t, engine.Options{})
		done.Go(func() {
			source := fmt.Sprintf("x = %d local t = {} for i = 1, 2000 do t[i %% 50] = tostring(i) end return x", i)
			expect(t, run(t, l, source), fmt.Sprint(i))
		})
	}
	done.Wait()
}
