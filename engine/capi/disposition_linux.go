//go:build !cgo

// This file restores a signal's default action without the C library.

package capi

import (
	"syscall"
	"unsafe"
)

// RestoreDefault gives a signal the system's default action instead of Go's, and reports whether it could.
func RestoreDefault(signal syscall.Signal) bool {
	const maskSize = 8
	var action [8]uint64 // all zero is SIG_DFL, whatever the layout
	_, _, errno := syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&action)), 0, maskSize, 0, 0)
	return errno == 0
}
