//go:build unix

package standalone

import (
	"os"
	"syscall"
)

// fatalButForGo are the signals that kill lua, and that Go would ignore or answer with a dump of its own.
var fatalButForGo = []os.Signal{syscall.SIGALRM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGQUIT}
