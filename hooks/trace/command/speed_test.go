package command_test

import (
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

// BenchmarkOverhead reports each verb's CPU time over that of the reference's plain run, on three programs of
// Are-We-Fast-Yet, whose benchmarks/Lua folder AWFY names. Each ratio is the median of adjacent pairs of runs.
//
//	AWFY=… go test -run '^$' -bench Overhead -benchtime 5x ./hooks/trace/command
func BenchmarkOverhead(b *testing.B) {
	folder := os.Getenv("AWFY")
	if folder == "" {
		b.Skip("needs AWFY")
	}
	reference, luadbg := testenv.NeedReference(b, "lua"), testenv.Binary(b)
	programs := [][]string{{"Richards", "1", "8"}, {"Json", "1", "25"}, {"NBody", "1", "250000"}}
	cpu := func(program string, args ...string) float64 {
		command := exec.Command(program, args...)
		command.Dir = folder
		if out, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v: %v\n%s", command, err, out)
		}
		return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	}

	for _, verb := range []struct {
		name string
		goal float64
	}{{"trace", 4}, {"cover", 2}, {"profile", 1.25}} {
		b.Run(verb.name, func(b *testing.B) {
			ratios := make([][]float64, len(programs))
			for b.Loop() {
				for i, program := range programs {
					args := append([]string{verb.name, "-o", os.DevNull, "harness.lua"}, program...)
					ratios[i] = append(ratios[i], cpu(luadbg, args...)/cpu(reference, args[3:]...))
				}
			}
			product := 1.0
			medians := map[string]float64{}
			for i, program := range programs {
				slices.Sort(ratios[i])
				median := ratios[i][len(ratios[i])/2]
				product *= median
				medians[program[0]] = median
				b.ReportMetric(median, "x-"+program[0])
			}
			mean := math.Pow(product, 1/float64(len(programs)))
			b.ReportMetric(mean, "x-geomean")
			b.ReportMetric(0, "ns/op")
			if mean > verb.goal {
				b.Errorf("%.2fx is over the goal of %gx: %v", mean, verb.goal, medians)
			}
		})
	}
}
