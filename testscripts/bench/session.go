//go:build unix

package main

// This file runs a script under the debug adapter. The script marks its places with comments:
//
//	--@never            a line in the hot function that is never reached
//	--@hot CONDITION    the hottest line, and a condition that is always false there
//	--@whole            a line of the main chunk that calls all the work, with a table "settings" in scope

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/client"
	"github.com/luadbg/luadbg/dap/protocol"
)

// A plan says what a session does besides running.
type plan struct {
	unrecorded  bool
	breakpoints int  // never hit: on each --@never, and the rest in a function that is added to the script
	condition   bool // a breakpoint on --@hot
	// atWhole, if set, is called at a stop on --@whole, and lets the program go on.
	atWhole func(context.Context, *client.Client, *protocol.StoppedBody) error
	stops   int // that the session must see
}

func stepOver(ctx context.Context, c *client.Client, stop *protocol.StoppedBody) error {
	return c.Next(ctx, protocol.StepArguments{ThreadID: stop.ThreadId})
}

func watchColdField(ctx context.Context, c *client.Client, stop *protocol.StoppedBody) error {
	stack, err := c.StackTrace(ctx, godap.StackTraceArguments{ThreadId: stop.ThreadId, Levels: 1})
	if err != nil {
		return err
	}
	info, err := c.DataBreakpointInfo(ctx, godap.DataBreakpointInfoArguments{FrameId: stack.StackFrames[0].Id, Name: "settings.trace"})
	if err != nil {
		return err
	}
	id, _ := info.DataId.(string)
	if err := allVerified(c.SetDataBreakpoints(ctx, []godap.DataBreakpoint{{DataId: id, AccessType: "write"}})); err != nil {
		return err
	}
	return c.Continue(ctx)
}

func allVerified(breakpoints []godap.Breakpoint, err error) error {
	if i := slices.IndexFunc(breakpoints, func(b godap.Breakpoint) bool { return !b.Verified }); i >= 0 {
		return fmt.Errorf("breakpoint %d was not set: %s", i+1, breakpoints[i].Message)
	}
	return err
}

// prepare returns the script to launch and its breakpoints.
func (p plan) prepare(script string) (path string, breakpoints []godap.SourceBreakpoint, err error) {
	if p.breakpoints == 0 {
		return script, nil, nil
	}
	text, err := os.ReadFile(script)
	if err != nil {
		return "", nil, err
	}
	cold := strings.Repeat("  unused() --@never\n", p.breakpoints-strings.Count(string(text), "--@never"))
	source := string(text) + "local function unused()\n" + cold + "end\n"
	for i, line := range strings.Split(source, "\n") {
		_, marker, _ := strings.Cut(line, "--@")
		if name, condition, _ := strings.Cut(marker, " "); name == "never" || name == "hot" && p.condition || name == "whole" && p.atWhole != nil {
			breakpoints = append(breakpoints, godap.SourceBreakpoint{Line: i + 1, Condition: condition})
		}
	}
	path = strings.TrimSuffix(script, ".lua") + "_debugged.lua"
	return path, breakpoints, os.WriteFile(path, []byte(source), 0o600)
}

// withAdapter counts the time of both the adapter and the program.
func (b *bench) withAdapter(j job, p plan) runner {
	return func() (sample, error) {
		adapter, start := j.command(b.luadbg, "dap"), time.Now()
		c, err := client.Start(adapter)
		if err != nil {
			return sample{}, err
		}
		output, err := p.debug(context.Background(), c, j)
		if err := errors.Join(err, c.Close()); err != nil {
			return sample{}, err
		}
		return sampleOf(adapter.ProcessState, start, output), nil
	}
}

func (p plan) debug(ctx context.Context, c *client.Client, j job) (output string, err error) {
	script, breakpoints, err := p.prepare(filepath.Join(j.folder, j.args[0]))
	if err != nil {
		return "", err
	}
	if _, err := c.Initialize(ctx); err != nil {
		return "", err
	}
	if err := c.Call(ctx, "launch", map[string]any{"program": script, "args": j.args[1:], "cwd": j.folder, "record": !p.unrecorded}, nil); err != nil {
		return "", err
	}
	stops := 0
	for event := range c.Events() {
		switch body := event.Body.(type) {
		case *godap.OutputEventBody:
			if body.Category == "stdout" {
				output += body.Output
			}
		case *protocol.StoppedBody:
			stops++
			if stops == 1 && p.atWhole != nil {
				err = p.atWhole(ctx, c, body)
			} else if stops <= p.stops {
				err = c.Continue(ctx)
			} else {
				err = fmt.Errorf("stopped for %s: %s", body.Reason, body.Text)
			}
		case *godap.ExitedEventBody:
			if body.ExitCode != j.exitCode || stops != p.stops {
				err = fmt.Errorf("exited with %d after %d stops", body.ExitCode, stops)
			}
			return output, err
		default:
			if event.Name == "initialized" {
				err = errors.Join(allVerified(c.SetBreakpoints(ctx, godap.Source{Path: script}, breakpoints)), c.ConfigurationDone(ctx))
			}
		}
		if err != nil {
			return "", err
		}
	}
	return "", client.ErrClosed
}
