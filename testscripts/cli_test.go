package testscripts_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

// TestCommandLine runs the scenarios in cli, with luadbg on PATH and its path in $LUADBG.
func TestCommandLine(t *testing.T) {
	binary := testenv.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir: "cli",
		Setup: func(env *testscript.Env) error {
			env.Setenv("LUADBG", binary)
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			return nil
		},
	})
}
