//go:build unix

package standalone

// This file lists the signals that kill lua, and that Go would ignore or answer with a dump of its own.

import (
	"os"
	"runtime"
	"syscall"
)

// faultSignals must keep Go's handler, which passes on only those that another process has sent.
var faultSignals = []os.Signal{syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGSYS}

var otherFatalSignals = append([]os.Signal{
	syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGALRM, syscall.SIGUSR1, syscall.SIGUSR2,
	syscall.SIGXCPU, syscall.SIGXFSZ, syscall.SIGVTALRM, syscall.SIGPROF,
}, linuxSignals()...)

// Linux's own signals, which package syscall names only there. The C library keeps 32 and 33 for itself.
const (
	stackFaultSignal    = syscall.Signal(16)
	powerSignal         = syscall.Signal(30)
	firstRealTimeSignal = syscall.Signal(34)
	lastRealTimeSignal  = syscall.Signal(64)
)

func linuxSignals() []os.Signal {
	if runtime.GOOS != "linux" {
		return nil
	}
	signals := []os.Signal{stackFaultSignal, syscall.SIGIO, powerSignal}
	for s := firstRealTimeSignal; s <= lastRealTimeSignal; s++ {
		signals = append(signals, s)
	}
	return signals
}

// isNotifiable is false for the signals that package os/signal never passes on.
func isNotifiable(s os.Signal) bool { return s != syscall.SIGPROF && s != firstRealTimeSignal }
