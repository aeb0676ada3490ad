//go:build cgo && linux

package main

// This file tests C++ hosts, and hosts that are linked to the library.

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestACppHostRunsAsOnLibluaForCpp(t *testing.T) {
	t.Parallel()
	host := build(t, "c++", "engine.cpp", "-O2", "-llua5.4-c++")
	want := sameAsStock(t, host)
	daptest.WantAll(t, want.Stdout, "handler\n~locked, with 1 in flight", "references left\tnil", "status -1", "the host caught")

	linked := build(t, "c++", "engine.cpp", testenv.StaticLibrary(t), "-static-libstdc++", "-static-libgcc")
	if diff := cmp.Diff(want, run(t, inTestdata(linked), "")); diff != "" {
		t.Errorf("-liblua +libluadbg.a:\n%s", diff)
	}
	if got := luadbg(t, "trace", "--lines", "-o", os.DevNull, "--host", host); got != want {
		t.Errorf("-liblua +traced:\n%s", cmp.Diff(want, got))
	}
	if got := run(t, inTestdata(linked, "destructor.lua"), "", "LUADBG_UNWIND=0"); !strings.HasPrefix(got.Stdout, "false\tattempt to index") {
		t.Errorf("without unwinding: %+v", got)
	}
}

func TestACppHostOfALuaForCKeepsItsLongJumps(t *testing.T) {
	t.Parallel()
	want := sameAsStock(t, build(t, "c++", "engine.cpp", "-llua5.4"), "destructor.lua")
	daptest.WantAll(t, want.Stdout, "translated", "the host caught")
	if strings.Contains(want.Stdout, "~field") {
		t.Errorf("an error has run a destructor:\n%s", want.Stdout)
	}
}

func TestTheHandlerChainShowsCppFrames(t *testing.T) {
	t.Parallel()
	host := build(t, "c++", "engine.cpp", "-llua5.4-c++")
	s := launch(t, testenv.Library(t), "unwind.lua", args{"host": host, "args": []string{"unwind.lua"}})
	s.Catch("caught", "uncaught")
	s.Run()
	s.WantStop("exception", "error")
	daptest.WantAll(t, s.Console(":handlers"), "C++ frames of locked", "C++ frames of each", "run their destructors", "pcall")

	stop := s.Go("continue", "exception", "caught")
	daptest.WantAll(t, stop.Text+s.Console(":handlers"), "C++ exception Collision: two bodies in one place", "pcall")
	s.Go("continue", "exception", "passing")
	daptest.WantAll(t, s.Console(":handlers"), "throws the C++ exception on")

	s.Catch()
	s.Break("error")
	s.Go("reverseContinue", "breakpoint", "error") // and forwards again, over both kinds of unwinding
	s.Break("passing")
	s.Go("continue", "breakpoint", "passing")
	s.SetBreakpoints(s.Place("passing").Path)
	s.Continue()
	s.AwaitOutput("the host caught: two bodies")
}

// The whole host is made a shared library here, which the program finds its main in.
func TestALibraryThatHoldsTheStaticOneRunsBesideThePreloadedOne(t *testing.T) {
	t.Parallel()
	library := build(t, "cc", "process.c", "-shared", "-fPIC", testenv.StaticLibrary(t))
	host := filepath.Join(t.TempDir(), "host")
	if got := run(t, exec.Command("cc", "-o", host, library), ""); got.Code != 0 {
		t.Fatal(got.Stderr)
	}
	got := luadbg(t, "trace", "--host", host, "all", "lua")
	daptest.WantAll(t, got.Stdout+got.Stderr, "3 tasks", traced)
}

// manualsBlock returns the manual's example in a language.
func manualsBlock(t *testing.T, language string) string {
	t.Helper()
	manual, _ := os.ReadFile("../../docs/hosts.md")
	found := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(manual)
	if found == nil {
		t.Fatalf("the manual has no %s", language)
	}
	return string(found[1])
}

func TestRelinkAStaticHostAsTheManualSays(t *testing.T) {
	t.Parallel()
	static := build(t, "cc", "process.c", "-l:liblua5.4.a", "-lm", "-s")
	daptest.WantAll(t, luadbg(t, "trace", "--host", static, "lua").Stderr, "linked in statically", "libluadbg.a", "docs/hosts.md")

	source, _ := os.ReadFile("testdata/process.c")
	for _, library := range []string{testenv.StaticLibrary(t), testenv.Library(t)} {
		for tool, file := range map[string]string{"make": "Makefile", "cmake": "CMakeLists.txt"} {
			folder := t.TempDir()
			write(t, folder, "server.c", string(source))
			write(t, folder, file, strings.ReplaceAll(manualsBlock(t, tool), "/opt/luadbg/libluadbg.a", library))
			testenv.NeedProgram(t, tool)
			building := exec.Command("sh", "-c", "if [ -f CMakeLists.txt ]; then cmake .; fi && make")
			building.Dir = folder
			if got := run(t, building, "", "CPATH=/usr/include/lua5.4"); got.Code != 0 {
				t.Fatalf("%s with %s: %+v", tool, library, got)
			}
			// It needs no other copy of the library, and starts as late as a preloaded one.
			got := run(t, inTestdata(testenv.Binary(t), "trace", "--host", filepath.Join(folder, "server"), "all", "daemon", "lua"), "", "LUADBG_LIBRARY=/none")
			daptest.WantAll(t, got.Stdout+got.Stderr, "3 tasks", traced)
		}
	}
}
