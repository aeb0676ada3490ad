package launch

// This file starts a program on Windows, where the processes that it starts are left to end by themselves.

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(*os.Process) {}

func signalThatKilled(*os.ProcessState) string { return "" }

func signalNumber(string) int { return 0 }
