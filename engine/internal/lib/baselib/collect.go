package baselib

// This file is collectgarbage.

import (
	"math"

	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

func collectGarbage(n *vm.Native) vm.Result {
	const collected, finishedCycle, stepped = 1, 2, 3
	switch n.Step() {
	case collected:
		return n.ReturnOne(heap.Int(0))
	case finishedCycle, stepped:
		return n.ReturnOne(heap.Bool(n.Step() == finishedCycle))
	}
	option := n.CheckOption(1, "collect", "collect", "count", "step", "stop", "restart", "isrunning",
		"setpause", "setstepmul", "incremental", "generational")
	root := n.Heap().Root()
	c := &root.Collector
	if c.Finalizing {
		return n.ReturnOne(heap.Value{})
	}
	parameter := func(i int) int { return int(int32(n.OptInt(i, 0))) }
	var previous int32
	switch option {
	case "collect":
		return n.Collect(heap.Full, collected)
	case "count":
		return n.ReturnOne(heap.Float(float64(root.Used) / 1024))
	case "step":
		return n.CollectStep(int(min(n.OptInt(2, 0), math.MaxInt32)), finishedCycle, stepped)
	case "stop", "restart":
		c.Stopped = option == "stop"
	case "isrunning":
		return n.ReturnOne(heap.Bool(!c.Stopped))
	case "setpause":
		previous = c.Pause
		c.Pause = heap.Percentage(parameter(2))
	case "setstepmul":
		previous = c.StepMul
		c.StepMul = heap.Percentage(parameter(2))
	default:
		was := "incremental"
		if c.Generational {
			was = "generational"
		}
		if option == "generational" {
			c.SetGenerational(parameter(2), parameter(3))
		} else {
			c.SetIncremental(parameter(2), parameter(3), parameter(4))
		}
		return n.ReturnString(was)
	}
	return n.ReturnOne(heap.Int(int64(previous)))
}
