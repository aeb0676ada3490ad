package endpoint

// This file relies on Windows giving each user a temporary folder that others cannot enter.

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

// listenPrivately refuses other folders, as a socket inherits who may open it.
func listenPrivately(path string) (net.Listener, error) {
	if folder, _ := privateFolder(); filepath.Dir(path) != folder {
		return nil, fmt.Errorf("on Windows, use the address %q or a port", Default)
	}
	return net.Listen("unix", path)
}

func isOwn(fs.FileInfo) bool     { return true }
func isPrivate(fs.FileInfo) bool { return true }

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
