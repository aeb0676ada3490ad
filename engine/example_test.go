package engine_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/stdlib"
)

func open(opts engine.Options) *engine.State {
	state, err := engine.New(opts)
	if err != nil {
		log.Fatal(err)
	}
	if err := stdlib.Open(state.Main(), stdlib.Options{}); err != nil {
		log.Fatal(err)
	}
	return state
}

func Example() {
	state, err := engine.New(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer state.Close()
	t := state.Main()
	if err := stdlib.Open(t, stdlib.Options{}); err != nil {
		log.Fatal(err)
	}

	t.Register("double", func(t *engine.Thread) (int, error) {
		t.PushInteger(2 * t.CheckInteger(1))
		return 1, nil
	})
	if err := t.DoString(`return ("%d"):format(double(21))`); err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Value(-1))
	// Output: 42
}

func ExampleThread_PCall() {
	state := open(engine.Options{})
	defer state.Close()
	t := state.Main()

	t.PushFunction("traceback", func(t *engine.Thread) (int, error) {
		t.PushString(t.Format(1) + "\n" + t.Traceback(1))
		return 1, nil
	})
	if err := t.Load("local config\nreturn config.port", "@server.lua", "t"); err != nil {
		log.Fatal(err)
	}
	var failure *engine.Error
	if errors.As(t.PCall(0, 1, 1), &failure) {
		fmt.Println(failure.Status)
		fmt.Println(failure.Message)
	}
	// Output:
	// runtime error
	// server.lua:2: attempt to index a nil value (local 'config')
	// stack traceback:
	// 	server.lua:2: in main chunk
}

// A Go function suspends its coroutine, and a continuation finishes its work.
func ExampleThread_Yield() {
	state := open(engine.Options{})
	defer state.Close()
	t := state.Main()
	t.Register("ask", func(t *engine.Thread) (int, error) {
		return t.Yield(1, func(t *engine.Thread, _ error) (int, error) {
			t.PushString("the answer is " + t.CheckString(-1))
			return 1, nil
		})
	})

	co := t.NewThread()
	if err := co.Load(`return ask("six times seven?")`, "=quiz", "t"); err != nil {
		log.Fatal(err)
	}
	n, _ := co.Resume(0)
	fmt.Println(co.Status(), co.Value(-1))
	co.Pop(n)

	co.PushInteger(42)
	_, _ = co.Resume(1)
	fmt.Println(co.Status(), co.Value(-1))
	// Output:
	// yield six times seven?
	// ok the answer is 42
}

func ExampleAllocator() {
	state := open(engine.Options{Allocator: engine.AllocatorFunc(func(_, newSize int64) bool {
		return newSize <= 1<<20
	})})
	defer state.Close()

	fmt.Println(state.Main().DoString(`return ("x"):rep(1e7)`))
	// Output: not enough memory
}

func ExampleState_Watch() {
	state := open(engine.Options{})
	defer state.Close()

	state.Watch(engine.OnError, func(e *engine.Event) {
		frame := e.CallInfo()
		fmt.Println("at", frame.Position(), "with", frame.Locals()[0].Name, "=", frame.Locals()[0].Value)
		for _, boundary := range e.Thread().ProtectedCalls() {
			fmt.Println("would be caught by", boundary.Kind)
		}
	})
	t := state.Main()
	if err := t.Load("pcall(function(n) return n // 0 end, 7)", "@divide.lua", "t"); err != nil {
		log.Fatal(err)
	}
	t.Call(0, 0)
	// Output:
	// at divide.lua:1 with n = 7
	// would be caught by pcall
	// would be caught by host call
}
