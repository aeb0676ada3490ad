//go:build !linux && !(cgo && darwin)

// This file stands in where a signal's action is out of reach.

package capi

import "syscall"

// RestoreDefault cannot give a signal the system's default action in this build.
func RestoreDefault(syscall.Signal) bool { return false }
