package debugger

// This file is the command :trace, which switches a call trace on and off at a stop.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/history"
	"github.com/luadbg/luadbg/hooks/trace"
)

// Tracing is the state of :trace.
type Tracing struct {
	mu     sync.Mutex
	tracer *trace.Tracer
	file   *os.File // nil for standard error
	detach func()
}

// AddTraceCommand adds :trace to the console. Close the result when the program ends, to complete the trace.
func (d *Debugger) AddTraceCommand() *Tracing {
	t := &d.tracing
	d.AddCommand(Command{Name: "trace", Usage: "on [FILE] | off", Help: "Trace calls from here on, to standard error or to the end of a file.", Run: t.run})
	return t
}

func (t *Tracing) run(_ context.Context, call Invocation) (string, error) {
	verb, path, _ := strings.Cut(strings.TrimSpace(call.Arguments), " ")
	if verb != "on" && verb != "off" {
		return "", errors.New("usage: :trace on [FILE], or :trace off")
	}
	t.mu.Lock()
	detach := t.detach
	t.mu.Unlock()
	if detach != nil {
		detach()
	}
	if err := t.Close(); err != nil || verb == "off" {
		return "Tracing is off.", err
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	var out io.Writer = os.Stderr
	var err error
	if path = strings.TrimSpace(path); path != "" {
		if t.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
			return "", err
		}
		out = t.file
	}
	if t.tracer, err = trace.New(out, trace.Options{NoTime: true, Interleave: path == ""}); err != nil {
		return "", err
	}
	t.detach = attachWhenRunning(t.tracer, call.Stop)
	return "Tracing calls to " + cmp.Or(path, "standard error") + ".", nil
}

// attachWhenRunning keeps the present's stack out of a trace that begins in the past.
func attachWhenRunning(tracer *trace.Tracer, s *Stop) (detach func()) {
	live := s.target.state
	if !s.InThePast() {
		return tracer.Attach(live, "").Detach
	}
	var attachment *trace.Attachment
	live.Post(func() { attachment = tracer.Attach(live, "") }) // which does nothing once the tracer is closed
	return func() {
		if attachment != nil {
			attachment.Detach()
		}
	}
}

// follow traces a replay too, if tracing is on. The result ends that, and does not touch the replica.
func (t *Tracing) follow(replica *engine.State, from history.Moment) (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tracer == nil {
		return func() {}
	}
	return t.tracer.AttachReplay(replica, from)
}

func (t *Tracing) isOn() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tracer != nil
}

// flush shows what has led to a stop. A failure to write is kept for Close.
func (t *Tracing) flush() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tracer != nil {
		_ = t.tracer.Flush()
	}
}

// Close completes the trace, if one is on.
func (t *Tracing) Close() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tracer != nil {
		err = t.tracer.Close()
	}
	if t.file != nil {
		err = errors.Join(err, t.file.Close())
	}
	t.tracer, t.file, t.detach = nil, nil, nil
	return err
}
