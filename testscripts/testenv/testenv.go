// Package testenv finds what tests need beyond Go and a C compiler.
// When something is missing the test is skipped, except in CI, where it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Missing ends a test that cannot run on this machine.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// NeedProgram returns the path of a program on PATH.
func NeedProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs %s on PATH", name)
	}
	return path
}

// NeedFile returns path, which the named Debian package installs.
func NeedFile(t testing.TB, path, debianPackage string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, "needs %s, from Debian's %s", path, debianPackage)
	}
	return path
}

// NeedReference returns the path of Lua 5.4.8's "lua" or "luac": the one in
// the folder that LUA_REFERENCE names, or else the one on PATH.
func NeedReference(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(filepath.Join(os.Getenv("LUA_REFERENCE"), program))
	if err == nil {
		if out, err := exec.Command(path, "-v").Output(); err == nil && strings.HasPrefix(string(out), "Lua 5.4.8") {
			return path
		}
	}
	Missing(t, "needs Lua 5.4.8's %s on PATH or in the folder LUA_REFERENCE", program)
	return ""
}
