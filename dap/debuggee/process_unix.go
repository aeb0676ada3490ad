//go:build unix

package debuggee

// This file ends this process together with those that it has started.

import (
	"os"
	"os/signal"
	"syscall"
)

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
