package dap

// This file launches a C host, on the drop-in library.

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/luadbg/luadbg/hooks/host/preload"
)

// A HostCommand is a program and its first arguments. It is also read from one string, the program.
type HostCommand []string

// UnmarshalJSON reads either form.
func (c *HostCommand) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*SearchPath)(c)) != nil || len(*c) > 0 && (*c)[0] == "" {
		return errors.New(`"host" must be the path of a program, or a list of that and its arguments`)
	}
	return nil
}

// hostCommand returns the command to run, with the library in its environment.
func hostCommand(arguments LaunchArguments, folder string) (launchCommand, error) {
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
	return launchCommand{Args: slices.Concat(arguments.Host, arguments.Arg, arguments.Args), Cwd: arguments.Cwd, Env: env}, err
}

// unusedHost returns the complaint about a host that has not used the library, or nil.
func (p *process) unusedHost() error {
	if p.host == "" || p.hosting.Load() {
		return nil
	}
	return preload.NeverUsed(p.host)
}
