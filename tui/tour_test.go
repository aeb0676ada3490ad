package tui_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

// TestTheTour runs each "$ luadbg" of the manual's tour with the commands at its prompts, and expects the text around them.
// A last line of "…" stands for the rest.
func TestTheTour(t *testing.T) {
	page, err := os.ReadFile("../docs/tour.md")
	if err != nil {
		t.Fatal(err)
	}
	var console strings.Builder
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1) {
		console.WriteString(block[1])
	}
	runs := strings.Split(console.String(), "$ luadbg ")[1:]
	if len(runs) == 0 {
		t.Fatal("the tour runs nothing")
	}
	prompt := regexp.MustCompile(`(?m)^\(luadbg.*?\) (.*\n)`)
	for _, run := range runs {
		arguments, want, _ := strings.Cut(run, "\n")
		var typed strings.Builder
		for _, line := range prompt.FindAllStringSubmatch(want, -1) {
			typed.WriteString(line[1])
		}
		command := exec.CommandContext(t.Context(), testenv.Binary(t), strings.Fields(arguments)...)
		command.Env = append(os.Environ(), "GORACE="+testenv.RaceOptions(t))
		command.Dir = "../testscripts/samples"
		command.Stdin = strings.NewReader(typed.String())
		got, err := command.CombinedOutput()
		if start, cut := strings.CutSuffix(want, "…\n"); cut {
			want = start
			got = got[:min(len(start), len(got))]
		}
		if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
			t.Errorf("luadbg %s: %v (-tour +got):\n%s", arguments, err, diff)
		}
	}
}
