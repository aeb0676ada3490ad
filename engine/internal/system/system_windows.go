package system

// This file has the shell, the clock and files on Windows.

import (
	"cmp"
	"crypto/rand"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// Shell returns a command that runs line as C's system does.
func Shell(line string) *exec.Cmd {
	shell := cmp.Or(os.Getenv("COMSPEC"), "cmd.exe")
	command := exec.Command(shell)
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: syscall.EscapeArg(shell) + " /c " + line} // cmd.exe has quoting rules of its own
	return command
}

// CPUTime returns the processor time that this process has used.
func CPUTime() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // cannot fail on the current process
	duration := func(t windows.Filetime) time.Duration {
		return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100
	}
	return duration(kernel) + duration(user)
}

// DataLimit returns the bytes that this process may allocate. Windows has no such setting.
func DataLimit() int64 { return math.MaxInt64 }

// AnonymousFile creates a file that disappears when it is closed or the process ends.
func AnonymousFile() (*os.File, error) {
	name := filepath.Join(os.TempDir(), "lua_"+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// OpenFile opens a file as C's fopen does.
func OpenFile(name string, flag int) (*os.File, error) { return os.OpenFile(name, flag, 0o666) }

// Now returns the seconds since 1970.
func Now() int64 { return time.Now().Unix() }

// Remove removes a file or an empty folder.
func Remove(name string) error { return os.Remove(name) }
