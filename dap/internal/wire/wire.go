// Package wire sends and receives the protocol's messages, leaving their content as JSON.
package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"sync/atomic"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
)

// MaxContent bounds a body, so that its message stays under the 4 MiB that go-dap reads.
const MaxContent = 4<<20 - 4096

// The types of message.
const (
	Request  = "request"
	Response = "response"
	Event    = "event"
)

// ErrMalformed is a message that could not be understood. The stream is still usable.
var ErrMalformed = errors.New("malformed message")

// A Message is a request, a response or an event.
type Message struct {
	Seq        int             `json:"seq"`
	Type       string          `json:"type"`
	Command    string          `json:"command,omitempty"`
	Event      string          `json:"event,omitempty"`
	RequestSeq int             `json:"request_seq,omitempty"`
	Success    *bool           `json:"success,omitempty"`
	Message    string          `json:"message,omitempty"`
	Arguments  json.RawMessage `json:"arguments,omitempty"`
	Body       json.RawMessage `json:"body,omitempty"`
}

// encode writes the fields that the protocol requires of a response, even if they are empty. Helix counts from 0.
func (m Message) encode() json.RawMessage {
	if m.Type != Response {
		return Encode(m)
	}
	return Encode(struct {
		Message
		Command    string `json:"command"`
		RequestSeq int    `json:"request_seq"`
	}{m, m.Command, m.RequestSeq})
}

// errorBody is the body of a failed response.
type errorBody struct {
	godap.ErrorResponseBody
	Location *protocol.Location `json:"location,omitempty"`
}

// Err returns the *protocol.Error that a response reports, or nil.
func (m *Message) Err() error {
	if m.Success != nil && *m.Success {
		return nil
	}
	var body errorBody
	_ = json.Unmarshal(m.Body, &body) // the body is optional
	return &protocol.Error{Message: m.Message, Location: body.Location}
}

// Decode reads a request's arguments, if it has any.
func (m *Message) Decode(arguments any) error {
	if len(m.Arguments) == 0 {
		return nil
	}
	err := json.Unmarshal(m.Arguments, arguments)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		// Users write these in launch.json, and know no Go types.
		err = fmt.Errorf("in %q, expected %s but found %s", wrong.Field, jsonType(wrong.Type), wrong.Value)
	}
	if err != nil {
		return fmt.Errorf("bad arguments for %q: %w", m.Command, err)
	}
	return nil
}

func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	}
	return "a whole number"
}

// A Conn is one end of a connection. One goroutine may read, and any may send.
type Conn struct {
	in     *bufio.Reader
	begun  bool // "launch" or "attach" has been read
	origin atomic.Pointer[origin]

	mu  sync.Mutex
	out *bufio.Writer
	seq int
}

// NewConn returns a connection over two streams.
func NewConn(in io.Reader, out io.Writer) *Conn {
	return &Conn{in: bufio.NewReader(in), out: bufio.NewWriterSize(out, 64<<10)}
}

// Read returns the next message. With ErrMalformed, it has whatever could be understood.
func (c *Conn) Read() (*Message, error) {
	content, err := godap.ReadBaseMessage(c.in)
	if err != nil {
		return nil, err
	}
	var m Message
	if err := json.Unmarshal(content, &m); err != nil {
		return &m, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	if m.Type == Request {
		c.translateRequest(&m)
	}
	return &m, nil
}

// Send numbers a message and sends it. Numbered, if not nil, learns the number before the peer can answer.
func (c *Conn) Send(m Message, numbered func(seq int)) error {
	m.Body = c.peerOrigin().shift(m.Body, -1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seq++
	m.Seq = c.seq
	if numbered != nil {
		numbered(m.Seq)
	}
	if err := godap.WriteBaseMessage(c.out, m.encode()); err != nil {
		return err
	}
	return c.out.Flush()
}

// Emit sends an event. A failed write is left for the reader to notice.
func (c *Conn) Emit(event string, body any) {
	_ = c.Send(Message{Type: Event, Event: event, Body: Encode(body)}, nil)
}

// A Shown error is one that the editor should put before the user.
type Shown struct{ Err error }

func (s Shown) Error() string { return s.Err.Error() }

func (s Shown) Unwrap() error { return s.Err }

// Respond answers a request with a body, or with err. A failed write is left for the reader to notice.
func (c *Conn) Respond(request *Message, body any, err error) {
	m := Message{Type: Response, Command: request.Command, RequestSeq: request.Seq}
	if err == nil {
		m.Body = Encode(body)
		if len(m.Body) > MaxContent {
			err = errors.New("the answer is over 4 MiB; ask for a smaller part")
		}
	}
	if err != nil {
		m.Message = err.Error()
		// The text goes in a variable, as a format would read its braces as names.
		var body errorBody
		body.Error = &godap.ErrorMessage{
			Id: 1, Format: "{reason}", Variables: map[string]string{"reason": m.Message}, ShowUser: errors.As(err, new(Shown)),
		}
		if failure, ok := errors.AsType[*protocol.Error](err); ok {
			body.Location = failure.Location
		}
		m.Body = Encode(body)
	}
	m.Success = new(err == nil)
	_ = c.Send(m, nil)
}

// Encode returns the JSON of one of the protocol's types, or nothing for nil.
func Encode(v any) json.RawMessage {
	if v == nil {
		return nil
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // those types always encode
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
