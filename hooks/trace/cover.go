package trace

// This file gathers the counts of every file that is loaded.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// CoverageOptions choose the files, with patterns like those of Options. The zero value takes all.
type CoverageOptions struct {
	Include, Exclude []string
}

// Coverage counts the lines, functions and branches that run in the States that it is attached to, in all their
// coroutines. It takes the chunks that are named after a file which exists, and adds up all loads of one file.
type Coverage struct {
	include, exclude patterns
	folder           string // the working one at the start

	mu       sync.Mutex // guards the rest
	files    map[string]*fileCounts
	counting []*counting
	foldAt   int
	err      error
}

type fileCounts struct {
	path      string
	lines     map[int]int64
	functions map[functionKey]*functionCounts
}

// A functionKey identifies a function across the loads of its file.
type functionKey struct {
	line, nth int // the nth to start on its line
	size      int // differs if the file has changed
}

type functionCounts struct {
	name     string
	calls    int64
	branches []branchCounts
}

type branchCounts struct {
	line int
	ways [2]int64
}

// counting is one load of one function.
type counting struct {
	state    *engine.State
	counters *inspect.Counters
	entries  map[int]*uint64
	plan     plan
	file     *fileCounts
	function *functionCounts
	folded   []int64 // the figures that the file already has, in the order of fold
}

// NewCoverage returns a Coverage without files.
func NewCoverage(options CoverageOptions) *Coverage {
	folder, _ := os.Getwd() // without it, paths stay as they are
	if real, err := filepath.EvalSymlinks(folder); err == nil {
		folder = real
	}
	return &Coverage{include: compilePatterns(options.Include), exclude: compilePatterns(options.Exclude), folder: folder, files: map[string]*fileCounts{}}
}

// Attach starts to count in a State, also in functions that it has already loaded, and returns the function
// that detaches from it. A State has one Coverage at a time.
func (c *Coverage) Attach(s *engine.State) (detach func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	codes, nested := inspect.Codes(s), map[*inspect.Proto]bool{}
	for _, code := range codes {
		for _, child := range code.Proto().Protos {
			nested[child] = true
		}
	}
	for _, code := range codes {
		if !nested[code.Proto()] {
			c.count(s, code)
		}
	}
	watcher := s.Watch(engine.OnLoad, func(e *engine.Event) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.count(s, inspect.Loaded(e))
	})
	return func() {
		watcher.Remove()
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, n := range c.counting {
			if n.state == s {
				n.counters.Stop()
			}
		}
		c.retire(s)
	}
}

// count starts to count a function and those in it.
func (c *Coverage) count(s *engine.State, outer inspect.Code) {
	path, isFile := strings.CutPrefix(outer.Proto().Chunk.Name, "@")
	if !isFile || outer.Proto().Lines == nil {
		return
	}
	file := c.file(path)
	if file == nil {
		return
	}
	if len(c.counting) >= c.foldAt {
		c.retire(s)
		c.foldAt = 2*len(c.counting) + minSweep
	}
	starts := map[int]int{}
	for code := range outer.All() {
		n := &counting{state: s, entries: map[int]*uint64{}, plan: planOf(code.Proto()), file: file}
		n.function = file.declare(code.Proto(), n.plan, starts)
		wanted := make([]bool, len(code.Proto().Code))
		n.plan.terms(func(t term) { wanted[t.pc] = wanted[t.pc] || !t.entries })
		var err error
		if n.counters, err = code.Count(wanted); err != nil {
			c.err = cmp.Or(c.err, fmt.Errorf("cannot count in %s: %w", file.path, err))
			continue
		}
		n.plan.terms(func(t term) {
			if t.entries {
				n.entries[t.pc] = n.counters.CountEntries(t.pc)
			}
		})
		c.counting = append(c.counting, n)
	}
}

// file returns the counts of a file, or nil if it is not wanted. Paths under the working folder are relative to it.
func (c *Coverage) file(path string) *fileCounts {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(folder, filepath.Base(path))
	}
	if relative, err := filepath.Rel(c.folder, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	shown := printable(filepath.ToSlash(path), maxPath)
	if len(c.include) > 0 && !c.include.match("", shown) || c.exclude.match("", shown) {
		return nil
	}
	if strings.ContainsAny(path, "\r\n") {
		c.err = cmp.Or(c.err, fmt.Errorf("lcov cannot name %s, which has a line break", shown))
		return nil
	}
	if c.files[path] == nil {
		c.files[path] = &fileCounts{path, map[int]int64{}, map[functionKey]*functionCounts{}}
	}
	return c.files[path]
}

// declare enters a function and its lines at zero, unless they are known. Starts counts its chunk's functions by line.
func (f *fileCounts) declare(p *inspect.Proto, pl plan, starts map[int]int) *functionCounts {
	for line := range pl.lines {
		if line > 0 {
			f.lines[line] += 0
		}
	}
	key := functionKey{p.LineDefined, starts[p.LineDefined], len(p.Code)}
	starts[p.LineDefined]++
	if known := f.functions[key]; known != nil && len(known.branches) == len(pl.branches) {
		return known
	}
	counts := &functionCounts{name: p.Name}
	for _, b := range pl.branches {
		counts.branches = append(counts.branches, branchCounts{line: b.line})
	}
	f.functions[key] = counts
	return counts
}

// retire drops the counters of a State's functions that are gone, so that a program may load files without end.
func (c *Coverage) retire(s *engine.State) {
	c.counting = slices.DeleteFunc(c.counting, func(n *counting) bool {
		done := n.state == s && n.counters.Done()
		if done {
			n.fold()
		}
		return done
	})
}

// fold adds to the file what has been counted since the last time.
func (n *counting) fold() {
	counts := n.counters.Read()
	if n.folded == nil {
		n.folded = make([]int64, 2*len(counts))
	}
	news := make([]int64, len(n.folded)) // instructions, then entries
	for pc, count := range counts {
		news[pc] = int64(count) - n.folded[pc]
	}
	for pc, count := range n.entries {
		news[len(counts)+pc] = int64(*count) - n.folded[len(counts)+pc]
	}
	for i, added := range news {
		n.folded[i] += added
	}
	value := func(s sum) (total int64) {
		for _, t := range s {
			count := news[t.pc]
			if t.entries {
				count = news[len(counts)+t.pc]
			}
			if t.negative {
				count = -count
			}
			total += count
		}
		return total
	}
	n.function.calls += value(n.plan.calls)
	for line, s := range n.plan.lines {
		if line > 0 {
			n.file.lines[line] += value(s)
		}
	}
	for i, b := range n.plan.branches {
		n.function.branches[i].ways[0] += value(b.ways[0])
		n.function.branches[i].ways[1] += value(b.ways[1])
	}
}

// AddSource enters a Lua file, or every *.lua under a folder, so that those which are never loaded count as
// zero. Hidden folders are left out. Skipped has an error for each file that cannot be read or compiled.
func (c *Coverage) AddSource(path string) (skipped []error, err error) {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case path != root && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && (path == root || filepath.Ext(path) == ".lua"):
			err = c.addFile(path)
		}
		if err != nil {
			skipped = append(skipped, errors.New(printable(err.Error(), maxPath)))
		}
		return nil
	})
	return skipped, err
}

func (c *Coverage) addFile(path string) error {
	file := c.file(path)
	if file == nil {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text := strings.TrimPrefix(string(content), "\uFEFF")
	if strings.HasPrefix(text, "#") {
		_, text, _ = strings.Cut(text, "\n")
		text = "\n" + text
	}
	main, err := inspect.Compile(text, "@"+path)
	if err != nil {
		return err
	}
	starts := map[int]int{}
	var declare func(p *inspect.Proto)
	declare = func(p *inspect.Proto) {
		file.declare(p, planOf(p), starts)
		for _, child := range p.Protos {
			declare(child)
		}
	}
	declare(main)
	return nil
}
