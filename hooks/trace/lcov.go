package trace

// This file reports coverage, in lcov's format and as a table.

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Report is the coverage of each file, in order of path.
type Report []FileReport

// A FileReport is the coverage of one file. Its lists are in order of line.
type FileReport struct {
	Path      string
	Lines     []LineCount
	Functions []FunctionCount // without the main chunk
	Branches  []BranchCount
}

// A LineCount says how often a line hook would have been called for a line that has code.
type LineCount struct {
	Line  int
	Count int64
}

// A FunctionCount says how often a function was called. Its name is unique in its file.
type FunctionCount struct {
	Name string
	LineCount
}

// A BranchCount says how often a condition went each of its two ways, or a for loop ran its body and ended.
type BranchCount struct {
	Line int
	Ways [2]int64
}

// Report returns the counts so far, and an error if some code could not be counted.
// Each attached State must stand still, be blocked in a native, or be closed.
func (c *Coverage) Report() (Report, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, n := range c.counting {
		n.fold()
	}
	var report Report
	for _, path := range slices.Sorted(maps.Keys(c.files)) {
		if file := c.files[path]; len(file.lines) > 0 {
			report = append(report, file.report())
		}
	}
	return report, c.err
}

// A count is below zero only if the program stopped between a jump and its target.
func (f *fileCounts) report() FileReport {
	r := FileReport{Path: f.path}
	for _, line := range slices.Sorted(maps.Keys(f.lines)) {
		r.Lines = append(r.Lines, LineCount{line, max(f.lines[line], 0)})
	}
	taken := map[string]bool{}
	for _, key := range slices.SortedFunc(maps.Keys(f.functions), func(a, b functionKey) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.nth, b.nth), cmp.Compare(a.size, b.size))
	}) {
		fn := f.functions[key]
		for _, b := range fn.branches {
			r.Branches = append(r.Branches, BranchCount{b.line, [2]int64{max(b.ways[0], 0), max(b.ways[1], 0)}})
		}
		if key.line == 0 {
			continue
		}
		name := strings.ReplaceAll(printable(fn.name, maxName), ",", ";")
		if name == "" || taken[name] {
			name = cmp.Or(name, "function") + "@" + strconv.Itoa(key.line)
		}
		for base, n := name, 2; taken[name]; n++ {
			name = base + "." + strconv.Itoa(n)
		}
		taken[name] = true
		r.Functions = append(r.Functions, FunctionCount{name, LineCount{key.line, max(fn.calls, 0)}})
	}
	slices.SortStableFunc(r.Branches, func(a, b BranchCount) int { return cmp.Compare(a.Line, b.Line) })
	return r
}

type ratio struct{ hit, found int }

func (r *ratio) add(count int64) {
	if r.found++; count > 0 {
		r.hit++
	}
}

// String rounds down, so that only full coverage reads as 100%.
func (r ratio) String() string {
	if r.found == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d %5.1f%%", r.hit, r.found, float64(1000*r.hit/r.found)/10)
}

type ratios struct{ lines, functions, branches ratio }

func (r *ratios) add(f FileReport) {
	for _, line := range f.Lines {
		r.lines.add(line.Count)
	}
	for _, fn := range f.Functions {
		r.functions.add(fn.Count)
	}
	for _, b := range f.Branches {
		r.branches.add(b.Ways[0])
		r.branches.add(b.Ways[1])
	}
}

// WriteLcov writes a tracefile for genhtml and coverage services.
func (r Report) WriteLcov(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, f := range r {
		var sums ratios
		sums.add(f)
		fmt.Fprintf(out, "TN:\nSF:%s\n", f.Path)
		for _, fn := range f.Functions {
			fmt.Fprintf(out, "FN:%d,%s\n", fn.Line, fn.Name)
		}
		for _, fn := range f.Functions {
			fmt.Fprintf(out, "FNDA:%d,%s\n", fn.Count, fn.Name)
		}
		fmt.Fprintf(out, "FNF:%d\nFNH:%d\n", sums.functions.found, sums.functions.hit)
		block := 0
		for i, b := range f.Branches {
			if block++; i == 0 || f.Branches[i-1].Line != b.Line {
				block = 0
			}
			for way, count := range b.Ways {
				taken := strconv.FormatInt(count, 10)
				if b.Ways == [2]int64{} {
					taken = "-" // never reached
				}
				fmt.Fprintf(out, "BRDA:%d,%d,%d,%s\n", b.Line, block, way, taken)
			}
		}
		fmt.Fprintf(out, "BRF:%d\nBRH:%d\n", sums.branches.found, sums.branches.hit)
		for _, line := range f.Lines {
			fmt.Fprintf(out, "DA:%d,%d\n", line.Line, line.Count)
		}
		fmt.Fprintf(out, "LF:%d\nLH:%d\nend_of_record\n", sums.lines.found, sums.lines.hit)
	}
	return out.Flush()
}

// WriteTable writes a row for each file, and one for all of them.
func (r Report) WriteTable(w io.Writer) error {
	const row = "%18s %16s %18s  %s\n"
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, row, "lines", "functions", "branches", "file")
	var all ratios
	for _, f := range r {
		var own ratios
		own.add(f)
		all.add(f)
		fmt.Fprintf(out, row, own.lines, own.functions, own.branches, printable(f.Path, maxPath))
	}
	fmt.Fprintf(out, row, all.lines, all.functions, all.branches, "total")
	return out.Flush()
}
