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
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
)

// ErrClosed is the error of a request that the adapter can no longer answer.
var ErrClosed = errors.New("the debug adapter has gone")

// A Client is a connection to an adapter.
type Client struct {
	conn      *wire.Conn
	close     func() error
	events    *queue
	ended     chan struct{}
	mu        sync.Mutex
	pending   map[int]chan *wire.Message
	onReverse func(command string, arguments json.RawMessage) (any, error)
}

// Start runs an adapter, such as exec.Command(luadbg, "dap"), and speaks to it over its standard streams.
func Start(adapter *exec.Cmd) (*Client, error) {
	in, err := adapter.StdoutPipe()
	if err != nil {
		return nil, err
	}
	out, err := adapter.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := adapter.Start(); err != nil {
		return nil, err
	}
	return New(in, out, func() error {
		out.Close() // the adapter then ends the program, and itself
		defer time.AfterFunc(5*time.Second, func() { _ = adapter.Process.Kill() }).Stop()
		return adapter.Wait()
	}), nil
}

// New speaks over any pair of streams. Close calls end, which must make in end too.
func New(in io.Reader, out io.Writer, end func() error) *Client {
	c := &Client{
		conn: wire.NewConn(in, out), close: sync.OnceValue(end), events: newQueue(),
		ended: make(chan struct{}), pending: map[int]chan *wire.Message{},
	}
	go c.read()
	return c
}

// Close ends the connection, and with it a launched program. Events that were not read are dropped.
func (c *Client) Close() error {
	c.events.abandon()
	return c.close()
}

// Events returns the adapter's events, in order. The channel is closed when the adapter has gone.
func (c *Client) Events() <-chan Event { return c.events.out }

// Post puts an event of the caller's own behind those that have arrived, so that it can tell when they have been read.
func (c *Client) Post(e Event) { c.events.add(e) }

// OnRequest sets the function that answers the adapter's own requests, such as "runInTerminal".
func (c *Client) OnRequest(answer func(command string, arguments json.RawMessage) (body any, err error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onReverse = answer
}

func (c *Client) read() {
	defer c.events.finish()
	defer close(c.ended)
	for {
		m, err := c.conn.Read()
		if err != nil {
			return
		}
		c.mu.Lock()
		waiting, answer := c.pending[m.RequestSeq], c.onReverse
		delete(c.pending, m.RequestSeq)
		c.mu.Unlock()
		switch {
		case m.Type == wire.Event:
			c.events.add(decodeEvent(m))
		case m.Type == wire.Request && answer == nil:
			go c.conn.Respond(m, nil, errors.ErrUnsupported)
		case m.Type == wire.Request:
			go func() {
				body, err := answer(m.Command, m.Arguments)
				c.conn.Respond(m, body, err)
			}()
		case waiting != nil:
			waiting <- m
		}
	}
}

// Call sends any request and decodes the body of its response, unless body is nil.
// If ctx ends first, the request is cancelled in the adapter too.
func (c *Client) Call(ctx context.Context, command string, arguments, body any) error {
	answer, seq := make(chan *wire.Message, 1), 0
	request := wire.Message{Type: wire.Request, Command: command, Arguments: wire.Encode(arguments)}
	if len(request.Arguments) > wire.MaxContent {
		return errors.New("the request is over 4 MiB")
	}
	if c.conn.Send(request, func(n int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		seq, c.pending[n] = n, answer
	}) != nil {
		return ErrClosed
	}
	select {
	case <-ctx.Done():
		cancel := wire.Encode(godap.CancelArguments{RequestId: seq})
		_ = c.conn.Send(wire.Message{Type: wire.Request, Command: "cancel", Arguments: cancel}, nil)
		return ctx.Err()
	case <-c.ended:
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
