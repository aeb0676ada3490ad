// Package launch is the debug adapter that an editor starts as "luadbg dap". It launches the program in a process of its
// own, or attaches to one, and relays between the editor and the server in that process. It outlives the program, so
// it is what carries the standard streams, reports a crash and restarts.
package launch

// This file is the adapter that an editor starts. It answers what concerns the program's life, and relays the rest.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/hooks/source"
)

// An adapter serves one editor, over any number of runs of the program.
type adapter struct {
	editor  *wire.Conn
	command []string           // see Adapt
	answers chan *wire.Message // the editor's responses to the adapter's own requests

	// These belong to the goroutine that handles requests.
	initialize json.RawMessage // the arguments of that request
	launch     json.RawMessage // those of "launch" or "attach"; nil until one has succeeded
	client     protocol.InitializeArguments
	early      []*wire.Message // configuration that came before "launch"
	process    *process
	attaching  bool                                 // launch has the arguments of "attach"
	unsaved    map[string]protocol.UnsavedArguments // by canonical path

	mu       sync.Mutex
	settings map[string]setting // what a restart sets again
	lastID   int
}

// Adapt serves one editor until it disconnects, its input ends or ctx does. It launches a program by running
// command with one more argument, a folder, for which that command must call debuggee.RunScript.
func Adapt(ctx context.Context, in io.Reader, out io.Writer, command []string) error {
	a := &adapter{
		editor: wire.NewConn(in, out), command: command, answers: make(chan *wire.Message, 1),
		settings: map[string]setting{}, unsaved: map[string]protocol.UnsavedArguments{},
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	requests := make(chan queuedRequest, wire.MaxQueued)
	go func() {
		cancel(a.read(ctx, requests))
		close(requests)
	}()
	defer func() { a.process.kill() }()
	for {
		var request queuedRequest
		select {
		case request = <-requests:
		case <-ctx.Done():
			if len(requests) > 0 { // they came before the end of the input
				request = <-requests
			}
		}
		switch {
		case request.Message == nil:
			if err := context.Cause(ctx); !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		case request.Command == "disconnect":
			a.handleDisconnect(request.Message)
			return nil
		}
		a.handle(request.ctx, request.Message)
	}
}

// A queuedRequest has a context that ends when a later request asks for the program's end.
// So a launch that is waiting, as for a terminal, does not hold that request up.
type queuedRequest struct {
	*wire.Message
	ctx context.Context
}

func (a *adapter) read(session context.Context, requests chan<- queuedRequest) error {
	ctx, cancel := context.WithCancel(session)
	renew := func() {
		cancel()
		ctx, cancel = context.WithCancel(session)
	}
	for {
		switch m, err := a.editor.Read(); {
		case errors.Is(err, wire.ErrMalformed):
			a.editor.RefuseMalformed(m, err)
		case errors.Is(err, io.EOF):
			return err
		case err != nil:
			return fmt.Errorf("cannot read the debug protocol: %v", err) //nolint:errorlint // its cause is of no use to callers
		case m.Type == wire.Request:
			if m.Command == "disconnect" || m.Command == "terminate" {
				renew()
			}
			requests <- queuedRequest{m, ctx}
		case m.Type == wire.Response && len(a.answers) == 0:
			a.answers <- m
		}
	}
}

var (
	errNoProgram    = errors.New("no program is running")
	errProgramEnded = errors.New("the program ended before it could answer")
)

func (a *adapter) handle(ctx context.Context, request *wire.Message) {
	switch request.Command {
	case "initialize":
		a.initialize = request.Arguments
		a.editor.Respond(request, protocol.Capabilities(), request.Decode(&a.client))
	case "launch", "attach":
		a.handleLaunch(ctx, request)
	case "restart":
		a.handleRestart(ctx, request)
	case "terminate":
		a.handleTerminate(request)
	case protocol.RequestInput:
		var arguments protocol.InputArguments
		err := request.Decode(&arguments)
		if err == nil {
			err = a.process.input(arguments)
		}
		a.editor.Respond(request, nil, err)
	default:
		a.relay(request)
	}
}

// relay passes a request to the program, and its response back. Breakpoints that come before "launch" wait for it.
func (a *adapter) relay(request *wire.Message) {
	key := settingKey(request)
	configures := key != "" || request.Command == "configurationDone" || request.Command == protocol.RequestUnsaved
	if a.launch == nil && configures && len(a.early) < wire.MaxQueued {
		a.early = append(a.early, request)
		return
	}
	if request.Command == protocol.RequestUnsaved {
		a.rememberUnsaved(request)
	}
	if request.Command == "setBreakpoints" {
		a.sendEnclosedUnsaved(request)
	}
	if request.Command == "cancel" {
		request.Arguments = a.process.renumber(request.Arguments)
	}
	text := a.readSource(lineRequest(request).Source)
	running := a.process.running()
	a.process.send(request, func(response *wire.Message) {
		if response == nil {
			a.answerWithoutProgram(request, key, text, running)
			return
		}
		if key != "" && response.Err() == nil {
			var body protocol.BreakpointsBody
			_ = json.Unmarshal(response.Body, &body) // the Server wrote it
			a.remember(key, request, text, body.Breakpoints)
		}
		response.RequestSeq = request.Seq
		_ = a.editor.Send(*response, nil) // the reader notices an editor that has gone
	})
}

// answerWithoutProgram answers a request that the program has not. It still takes breakpoints, for the next restart.
// Running says that the program was still there when the request came.
func (a *adapter) answerWithoutProgram(request *wire.Message, key string, text *source.Text, running bool) {
	var requested struct{ Breakpoints, Filters, FilterOptions []json.RawMessage }
	switch {
	case request.Command == "threads":
		a.editor.Respond(request, godap.ThreadsResponseBody{Threads: []godap.Thread{}}, nil)
	case request.Command == "cancel" || request.Command == protocol.RequestUnsaved:
		a.editor.Respond(request, nil, nil)
	case key != "" && request.Decode(&requested) == nil:
		body := protocol.BreakpointsBody{Breakpoints: awaitingRestart(request, len(requested.Breakpoints)+len(requested.Filters)+len(requested.FilterOptions))}
		a.remember(key, request, text, body.Breakpoints)
		a.editor.Respond(request, body, nil)
	case running && request.Command == "pause":
		a.editor.Respond(request, nil, nil)
	case running:
		a.editor.Respond(request, nil, errProgramEnded)
	default:
		a.editor.Respond(request, nil, errNoProgram)
	}
}

func (a *adapter) handleLaunch(ctx context.Context, request *wire.Message) {
	if a.launch != nil {
		a.editor.Respond(request, nil, errors.New("a program has been launched already"))
		return
	}
	a.attaching = request.Command == "attach"
	if err := a.start(ctx, request.Arguments); err != nil {
		a.refuseStart(request, err)
		return
	}
	if !a.attaching { // the adapter has the program's streams, so it cannot leave the program running
		a.editor.Emit("capabilities", map[string]any{"capabilities": map[string]bool{"supportTerminateDebuggee": false}})
	}
	a.editor.Respond(request, nil, nil)
	a.editor.Emit("initialized", nil)
	for _, request := range a.early {
		a.relay(request)
	}
	a.early = nil
}

// refuseStart answers a request that has not started the program.
func (a *adapter) refuseStart(request *wire.Message, err error) {
	if !errors.Is(err, wire.ErrCancelled) {
		err = wire.Shown{Err: err}
	}
	a.editor.Respond(request, nil, err)
}

// handleTerminate does not wait for a launched program to end. It only detaches from any other,
// because editors send this request for their plain Stop, whatever the session.
func (a *adapter) handleTerminate(request *wire.Message) {
	a.editor.Respond(request, nil, nil)
	switch p := a.process; {
	case p == nil:
		a.editor.Emit("terminated", nil)
	case !p.running():
	case p.attached:
		p.kill()
		a.editor.Emit("terminated", nil)
	default:
		p.terminate()
	}
}

func (a *adapter) handleDisconnect(request *wire.Message) {
	var arguments godap.DisconnectArguments
	if p := a.process; request.Decode(&arguments) == nil && arguments.TerminateDebuggee && p.running() && p.attached {
		p.killAttached()
	}
	a.process.kill()
	a.editor.Respond(request, nil, nil)
}
