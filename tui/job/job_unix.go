//go:build unix

// Package job does what Ctrl-Z would, for a front end that has the terminal in raw mode.
package job

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// stopDelay is ample time for the stop to take effect. Without a shell that has job control, it never does.
const stopDelay = 500 * time.Millisecond

// Suspend stops the shell's job that this process is part of, and returns when that is continued.
func Suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGTSTP) != nil {
		return
	}
	select {
	case <-continued:
	case <-time.After(stopDelay):
	}
}
