// Package console runs the commands that the user types beside Lua, and words their answers.
// Package command declares them.
package console

// This file binds the commands to their code.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/console/command"
	"github.com/luadbg/luadbg/hooks/debugger"
)

// A Command is one that a Console can run.
type Command struct {
	command.Command
	// AnyTime says that it needs no Stop, and may run on any goroutine.
	AnyTime bool
	Run     func(ctx context.Context, call Invocation) (string, error)
}

// An Invocation is what a Command is run with.
type Invocation struct {
	*Console
	Stop      *debugger.Stop  // nil while the program runs
	Frame     engine.CallInfo // the one that the user has selected
	Arguments string
}

// The commands of every session.
var common = []Command{
	{Command: command.Handlers, Run: showHandlers},
	{Command: command.Errors, Run: showErrors},
	{Command: command.Coroutines, Run: showCoroutines},
	{Command: command.Why, Run: answering((*debugger.Stop).Why)},
	{Command: command.History, Run: answering((*debugger.Stop).Writes)},
	{Command: command.GoTo, Run: goTo},
	{Command: command.Mark, Run: mark},
	{Command: command.Timeline, Run: showTimeline},
	{Command: command.Memory, Run: showMemory},
	{Command: command.Save, Run: saveValue},
}

// The commands of a session that follows a host.
var ofHosts = []Command{
	{Command: command.States, AnyTime: true, Run: showStates},
	{Command: command.State, AnyTime: true, Run: chooseState},
}

// A Console has the commands of one session. Any goroutine may use it.
type Console struct {
	Debugger *debugger.Debugger

	mu    sync.Mutex
	added []Command
}

// Add extends the console.
func (c *Console) Add(commands ...Command) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.added = append(c.added, commands...)
}

// Commands lists those that can be run in this session.
func (c *Console) Commands() []Command {
	c.mu.Lock()
	defer c.mu.Unlock()
	list := slices.Concat([]Command{{Command: command.Help, AnyTime: true, Run: showHelp}}, common, c.added)
	if c.Debugger.IsFollowing() {
		list = append(list, ofHosts...)
	}
	return list
}

// IsCommand tells a command from Lua, in which a line can start with a label.
func IsCommand(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, ":") && !strings.HasPrefix(line, "::")
}

// Run runs a line that IsCommand. Stop is nil while the program runs.
func (c *Console) Run(ctx context.Context, stop *debugger.Stop, frame engine.CallInfo, line string) (string, error) {
	name, arguments, _ := strings.Cut(strings.TrimLeft(line, " \t"), " ")
	found, err := c.find(name)
	if err != nil {
		return "", err
	}
	if stop == nil && !found.AnyTime {
		return "", debugger.ErrRunning
	}
	text, err := found.Run(ctx, Invocation{c, stop, frame, arguments})
	return strings.TrimRight(text, "\n"), err
}

func (c *Console) find(name string) (Command, error) {
	name = strings.TrimPrefix(strings.TrimSpace(name), ":")
	for _, each := range c.Commands() {
		if each.Name == name {
			return each, nil
		}
	}
	return Command{}, fmt.Errorf("there is no command :%s; :help lists them", name)
}

func showHelp(_ context.Context, call Invocation) (string, error) {
	row := func(c Command) string { return strings.TrimSpace(":"+c.Name+" "+c.Usage) + "\t" + c.Help }
	if strings.TrimSpace(call.Arguments) != "" {
		found, err := call.find(call.Arguments)
		return columns([]string{row(found)}), err
	}
	var rows []string
	for _, each := range call.Commands() {
		rows = append(rows, row(each))
	}
	return "Type a Lua expression or statement, or one of these:\n" + columns(rows), nil
}

// columns lines up rows whose cells are separated by tabs.
func columns(rows []string) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, strings.Join(rows, "\n"))
	w.Flush()
	return out.String()
}
