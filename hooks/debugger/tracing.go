package debugger

// This file switches a call trace on and off at a stop.

import (
	"errors"
	"io"
	"os"
	"sync"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/history"
	"github.com/luadbg/luadbg/hooks/trace"
)

// Tracing is a session's call trace. Close it when the program ends, to complete the trace.
type Tracing struct {
	mu     sync.Mutex
	tracer *trace.Tracer
	file   *os.File // nil for standard error
	detach func()
}

// Start traces the stopped State from here on, to the end of a file or, without a path, to standard error.
func (t *Tracing) Start(s *Stop, path string) (err error) {
	if err := t.End(); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var out io.Writer = os.Stderr
	if path != "" {
		t.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		out = t.file
	}
	t.tracer, err = trace.New(out, trace.Options{NoTime: true, Interleave: path == ""})
	if err != nil {
		return err
	}
	t.detach = attachWhenRunning(t.tracer, s)
	return nil
}

// attachWhenRunning keeps the present's stack out of a trace that begins in the past.
func attachWhenRunning(tracer *trace.Tracer, s *Stop) (detach func()) {
	live := s.target.state
	if !s.Past {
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

// End is Close for a State that is stopped, and may go on.
func (t *Tracing) End() error {
	t.mu.Lock()
	detach := t.detach
	t.mu.Unlock()
	if detach != nil {
		detach()
	}
	return t.Close()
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
	t.tracer = nil
	t.file = nil
	t.detach = nil
	return err
}

// IsOn implements travel.Tracer.
func (t *Tracing) IsOn() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tracer != nil
}

// Follow implements travel.Tracer.
func (t *Tracing) Follow(replica *engine.State, from history.Moment) (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tracer == nil {
		return func() {}
	}
	return t.tracer.AttachReplay(replica, from)
}

// flush shows what has led to a stop. A failure to write is kept for Close.
func (t *Tracing) flush() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tracer != nil {
		_ = t.tracer.Flush()
	}
}
