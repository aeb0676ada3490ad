package debuggee

// This file lets debuggers attach to a program that is running, one at a time.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/luadbg/luadbg/dap/endpoint"
	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/dap/server"
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/capi"
	"github.com/luadbg/luadbg/engine/stdlib"
	"github.com/luadbg/luadbg/hooks/console"
	"github.com/luadbg/luadbg/hooks/debugger"
	"github.com/luadbg/luadbg/hooks/host"
)

// A Listener is this process as debuggers see it. Its methods may be called from any goroutine.
type Listener struct {
	listener   *endpoint.Listener
	states     host.States
	standalone bool
	libraries  atomic.Pointer[stdlib.Libraries] // those of a standalone script

	mu       sync.Mutex
	changed  sync.Cond
	visits   map[*visit]struct{} // nil once closed
	attached *visit
	ready    int // how many clients have set their breakpoints
	waiting  int // calls of Wait
}

// A visit is one client's connection.
type visit struct {
	*Listener
	conn      net.Conn
	server    *server.Server
	debugger  *debugger.Debugger
	tracing   *debugger.Tracing
	arguments protocol.AttachArguments
}

// Listen lets debuggers attach to the States that are then added. Attaching means running code in this process.
//
// The empty address is a Unix socket that only this user can open, and that "luadbg attach" finds by itself.
// Otherwise it is a socket's path, a PORT on loopback, or HOST:PORT. Clients of a port need the Token.
func Listen(address string) (*Listener, error) { return listen(address, false) }

func listen(address string, standalone bool) (*Listener, error) {
	listener, err := endpoint.Listen(address)
	if err != nil {
		return nil, err
	}
	d := &Listener{listener: listener, standalone: standalone, visits: map[*visit]struct{}{}}
	d.changed.L = &d.mu
	go listener.Serve(d.serve)
	return d, nil
}

// Add makes a State debuggable until it is closed. Call it on the State's goroutine, before others know of the State.
// Without a name, the State is named after its first script and the arguments of that. Adding it again renames it.
func (d *Listener) Add(state *engine.State, name string) { d.states.Add(state, name) }

// Address returns where the program listens.
func (d *Listener) Address() string { return d.listener.Address }

// Token returns the secret that clients of a TCP port need, or "" for a Unix socket.
func (d *Listener) Token() string { return d.listener.Token }

// Invitation returns a line that tells the user how to attach. It has the Token.
func (d *Listener) Invitation() string {
	if d.Token() == "" {
		return "listening on " + d.Address()
	}
	return fmt.Sprintf("listening on %s with %s=%s", d.Address(), endpoint.TokenVariable, d.Token())
}

// Wait returns when a debugger has attached and set its breakpoints, or when the Listener is closed.
func (d *Listener) Wait() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for d.waiting++; d.ready == 0 && d.visits != nil; {
		d.changed.Wait()
	}
	d.waiting--
}

// Close stops listening, and detaches the debugger. The States run on.
func (d *Listener) Close() error { return d.end((*server.Server).Terminated) }

// exit is Close for a program that is over.
func (d *Listener) exit(code int) {
	_ = d.end(func(s *server.Server) { s.Exited(code) }) // nobody is left to tell
}

func (d *Listener) end(farewell func(*server.Server)) error {
	d.mu.Lock()
	visits, attached := d.visits, d.attached
	d.visits = nil
	d.changed.Broadcast()
	d.mu.Unlock()
	if visits == nil {
		return nil
	}
	err := d.listener.Close()
	if attached != nil {
		err = errors.Join(err, attached.tracing.Close())
		farewell(attached.server)
	}
	for v := range visits {
		v.conn.Close()
	}
	return err
}

func (d *Listener) serve(conn net.Conn) {
	defer conn.Close()
	v := &visit{Listener: d, conn: conn}
	v.server = server.New(impatient{conn}, server.Lifecycle{Begin: v.begin, Configured: v.configured, Terminate: v.kill})
	d.mu.Lock()
	if d.visits == nil {
		d.mu.Unlock()
		return
	}
	d.visits[v] = struct{}{}
	d.mu.Unlock()

	v.server.Serve()

	d.mu.Lock()
	defer d.mu.Unlock()
	if delete(d.visits, v); d.attached == v {
		d.attached = nil
		_ = v.tracing.Close() // its user has gone
		d.changed.Broadcast()
	}
}

// handOver is how long a client waits for the one before it, which may have only just gone.
const handOver = time.Second

func (v *visit) begin(d *debugger.Debugger, command string, arguments json.RawMessage) error {
	if command != "attach" {
		return errors.New(`this program is running already; use "request": "attach"`)
	}
	if err := wire.DecodeArguments("attach", arguments, &v.arguments); err != nil {
		return err
	}
	options, err := debuggerOptions(v.arguments.SkipFiles, v.arguments.SourceMaps, v.arguments.RecordArguments)
	if err != nil {
		return err
	}
	options.Standalone = v.standalone

	v.mu.Lock()
	defer v.mu.Unlock()
	deadline := time.Now().Add(handOver)
	defer time.AfterFunc(handOver, func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.changed.Broadcast()
	}).Stop()
	for v.attached != nil && time.Now().Before(deadline) {
		v.changed.Wait()
	}
	if _, connected := v.visits[v]; v.attached != nil || !connected {
		return errors.New("another debugger is attached to this program")
	}
	d.Configure(options)
	v.attached, v.debugger, v.tracing = v, d, &d.Tracing
	v.server.Console.Add(console.Trace)
	d.Follow(&v.states)
	return nil
}

func (v *visit) configured() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.arguments.StopOnEntry && v.waiting > 0 {
		v.debugger.StopOnEntry()
	} else if v.arguments.StopOnEntry {
		v.debugger.Pause()
	}
	v.ready++
	v.changed.Broadcast()
}

// kill answers a client's explicit wish to end the program.
func (v *visit) kill() {
	closeStates(v.server, statesOf(&v.states), v.librariesOf, nil)
	v.exit(1)
	os.Exit(1)
}

func (d *Listener) librariesOf(state *engine.State) *stdlib.Libraries {
	return cmp.Or(d.libraries.Load(), capi.LibrariesOf(state))
}

// writeTimeout is how long the program waits for a client that has stopped reading, before it goes on without it.
const writeTimeout = 30 * time.Second

type impatient struct{ net.Conn }

func (c impatient) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout)) // if it is closed, so says the write
	n, err := c.Conn.Write(p)
	if err != nil {
		c.Close()
	}
	return n, err
}
