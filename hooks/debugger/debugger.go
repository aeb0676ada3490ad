// Package debugger makes a debugger's decisions: where to stop, how to step, and what to show. It knows no protocol.
//
// A Debugger holds what the user wishes: breakpoints, their hit counts and the sources that they name. Bind applies
// those to a State. When a State stops, its goroutine waits in a Stop and runs the functions given to WhileStopped.
package debugger

// This file is a debug session, which any goroutine may use.

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/history"
	"github.com/luadbg/luadbg/hooks/host"
	"github.com/luadbg/luadbg/hooks/source"
)

// ErrRunning refuses what needs a stopped program.
var ErrRunning = errors.New("the program is running; pause it first")

// A Listener hears from a Debugger. The program waits while its methods run.
type Listener interface {
	// Stopped may look at the Stop, but must leave it to WhileStopped to go on.
	Stopped(*Stop)
	// Logged is the text of a log point.
	Logged(text string, at Location)
	// Warned is something that the user should know.
	Warned(text string)
	// Changed says that a breakpoint has a new Status.
	Changed(*Breakpoint)
	// Loaded announces a source, the first time that it is loaded.
	Loaded(*Source)
	// Searching says what share of a search of the history is done. It is 1 only when the search is over.
	Searching(share float64)
}

// Options describe the program.
type Options struct {
	// SkipFiles are patterns of the files that are not the user's own.
	SkipFiles []string
	// Folders are spelled as the user knows them. Files inside them are spelled likewise.
	Folders []string
	// SourceMaps name the folders that the user has in other places than the program.
	SourceMaps []SourceMap
	// History is the memory, in bytes, that the recordings of all States may take together. With 0, none is recorded.
	History int64
	// Pace says by which clock checkpoints are taken. Only tests need to set it.
	Pace history.Pace
	// Standalone hides the native frame under which package standalone runs a script.
	Standalone bool
}

// A Debugger is one user's session with any number of States.
type Debugger struct {
	listener Listener
	options  Options         // fixed before the first Bind
	budget   *history.Budget // likewise
	tracing  Tracing

	mu          sync.Mutex // guards the next block, and what Sources and Breakpoints learn
	catalog     *catalog
	breakpoints map[group][]*Breakpoint
	lastID      int
	data        []*datum
	functions   []*inspect.Proto // those that have an address
	addresses   map[*inspect.Proto]Address
	commands    []Command
	targets     []*Target
	interrupt   context.CancelCauseFunc // ends the trip that is under way, if one is
	states      *host.States            // nil unless it follows a host

	version  atomic.Uint64          // of breakpoints
	arrival  atomic.Pointer[Source] // where a RunTo is heading
	pausing  atomic.Bool
	early    atomic.Bool // it follows a host, and the user is not Ready
	entering atomic.Bool // the first of a host's States to run is to stop
	detached atomic.Bool
	turn     sync.Mutex // held by the one State that is stopped
	stop     atomic.Pointer[Stop]
}

// New returns a Debugger that stops at uncaught errors.
func New(listener Listener) *Debugger {
	d := &Debugger{
		listener: listener, catalog: newCatalog(), breakpoints: map[group][]*Breakpoint{},
		addresses: map[*inspect.Proto]Address{}, commands: builtinCommands(),
	}
	d.breakpoints[group{kind: onError}] = []*Breakpoint{{d: d, kind: onError, Spec: Spec{Name: Uncaught}}}
	return d
}

// Configure must be called, if at all, before anything else.
func (d *Debugger) Configure(options Options) {
	d.options, d.catalog.skip = options, compileSkips(options.SkipFiles)
	d.budget = history.NewBudget(options.History, options.Pace)
	for _, m := range options.SourceMaps {
		d.catalog.mapped = append(d.catalog.mapped, m.spelling())
	}
	d.catalog.folders = d.catalog.mapped.longestFirst()
	for _, folder := range options.Folders {
		d.catalog.folders = append(d.catalog.folders, spelling{source.Canonical(folder), folder})
	}
}

// Pause stops the first State that can stop, in whichever coroutine it is running. It also interrupts a run in the past.
func (d *Debugger) Pause() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.interrupt != nil {
		d.interrupt(errInterrupted)
	} else if d.stop.Load() == nil {
		d.pausing.Store(true)
		d.pauseOne()
	}
}

// Interrupt pauses a run in the past, if one is under way.
func (d *Debugger) Interrupt() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.interrupt != nil {
		d.interrupt(errInterrupted)
	}
}

// Records reports whether the States are recorded.
func (d *Debugger) Records() bool { return d.options.History > 0 }

// WhileStopped runs f on the goroutine of the stopped State, and returns its error, or ErrRunning.
func (d *Debugger) WhileStopped(f func(*Stop) error) error {
	s := d.stop.Load()
	if s == nil {
		return ErrRunning
	}
	done := make(chan error, 1)
	select {
	case s.jobs <- func() { done <- f(s) }:
		return <-done
	case <-s.over:
		return ErrRunning
	}
}

// Detach lets every State run on as if it had never been bound.
func (d *Debugger) Detach() {
	d.mu.Lock()
	if d.detached.Store(true); d.interrupt != nil {
		d.interrupt(errInterrupted)
	}
	for _, t := range d.targets {
		t.state.Post(t.Unbind)
	}
	if d.states != nil {
		d.states.Unfollow(follower{d})
	}
	d.mu.Unlock()
	_ = d.WhileStopped(func(s *Stop) error { return s.Release() }) // or else it is running already
}
