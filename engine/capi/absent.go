//go:build !cgo || !(linux || darwin)

// This file stands in for the package where C code cannot be called.

package capi

import (
	"os/signal"
	"syscall"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/stdlib"
)

// Available reports whether this build can load C modules.
const Available = false

// NewLibraries is stdlib.New: in this build, requiring a C module says why it cannot load.
func NewLibraries(opts stdlib.Options) *stdlib.Libraries { return stdlib.New(opts) }

// LibrariesOf knows of none in this build.
func LibrariesOf(*engine.State) *stdlib.Libraries { return nil }

// ReportCrashes has nothing to do in this build.
func ReportCrashes() {}

// AtExit has nothing to do in this build.
func AtExit(func(code int)) {}

// AtCrash has nothing to do in this build.
func AtCrash(func()) {}

// UnbufferStdout has nothing to do in this build.
func UnbufferStdout() {}

// HasDefaultAction cannot tell in this build.
func HasDefaultAction(syscall.Signal) bool { return false }

// IsHandled cannot tell in this build.
func IsHandled(syscall.Signal) bool { return false }

// WasIgnored knows only of SIGHUP and SIGINT in this build: Go's runtime has replaced the other actions.
func WasIgnored(s syscall.Signal) bool { return signal.Ignored(s) }

// IsIgnored reports whether a signal is ignored now.
func IsIgnored(s syscall.Signal) bool { return signal.Ignored(s) }

// DieOfSentPipeSignal cannot tell who has sent a signal in this build.
func DieOfSentPipeSignal() {}
