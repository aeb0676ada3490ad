package debuggee

// This file runs a script that debuggers can attach to.

import (
	"fmt"
	"os"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/standalone"
)

// RunListening is standalone.Run with a Listener. With wait, no Lua code runs until a debugger has attached.
func RunListening(config standalone.Config, address string, wait bool) (exitCode int, err error) {
	if _, err := os.Stat(config.Script); err != nil && config.Script != "" && config.Script != "-" {
		return standalone.Run(config), nil // which reports the missing file
	}
	l, err := listenAndAnnounce(address, true, wait)
	if err != nil {
		return 0, err
	}
	config.Prepared = l.libraries.Store
	config.Attach = func(state *engine.State) {
		l.Add(state, "")
		if wait {
			l.Wait()
		}
	}
	config.Finish = func() { _ = l.socket.Close() } // also before a signal kills the process
	exitCode = standalone.Run(config)
	l.exit(exitCode)
	return exitCode, nil
}

// listenAndAnnounce tells the user on standard error how to attach.
func listenAndAnnounce(address string, standalone, wait bool) (*Listener, error) {
	l, err := listen(address, standalone)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, "luadbg:", l.Invitation())
	if wait {
		fmt.Fprintln(os.Stderr, "luadbg: waiting for a debugger to attach")
	}
	return l, nil
}
