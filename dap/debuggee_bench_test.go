//go:build linux

package dap_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/luadbg/luadbg/dap"
	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/stdlib"
)

func residentBytes(b *testing.B) float64 {
	debug.FreeOSMemory()
	var size, resident int
	content, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(content), &size, &resident); err != nil {
		b.Fatal(err)
	}
	return float64(resident * os.Getpagesize())
}

// BenchmarkIdleStates measures what each of 1,000 States with all libraries and a script adds to the process's resident
// memory: while listening, with a debugger attached, and once each has run and so has a history. The goal is 200 KB.
func BenchmarkIdleStates(b *testing.B) {
	const count = 1000
	for b.Loop() {
		s := daptest.New(b)
		debuggee, err := dap.Listen(filepath.Join(s.Dir, "s"))
		s.Check(err)
		s.Initialize()
		before := residentBytes(b)
		report := func(unit string) { b.ReportMetric((residentBytes(b)-before)/count/1000, unit) }

		states := make([]*engine.State, count)
		for i := range states {
			states[i], err = engine.New(engine.Options{})
			s.Check(err)
			debuggee.Add(states[i], fmt.Sprint("agent ", i))
			s.Check(stdlib.Open(states[i].Main(), stdlib.Options{}))
			s.Check(states[i].Main().DoString(workerScript))
		}
		report("KB/listening")

		s.Attach(debuggee.Address(), "")
		s.Run()
		daptest.WantAll(b, s.Command(":states agent 999"), "idle")
		report("KB/attached")

		for _, state := range states {
			s.Check(state.Main().DoString(`host = tostring serve "request"`))
		}
		report("KB/recorded")
		for _, state := range states {
			state.Close()
		}
		s.Check(debuggee.Close())
	}
}
