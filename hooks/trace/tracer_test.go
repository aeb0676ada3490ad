package trace_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/trace"
)

const nested = `local function leaf(x) return (math.abs(x)) end
local function fail() error("no") end
local function inner(x) leaf(x) pcall(fail) end
local function outer() inner(-1) end
leaf(0) outer()`

func TestText(t *testing.T) {
	for _, c := range []struct {
		name, source string
		options      trace.Options
		want         string
	}{
		{"tail calls", "local function g(n) return n end\nlocal function f(n)\nreturn g(n + 1)\nend\nf(1)", trace.Options{}, `
main chunk <t.lua> {
  f(n=1) {  [t.lua:5]
  } tail call: g(n=2) → 2  [t.lua:3]
} main chunk`},
		{"message handler", "local function f(t) return t.x end\nlocal function h() return 1 end\nxpcall(f, h)", trace.Options{}, `
main chunk <t.lua> {
  xpcall(<function f>, <function h>) {  [t.lua:3]
    f(t=nil) {  [t.lua:3]
      ✗ error "t.lua:1: attempt to index a nil value (local 't')"  [t.lua:1]
      message handler: h() → 1  [t.lua:1]
    } f unwound
    ✓ caught by xpcall  [t.lua:3]
  } xpcall → false, 1
} main chunk`},
		{"coroutine", "local function f(a) coroutine.yield(a) error(2) end\nlocal w = coroutine.wrap(f)\nw(1)\nw()", trace.Options{NoNatives: true}, `
main chunk <t.lua> {
  » resume coroutine 2 (t.lua:2) with 1  [t.lua:3]
    f(a=1) {
      « yield 1  [t.lua:1]
  » resume coroutine 2 (t.lua:2)  [t.lua:4]
      ✗ error 2  [t.lua:1]
    } f unwound
  ✗ passed on by wrapped coroutine  [t.lua:4]
  ✗ error 2  [t.lua:4]
} main chunk unwound
✗ not caught: it reaches the host`},
		{"lines", "local function one() return 1 end\r\nlocal t = {}\r\nfor i = 1, 2 do\r\n\tlocal last = i * 5\r\nend\r\nt[1] = one()", trace.Options{Lines: true}, `
main chunk <t.lua> {
  t.lua:1 local function one() return 1 end  ⇒ one=<function one>
  t.lua:2 local t = {}  ⇒ t={}
  t.lua:3 for i = 1, 2 do  ⇒ i=1
  t.lua:4 local last = i * 5  ⇒ last=5
  t.lua:3 for i = 1, 2 do  ⇒ i=2
  t.lua:4 local last = i * 5  ⇒ last=10
  t.lua:3 for i = 1, 2 do
  t.lua:6 t[1] = one()
  one() {  [t.lua:6]
    t.lua:1 local function one() return 1 end
  } one → 1
  t.lua:6 …  ⇒ t={1}
} main chunk`},
		{"instructions", "local x = y", trace.Options{Instructions: true}, `
main chunk <t.lua> {
  t.lua:1 local x = y
    [2] GETTABUP 0 0 0 ; _ENV "y"
    [3] RETURN 1 1 1 ; 0 out
  t.lua:1 …  ⇒ x=nil
} main chunk`},
		{"include", nested, trace.Options{Include: []string{"le?f", "abs"}}, `
leaf(x=0) {  [t.lua:5]
  math.abs(0) → 0  [t.lua:1]
} leaf → 0
leaf(x=-1) {  [t.lua:3]
  math.abs(-1) → 1  [t.lua:1]
} leaf → 1`},
		{"exclude", nested, trace.Options{Exclude: []string{"leaf", "inner", "fail"}}, `
main chunk <t.lua> {
  outer()  [t.lua:5]
} main chunk`},
		{"under and depth", nested, trace.Options{Under: []string{"outer"}, Depth: 2}, `
outer() {  [t.lua:5]
  inner(x=-1)  [t.lua:4]
} outer`},
		{"errors only", nested, trace.Options{ErrorsOnly: true, NoNatives: true}, `
main chunk <t.lua> {
  outer() {  [t.lua:5]
    inner(x=-1) {  [t.lua:4]
      fail() {  [t.lua:3]
        ✗ error "t.lua:2: no"  [t.lua:2]
      } fail unwound
      ✓ caught by pcall  [t.lua:3]
    } inner
  } outer
} main chunk`},
		{"last ends at the crash", nested + "\nlocal function deep(n) return 1 + (n > 0 and deep(n - 1) or nil) end deep(9)", trace.Options{Last: 2}, `
                    deep(n=0) {  [t.lua:6]
                      ✗ error "t.lua:6: attempt to perform arithmetic on a nil value"  [t.lua:6]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.options.NoTime = true
			if diff := cmp.Diff(c.want[1:]+"\n", traceOf(t, c.source, c.options)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestValuesAreBoundedEscapedAndRunNoCode(t *testing.T) {
	for expression, want := range map[string]string{
		`1 << 62`: `4611686018427387904`, `-0.0`: `-0.0`, `1e100`: `1e+100`, `io.stdout`: `<FILE*>`, `print`: `<function print>`,
		`"q\"\\\n\0\27\xff é\u{202e}"`: `"q\"\\\n\x00\x1b\xff é\u{202e}"`,
		`("é"):rep(1e6)`:               `"` + strings.Repeat("é", 24) + `…" (2000000 bytes)`,
		`{1, {}, {2}, ["a b"] = true}`: `{1, {}, {…}, ["a b"]=true}`,
		`{nil, 2}`:                     `{[2]=2}`,
		`{("x"):rep(999):byte(1, -1)}`: `{120, 120, 120, 120, 120, 120, …}`,
		`setmetatable({n = 1}, {__name = "P\n", __tostring = error, __index = error, __pairs = error})`: `P\n{n=1}`,
	} {
		records := recordsOf(t, traceOf(t, "local function f(v) end f("+expression+")", trace.Options{Format: trace.JSONL, Include: []string{"f"}}))
		if len(records) != 2 || records[0].Values[0] != want {
			t.Errorf("%s gave %+v, want %s", expression, records, want)
		}
	}
	records := recordsOf(t, traceOf(t, "local _ = {('x'):rep(100):byte(1, -1)}", trace.Options{Format: trace.JSONL, Include: []string{"byte"}}))
	if r := records[1]; len(r.Values) != 16 || r.More != 84 {
		t.Errorf("100 results gave %+v", r)
	}
}

func TestJSONLFields(t *testing.T) {
	got := recordsOf(t, traceOf(t, "local function f(a, ...)\nerror(a)\nend\npcall(f, 1, 2)", trace.Options{Format: trace.JSONL, NoTime: true, Include: []string{"f"}}))
	want := []record{
		{Event: "call", State: 1, Thread: 1, Name: "f", Source: "t.lua", Line: 1, CallSource: "t.lua", CallLine: 4, Names: []string{"a"}, Values: []string{"1", "2"}},
		{Event: "error", State: 1, Thread: 1, Depth: 1, Name: "error", Source: "t.lua", Line: 2, Catcher: "pcall", Values: []string{"1"}},
		{Event: "unwind", State: 1, Thread: 1, Name: "f", Source: "t.lua", Line: 1, CallSource: "t.lua", CallLine: 4, Note: "error", Values: []string{"1"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPerfettoHasInstantsAndArrows(t *testing.T) {
	text := traceOf(t, "local co = coroutine.create(function() coroutine.yield() pcall(error) coroutine.yield() end)\ncoroutine.resume(co) coroutine.resume(co)", trace.Options{Format: trace.Perfetto})
	if phases := checkPerfetto(t, text); phases["s"] != 2 || phases["i"] != 3 || phases["M"] != 3 {
		t.Errorf("phases are %v", phases)
	}
	for _, want := range []string{`"args":{"name":"coroutine 2 (t.lua:1)"}`, `"name":"error","cat":"error","s":"t"`} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	checkPerfetto(t, traceOf(t, "", trace.Options{Format: trace.Perfetto, Include: []string{"nothing"}}))
}

func withSleep(s *engine.State) {
	s.Main().Register("sleep", func(t *engine.Thread) (int, error) {
		time.Sleep(time.Duration(t.CheckInteger(1)) * time.Millisecond)
		return 0, nil
	})
}

func TestMinDurationAndSummary(t *testing.T) {
	var out, summary bytes.Buffer
	tracer, err := trace.New(&out, trace.Options{MinDuration: 150 * time.Millisecond, NoTime: true})
	must(t, err)
	summing, err := trace.New(nil, trace.Options{Summary: true})
	must(t, err)
	s := newState(t)
	withSleep(s)
	tracer.Attach(s, "")
	summing.Attach(s, "")
	must(t, runAs(t, s, "t.lua", `local function slow(n) if n > 0 then slow(n - 1) else sleep(200) end end
		local function idle() coroutine.yield() end
		local w = coroutine.wrap(idle) w() slow(1) w()`))
	must(t, errors.Join(tracer.Close(), summing.Close(), summing.WriteSummary(&summary)))

	want := `main chunk <t.lua> {
  slow(n=1) {  [t.lua:3]
    slow(n=0) {  [t.lua:1]
      sleep(200)  [t.lua:1]
    } slow
  } slow
} main chunk
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
	row := func(name string) (calls string, total, self time.Duration) {
		m := regexp.MustCompile(`(\d+) +(\S+) +(\S+)  ` + name).FindStringSubmatch(summary.String())
		total, _ = time.ParseDuration(m[2])
		self, _ = time.ParseDuration(m[3])
		return m[1], total, self
	}
	_, all, _ := row("main chunk")
	_, _, slept := row("sleep")
	_, idle, _ := row("idle")
	if calls, total, self := row("slow"); calls != "2" || slept < 200*time.Millisecond || total < slept || total > all || self > slept/2 || idle > slept/2 {
		t.Errorf("recursion, callees or suspension are miscounted:\n%s", &summary)
	}
}

func TestAttachAndDetachAtStops(t *testing.T) {
	var out bytes.Buffer
	tracer, err := trace.New(&out, trace.Options{NoTime: true})
	must(t, err)
	s := newState(t)
	var attachment *trace.Attachment
	s.Watch(engine.OnLine, func(e *engine.Event) {
		switch e.CallInfo().Line() {
		case 2:
			attachment = tracer.Attach(s, "")
		case 5:
			attachment.Detach()
		}
	})
	must(t, runAs(t, s, "t.lua", "local function f(n) type(1)\ntype(2)\nend coroutine.wrap(f)(7)\ntype(3)\ntype(4)"))
	must(t, tracer.Close())
	want := `already running: main chunk <t.lua> {
  already running: wrapped coroutine() {  [t.lua:3]
    already running: f(n=7) {
      type(2) → "number"  [t.lua:2]
    } f
  } wrapped coroutine
  type(3) → "number"  [t.lua:4]
} main chunk unfinished: trace ended
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestStatesStayApart(t *testing.T) {
	for _, format := range []trace.Format{trace.Text, trace.JSONL, trace.Perfetto} {
		var out bytes.Buffer
		tracer, err := trace.New(&out, trace.Options{Format: format})
		must(t, err)
		var running sync.WaitGroup
		for i := range 3 {
			s := newState(t)
			tracer.Attach(s, fmt.Sprint("service ", i))
			running.Go(func() { _ = s.Main().DoString("for i = 1, 500 do coroutine.wrap(type)(i) end") })
		}
		running.Wait()
		must(t, tracer.Close())
		switch format {
		case trace.JSONL:
			checkBalance(t, recordsOf(t, out.String()), nil)
		case trace.Perfetto:
			checkPerfetto(t, out.String())
		default:
			if lines, named := strings.Count(out.String(), "\n"), strings.Count("\n"+out.String(), "\n[service "); lines != named {
				t.Errorf("%d of %d lines name their State", named, lines)
			}
		}
	}
}

func TestHostResumesAndCalls(t *testing.T) {
	var out bytes.Buffer
	tracer, err := trace.New(&out, trace.Options{Format: trace.JSONL})
	must(t, err)
	s := newState(t)
	tracer.Attach(s, "")
	co := s.Main().NewThread()
	must(t, co.Load("coroutine.yield() error('late')", "@co.lua", "t"))
	_, err = co.Resume(0)
	must(t, err)
	other := s.Main().NewThread()
	must(t, other.DoString("type(1)"))
	must(t, s.Main().DoString("type(2)"))
	_, err = co.Resume(0)
	if err == nil {
		t.Fatal("the coroutine did not fail")
	}
	must(t, tracer.Close())
	records := recordsOf(t, out.String())
	checkBalance(t, records, nil)
	var got []string
	for _, r := range records {
		got = append(got, fmt.Sprint(r.Thread, r.Event, r.Catcher))
	}
	want := "2resume 2call 2call 2yield 3call 3call 3return 3return 1call 1call 1return 1return 2resume 2return 2call 2errorhost 2unwind 2unwind"
	if strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}

func TestDeepRecursionStaysLinear(t *testing.T) {
	text := traceOf(t, "local function f(n) return 1 + (n < 6e4 and f(n + 1)) end pcall(f, 1)", trace.Options{NoTime: true})
	if lines := strings.Count(text, "\n"); lines < 100_000 || len(text) > 150*lines {
		t.Errorf("%d lines take %d bytes", lines, len(text))
	}
}

func TestMemoryDoesNotGrowWithTheRun(t *testing.T) {
	tracer, err := trace.New(io.Discard, trace.Options{Format: trace.Perfetto})
	must(t, err)
	s := newState(t)
	tracer.Attach(s, "")
	used := func() int64 {
		must(t, runAs(t, s, "t.lua", "for i = 1, 30000 do coroutine.wrap(coroutine.yield)() end"))
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	if first, second := used(), used(); second-first > 4<<20 {
		t.Errorf("abandoned coroutines keep %d bytes", second-first)
	}
	must(t, tracer.Close())
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestFailedWriteEndsTheTraceAndNotTheProgram(t *testing.T) {
	told := 0
	tracer, err := trace.New(fullDisk{}, trace.Options{OnFailure: func(error) { told++ }})
	must(t, err)
	s := newState(t)
	tracer.Attach(s, "")
	must(t, runAs(t, s, "t.lua", "for i = 1, 20000 do type(i) end"))
	if err := tracer.Close(); !errors.Is(err, io.ErrShortWrite) || told != 1 {
		t.Errorf("Close gave %v, after %d reports", err, told)
	}
}

func TestColorIsOnlyDecoration(t *testing.T) {
	plain, colored := traceOf(t, nested, trace.Options{NoTime: true, Lines: true}), traceOf(t, nested, trace.Options{NoTime: true, Lines: true, Color: true})
	if stripped := regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(colored, ""); colored == plain || stripped != plain {
		t.Errorf("with colour:\n%s\nwithout:\n%s", colored, plain)
	}
}

func TestPerfettoNestsNoDeeperThanItsImporterAllows(t *testing.T) {
	text := traceOf(t, `
local function bottom()
  coroutine.wrap(function() coroutine.yield() end)()
  pcall(error)
  return math.abs(1)
end
local function dive(n, last) if n == 0 then return last() end dive(n - 1, last) end
for n = 500, 515 do dive(n, bottom) end
pcall(dive, 600, error)
os.time()`, trace.Options{Format: trace.Perfetto, Lines: true})
	checkPerfetto(t, text)
	if !strings.Contains(text, "(deeper calls are left out)") || !strings.Contains(text, `"os.time"`) {
		t.Error("want a slice for the deep calls, and the calls after them")
	}
}
