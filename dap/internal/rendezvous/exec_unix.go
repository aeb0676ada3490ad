//go:build unix

package rendezvous

import (
	"os"
	"os/exec"
	"syscall"
)

// replaceProcess returns only if it fails. Some variables, such as LD_LIBRARY_PATH, count only when a program starts.
func replaceProcess(args []string) error {
	path, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	return &os.PathError{Op: "exec", Path: path, Err: syscall.Exec(path, args, os.Environ())}
}
