package trace_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/trace"
)

// compareWithHooks runs a file at full speed under Coverage, and again one instruction at a time under a watcher.
func compareWithHooks(t tester, path, source string) {
	t.Helper()
	start := func() *engine.State {
		s := newState(t)
		s.Main().Register("toggle", func(*engine.Thread) (int, error) { return 0, nil })
		return s
	}
	coverage, s := trace.NewCoverage(trace.CoverageOptions{}), start()
	coverage.Attach(s)
	_ = runAs(t, s, path, source)
	report, err := coverage.Report()
	must(t, err)
	lines, calls := map[int]int64{}, map[int]int64{}
	for _, line := range report[0].Lines {
		if line.Count > 0 {
			lines[line.Line] = line.Count
		}
	}
	for _, f := range report[0].Functions {
		if f.Count > 0 {
			calls[f.Line] += f.Count
		}
	}

	wantLines, wantCalls := map[int]int64{}, map[int]int64{}
	s = start()
	watcher := s.Watch(engine.OnLine|engine.OnCall, func(e *engine.Event) {
		switch f := e.CallInfo().Function().Function(); {
		case f.Source != "@"+path:
		case e.Mask() == engine.OnLine:
			wantLines[e.CallInfo().Line()]++
		case f.LineDefined > 0:
			wantCalls[f.LineDefined]++
		}
	})
	_ = runAs(t, s, path, source)
	watcher.Remove()
	if diff := cmp.Diff(wantLines, lines) + cmp.Diff(wantCalls, calls); diff != "" {
		t.Fatalf("%s: -hooks +coverage:\n%s", path, diff)
	}
}

func TestCountsAreThoseOfHooksInRandomPrograms(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.lua")
	must(t, os.WriteFile(path, nil, 0o600))
	rapid.Check(t, func(t *rapid.T) { compareWithHooks(t, path, program.Draw(t, "program")) })
}

func TestCountsAreThoseOfHooksInLanguageTests(t *testing.T) {
	for _, name := range []string{"lang/control", "lang/closing", "lang/metamethods", "cases/goto_closures_in_loops", "cases/coroutine_close"} {
		path := "../../testscripts/" + name + ".lua"
		source, err := os.ReadFile(path)
		must(t, err)
		compareWithHooks(t, path, string(source))
	}
}

func TestTailCallOfNativeDoesNotReturnThroughItsLastLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.lua")
	must(t, os.WriteFile(path, nil, 0o600))
	coverage, s := trace.NewCoverage(trace.CoverageOptions{}), newState(t)
	coverage.Attach(s)
	must(t, runAs(t, s, path, "local function f(g) return g(\n1\n) end\nf(type) f(function() end)"))
	report, err := coverage.Report()
	must(t, err)
	// As Lua 5.4.8's line hook counts them.
	if diff := cmp.Diff([]trace.LineCount{{1, 4}, {3, 3}, {4, 2}}, report[0].Lines); diff != "" {
		t.Error(diff)
	}
}

func TestLcov(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(
		os.MkdirAll("src/.hidden", 0o700),
		os.WriteFile("src/sign.lua", []byte("local function sign(n)\n  if n < 0 then\n    return -1\n  end\n  return 1\nend\nfor i = 1, 3 do sign(i) end\n"), 0o600),
		os.WriteFile("src/unused.lua", []byte("\uFEFF#!/usr/bin/lua\r\nreturn function(a) return a or 1 end, function() end\r\n"), 0o600),
		os.WriteFile("src/broken.lua", []byte("x ="), 0o600),
		os.WriteFile("src/.hidden/a.lua", []byte("x = 1"), 0o600),
	))
	coverage := trace.NewCoverage(trace.CoverageOptions{})
	if skipped, err := coverage.AddSource("src"); err != nil || len(skipped) != 1 || !strings.Contains(skipped[0].Error(), "broken.lua:1:") {
		t.Fatalf("AddSource gave %v, %v", skipped, err)
	}
	s := newState(t)
	detach := coverage.Attach(s)
	must(t, runAs(t, s, "absent.lua", "for i = 1, 50 do dofile('src/sign.lua') coroutine.wrap(loadfile('./src/../src/sign.lua'))() collectgarbage() end"))
	_, err := coverage.Report() // reading twice must not count twice
	must(t, err)
	detach()
	must(t, runAs(t, s, "absent.lua", "dofile('src/sign.lua')"))

	report, err := coverage.Report()
	var out strings.Builder
	must(t, errors.Join(err, report.WriteLcov(&out)))
	want := `TN: SF:src/sign.lua FN:1,sign FNDA:300,sign FNF:1 FNH:1
		BRDA:2,0,0,0 BRDA:2,0,1,300 BRDA:7,0,0,300 BRDA:7,0,1,100 BRF:4 BRH:3
		DA:2,300 DA:3,0 DA:5,300 DA:6,100 DA:7,300 LF:5 LH:4 end_of_record
		TN: SF:src/unused.lua FN:2,function@2 FN:2,function@2.2 FNDA:0,function@2 FNDA:0,function@2.2 FNF:2 FNH:0
		BRDA:2,0,0,- BRDA:2,0,1,- BRF:2 BRH:0 DA:2,0 LF:1 LH:0 end_of_record`
	if diff := cmp.Diff(strings.Fields(want), strings.Fields(filepath.ToSlash(out.String()))); diff != "" {
		t.Error(diff)
	}
}
