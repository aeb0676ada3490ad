package launch

// This file relays between the editor and one run of the program, and reports how that ends.

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/dap/protocol"
)

// A process is one run. The methods that the editor's requests lead to also work on nil, before the first.
type process struct {
	editor *wire.Conn
	crash  *os.File
	socket net.Conn // nil if it never connected

	attached bool        // the program was running already, and outlives the connection
	host     string      // the C program that was launched, if any
	hosting  atomic.Bool // it has used the drop-in library

	// In a terminal, these are unset.
	child   *exec.Cmd
	stdin   *input
	outputs []*output
	reaped  chan struct{}

	launched, killed, quiet atomic.Bool
	terminating             bool // belongs to the goroutine that handles requests
	connected, done         chan struct{}

	mu      sync.Mutex
	conn    *wire.Conn
	pending map[int]pending // nil once no answer can come
}

type pending struct {
	request *wire.Message
	then    func(response *wire.Message)
	// fallback is the response if the program ends before its own, which is nil unless the request is known to have worked.
	fallback *wire.Message
}

func newProcess(editor *wire.Conn, crash *os.File) *process {
	return &process{editor: editor, crash: crash, reaped: make(chan struct{}), connected: make(chan struct{}), done: make(chan struct{})}
}

// send has then called with the response, or with nil if the program ends first.
func (p *process) send(request *wire.Message, then func(response *wire.Message)) {
	waiting := false
	if p != nil {
		if <-p.connected; p.conn != nil {
			_ = p.conn.Send(*request, func(seq int) { // if that fails, serve is about to end
				p.mu.Lock()
				defer p.mu.Unlock()
				if waiting = p.pending != nil; waiting {
					p.pending[seq] = pending{request: request, then: then}
				}
			})
		}
	}
	if !waiting {
		then(nil)
	}
}

// call makes a request of the adapter's own.
func (p *process) call(command string, arguments json.RawMessage) (json.RawMessage, error) {
	answer := make(chan *wire.Message, 1)
	p.send(&wire.Message{Type: wire.Request, Command: command, Arguments: arguments}, func(m *wire.Message) { answer <- m })
	if m := <-answer; m != nil {
		return m.Body, m.Err()
	}
	return nil, errProgramEnded
}

// notify makes a request of the adapter's own, without waiting for a program that may not be reading.
func (p *process) notify(command string, arguments json.RawMessage) {
	go p.send(&wire.Message{Type: wire.Request, Command: command, Arguments: arguments}, func(*wire.Message) {})
}

// begin opens the session with "launch" or "attach". It gives up when ctx ends.
func (p *process) begin(ctx context.Context, initialize json.RawMessage, command string, arguments json.RawMessage) error {
	stop := context.AfterFunc(ctx, func() { p.socket.Close() })
	_, err := p.call("initialize", initialize)
	if err == nil {
		_, err = p.call(command, arguments)
	}
	if !stop() {
		return wire.ErrCancelled
	}
	return err
}

// running is true until the run's end has been reported.
func (p *process) running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// renumber translates the arguments of "cancel".
func (p *process) renumber(raw json.RawMessage) json.RawMessage {
	var editors, ours godap.CancelArguments
	if p == nil || json.Unmarshal(raw, &editors) != nil {
		return raw
	}
	ours.ProgressId = editors.ProgressId
	p.mu.Lock()
	defer p.mu.Unlock()
	for seq, waiting := range p.pending {
		if waiting.request.Seq == editors.RequestId && editors.RequestId != 0 {
			ours.RequestId = seq
		}
	}
	return wire.Encode(ours)
}

func (p *process) input(arguments protocol.InputArguments) error {
	if p == nil {
		return errNoProgram
	}
	if p.stdin == nil {
		return errors.New("the program reads its input from a terminal or a file")
	}
	return p.stdin.send(arguments)
}

// inputFromConsole serves the commands :input and :eof, after which the program may end before it has answered them.
func (p *process) inputFromConsole(request *wire.Message) error {
	var arguments protocol.InputArguments
	if err := request.Decode(&arguments); err != nil {
		return err
	}
	if err := p.input(arguments); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, seq := range slices.Sorted(maps.Keys(p.pending)) { // the Server answers in order
		if waiting := p.pending[seq]; waiting.request.Command == "evaluate" {
			waiting.fallback = &wire.Message{Type: wire.Response, Command: "evaluate", Success: new(true), Body: wire.Encode(godap.EvaluateResponseBody{})}
			p.pending[seq] = waiting
			break
		}
	}
	return nil
}

// drain returns when all that the program has printed so far has gone to the editor.
func (p *process) drain() {
	for _, stream := range p.outputs {
		stream.drain()
	}
}

func (p *process) serve() {
	defer close(p.done)
	if p.socket != nil {
		p.conn, p.pending = wire.NewConn(p.socket, p.socket), map[int]pending{}
	}
	close(p.connected)
	exitCode, reported := 0, false
	for p.conn != nil && !reported {
		m, err := p.conn.Read()
		if err != nil {
			break
		}
		if m.Event == "terminated" {
			break
		}
		if reported = m.Event == "exited"; reported {
			var body godap.ExitedEventBody
			_ = json.Unmarshal(m.Body, &body) // the Server wrote it
			exitCode = body.ExitCode
		} else {
			p.forward(m)
		}
	}
	p.finish(exitCode, reported)
}

func (p *process) forward(m *wire.Message) {
	switch {
	case m.Type == wire.Response:
		p.mu.Lock()
		waiting, ok := p.pending[m.RequestSeq]
		delete(p.pending, m.RequestSeq)
		p.mu.Unlock()
		var evaluation godap.EvaluateArguments
		if ok && m.Command == "evaluate" && waiting.request.Decode(&evaluation) == nil && evaluation.Context == "repl" {
			p.drain()
		}
		if ok {
			waiting.then(m)
		}
	case m.Event == wire.EventHosting:
		p.hosting.Store(true)
	case m.Command == wire.RequestOutput:
		p.drain()
		p.editor.Emit("output", m.Arguments)
		p.conn.Respond(m, nil, nil)
	case m.Command == protocol.RequestInput:
		p.conn.Respond(m, nil, p.inputFromConsole(m))
	case m.Event != "initialized":
		if m.Event == "stopped" || m.Event == "output" {
			p.drain()
		}
		_ = p.editor.Send(*m, nil) // the adapter's reader notices an editor that has gone
	}
}

// exitGrace is how long a process whose connection has ended gets to end by itself, and so to show how it did.
const exitGrace = 2 * time.Second

func (p *process) finish(exitCode int, reported bool) {
	if p.child != nil {
		overdue := time.AfterFunc(exitGrace, func() { _ = p.child.Process.Kill() })
		<-p.reaped
		overdue.Stop()
	} else if p.socket != nil && reported {
		_ = p.socket.SetReadDeadline(time.Now().Add(exitGrace))
		_, _ = io.Copy(io.Discard, p.socket) // until the process in the terminal is gone
	}
	if p.socket != nil {
		p.socket.Close()
	}
	for _, stream := range p.outputs {
		stream.close()
	}
	if p.stdin != nil {
		p.stdin.abandon()
	}
	p.mu.Lock()
	unanswered := p.pending
	p.pending = nil
	p.mu.Unlock()
	for _, seq := range slices.Sorted(maps.Keys(unanswered)) {
		waiting := unanswered[seq]
		waiting.then(waiting.fallback)
	}

	var how string
	if p.attached && !reported {
		p.reportLostConnection()
		return
	} else if !reported {
		exitCode, how = p.postMortem()
	}
	p.crash.Close()
	if p.quiet.Load() || !p.launched.Load() {
		return
	}
	if how != "" && !p.killed.Load() {
		p.editor.Emit("output", godap.OutputEventBody{Category: "important", Output: "The program " + how + ".\n"})
	}
	if err := p.unusedHost(); err != nil && !p.killed.Load() {
		p.editor.Emit("output", godap.OutputEventBody{Category: "important", Output: err.Error() + "\n"})
	}
	p.editor.Emit("exited", godap.ExitedEventBody{ExitCode: exitCode})
	p.editor.Emit("terminated", nil)
}

var fatalSignal = regexp.MustCompile(`(?m)(?:^|\[signal )(SIG[A-Z]+): `)

// postMortem explains a process that did not announce its end. Go's runtime turns a crash into an ordinary exit,
// so the signal's name is in its report.
func (p *process) postMortem() (exitCode int, how string) {
	report, _ := io.ReadAll(io.LimitReader(p.crash, 4096))
	name := ""
	if found := fatalSignal.FindSubmatch(report); found != nil {
		name = string(found[1])
	} else if p.child != nil {
		name = signalThatKilled(p.child.ProcessState)
	}
	switch {
	case name != "":
		return 128 + signalNumber(name), "was killed by " + name
	case len(report) > 0:
		return 2, "ended because luadbg itself failed"
	case p.child != nil:
		return p.child.ProcessState.ExitCode(), "" // C code has called exit
	}
	return 1, "ended without an exit code; its terminal may say why"
}

// terminateTimeout is how long a program that was asked to end has, before it is killed.
const terminateTimeout = 4 * time.Second

// terminate asks a launched program to end, and kills it if it takes too long or is asked a second time.
func (p *process) terminate() {
	if p.terminating {
		p.forceEnd()
		return
	}
	p.terminating = true
	p.killed.Store(true)
	p.notify("terminate", nil)
	time.AfterFunc(terminateTimeout, p.forceEnd)
}

// replace ends a launched program for a restart.
func (p *process) replace() {
	p.quiet.Store(true)
	if p.running() && !p.terminating {
		p.terminate()
	}
	p.kill()
}

// kill returns when the run is over. It sends neither "exited" nor "terminated".
// A program that has been asked to end keeps the time that it was given.
func (p *process) kill() {
	if p == nil {
		return
	}
	p.killed.Store(true)
	p.quiet.Store(true)
	timeout := 2 * exitGrace // in case the editor has stopped reading
	if p.terminating {
		timeout += terminateTimeout
	} else {
		p.forceEnd()
	}
	select {
	case <-p.done:
	case <-time.After(timeout):
	}
}

// forceEnd does not wait. A process in a terminal kills itself when its connection ends, and an attached one goes on.
func (p *process) forceEnd() {
	if p.child != nil {
		_ = p.child.Process.Kill() // it may have ended already
	} else if p.socket != nil {
		p.socket.Close()
	}
}
