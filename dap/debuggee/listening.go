package debuggee

// This file runs a script that debuggers can attach to.

import (
	"fmt"
	"os"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/standalone"
)

// RunListening is standalone.Run with an open door; see Listen. With wait, no Lua code runs until a debugger has attached.
func RunListening(config standalone.Config, address string, wait bool) (exitCode int, err error) {
	if _, err := os.Stat(config.Script); err != nil && config.Script != "" && config.Script != "-" {
		return standalone.Run(config), nil // which says so
	}
	d, err := invite(address, true, wait)
	if err != nil {
		return 0, err
	}
	config.Prepared = d.libraries.Store
	config.Attach = func(state *engine.State) {
		d.Add(state, "")
		if wait {
			d.Wait()
		}
	}
	config.Finish = func() { _ = d.listener.Close() } // also before a signal kills the process
	exitCode = standalone.Run(config)
	d.exit(exitCode)
	return exitCode, nil
}

func invite(address string, standalone, wait bool) (*Listener, error) {
	d, err := listen(address, standalone)
	if err != nil {
		return nil, err
	}
	if fmt.Fprintln(os.Stderr, "luadbg:", d.Invitation()); wait {
		fmt.Fprintln(os.Stderr, "luadbg: waiting for a debugger to attach")
	}
	return d, nil
}
