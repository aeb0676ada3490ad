//go:build unix

package command

import (
	"os"

	"golang.org/x/sys/unix"
)

// inForeground reports whether a terminal's Ctrl-C reaches this process's whole group.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}
