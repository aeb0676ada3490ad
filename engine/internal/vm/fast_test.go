package vm

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// One call makes Go keep the loop's state in memory. Calls appear when a helper grows too costly to be
// inlined, and when the loop grows so big that Go inlines almost nothing into it.
func TestFastLoopCallsNothing(t *testing.T) {
	build := exec.Command("go", "build", "-gcflags=-S", "-o", filepath.Join(t.TempDir(), "vm.a"), ".")
	build.Env = append(os.Environ(), "GOFLAGS=")
	assembly, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, assembly)
	}
	copies := regexp.MustCompile(`(?m)^\S+\.fast\[go\.shape\S+ STEXT.*\n(?:\t.*\n)+`).FindAll(assembly, -1)
	if len(copies) != 2 {
		t.Fatalf("found %d copies of the fast loop, want 2", len(copies))
	}
	for _, code := range copies {
		for _, call := range regexp.MustCompile(`\((\S+)\)\tCALL\t(\S+)`).FindAllSubmatch(code, -1) {
			if !regexp.MustCompile(`^runtime\.(morestack|panic)`).Match(call[2]) {
				t.Errorf("%s calls %s", call[1], call[2])
			}
		}
	}
}
