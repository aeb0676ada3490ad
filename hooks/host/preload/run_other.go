//go:build !linux

package preload

// This file stands in where there is no drop-in.

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"syscall"
)

// Run is only for Linux.
func (c *Command) Run(Job) (Outcome, error) { return Outcome{}, errors.ErrUnsupported }

// Receive is only for Linux.
func Receive(*os.File) (Job, net.Conn, error) { return Job{}, nil, errors.ErrUnsupported }

// SignalDescendants is only for Linux.
func SignalDescendants(syscall.Signal) {}

func changesIdentity(fs.FileInfo) bool { return false }
