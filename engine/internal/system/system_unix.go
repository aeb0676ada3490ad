//go:build unix

package system

import (
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

// Shell returns a command that runs line as C's system does.
func Shell(line string) *exec.Cmd {
	return &exec.Cmd{Path: "/bin/sh", Args: []string{"sh", "-c", line}}
}

// CPUTime returns the processor time that this process has used.
func CPUTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // fails only for an unknown clock
	return time.Duration(used.Nano())
}

// AnonymousFile creates a file that disappears when it is closed or the process ends.
func AnonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "lua_")
	if err == nil {
		_ = os.Remove(file.Name()) // the file is usable either way
	}
	return file, err
}
