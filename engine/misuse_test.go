package engine_test

// This file calls the API's methods at random: on any thread, with any arguments, and from inside functions,
// hooks and continuations. They may raise errors, but never fault. It finds the most with the tag luadbg_check.

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/stdlib"
)

var (
	misuseInts  = []int64{0, 0, 1, 1, 1, 2, 2, 3, 4, -1, -1, -1, -2, -2, -3, 7, 300, engine.RegistryIndex, engine.RegistryIndex - 1, 1 << 31, math.MaxInt64, math.MinInt64}
	misuseTexts = []string{
		"", "x", "t", "__index", "__close", "__gc", "coroutine",
		"local t <close> = closable; return host(1, t, {})",
		"local a, b = {}, ...; coroutine.yield(a, b); return host(a, function() return b end)",
		"return coroutine.wrap(function(...) local s = ('x'):rep(50); host(s, ...) return s end)(...)",
		"local t = {3, 2, 1}; table.sort(t, host); return ('ab'):gsub('.', host)",
		"return xpcall(error, host, closable)",
		"local t = {{}, {}, host(), error({})}",
		"for i = 1, 3 do local t = {i, pcall(host, i), closable + 1} end",
		"return closable, host, {}, coroutine.create(host), coroutine.yield, pcall",
	}
	// These are for a host's process, or would only end the test early.
	unmisused = []string{"Post", "Interrupt", "SetAllocator", "SetPanicFunc", "Watch"}
)

type misuser struct {
	t       *testing.T
	random  *rand.Rand
	state   *engine.State
	kept    map[reflect.Type][]reflect.Value // the threads, values and frames that calls have returned
	calls   int
	history []string
}

func pick[T any](m *misuser, from []T) T { return from[m.random.IntN(len(from))] }

func (m *misuser) keep(v reflect.Value) {
	switch x := v.Interface().(type) {
	case *engine.Thread:
		if x != nil {
			// A few that were collected are enough.
			m.kept[v.Type()] = slices.DeleteFunc(m.kept[v.Type()], func(old reflect.Value) bool {
				return !old.Interface().(*engine.Thread).Alive() && m.random.IntN(2) == 0
			})
			m.kept[v.Type()] = append(m.kept[v.Type()], v)
		}
	case engine.Value, engine.CallInfo:
		m.kept[v.Type()] = append(m.kept[v.Type()], v)
	case error:
		m.judge(x)
	}
}

func (m *misuser) argument(of reflect.Type) reflect.Value {
	v := reflect.New(of).Elem()
	switch {
	case len(m.kept[of]) > 0:
		return pick(m, m.kept[of])
	case v.CanInt():
		v.SetInt(pick(m, misuseInts))
	case v.CanUint():
		v.SetUint(m.random.Uint64N(16))
	case of.Kind() == reflect.Bool:
		v.SetBool(m.random.IntN(2) == 0)
	case of.Kind() == reflect.String:
		v.SetString(pick(m, misuseTexts))
	case of == reflect.TypeFor[engine.Userdata]():
		v.Set(reflect.ValueOf(engine.Userdata{Size: int(pick(m, misuseInts)), UserValues: int(pick(m, misuseInts))}))
	case of == reflect.TypeFor[engine.Function]():
		v.Set(reflect.ValueOf(m.function))
	case of == reflect.TypeFor[engine.Continuation]() && m.random.IntN(2) == 0:
		v.Set(reflect.ValueOf(func(t *engine.Thread, _ error) (int, error) { return m.function(t) }))
	case of == reflect.TypeFor[engine.Hook]():
		v.Set(reflect.ValueOf(func(t *engine.Thread, _ engine.Mask) error { _, err := m.function(t); return err }))
	}
	return v
}

func (m *misuser) function(t *engine.Thread) (int, error) {
	m.history = append(m.history, fmt.Sprint("enter on ", t.ID()))
	defer func() { m.history = append(m.history, "leave") }()
	m.keep(reflect.ValueOf(t))
	careless := m.random.IntN(8) == 0 // it recovers what the VM panics with, and goes on
	for range m.random.IntN(8) {
		m.call(t, careless)
	}
	return m.random.IntN(2), nil
}

func (m *misuser) call(t *engine.Thread, recovers bool) {
	m.calls++
	if m.calls > 400 {
		return
	}
	defer func() {
		p := recover()
		m.judge(p)
		if p != nil && !recovers {
			panic(p)
		}
	}()
	if m.random.IntN(2) == 0 {
		t = m.argument(reflect.TypeOf(t)).Interface().(*engine.Thread)
	}
	var receiver reflect.Value
	switch m.random.IntN(20) {
	case 0:
		receiver = reflect.ValueOf(m.state)
	case 1:
		receiver = m.argument(reflect.TypeFor[engine.Value]())
	case 2:
		receiver = m.argument(reflect.TypeFor[engine.CallInfo]())
	case 3, 4, 5: // chance alone would seldom get this far
		source := pick(m, misuseTexts[7:])
		if m.random.IntN(2) == 0 {
			t = t.NewThread()
			if t == nil { // the function is over
				return
			}
			m.keep(reflect.ValueOf(t))
		}
		m.history = append(m.history, fmt.Sprintf("run on %d: %s", t.ID(), source))
		m.judge(t.Load(source, "=misuse", "t"))
		if t.Life() == engine.Suspended {
			_, err := t.Resume(0)
			m.judge(err)
		} else {
			m.judge(t.PCall(0, engine.AllResults, 0))
		}
		return
	default:
		receiver = reflect.ValueOf(t)
	}
	method := receiver.Type().Method(m.random.IntN(receiver.NumMethod()))
	if slices.Contains(unmisused, method.Name) || method.Name == "Close" && m.random.IntN(4) > 0 {
		return
	}
	arguments := []reflect.Value{receiver}
	line := fmt.Sprintf("%v(%d).%s", receiver.Type(), t.ID(), method.Name)
	for i := 1; i < method.Type.NumIn() && (i < method.Type.NumIn()-1 || !method.Type.IsVariadic()); i++ {
		v := m.argument(method.Type.In(i))
		arguments = append(arguments, v)
		if v.CanInt() || v.Kind() == reflect.String {
			line += fmt.Sprintf(" %#v", v)
		}
	}
	m.history = append(m.history, line)
	for _, result := range method.Func.Call(arguments) {
		m.keep(result)
	}
}

// judge fails the test unless an error or a panic is one that the API promises.
func (m *misuser) judge(outcome any) {
	text := fmt.Sprint(outcome)
	err, _ := outcome.(error)
	_, isFault := errors.AsType[runtime.Error](err)
	if !m.t.Failed() && (isFault || strings.Contains(text, "internal error") || strings.Contains(text, "corruption")) {
		m.t.Errorf("%s, after\n%s\n%s", text, strings.Join(m.history[max(len(m.history)-25, 0):], "\n"), debug.Stack())
	}
}

func FuzzMisuse(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		state, err := engine.New(engine.Options{MaxMemory: 1 << 20})
		if err != nil {
			t.Fatal(err)
		}
		m := &misuser{t: t, random: rand.New(rand.NewPCG(seed, 0)), state: state, kept: map[reflect.Type][]reflect.Value{}}
		l := state.Main()
		m.keep(reflect.ValueOf(l))
		if err := stdlib.New(stdlib.Options{}).Open(l, "_G", "coroutine", "table", "string"); err != nil {
			t.Fatal(err)
		}
		l.Register("host", m.function)
		if err := l.DoString("closable = setmetatable({}, {__close = host, __add = host, __index = host, __gc = host})"); err != nil {
			t.Fatal(err)
		}
		for m.calls < 400 && !t.Failed() && !state.Closed() {
			m.call(l, true)
		}
		if !t.Failed() {
			defer func() { m.judge(recover()) }()
			state.Close()
		}
	})
}

func TestCloseInAFunctionThatIsOverLeavesTheState(t *testing.T) {
	state, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	l := state.Main()
	co := l.NewThread()
	co.PushFunction("f", func(l *engine.Thread) (int, error) {
		defer state.Close()
		return l.Yield(0, nil)
	})
	if _, err := co.Resume(0); err != nil || state.Closed() {
		t.Errorf("got %v, and Closed is %v", err, state.Closed())
	}
}
