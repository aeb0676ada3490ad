package trace

// This file is the Tracer: its options, and the output that all its States share.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

// A Format is a way to write a trace.
type Format string

// The formats.
const (
	Text     Format = "text"     // an indented call tree
	JSONL    Format = "jsonl"    // one JSON object for each event
	Perfetto Format = "perfetto" // Chrome's trace event format
)

// Limits of Options.
const (
	DefaultWidth = 48
	MaxWidth     = 1 << 16
	MaxLast      = 1_000_000
)

// Options configure a Tracer. The zero value gives a text trace of every call.
//
// In a pattern, * stands for any text and ? for one character. It matches a function by its name, whole or
// after the last "." or ":", or by its file: the path, or any run of the path's parts.
type Options struct {
	Format       Format
	Lines        bool // add each executed line, with the locals that it changed
	Instructions bool // add each instruction too
	NoTime       bool // leave out times, so that equal runs give equal traces
	Color        bool // colour the text with terminal escapes
	Width        int  // the bytes shown of a string; DefaultWidth if 0

	Include     []string      // if any, show only the functions that match one of these patterns
	Exclude     []string      // hide the functions that match, and the natives that they call
	Under       []string      // if any, show only calls of matching functions and what happens inside them
	Depth       int           // if not 0, show only this many levels of calls
	MinDuration time.Duration // hide calls that take less, unless an error is raised in them
	ErrorsOnly  bool          // show only errors, and the calls that they happen in
	NoNatives   bool          // hide functions that are not written in Lua

	// Last, if not 0, keeps only that many events and writes them on Close. They end at
	// the error, if the program died of one.
	Last int
	// Summary gathers the figures for WriteSummary.
	Summary bool
	// Interleave writes the trace out before each call of an external function, such as print,
	// so that the two keep their order on a shared terminal.
	Interleave bool
	// OnFailure, if set, is told of the first failed write, which ends the trace. It must not use the Tracer.
	OnFailure func(error) `json:"-"`
}

// Validate reports what is wrong with the options, if anything.
func (o Options) Validate() error {
	switch {
	case !slices.Contains([]Format{"", Text, JSONL, Perfetto}, o.Format):
		return fmt.Errorf("unknown format %q: want text, jsonl or perfetto", o.Format)
	case o.Depth < 0:
		return errors.New("the depth cannot be negative")
	case o.MinDuration < 0:
		return errors.New("the minimum duration cannot be negative")
	case o.Last < 0 || o.Last > MaxLast:
		return fmt.Errorf("the number of last events must be between 0 and %d", MaxLast)
	case o.Width < 0 || o.Width > MaxWidth:
		return fmt.Errorf("the width must be between 0 and %d", MaxWidth)
	}
	return nil
}

const (
	flushSize  = 64 << 10               // what a pipe takes at once
	flushDelay = 100 * time.Millisecond // so that the trace of a slow or blocked program still appears
)

// A Tracer writes what happens in the States that it is attached to, in memory
// that grows only with the depth of their stacks.
type Tracer struct {
	options Options
	filter  filter
	start   time.Time

	mu          sync.Mutex // guards the rest, and all of every Attachment
	out         io.Writer
	format      formatter // nil if there is no output
	buffer      []byte
	flushDue    bool
	ring        *ring
	summary     *summary
	functions   functions
	attachments map[*Attachment]struct{}
	states      int // the highest number so far
	closed      bool
	err         error
}

// A formatter turns events into bytes.
type formatter interface {
	event(dst []byte, e *event) []byte
	// settle completes the last line, if that was left open to see what follows.
	settle(dst []byte) []byte
	// forget says that a thread will have no more events.
	forget(dst []byte, of *label, now time.Duration) []byte
	finish(dst []byte, now time.Duration) []byte
}

// New returns a Tracer that writes to w. If w is nil it only gathers the summary.
func New(w io.Writer, options Options) (*Tracer, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	options.Width = cmp.Or(options.Width, DefaultWidth)
	options.Lines = options.Lines || options.Instructions
	t := &Tracer{options: options, filter: newFilter(options), start: time.Now(), out: w, attachments: map[*Attachment]struct{}{}}
	t.functions = newFunctions()
	t.functions.onNew = t.classify
	switch {
	case w == nil:
	case options.Format == JSONL:
		t.format = &jsonlFormat{timed: !options.NoTime}
	case options.Format == Perfetto:
		t.format = newPerfettoFormat(!options.NoTime)
	default:
		t.format = newTextFormat(!options.NoTime, options.Color)
	}
	if options.Last > 0 {
		t.ring = &ring{size: options.Last}
	}
	if options.Summary {
		t.summary = &summary{}
	}
	return t, nil
}

func (t *Tracer) classify(f *function) {
	t.filter.classify(f)
	if t.summary != nil {
		f.total = t.summary.totalOf(f)
	}
}

func (t *Tracer) now() time.Duration {
	if t.options.NoTime && t.options.MinDuration == 0 {
		return 0
	}
	return time.Since(t.start)
}

func (t *Tracer) emit(e *event) {
	switch {
	case t.format == nil, e.isEdgeOfReplay():
	case t.ring != nil:
		t.ring.add(e)
	default:
		t.write(e)
		if !t.flushDue {
			t.flushDue = true
			time.AfterFunc(flushDelay, t.flushLate)
		}
	}
}

func (t *Tracer) write(e *event) {
	t.buffer = t.format.event(t.buffer, e)
	if len(t.buffer) >= flushSize {
		t.flush()
	}
}

// flush writes the complete lines, so that other output never lands in the middle of one.
func (t *Tracer) flush() {
	end := len(t.buffer)
	for end > 0 && t.buffer[end-1] != '\n' {
		end--
	}
	if end > 0 && t.err == nil {
		_, t.err = t.out.Write(t.buffer[:end])
		if t.err != nil && t.options.OnFailure != nil {
			t.options.OnFailure(t.err)
		}
	}
	t.buffer = t.buffer[:copy(t.buffer, t.buffer[end:])]
}

func (t *Tracer) flushLate() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.flushDue = false
	t.flush()
}

// Flush writes out all that has happened so far, as at a stop. It returns the first failure to write.
func (t *Tracer) Flush() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.format != nil {
		t.buffer = t.format.settle(t.buffer)
		t.flush()
	}
	return t.err
}

// Close ends the calls that are still running, and completes the output. It returns the first failure to write.
// It does not close the writer, and does not touch the States, which may be running, blocked or closed.
func (t *Tracer) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return t.err
	}
	t.closed = true
	for _, a := range sortedBy(t.attachments, func(a *Attachment) int { return a.number }) {
		a.end()
	}
	if t.format != nil {
		if t.ring != nil {
			t.ring.drain(t.write)
		}
		t.buffer = t.format.finish(t.buffer, t.now())
		t.flush()
	}
	return t.err
}

// Unmatched returns the patterns of Include, Exclude and Under that no called function has matched.
func (t *Tracer) Unmatched() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Concat(t.filter.include.unmatched(), t.filter.exclude.unmatched(), t.filter.under.unmatched())
}

// TooDeep reports whether the trace leaves out calls that are nested deeper than Perfetto can show.
func (t *Tracer) TooDeep() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	perfetto, ok := t.format.(*perfettoFormat)
	return ok && perfetto.tooDeep
}

func sortedBy[K comparable, V any, N cmp.Ordered](m map[K]V, key func(K) N) []K {
	keys := make([]K, 0, len(m))
	for k := range m {
		keys = append(keys, k)
	}
	slices.SortFunc(keys, func(a, b K) int { return cmp.Compare(key(a), key(b)) })
	return keys
}
