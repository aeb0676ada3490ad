package tui_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

// TestLinePrompt runs the scripted sessions in testdata.
func TestLinePrompt(t *testing.T) {
	binary := testenv.Binary(t)
	race := testenv.RaceOptions(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			env.Setenv("GORACE", race)
			return nil
		},
	})
}
