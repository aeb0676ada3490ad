package debuggee

// This file is what the drop-in library does in a C host: it serves the adapter that launched the host, or listens.

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/luadbg/luadbg/dap/internal/rendezvous"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/dap/server"
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/capi"
	"github.com/luadbg/luadbg/hooks/debugger"
	"github.com/luadbg/luadbg/hooks/host"
	"github.com/luadbg/luadbg/hooks/host/preload"
)

// hintAfter is how long a host may run without a State before the user is told.
const hintAfter = 5 * time.Second

// A launchedHost is a C host that an adapter has started.
type launchedHost struct {
	server     *server.Server
	arguments  protocol.LaunchArguments
	states     host.States
	tracing    *debugger.Tracing
	debugger   *debugger.Debugger
	configured chan struct{}
	firstState sync.Once
	hint       *time.Timer // see hintAfter
}

// ServeHost has the States that C code creates debugged by the adapter that waits in a folder.
// The first of them is not created until the client has set its breakpoints.
func ServeHost(folder string) error {
	conn, err := rendezvous.Dial(folder)
	if err != nil {
		return err
	}
	h := &launchedHost{configured: make(chan struct{})}
	h.server = server.New(conn, server.Lifecycle{Begin: h.begin, Configured: h.start, Terminate: killOwnGroup, Shutdown: h.shutDown, Relayed: true})
	go h.server.Serve()
	capi.OnNewState(h.add)
	capi.AtExit(func(code int) {
		<-h.configured
		h.exited(code)
	})
	return nil
}

func (h *launchedHost) exited(code int) {
	if err := h.tracing.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "luadbg: the trace is incomplete:", err)
	}
	h.server.Exited(code)
}

// shutDown answers "terminate". A host that handles SIGTERM is sent that, and cleans up in its own way.
// The adapter kills one that does not then end.
func (h *launchedHost) shutDown() {
	states := statesOf(&h.states)
	if len(states) > 0 && capi.IsHandled(syscall.SIGTERM) {
		h.debugger.Detach()
		terminateSelf()
		return
	}
	closeStates(h.server, states, capi.LibrariesOf, terminateGroup)
	h.exited(terminatedCode)
	killOwnGroup()
}

func (h *launchedHost) begin(d *debugger.Debugger, _ string, arguments json.RawMessage) error {
	if err := json.Unmarshal(arguments, &h.arguments); err != nil {
		return err
	}
	options, err := debuggerOptions(h.arguments.SkipFiles, h.arguments.SourceMaps, h.arguments.RecordArguments)
	if err != nil {
		return err
	}
	d.Configure(options)
	h.debugger = d
	h.tracing = &d.Tracing
	h.server.Console.Add(launchedCommands(h.server)...)
	if !h.arguments.NoDebug {
		d.Follow(&h.states)
	}
	return nil
}

func (h *launchedHost) start() {
	if h.arguments.StopOnEntry {
		h.debugger.StopOnEntry()
	}
	h.hint = time.AfterFunc(hintAfter, func() {
		h.server.Warn(filepath.Base(h.arguments.Host[0]) + " has not used " + preload.LibraryName + " yet. " + preload.Advice)
	})
	close(h.configured)
}

func (h *launchedHost) add(state *engine.State) {
	h.firstState.Do(func() {
		<-h.configured
		h.hint.Stop()
		capi.UnbufferStdout()
		capi.ReportCrashes()
		h.server.Hosting()
	})
	h.states.Add(state, "")
}

// ListenInHost lets debuggers attach to the States that C code creates. It starts to listen at the first of them, so
// that a script that only starts the host opens nothing. If it cannot listen, it says so and the host runs on.
func ListenInHost(address string, wait bool, started func()) {
	debuggee := sync.OnceValue(func() *Listener {
		started()
		d, err := listenAndAnnounce(address, false, wait)
		if err != nil {
			fmt.Fprintln(os.Stderr, "luadbg:", err)
			return nil
		}
		capi.AtExit(d.exit)
		if wait {
			d.Wait()
		}
		return d
	})
	capi.OnNewState(func(state *engine.State) {
		if d := debuggee(); d != nil {
			d.Add(state, "")
		}
	})
}
