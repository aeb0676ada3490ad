package dap

// This file starts a program in the editor's terminal. Editors differ in what they make of "cwd" and "env", so the
// terminal always runs luadbg, which finds the real command in the adapter's folder and applies them itself.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/luadbg/luadbg/dap/internal/wire"
)

// commandName is the file that has the launchCommand, until the process in the terminal has read it.
const commandName = "command"

func (a *adapter) wantsTerminal(arguments LaunchArguments) bool {
	return cmp.Or(arguments.Console, InternalConsole) != InternalConsole && a.client.Terminal && arguments.Stdin == ""
}

func (a *adapter) runInTerminal(ctx context.Context, arguments LaunchArguments, command launchCommand, folder string) error {
	if err := os.WriteFile(filepath.Join(folder, commandName), wire.Encode(command), 0o600); err != nil {
		return err
	}
	request := map[string]any{
		"kind":  strings.TrimSuffix(arguments.Console, "Terminal"),
		"title": filepath.Base(cmp.Or(string(arguments.Program), command.Args[0])),
		"cwd":   arguments.Cwd,
		"args":  append(slices.Clone(a.command), folder),
	}
	if a.client.PathFormat == "uri" {
		request["cwd"] = uriOfPath(arguments.Cwd)
	}
	if len(arguments.Env) > 0 {
		request["env"] = arguments.Env
	}
	if len(a.answers) > 0 {
		<-a.answers
	}
	if err := a.editor.Send(wire.Message{Type: wire.Request, Command: "runInTerminal", Arguments: wire.Encode(request)}, nil); err != nil {
		return err
	}
	select {
	case answer := <-a.answers:
		if err := answer.Err(); err != nil {
			return fmt.Errorf("the editor could not open a terminal: %w", err)
		}
		return nil
	case <-time.After(connectTimeout):
		return errors.New("the editor did not open a terminal")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// takeCommand turns this process into the command that waits in a folder, if one does.
func takeCommand(folder string) error {
	path := filepath.Join(folder, commandName)
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	var command launchCommand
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
