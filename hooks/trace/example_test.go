package trace_test

import (
	"log"
	"os"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/trace"
)

func Example() {
	state, err := engine.New(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer state.Close()

	tracer, err := trace.New(os.Stdout, trace.Options{NoTime: true})
	if err != nil {
		log.Fatal(err)
	}
	tracer.Attach(state, "")

	t := state.Main()
	err = t.Load("local function add(a, b) return a + b end\nlocal answer = add(20, 22)", "@sum.lua", "t")
	if err == nil {
		err = t.PCall(0, 0, 0)
	}
	if err != nil {
		log.Fatal(err)
	}
	if err := tracer.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// main chunk <sum.lua> {
	//   add(a=20, b=22) → 42  [sum.lua:2]
	// } main chunk
}
