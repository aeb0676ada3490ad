package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// This file extends the race detector to the processes that a test starts.

// RaceOptions returns a value of GORACE with which a data race in a child process fails the test.
// It also spares that process the second for which the detector would wait at its exit.
func RaceOptions(t testing.TB) string {
	reports := filepath.Join(t.TempDir(), "race")
	t.Cleanup(func() {
		paths, _ := filepath.Glob(reports + ".*")
		for _, path := range paths {
			report, _ := os.ReadFile(path)
			t.Errorf("%s", report)
		}
	})
	return `atexit_sleep_ms=0 log_path="` + reports + `"`
}
