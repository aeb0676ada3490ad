package dap

// This file ends a program on Windows, where the processes that it has started are left to end by themselves.

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(*os.Process) {}

func killOwnGroup() { os.Exit(1) }

func terminateGroup() {}

func terminateSelf() { os.Exit(terminatedCode) }

// replaceProcess has nothing to do: Windows has no hosts, so the command is this process's own.
func replaceProcess([]string) error { return nil }

func signalThatKilled(*os.ProcessState) string { return "" }

func signalNumber(string) int { return 0 }
