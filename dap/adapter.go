package dap

// This file is the adapter that an editor starts. It answers what concerns the program's life, and relays the rest.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
)

type adapter struct {
	editor  *wire.Conn
	command []string
	answers chan *wire.Message // to the adapter's own requests

	// These belong to the goroutine that handles requests.
	initialize, launch json.RawMessage
	client             initializeArguments
	early              []*wire.Message // configuration that came before "launch"
	process            *process
	attaching          bool // launch has the arguments of "attach"

	mu       sync.Mutex
	settings map[string]setting // what a restart sets again
	lastID   int
}

// A setting is the latest request for one group of breakpoints, and what they became.
type setting struct {
	request *wire.Message
	result  []breakpoint
}

// Adapt serves one editor until it disconnects, its input ends or ctx does. It launches a program by running
// command with one more argument, a folder, for which that command must call RunProgram.
func Adapt(ctx context.Context, in io.Reader, out io.Writer, command []string) error {
	a := &adapter{editor: wire.NewConn(in, out), command: command, answers: make(chan *wire.Message, 1), settings: map[string]setting{}}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	requests := make(chan *wire.Message, maxQueued)
	go func() {
		cancel(a.read(requests))
		close(requests)
	}()
	defer a.endProcess(true)
	for {
		var request *wire.Message
		select {
		case request = <-requests:
		case <-ctx.Done():
			if len(requests) > 0 { // they came before the end of the input
				request = <-requests
			}
		}
		switch {
		case request == nil:
			if err := context.Cause(ctx); !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		case request.Command == "disconnect":
			var arguments godap.DisconnectArguments
			if request.Decode(&arguments) == nil && arguments.TerminateDebuggee {
				a.terminateAttached()
			}
			a.endProcess(true)
			a.editor.Respond(request, nil, nil)
			return nil
		}
		a.handle(ctx, request)
	}
}

func (a *adapter) read(requests chan<- *wire.Message) error {
	for {
		switch m, err := a.editor.Read(); {
		case errors.Is(err, wire.ErrMalformed):
			refuseMalformed(a.editor, m, err)
		case errors.Is(err, io.EOF):
			return err
		case err != nil:
			return fmt.Errorf("cannot read the debug protocol: %v", err) //nolint:errorlint // its cause is of no use to callers
		case m.Type == wire.Request:
			requests <- m
		case m.Type == wire.Response && len(a.answers) == 0:
			a.answers <- m
		}
	}
}

var errNoProgram = errors.New("no program is running")

func (a *adapter) handle(ctx context.Context, request *wire.Message) {
	switch request.Command {
	case "initialize":
		a.initialize = request.Arguments
		a.editor.Respond(request, capabilities(), request.Decode(&a.client))
	case "launch", "attach":
		a.handleLaunch(ctx, request)
	case "restart":
		a.handleRestart(ctx, request)
	case "terminate":
		a.editor.Respond(request, nil, nil)
		if a.process == nil {
			a.editor.Emit("terminated", nil)
		}
		a.terminateAttached()
		a.endProcess(false)
	case RequestInput:
		var arguments InputArguments
		err := request.Decode(&arguments)
		if err == nil {
			err = a.process.input(arguments)
		}
		a.editor.Respond(request, nil, err)
	default:
		a.relay(request)
	}
}

// settingKey returns "" for a request that is not part of the configuration.
func settingKey(request *wire.Message) string {
	switch request.Command {
	case "setBreakpoints":
		var arguments godap.SetBreakpointsArguments
		_ = request.Decode(&arguments) // the program will refuse it
		return fmt.Sprint("source ", arguments.Source.SourceReference, arguments.Source.Path)
	case "setFunctionBreakpoints", "setExceptionBreakpoints", "setDataBreakpoints", "setInstructionBreakpoints":
		return request.Command
	}
	return ""
}

func (a *adapter) relay(request *wire.Message) {
	key := settingKey(request)
	if a.launch == nil && (key != "" || request.Command == "configurationDone") && len(a.early) < maxQueued {
		a.early = append(a.early, request)
		return
	}
	if request.Command == "cancel" {
		request.Arguments = a.process.renumber(request.Arguments)
	}
	a.process.send(request, func(response *wire.Message) {
		if response == nil {
			a.answerWithoutProgram(request, key)
			return
		}
		if key != "" && response.Err() == nil {
			var body breakpointsBody
			_ = json.Unmarshal(response.Body, &body) // the Server wrote it
			a.remember(key, setting{request, body.Breakpoints})
		}
		response.RequestSeq = request.Seq
		_ = a.editor.Send(*response, nil) // the reader notices an editor that has gone
	})
}

// answerWithoutProgram still takes breakpoints, for the next restart.
func (a *adapter) answerWithoutProgram(request *wire.Message, key string) {
	var wishes struct{ Breakpoints, Filters, FilterOptions []json.RawMessage }
	switch {
	case request.Command == "threads":
		a.editor.Respond(request, godap.ThreadsResponseBody{Threads: []godap.Thread{}}, nil)
	case request.Command == "cancel":
		a.editor.Respond(request, nil, nil)
	case key != "" && request.Decode(&wishes) == nil:
		body := breakpointsBody{Breakpoints: []breakpoint{}}
		for range len(wishes.Breakpoints) + len(wishes.Filters) + len(wishes.FilterOptions) {
			body.Breakpoints = append(body.Breakpoints, breakpoint{godap.Breakpoint{Message: "it will bind when the program is restarted"}, "pending"})
		}
		a.remember(key, setting{request, body.Breakpoints})
		a.editor.Respond(request, body, nil)
	default:
		a.editor.Respond(request, nil, errNoProgram)
	}
}

// remember numbers the breakpoints that no program has numbered.
func (a *adapter) remember(key string, s setting) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i := range s.result {
		if s.result[i].Id == 0 {
			s.result[i].Id = a.lastID + 1
		}
		a.lastID = max(a.lastID, s.result[i].Id)
	}
	a.settings[key] = s
}

func (a *adapter) handleLaunch(ctx context.Context, request *wire.Message) {
	if a.launch != nil {
		a.editor.Respond(request, nil, errors.New("a program has been launched already"))
		return
	}
	a.attaching = request.Command == "attach"
	if err := a.start(ctx, request.Arguments); err != nil {
		a.editor.Respond(request, nil, wire.Shown{Err: err})
		return
	}
	a.editor.Respond(request, nil, nil)
	a.editor.Emit("initialized", nil)
	for _, request := range a.early {
		a.relay(request)
	}
	a.early = nil
}

func (a *adapter) handleRestart(ctx context.Context, request *wire.Message) {
	var arguments struct{ Arguments json.RawMessage }
	if err := request.Decode(&arguments); err != nil || a.launch == nil {
		a.editor.Respond(request, nil, errors.Join(errors.New("cannot restart"), err))
		return
	}
	var given LaunchArguments
	if json.Unmarshal(arguments.Arguments, &given) != nil || given.Program == "" && len(given.Host) == 0 || a.attaching {
		arguments.Arguments = a.launch
	}
	a.endProcess(true)
	if err := a.start(ctx, arguments.Arguments); err != nil {
		a.editor.Respond(request, nil, wire.Shown{Err: err})
		a.editor.Emit("terminated", nil)
		return
	}
	a.restoreSettings()
	a.editor.Respond(request, nil, nil)
	a.editor.Emit("continued", godap.ContinuedEventBody{ThreadId: 1, AllThreadsContinued: true})
	_, _ = a.process.call("configurationDone", nil) // if the process has died, its end is reported
}

// restoreSettings drops the breakpoints that name things in the earlier run.
func (a *adapter) restoreSettings() {
	a.mu.Lock()
	settings := maps.Clone(a.settings)
	a.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		s := settings[key]
		var named struct{ Source godap.Source }
		arguments, ids := map[string]json.RawMessage{}, []int{}
		_, _ = s.request.Decode(&named), s.request.Decode(&arguments) // it was understood before
		for _, b := range s.result {
			ids = append(ids, b.Id)
		}
		change, body := "removed", breakpointsBody{s.result}
		if key != "setDataBreakpoints" && key != "setInstructionBreakpoints" && named.Source.SourceReference == 0 && arguments != nil {
			arguments["luadbgIds"] = wire.Encode(ids)
			result, _ := a.process.call(s.request.Command, wire.Encode(arguments))
			change, body = "changed", breakpointsBody{}
			_ = json.Unmarshal(result, &body) // empty if the process has died
		} else {
			a.mu.Lock()
			delete(a.settings, key)
			a.mu.Unlock()
		}
		for _, b := range body.Breakpoints {
			a.editor.Emit("breakpoint", breakpointEvent{change, b})
		}
	}
}

// endProcess returns when nothing of the program is left. Quietly means without "exited" and "terminated".
func (a *adapter) endProcess(quietly bool) {
	if a.process != nil {
		a.process.kill(quietly)
	}
}
