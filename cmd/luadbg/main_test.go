package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/luadbg/luadbg/hooks/standalone"
)

func TestEveryVerbHasExamples(t *testing.T) {
	for _, verb := range newRootCommand().Commands() {
		if !strings.Contains(verb.Example, "luadbg "+verb.Name()) {
			t.Errorf("%s has no example", verb.Name())
		}
	}
}

func TestCompletion(t *testing.T) {
	// The last line is cobra's directive: 0 lets the shell offer files, and 4 does not.
	for line, want := range map[string]string{"tr": "trace\n:0\n", "main.l": ":0\n", "run --max": "--max-memory\n:4\n", "run m": ":0\n"} {
		root := newRootCommand()
		args := strings.Fields("__completeNoDesc " + line)
		var out strings.Builder
		root.SetOut(&out)
		root.SetErr(new(strings.Builder))
		root.SetArgs(withDefaultVerb(root, args))
		if err := root.Execute(); err != nil || out.String() != want {
			t.Errorf("%q gave %q, %v; want %q", line, &out, err, want)
		}
	}
}

func TestAVerbWinsOverAFileOfItsName(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, want := range map[string]string{"run": "run", "help": "help", "completion": "completion", "script": "debug"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := withDefaultVerb(newRootCommand(), []string{name})[0]; got != want {
			t.Errorf("%s gave the verb %s, want %s", name, got, want)
		}
	}
}

// A release takes its number from the extension.
func TestTheExtensionHasTheSameVersion(t *testing.T) {
	var extension struct{ Version string }
	content, err := os.ReadFile("../../dap/vscode/package.json")
	if err != nil || json.Unmarshal(content, &extension) != nil || extension.Version != standalone.Version {
		t.Errorf("got %q, %v; want %q", extension.Version, err, standalone.Version)
	}
}
