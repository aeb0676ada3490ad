package rendezvous

// This file hands a command to the process in an editor's terminal. Editors differ in what they make of "cwd" and
// "env", so the terminal always runs luadbg, which finds the real command in the folder and applies them itself.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/luadbg/luadbg/dap/internal/wire"
)

// A Command is a process to start. In Env, nil removes a variable.
type Command struct {
	Args []string
	Cwd  string
	Env  map[string]*string
}

// LeaveCommand puts a command in the folder, for ExecCommand.
func (l *Listener) LeaveCommand(command Command) error {
	return os.WriteFile(filepath.Join(l.Folder, commandName), wire.Encode(command), 0o600)
}

// ExecCommand turns this process into the command that waits in a folder, if one does.
func ExecCommand(folder string) error {
	path := filepath.Join(folder, commandName)
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	var command Command
	if err := cmp.Or(err, json.Unmarshal(content, &command), os.Remove(path)); err != nil {
		return err
	}
	if err := cmp.Or(os.Chdir(command.Cwd), os.Setenv("PWD", command.Cwd)); err != nil {
		return err
	}
	for name, value := range command.Env {
		if value == nil {
			err = os.Unsetenv(name)
		} else {
			err = os.Setenv(name, *value)
		}
		if err != nil {
			return fmt.Errorf("the variable %q: %w", name, err)
		}
	}
	return replaceProcess(command.Args)
}
