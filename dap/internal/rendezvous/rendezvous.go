// Package rendezvous connects an adapter to the process that it launches, through a folder that only this user can enter.
// The folder lasts until that process has connected.
package rendezvous

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"
)

// The files in the folder.
const (
	socketName  = "socket"
	crashName   = "crash"   // where the process's Go runtime reports a fatal signal
	commandName = "command" // a Command, until the process in the editor's terminal has read it
	hostName    = "host"    // exists if the program is a host
)

// Timeout allows for a terminal whose shell is slow to start.
const Timeout = 30 * time.Second

// maxSocketPath is macOS's limit, which is the lowest.
const maxSocketPath = 103

// ErrNotConnected is the error of Accept.
var ErrNotConnected = errors.New("the program's process did not start")

// A Listener is the adapter's side.
type Listener struct {
	Folder string
	Crash  *os.File // outlasts the Listener; the caller closes it
	socket net.Listener
}

// Listen makes a new folder.
func Listen() (*Listener, error) {
	parent := os.TempDir()
	if len(parent)+len("/luadbg-4294967295/"+socketName) > maxSocketPath && os.PathSeparator == '/' {
		parent = "/tmp"
	}
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(parent, "luadbg-")
	if err != nil {
		return nil, err
	}
	l := &Listener{Folder: folder}
	l.socket, err = net.Listen("unix", filepath.Join(folder, socketName))
	if err == nil {
		l.Crash, err = os.Create(filepath.Join(folder, crashName))
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// MarkHost tells the process that it is to run a host, and not a script.
func (l *Listener) MarkHost() error {
	return os.WriteFile(filepath.Join(l.Folder, hostName), nil, 0o600)
}

// IsHost reports whether MarkHost was called for a folder. It must be asked before Dial.
func IsHost(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, hostName))
	return err == nil
}

// Close removes the folder.
func (l *Listener) Close() {
	if l.socket != nil {
		l.socket.Close()
	}
	os.RemoveAll(l.Folder)
}

// Accept waits for the process to connect. It gives up when ctx ends, when died is closed, or after the Timeout.
func (l *Listener) Accept(ctx context.Context, died <-chan struct{}) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-died:
		}
		l.socket.Close()
	}()
	conn, err := l.socket.Accept()
	if err != nil {
		return nil, ErrNotConnected
	}
	return conn, nil
}

// Dial is the launched process's side. It also has a crash of this process reported to the adapter.
func Dial(folder string) (net.Conn, error) {
	if crash, err := os.OpenFile(filepath.Join(folder, crashName), os.O_WRONLY, 0); err == nil {
		_ = debug.SetCrashOutput(crash, debug.CrashOptions{}) // without it, the adapter cannot name the signal
		crash.Close()
	}
	conn, err := net.Dial("unix", filepath.Join(folder, socketName))
	if err != nil {
		return nil, fmt.Errorf("cannot reach the debug adapter: %w", err)
	}
	return conn, nil
}
