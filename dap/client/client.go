// Package client speaks the Debug Adapter Protocol to luadbg.
//
// A session goes: Start, Initialize, Launch, wait for the "initialized" event, set breakpoints,
// ConfigurationDone. Methods may be called from any goroutine, and work whether or not Events is being read.
package client

// This file matches responses to requests.

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
)

// ErrClosed is the error of a request that the adapter can no longer answer.
var ErrClosed = errors.New("the debug adapter has gone")

// A Client speaks to one adapter at a time.
type Client struct {
	link      atomic.Pointer[link]
	onReverse atomic.Pointer[func(command string, arguments json.RawMessage) (any, error)]
}

// A link is the connection to one adapter.
type link struct {
	conn    *wire.Conn
	close   func() error
	events  *queue
	ended   chan struct{}
	mu      sync.Mutex
	pending map[int]chan *wire.Message
}

// Start runs an adapter, such as exec.Command(luadbg, "dap"), and speaks to it over its standard streams.
func Start(adapter *exec.Cmd) (*Client, error) {
	c := &Client{}
	if err := c.start(adapter); err != nil {
		return nil, err
	}
	return c, nil
}

// Replace closes the connection, and starts another adapter in its place. A new session follows, with a new Events.
func (c *Client) Replace(adapter *exec.Cmd) error {
	_ = c.Close() // how the old one ended no longer matters
	return c.start(adapter)
}

func (c *Client) start(adapter *exec.Cmd) error {
	in, err := adapter.StdoutPipe()
	if err != nil {
		return err
	}
	out, err := adapter.StdinPipe()
	if err != nil {
		return err
	}
	if err := adapter.Start(); err != nil {
		return err
	}
	c.connect(in, out, func() error {
		out.Close() // the adapter then ends the program, and itself
		defer time.AfterFunc(5*time.Second, func() { _ = adapter.Process.Kill() }).Stop()
		return adapter.Wait()
	})
	return nil
}

// New speaks over any pair of streams. Close calls end, which must make in end too.
func New(in io.Reader, out io.Writer, end func() error) *Client {
	c := &Client{}
	c.connect(in, out, end)
	return c
}

func (c *Client) connect(in io.Reader, out io.Writer, end func() error) {
	l := &link{
		conn: wire.NewConn(in, out), close: sync.OnceValue(end), events: newQueue(),
		ended: make(chan struct{}), pending: map[int]chan *wire.Message{},
	}
	c.link.Store(l)
	go c.read(l)
}

// Close ends the connection, and with it a launched program. Events that were not read are dropped.
func (c *Client) Close() error {
	l := c.link.Load()
	l.events.abandon()
	return l.close()
}

// Events returns the adapter's events, in order. The channel is closed when the adapter has gone.
func (c *Client) Events() <-chan Event { return c.link.Load().events.out }

// Post puts an event of the caller's own behind those that have arrived, so that it can tell when they have been read.
func (c *Client) Post(e Event) { c.link.Load().events.add(e) }

// OnRequest sets the function that answers the adapter's own requests, such as "runInTerminal".
func (c *Client) OnRequest(answer func(command string, arguments json.RawMessage) (body any, err error)) {
	c.onReverse.Store(&answer)
}

func (c *Client) read(l *link) {
	defer l.events.finish()
	defer close(l.ended)
	for {
		m, err := l.conn.Read()
		if err != nil {
			return
		}
		l.mu.Lock()
		waiting := l.pending[m.RequestSeq]
		delete(l.pending, m.RequestSeq)
		l.mu.Unlock()
		answer := c.onReverse.Load()
		switch {
		case m.Type == wire.Event:
			l.events.add(decodeEvent(m))
		case m.Type == wire.Request && answer == nil:
			go l.conn.Respond(m, nil, errors.ErrUnsupported)
		case m.Type == wire.Request:
			go func() {
				body, err := (*answer)(m.Command, m.Arguments)
				l.conn.Respond(m, body, err)
			}()
		case waiting != nil:
			waiting <- m
		}
	}
}

// Call sends any request and decodes the body of its response, unless body is nil.
// A failed response is a *protocol.Error. If ctx ends first, the request is cancelled in the adapter too.
func (c *Client) Call(ctx context.Context, command string, arguments, body any) error {
	l := c.link.Load()
	answer := make(chan *wire.Message, 1)
	seq := 0
	request := wire.Message{Type: wire.Request, Command: command, Arguments: wire.Encode(arguments)}
	if len(request.Arguments) > wire.MaxContent {
		return errors.New("the request is over 4 MiB")
	}
	if l.conn.Send(request, func(n int) {
		l.mu.Lock()
		defer l.mu.Unlock()
		seq = n
		l.pending[n] = answer
	}) != nil {
		return ErrClosed
	}
	select {
	case <-ctx.Done():
		cancel := wire.Encode(godap.CancelArguments{RequestId: seq})
		_ = l.conn.Send(wire.Message{Type: wire.Request, Command: "cancel", Arguments: cancel}, nil)
		return ctx.Err()
	case <-l.ended:
		if len(answer) == 0 {
			return ErrClosed
		}
		return decodeResponse(<-answer, body)
	case m := <-answer:
		return decodeResponse(m, body)
	}
}

func decodeResponse(m *wire.Message, body any) error {
	if err := m.Err(); err != nil || body == nil || len(m.Body) == 0 {
		return err
	}
	return json.Unmarshal(m.Body, body)
}
