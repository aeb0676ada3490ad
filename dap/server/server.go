package dap

// This file serves one session in the program's process. One goroutine reads, so that a request can always be
// cancelled; another answers in order; and whatever needs a stopped program runs on that program's goroutine.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/hooks/debugger"
)

// A Host is the process that a Server runs in.
type Host struct {
	// Begin answers "launch" or "attach". It configures the Debugger, and binds it to States now or later.
	Begin func(d *debugger.Debugger, command string, arguments json.RawMessage) error
	// Configured, if set, is called once, when the client has set its breakpoints.
	Configured func()
	// Terminate, if set, ends the program.
	Terminate func()
	// Shutdown answers "terminate" for a program that was launched, which it ends in good order. It is called once,
	// on a goroutine of its own. Without it, that request detaches.
	Shutdown func()
	// Relayed says that the client is an adapter that reads the program's standard streams. The program then
	// waits for it to pass on each log message, which keeps those in order with what the program prints.
	// It does not outlive that adapter.
	Relayed bool
}

// A Server is one debug session over one connection. When that ends it detaches, and another can follow.
type Server struct {
	host     Host
	conn     *wire.Conn
	debugger *debugger.Debugger
	client   initializeArguments // fixed before the program is bound

	begun, configured bool
	answering         sync.Mutex // keeps the event of a breakpoint behind the response that introduces it
	stop              *stopState // belongs to the stopped program's goroutine
	search            search     // likewise
	hasStopped        bool       // likewise
	lastReference     int        // likewise; numbers are not used twice, so a stale one is refused

	terminating sync.Once
	shutdown    atomic.Pointer[shutdown] // set once the program is being ended

	mu      sync.Mutex
	cancels map[int]context.CancelCauseFunc // of the requests not yet answered
	console int                             // the one that is running the user's code or searching the history, or 0
	asked   map[int]chan error
	ended   chan struct{}
}

// initializeArguments has pointers where the default is true.
type initializeArguments struct {
	ClientID        string `json:"clientID"`
	LinesStartAt1   *bool  `json:"linesStartAt1"`
	ColumnsStartAt1 *bool  `json:"columnsStartAt1"`
	PathFormat      string `json:"pathFormat"`
	Terminal        bool   `json:"supportsRunInTerminalRequest"`
	Invalidated     bool   `json:"supportsInvalidatedEvent"`
	Progress        bool   `json:"supportsProgressReporting"`
}

// maxQueued is how many requests can wait behind one that is being answered.
const maxQueued = 4096

var errCancelled = errors.New("cancelled") // the protocol's own word

// NewServer prepares a session.
func NewServer(conn io.ReadWriter, host Host) *Server {
	s := &Server{
		host: host, conn: wire.NewConn(conn, conn), cancels: map[int]context.CancelCauseFunc{},
		asked: map[int]chan error{}, ended: make(chan struct{}),
	}
	s.debugger = debugger.New(listener{s})
	return s
}

// Serve returns when the client has disconnected or gone. The caller then closes the connection.
func (s *Server) Serve() {
	ctx, cancel := context.WithCancel(context.Background())
	queue := make(chan func(), maxQueued)
	go func() {
		for answer := range queue {
			answer()
		}
	}()
	disconnect := s.read(ctx, queue)
	cancel()
	close(queue)
	close(s.ended)
	var arguments godap.DisconnectArguments
	if disconnect != nil {
		s.conn.Respond(disconnect, nil, disconnect.Decode(&arguments))
	}
	if s.host.Terminate != nil && (arguments.TerminateDebuggee || s.host.Relayed) {
		s.host.Terminate()
	}
	s.debugger.Detach()
}

// read returns the "disconnect" request, if that is what ended it.
func (s *Server) read(ctx context.Context, queue chan<- func()) *wire.Message {
	for {
		m, err := s.conn.Read()
		switch {
		case errors.Is(err, wire.ErrMalformed):
			refuseMalformed(s.conn, m, err)
		case err != nil:
			return nil
		case m.Type == wire.Response:
			s.takeAnswer(m)
		case m.Type != wire.Request:
		case m.Command == "disconnect":
			return m
		case m.Command == "terminate" && s.host.Shutdown == nil:
			s.conn.Respond(m, nil, nil)
			s.conn.Emit("terminated", nil)
			return nil
		case m.Command == "terminate":
			s.conn.Respond(m, nil, nil)
			go s.terminating.Do(s.host.Shutdown)
		case m.Command == "cancel":
			var arguments godap.CancelArguments
			err := m.Decode(&arguments)
			if s.cancel(func() int { return arguments.RequestId }); arguments.ProgressId == searchProgress {
				s.cancel(func() int { return s.console })
				s.debugger.Interrupt()
			}
			s.conn.Respond(m, nil, err)
		case len(queue) == maxQueued:
			s.conn.Respond(m, nil, errors.New("too many requests are waiting"))
		default:
			if m.Command == "pause" { // for clients that never cancel
				s.cancel(func() int { return s.console })
			}
			queue <- s.prepare(ctx, m)
		}
	}
}

func refuseMalformed(conn *wire.Conn, m *wire.Message, err error) {
	if m.Command != "" {
		conn.Respond(m, nil, err)
	} else {
		conn.Emit("output", godap.OutputEventBody{Category: "console", Output: "luadbg: " + err.Error() + "\n"})
	}
}

func (s *Server) cancel(which func() int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.cancels[which()]; cancel != nil {
		cancel(errCancelled)
	}
}

func (s *Server) prepare(ctx context.Context, m *wire.Message) (answer func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancels[m.Seq] = cancel
	return func() {
		switch handle := handlers[m.Command]; {
		case ctx.Err() != nil:
			s.conn.Respond(m, nil, errCancelled)
		case handle == nil:
			s.conn.Respond(m, nil, fmt.Errorf("the request %q is not supported", m.Command))
		default:
			handle(ctx, s, m)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.cancels, m.Seq)
		s.console = 0
		cancel(nil)
	}
}

// ask sends a request to the client, and waits for its answer.
func (s *Server) ask(command string, arguments any) error {
	answer := make(chan error, 1)
	err := s.conn.Send(wire.Message{Type: wire.Request, Command: command, Arguments: wire.Encode(arguments)}, func(seq int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked[seq] = answer
	})
	if err == nil {
		select {
		case err = <-answer:
		case <-s.ended:
			err = io.ErrClosedPipe
		}
	}
	return err
}

func (s *Server) takeAnswer(m *wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer := s.asked[m.RequestSeq]; answer != nil {
		delete(s.asked, m.RequestSeq)
		answer <- m.Err()
	}
}

// Exited tells the client that the program is over.
func (s *Server) Exited(code int) {
	s.conn.Emit("exited", godap.ExitedEventBody{ExitCode: code})
	s.conn.Emit("terminated", nil)
}

// requestOutput is how a Relayed server sends an "output" event.
const requestOutput = "luadbg/output"

func (s *Server) output(body godap.OutputEventBody) {
	if s.host.Relayed {
		_ = s.ask(requestOutput, body) // if the adapter has gone, so has the reader
	} else {
		s.conn.Emit("output", body)
	}
}

// listener turns what the Debugger announces into events.
type listener struct{ *Server }

func (s listener) Stopped(stop *debugger.Stop) {
	if ending := s.shutdown.Load(); ending != nil {
		_ = ending.atStop(stop) // releasing cannot fail
		return
	}
	s.stop = &stopState{Server: s.Server, Stop: stop, references: map[int]any{}, frameIDs: map[debugger.Frame]int{}}
	s.announceStop(s.stop.event())
}

func (s listener) Logged(text string, at debugger.Location) {
	body := godap.OutputEventBody{Category: "console", Output: text + "\n"}
	if where := s.location(at); where != nil {
		body.Source, body.Line = &where.Source, where.Line
	}
	s.output(body)
}

func (s listener) Warned(text string) {
	s.output(godap.OutputEventBody{Category: "important", Output: text + "\n"})
}

func (s listener) Changed(b *debugger.Breakpoint) {
	s.answering.Lock()
	defer s.answering.Unlock()
	s.conn.Emit("breakpoint", breakpointEvent{"changed", s.breakpoint(b)})
}

func (s listener) Loaded(source *debugger.Source) {
	s.conn.Emit("loadedSource", godap.LoadedSourceEventBody{Reason: "new", Source: s.source(source)})
}
