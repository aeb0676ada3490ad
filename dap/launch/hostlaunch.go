package launch

// This file launches a C host, on the drop-in library.

import (
	"maps"
	"os"
	"slices"

	"github.com/luadbg/luadbg/dap/internal/rendezvous"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/hooks/host/preload"
)

// hostCommand returns the command to run, with the library in its environment.
func hostCommand(arguments protocol.LaunchArguments, folder string) (rendezvous.Command, error) {
	preloaded := os.Getenv("LD_PRELOAD")
	if value, given := arguments.Env["LD_PRELOAD"]; value != nil {
		preloaded = *value
	} else if given {
		preloaded = ""
	}
	variables, err := preload.Environment(folder, preloaded)
	env := map[string]*string{}
	maps.Copy(env, arguments.Env)
	for name, value := range variables {
		env[name] = &value
	}
	return rendezvous.Command{Args: slices.Concat(arguments.Host, arguments.Arg, arguments.Args), Cwd: arguments.Cwd, Env: env}, err
}

// unusedHost returns the complaint about a host that has not used the library, or nil.
func (p *process) unusedHost() error {
	if p.host == "" || p.hosting.Load() {
		return nil
	}
	return preload.NeverUsed(p.host)
}
