package tui

import "syscall"

// detached keeps the console's Ctrl-C from the adapter and the program.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
