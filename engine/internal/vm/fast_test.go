package vm

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// One call makes Go keep the loop's state in memory. A call remains where the generator cannot expand
// a function and Go does not inline it: one from the standard library, say, or a copy of a large value.
func TestFastLoopCallsNothing(t *testing.T) {
	build := exec.Command("go", "build", "-gcflags=-S", "-o", filepath.Join(t.TempDir(), "vm.a"), ".")
	build.Env = append(os.Environ(), "GOFLAGS=")
	assembly, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, assembly)
	}
	code := regexp.MustCompile(`(?m)^\S+\.runExpanded STEXT.*\n(?:\t.*\n)+`).Find(assembly)
	if code == nil {
		t.Fatal("found no runExpanded")
	}
	for _, call := range regexp.MustCompile(`\((\S+)\)\tCALL\t(\S+)`).FindAllSubmatch(code, -1) {
		if !regexp.MustCompile(`^runtime\.(morestack|panic)`).Match(call[2]) {
			t.Errorf("%s calls %s", call[1], call[2])
		}
	}
}
