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

// A Listener lets debuggers attach to this process. It is what a dap.Debuggee is made of, which documents its use.
// Its methods may be called from any goroutine.
type Listener struct {
	socket     *endpoint.Listener
	states     host.States
	standalone bool
	libraries  atomic.Pointer[stdlib.Libraries] // those of a standalone script

	mu          sync.Mutex
	changed     sync.Cond
	connections map[*connection]struct{} // nil once closed
	attached    *connection
	ready       int // how many clients have set their breakpoints
	waiting     int // calls of Wait
}

// A connection is one client, which may not have attached yet.
type connection struct {
	*Listener
	conn      net.Conn
	server    *server.Server
	debugger  *debugger.Debugger
	tracing   *debugger.Tracing
	arguments protocol.AttachArguments
}

// Listen lets debuggers attach to the States that are then added. The address is as for dap.Listen.
func Listen(address string) (*Listener, error) { return listen(address, false) }

func listen(address string, standalone bool) (*Listener, error) {
	socket, err := endpoint.Listen(address)
	if err != nil {
		return nil, err
	}
	l := &Listener{socket: socket, standalone: standalone, connections: map[*connection]struct{}{}}
	l.changed.L = &l.mu
	go socket.Serve(l.serve)
	return l, nil
}

// Add makes a State debuggable until it is closed.
func (l *Listener) Add(state *engine.State, name string) { l.states.Add(state, name) }

// Address returns where the program listens.
func (l *Listener) Address() string { return l.socket.Address }

// Token returns the secret that clients of a TCP port need, or "" for a Unix socket.
func (l *Listener) Token() string { return l.socket.Token }

// Invitation returns a line that tells the user how to attach. It has the Token.
func (l *Listener) Invitation() string {
	if l.Token() == "" {
		return "listening on " + l.Address()
	}
	return fmt.Sprintf("listening on %s with %s=%s", l.Address(), endpoint.TokenVariable, l.Token())
}

// Wait returns when a debugger has attached and set its breakpoints, or when the Listener is closed.
func (l *Listener) Wait() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting++
	for l.ready == 0 && l.connections != nil {
		l.changed.Wait()
	}
	l.waiting--
}

// Close stops listening, and detaches the debugger. The States run on.
func (l *Listener) Close() error { return l.end((*server.Server).Terminated) }

// exit is Close for a program that is over.
func (l *Listener) exit(code int) {
	_ = l.end(func(s *server.Server) { s.Exited(code) }) // nobody is left to tell
}

func (l *Listener) end(announce func(*server.Server)) error {
	l.mu.Lock()
	connections := l.connections
	attached := l.attached
	l.connections = nil
	l.changed.Broadcast()
	l.mu.Unlock()
	if connections == nil {
		return nil
	}
	err := l.socket.Close()
	if attached != nil {
		err = errors.Join(err, attached.tracing.Close())
		announce(attached.server)
	}
	for c := range connections {
		c.conn.Close()
	}
	return err
}

func (l *Listener) serve(conn net.Conn) {
	defer conn.Close()
	c := &connection{Listener: l, conn: conn}
	c.server = server.New(timedConn{quietConn{conn}}, server.Lifecycle{Begin: c.begin, Configured: c.configured, Terminate: c.kill})
	l.mu.Lock()
	if l.connections == nil {
		l.mu.Unlock()
		return
	}
	l.connections[c] = struct{}{}
	l.mu.Unlock()

	c.server.Serve()

	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.connections, c)
	if l.attached == c {
		l.attached = nil
		_ = c.tracing.Close() // its user has gone
		l.changed.Broadcast()
	}
}

// handoverTimeout is how long a client waits for the one before it, which may have only just gone.
const handoverTimeout = time.Second

func (c *connection) begin(d *debugger.Debugger, command string, arguments json.RawMessage) error {
	if command != "attach" {
		return errors.New(`this program is running already; use "request": "attach"`)
	}
	if err := wire.DecodeArguments("attach", arguments, &c.arguments); err != nil {
		return err
	}
	options, err := debuggerOptions(c.arguments.SkipFiles, c.arguments.SourceMaps, c.arguments.RecordArguments)
	if err != nil {
		return err
	}
	options.Standalone = c.standalone

	c.mu.Lock()
	defer c.mu.Unlock()
	deadline := time.Now().Add(handoverTimeout)
	defer time.AfterFunc(handoverTimeout, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.changed.Broadcast()
	}).Stop()
	for c.attached != nil && time.Now().Before(deadline) {
		c.changed.Wait()
	}
	if _, connected := c.connections[c]; c.attached != nil || !connected {
		return errors.New("another debugger is attached to this program")
	}
	d.Configure(options)
	c.attached = c
	c.debugger = d
	c.tracing = &d.Tracing
	c.server.Console.Add(console.Trace)
	d.Follow(&c.states)
	return nil
}

func (c *connection) configured() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.arguments.StopOnEntry && c.waiting > 0 {
		c.debugger.StopOnEntry()
	} else if c.arguments.StopOnEntry {
		c.debugger.Pause()
	}
	c.ready++
	c.changed.Broadcast()
}

// kill answers "disconnect" with "terminateDebuggee".
func (c *connection) kill() {
	closeStates(c.server, statesOf(&c.states), c.librariesOf, nil)
	c.exit(1)
	os.Exit(1)
}

func (l *Listener) librariesOf(state *engine.State) *stdlib.Libraries {
	return cmp.Or(l.libraries.Load(), capi.LibrariesOf(state))
}

// writeTimeout is how long the program waits for a client that has stopped reading, before it goes on without it.
const writeTimeout = 30 * time.Second

// A timedConn closes itself when a write fails or takes too long.
type timedConn struct{ net.Conn }

func (c timedConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout)) // if it is closed, the write fails too
	n, err := c.Conn.Write(p)
	if err != nil {
		c.Close()
	}
	return n, err
}
