// Package command runs a script under a tracer, a profiler or coverage, as the verbs of those names do.
// The script keeps its standard output and its exit code. Tables and complaints go to standard error.
package command

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/standalone"
	"github.com/luadbg/luadbg/hooks/trace"
)

// Trace runs a script and writes its trace to the named file, or to standard error if the name is empty.
// With summaryOnly there is no trace. An error means that the script was not started.
func Trace(config standalone.Config, path string, options trace.Options, summaryOnly bool) (exitCode int, err error) {
	if err := options.Validate(); err != nil {
		return 0, err
	}
	return run(config, path, func(out *output) (attach func(*engine.State), finish func(), err error) {
		tracer, finish, err := startTrace(out, options, summaryOnly)
		return func(s *engine.State) { tracer.Attach(s, "") }, finish, err
	})
}

func startTrace(out *output, options trace.Options, summaryOnly bool) (tracer *trace.Tracer, finish func(), err error) {
	options.OnFailure = out.check
	options.Interleave = out.isStandard()
	options.Color = term.IsTerminal(int(out.file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	var w io.Writer
	if !summaryOnly {
		w = out.file
	}
	tracer, err = trace.New(w, options)
	return tracer, func() {
		_ = tracer.Close() // OnFailure has been told
		if options.Summary {
			out.check(tracer.WriteSummary(os.Stderr))
		}
		if !summaryOnly && out.file == os.Stderr && options.Format != trace.Text {
			return // a remark would spoil the JSON
		}
		for _, pattern := range tracer.Unmatched() {
			fmt.Fprintf(os.Stderr, "luadbg: no function that was called matches %q\n", pattern)
		}
		if tracer.TooDeep() {
			fmt.Fprintf(os.Stderr, "luadbg: calls more than %d levels deep are left out, as Perfetto cannot show them\n", trace.MaxPerfettoDepth)
		}
	}, err
}

// Profile runs a script, writes its profile to the named file as pprof or as a flame graph, and prints the top functions.
func Profile(config standalone.Config, path string, options trace.ProfileOptions, flameGraph bool, top int) (exitCode int, err error) {
	profiler, err := trace.NewProfiler(options)
	if err != nil {
		return 0, err
	}
	return run(config, path, func(out *output) (attach func(*engine.State), finish func(), err error) {
		return func(s *engine.State) { profiler.Attach(s, "") }, func() {
			if profiler.Close(); flameGraph {
				out.check(profiler.WriteFlameGraph(out.file))
			} else {
				out.check(profiler.WritePprof(out.file))
			}
			if top > 0 {
				out.check(profiler.WriteTop(os.Stderr, top))
			}
		}, nil
	})
}

// Cover runs a script, writes its coverage to the named file and prints a table.
// The Lua files among or under sources count even if they are never loaded.
func Cover(config standalone.Config, path string, options trace.CoverageOptions, sources []string) (exitCode int, err error) {
	coverage := trace.NewCoverage(options)
	for _, source := range sources {
		skipped, err := coverage.AddSource(source)
		if err != nil {
			return 0, fmt.Errorf("cannot read the source: %w", err)
		}
		for _, err := range skipped {
			fmt.Fprintln(os.Stderr, "luadbg: left out of the coverage:", err)
		}
	}
	return run(config, path, func(out *output) (attach func(*engine.State), finish func(), err error) {
		return func(s *engine.State) { coverage.Attach(s) }, func() {
			report, err := coverage.Report()
			out.check(report.WriteLcov(out.file))
			out.check(report.WriteTable(os.Stderr))
			out.check(err)
			for _, pattern := range coverage.Unmatched() {
				fmt.Fprintf(os.Stderr, "luadbg: no file matches %q\n", pattern)
			}
		}, nil
	})
}

// run opens the output before the script starts, so that a bad name costs no run.
func run(config standalone.Config, path string, start func(*output) (attach func(*engine.State), finish func(), err error)) (int, error) {
	script, err := os.Stat(config.Script)
	if config.Script != "" && config.Script != "-" && err != nil {
		return standalone.Run(config), nil // which says so, and an earlier output is kept
	}
	out, err := openOutput(path, script)
	if err != nil {
		return 0, err
	}
	attach, finish, err := start(out)
	if err != nil {
		return 0, err
	}
	config.Attach = attach
	config.Finish = func() {
		if finish(); !out.isStandard() {
			out.check(out.file.Close())
		}
	}
	code := standalone.Run(config)
	if code == 0 && out.failed.Load() {
		code = 1
	}
	return code, nil
}

type output struct {
	file   *os.File
	failed atomic.Bool
}

// openOutput writes in place, so that pipes and devices work.
func openOutput(path string, script fs.FileInfo) (*output, error) {
	switch path {
	case "", "/dev/stderr":
		return &output{file: os.Stderr}, nil
	case "-", "/dev/stdout": // opened anew, a redirected one would be written over from its start
		return &output{file: os.Stdout}, nil
	}
	if existing, err := os.Stat(path); err == nil && script != nil && existing.Mode().IsRegular() && os.SameFile(existing, script) {
		return nil, fmt.Errorf("the output %s is the script itself", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write the output: %w", err)
	}
	return &output{file: file}, nil
}

func (o *output) isStandard() bool { return o.file == os.Stderr || o.file == os.Stdout }

// check reports the first failed write, and lets the script go on. If the reader has
// gone, it ends the process quietly, with the status that shells give to death by SIGPIPE.
func (o *output) check(err error) {
	switch {
	case errors.Is(err, syscall.EPIPE):
		os.Exit(128 + int(syscall.SIGPIPE))
	case err != nil && !o.failed.Swap(true):
		fmt.Fprintln(os.Stderr, "luadbg: the output is incomplete:", err)
	}
}
