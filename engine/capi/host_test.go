//go:build cgo && linux

package capi_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestHostRunsTheSameOnTheDropIn(t *testing.T) {
	testenv.NeedFile(t, "/usr/include/lua5.4/lua.h", "liblua5.4-dev")
	host := compile(t, "host.c", "host", "-I/usr/include/lua5.4", "-pthread", "-llua5.4")
	library := goBuild(t, "libluadbg.so", nil, "-buildmode=c-shared", "../../cmd/libluadbg")

	runOn := func(vm string, env ...string) outcome {
		log := filepath.Join(t.TempDir(), "log")
		got := run(t, "", env, host, log)
		if written, _ := os.ReadFile(log); got.Stderr != vm+"\n" || string(written) != "unflushed" {
			t.Errorf("on %s, the host left %q in its file: %+v", vm, written, got)
		}
		got.Stderr = ""
		return got
	}
	want := runOn("stock")
	wantAll(t, want.Stdout, "own allocator 1, 0 bytes left", "status 4: not enough memory", "status 2: stopped", "Lua, then status 0: C")
	if diff := cmp.Diff(want, runOn("luadbg", "LD_PRELOAD="+library)); diff != "" {
		t.Errorf("-liblua +luadbg:\n%s", diff)
	}
}
