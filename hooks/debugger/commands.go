package debugger

// This file is the table of console commands, from which :help and completion come too.

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/luadbg/luadbg/engine"
)

// A Command is typed in the console as ":name arguments".
type Command struct {
	Name, Usage, Help string
	// AnyTime says that it needs no Stop, and may run on any goroutine.
	AnyTime bool
	Run     func(ctx context.Context, call Invocation) (string, error)
}

// An Invocation is what a Command is run with.
type Invocation struct {
	Debugger  *Debugger
	Stop      *Stop           // nil while the program runs
	Frame     engine.CallInfo // the one that the user has selected
	Arguments string
}

func builtinCommands() []Command {
	return []Command{
		{Name: "help", Help: "List these commands.", AnyTime: true, Run: showHelp},
		{Name: "handlers", Help: "List who would catch an error here.", Run: showHandlers},
		{Name: "errors", Help: "List the errors in flight, and those that led to them.", Run: showErrors},
		{Name: "coroutines", Usage: "[WORDS]", Help: "Group the coroutines by where they wait and where they were created.", Run: showCoroutines},
		{Name: "why", Usage: "[EXPRESSION]", Help: "Follow a value, or the cause of this error, back to where it was made.", Run: answering((*Stop).Why)},
		{Name: "history", Usage: "EXPRESSION", Help: "List the writes to a variable or a field.", Run: answering((*Stop).Writes)},
		{Name: "goto", Usage: "WHEN", Help: "Jump in time: " + gotoUsage + ".", Run: goTo},
		{Name: "mark", Usage: "[NAME]", Help: "Name this moment, for :goto.", Run: mark},
		{Name: "timeline", Help: "Show where this stop is in the history, and how far back that reaches.", Run: showTimeline},
		{Name: "memory", Help: "Show the memory in use, by type.", Run: showMemory},
		{Name: "save", Usage: "FILE EXPRESSION", Help: "Write a whole value to a new file: a string's bytes, or else Lua that returns it.", Run: saveValue},
	}
}

// AddCommand extends the console.
func (d *Debugger) AddCommand(commands ...Command) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.commands = append(d.commands, commands...)
}

// Commands lists the console's commands.
func (d *Debugger) Commands() []Command {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.commands)
}

// IsCommand tells a command from Lua, in which a line can start with a label.
func IsCommand(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, ":") && !strings.HasPrefix(line, "::")
}

// RunCommand runs a line of the console. Stop is nil while the program runs.
func (d *Debugger) RunCommand(ctx context.Context, stop *Stop, frame engine.CallInfo, line string) (string, error) {
	name, arguments, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(line, " \t"), ":"), " ")
	for _, command := range d.Commands() {
		if command.Name != strings.TrimSpace(name) {
			continue
		}
		if stop == nil && !command.AnyTime {
			return "", ErrRunning
		}
		text, err := command.Run(ctx, Invocation{d, stop, frame, arguments})
		return strings.TrimRight(text, "\n"), err
	}
	return "", fmt.Errorf("there is no command :%s; :help lists them", name)
}

func columns(rows []string) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, strings.Join(rows, "\n"))
	w.Flush()
	return out.String()
}

func showHelp(_ context.Context, call Invocation) (string, error) {
	var rows []string
	for _, command := range call.Debugger.Commands() {
		rows = append(rows, strings.TrimSpace(":"+command.Name+" "+command.Usage)+"\t"+command.Help)
	}
	return "Type a Lua expression or statement, or one of these:\n" + columns(rows), nil
}

func showHandlers(_ context.Context, call Invocation) (string, error) {
	var out strings.Builder
	for i, h := range call.Stop.Handlers(call.Frame.Thread()) {
		fmt.Fprintf(&out, "%d. %s\n", i+1, h.Label)
		for _, v := range h.Closes {
			fmt.Fprintf(&out, "   first closes %s = %s, from %s\n", v.Name, v.Value, v.Location)
		}
	}
	if call.Frame.Thread().Life() == engine.Dead {
		return "This coroutine is dead, so nothing in it can raise an error.", nil
	}
	if out.Len() == 0 {
		return "No protected call is under way in this coroutine.", nil
	}
	return out.String(), nil
}

func showErrors(_ context.Context, call Invocation) (string, error) {
	var out strings.Builder
	for i, e := range call.Stop.Errors() {
		fmt.Fprintf(&out, "%d. [%s] %s\n   raised at %s in %s\n", i+1, e.State, shorten(e.Message, keptMessage), e.Location, e.Expression)
		if e.CaughtBy != "" {
			fmt.Fprintf(&out, "   caught by %s\n", e.CaughtBy)
		}
		if e.GoStack != "" {
			fmt.Fprintf(&out, "   Go stack: %s\n", strings.ReplaceAll(e.GoStack, "\n", "\n   "))
		}
	}
	if out.Len() == 0 {
		return "No error is in flight.", nil
	}
	return out.String(), nil
}

func showCoroutines(_ context.Context, call Invocation) (string, error) {
	const shownIDs = 5
	groups, total := call.Stop.Groups(call.Arguments)
	var rows []string
	matched := 0
	for i, g := range groups {
		if matched += len(g.Threads); i >= maxListed {
			continue
		}
		var ids []string
		for _, t := range g.Threads[:min(len(g.Threads), shownIDs)] {
			ids = append(ids, fmt.Sprint("#", t.ID()))
		}
		if len(g.Threads) > shownIDs {
			ids = append(ids, "…")
		}
		rows = append(rows, fmt.Sprintf("%d\t%s\t%s", len(g.Threads), g.Label, strings.Join(ids, " ")))
	}
	if len(groups) > maxListed {
		rows = append(rows, fmt.Sprintf("and %d more groups; add words to narrow them", len(groups)-maxListed))
	}
	return fmt.Sprintf("%d of %d threads:\n%s", matched, total, columns(rows)), nil
}

func showMemory(_ context.Context, call Invocation) (string, error) {
	stats := call.Stop.state.MemoryStats()
	rows := []string{"reachable\tcount\tbytes"}
	for _, t := range slices.Sorted(maps.Keys(stats.ByType)) {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d", t, stats.ByType[t].Count, stats.ByType[t].Bytes))
	}
	const summary = "%d bytes in use, garbage included; %d taken from the system; %d collections so far\n%s"
	return fmt.Sprintf(summary, stats.InUse, stats.Granted, stats.Collections, columns(rows)), nil
}
