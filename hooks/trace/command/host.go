package command

// This file traces a C host. TraceHost starts it, and ServeTraceJob is the drop-in library's side.

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/capi"
	"github.com/luadbg/luadbg/hooks/host"
	"github.com/luadbg/luadbg/hooks/host/preload"
	"github.com/luadbg/luadbg/hooks/trace"
)

// The files of a job's folder.
const (
	jobName    = "trace.json"
	usedName   = "used"   // the host has created a State
	failedName = "failed" // the output is incomplete
)

type traceJob struct {
	Path        string
	Options     trace.Options
	SummaryOnly bool
}

// TraceHost is Trace for a command that is linked to a shared Lua.
func TraceHost(command []string, path string, options trace.Options, summaryOnly bool) (exitCode int, err error) {
	child := exec.Command(command[0], command[1:]...)
	if err := errors.Join(options.Validate(), child.Err); err != nil {
		return 0, err
	}
	program, err := os.Stat(child.Path)
	if err != nil {
		return 0, fmt.Errorf("cannot start the host: %w", err)
	}
	folder, err := os.MkdirTemp("", "luadbg-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	folder, _ = filepath.Abs(folder) // the host may change its own
	variables, err := preload.Environment(folder, os.Getenv("LD_PRELOAD"))
	if err != nil {
		return 0, err
	}
	out, err := openOutput(path, program)
	if err != nil {
		return 0, err
	}
	if !out.isStandard() {
		defer out.file.Close()
		path, _ = filepath.Abs(path)
	}
	job, err := json.Marshal(traceJob{path, options, summaryOnly})
	if err := errors.Join(err, os.WriteFile(filepath.Join(folder, jobName), job, 0o600)); err != nil {
		return 0, err
	}

	child.Stdin, child.Stdout, child.Stderr, child.Env = os.Stdin, os.Stdout, os.Stderr, os.Environ()
	for name, value := range variables {
		child.Env = append(child.Env, name+"="+value)
	}
	if exitCode, err = runToEnd(child); err != nil {
		return 0, fmt.Errorf("cannot start the host: %w", err)
	}
	if !exists(folder, usedName) {
		return 0, preload.NeverUsed(command[0])
	}
	if exitCode == 0 && exists(folder, failedName) {
		exitCode = 1
	}
	return exitCode, nil
}

func exists(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

var endingSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// runToEnd returns the exit code as a shell would. A terminal sends Ctrl-C to the host itself.
func runToEnd(child *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 1)
	defer close(signals) // ends the goroutine below
	for _, s := range endingSignals {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			if s != os.Interrupt || !inForeground() {
				_ = child.Process.Signal(s) // it may have ended
			}
		}
	}()
	_ = child.Wait() // its state says more
	if status := child.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return child.ProcessState.ExitCode(), nil
}

// IsTraceJob reports whether TraceHost has made a folder.
func IsTraceJob(folder string) bool { return exists(folder, jobName) }

// ServeTraceJob traces the States that C code creates, as the folder of a TraceHost asks.
func ServeTraceJob(folder string) error {
	var job traceJob
	content, err := os.ReadFile(filepath.Join(folder, jobName))
	if err := errors.Join(err, json.Unmarshal(content, &job)); err != nil {
		return err
	}
	out, err := openOutput(job.Path, nil)
	if err != nil {
		return err
	}
	tracer, complete, err := startTrace(out, job.Options, job.SummaryOnly)
	if err != nil {
		return err
	}
	note := func(name string) { _ = os.WriteFile(filepath.Join(folder, name), nil, 0o600) } // its reader may have gone
	finish := sync.OnceFunc(func() {
		if complete(); out.failed.Load() {
			note(failedName)
		}
	})
	begin := sync.OnceFunc(func() {
		note(usedName)
		capi.ReportCrashes()
		capi.AtExit(func(int) { finish() })
		capi.AtCrash(finish)
		finishBeforeDying(finish)
	})
	var states host.States
	tracer.Follow(&states)
	capi.OnNewState(func(state *engine.State) {
		begin()
		states.Add(state, "")
	})
	return nil
}

// finishBeforeDying completes the trace of a server, which is mostly ended by a signal. It leaves alone those that
// the host handles, and the host can still take the others.
func finishBeforeDying(finish func()) {
	signals := make(chan os.Signal, 1)
	for _, s := range endingSignals {
		if capi.HasDefaultAction(s.(syscall.Signal)) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		s := <-signals
		signal.Reset(s) // so that one more kills at once
		finish()
		if self, err := os.FindProcess(os.Getpid()); err == nil {
			_ = self.Signal(s)
		}
	}()
}
