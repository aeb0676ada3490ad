package engine_test

import (
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/luadbg/luadbg/engine"
)

type budget struct{ size, limit, peak int64 }

func (b *budget) Resize(oldSize, newSize int64) bool {
	if newSize > oldSize && newSize > b.limit {
		return false
	}
	b.size += newSize - oldSize
	b.peak = max(b.peak, b.size)
	return true
}

func TestAllocatorSeesGrowthAndShrinkingAndMayRefuse(t *testing.T) {
	policy := &budget{limit: 4 << 20}
	l := newThread(t, engine.Options{Allocator: policy})
	expect(t, l.State().Allocator(), engine.Allocator(policy))
	expect(t, run(t, l, "return pcall(string.rep, 'x', 8 << 20)"), "false not enough memory")

	// Live data near the limit leaves no room for the usual pause, so a refusal must bring a collection.
	run(t, l, "big = ('x'):rep(3 << 20) for i = 1, 2000 do local _ = ('y'):rep(2000) .. i end")
	expect(t, policy.peak > 3<<20 && policy.peak <= policy.limit, true)
	run(t, l, "big = nil collectgarbage()")
	expect(t, policy.size < 1<<20, true)

	roomy := &budget{size: policy.size, limit: 64 << 20}
	l.State().SetAllocator(roomy)
	expect(t, run(t, l, "return #('x'):rep(8 << 20)"), "8388608")
	l.State().Close()
	expect(t, roomy.size, 0)
}

func TestStateSurvivesARefusalAtAnyPoint(t *testing.T) {
	const source = `
		local t = {}
		for i = 1, 300 do
			local guard <close> = setmetatable({}, {__close = function() t[#t + 1] = ("c"):rep(i) end, __gc = function() end})
			t["key" .. i] = coroutine.wrap(function(...) coroutine.yield(load("return " .. i), {...}) end)(table.unpack(t))
		end`
	failures := 0
	for extra := int64(0); extra < 400<<10; extra += 16 << 10 {
		policy := &budget{limit: 1 << 30}
		l := newThread(t, engine.Options{Allocator: policy})
		if err := l.Load(source, "=s", ""); err != nil {
			t.Fatal(err)
		}
		policy.limit = policy.size + extra
		if err := l.PCall(0, 0, 0); err != nil {
			failures++
			expect(t, failure(t, err).Status, engine.StatusMemoryError)
		}
		policy.limit = 1 << 30
		expect(t, run(t, l, "collectgarbage() return ('ok'):upper()"), "OK")
	}
	expect(t, failures > 3, true)
}

func TestNewReportsARefusal(t *testing.T) {
	policy := &budget{limit: 16 << 10}
	if _, err := engine.New(engine.Options{Allocator: policy}); err == nil || policy.size != 0 {
		t.Errorf("got %v with %d bytes still granted", err, policy.size)
	}
}

func TestMemoryStatsCountReachableObjects(t *testing.T) {
	l := newThread(t, engine.Options{})
	before := l.State().MemoryStats()
	run(t, l, "keep = {} for i = 1, 500 do keep[i] = {} local garbage = {} end big = ('x'):rep(100000)")
	after := l.State().MemoryStats()
	expect(t, after.ByType[engine.TypeTable].Count-before.ByType[engine.TypeTable].Count, 501)
	expect(t, after.ByType[engine.TypeString].Bytes-before.ByType[engine.TypeString].Bytes >= 100000, true)
	large := after.BySizeClass[len(after.BySizeClass)-1]
	expect(t, [2]int64{int64(large.BlockSize), large.Count}, [2]int64{0, 1})
}

func TestCollectorReleasesGoValuesAndExpiresHandles(t *testing.T) {
	l := newThread(t, engine.Options{})
	payload := new([64]int)
	reference := weak.Make(payload)
	l.PushUserdata(engine.Userdata{Value: payload})
	view, co := l.Value(-1), l.NewThread()
	l.Pop(2)
	l.State().Collect()
	runtime.GC()
	expect(t, reference.Value(), nil)
	expect(t, view.Type(), engine.TypeNone)
	expect(t, co.Alive(), false)
	defer func() { expect(t, recover() != nil, true) }()
	co.PushNil()
}

func TestThousandsOfStates(t *testing.T) {
	for range 5000 {
		state, err := engine.New(engine.Options{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(state.Close)
	}
}

func TestAStepFreesNewGarbageAndIncrementalStepsAddUpToACycle(t *testing.T) {
	s, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	settings := s.Collector()
	settings.Stopped = true
	s.SetCollector(settings)
	const size = 10 << 10
	l := s.Main()
	l.PushString(strings.Repeat("o", size))
	s.Collect()
	withOld := s.MemoryInUse()
	l.PushString(strings.Repeat("n", size))
	l.Pop(2)
	expect(t, s.CollectStep(0), false)
	expect(t, s.MemoryInUse(), withOld)
	for steps := 0; !s.CollectStep(0); steps++ {
		if steps == 1000 {
			t.Fatal("no cycle has ended")
		}
	}
	expect(t, s.MemoryInUse() <= withOld-size, true)
}
