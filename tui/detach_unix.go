//go:build unix

package tui

import "syscall"

// detached keeps the adapter and the program away from the terminal, and from the signals that its keys send.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
