//go:build unix

package dap

// This file starts a program, and ends it together with the processes that it has started.

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownGroup also keeps the program away from the terminal that a client may be drawing on.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// killOwnGroup finds no group, and so spares the shell, if that has not given the process one.
func killOwnGroup() {
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(1)
}

// terminateGroup sends SIGTERM to the processes that this one has started, which it may be waiting for.
func terminateGroup() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM) // it is in that group too
	_ = syscall.Kill(-os.Getpid(), syscall.SIGTERM)
}

func terminateSelf() { _ = syscall.Kill(os.Getpid(), syscall.SIGTERM) }

// replaceProcess returns only if it fails. Some variables, such as LD_LIBRARY_PATH, count only when a program starts.
func replaceProcess(args []string) error {
	path, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	return &os.PathError{Op: "exec", Path: path, Err: syscall.Exec(path, args, os.Environ())}
}

func signalThatKilled(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return unix.SignalName(status.Signal())
	}
	return ""
}

func signalNumber(name string) int { return int(unix.SignalNum(name)) }
