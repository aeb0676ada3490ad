// Package session is what the full screen and the line prompt share: one connection to a debug adapter,
// the commands that act on it, and a View of the program.
//
// One goroutine, the worker, owns a Session's state and does its jobs in order. A front end submits
// jobs and reads the View that the worker last published, so it never waits for the program.
package session

// This file is the worker's loop, and the methods that any goroutine may call.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/luadbg/luadbg/dap/client"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

const (
	// A step that ends sooner than this goes from one stop to the next without blanking the panes.
	blankDelay = 150 * time.Millisecond
	// A command typed this soon after a step waits for the stop, so that a held key loses nothing.
	typeAhead = 2 * time.Second
)

// A Frontend shows a session. Its methods are called from several goroutines.
type Frontend interface {
	// Output shows a piece of what the program wrote.
	Output(role text.Role, piece string)
	// Print shows what the debugger has to say.
	Print(lines ...text.Line)
	// Fail shows why a command did not work.
	Fail(err error)
	// Changed says that there is a new View, or that Searching has news. It must not wait.
	Changed()
}

// Options say what to debug.
type Options struct {
	// Name is the program's, for the user.
	Name string
	// Begin sends "launch" or "attach".
	Begin func(context.Context, *client.Client) error
	// Adapter, if set, returns a command for another adapter, in case the first one dies.
	Adapter func() *exec.Cmd
	// Attached says that it sends "attach".
	Attached bool
	// Breaks are places to stop at, as the command "break" takes them.
	Breaks []string
	// Script is the file in which a bare line number lies before the first stop.
	Script string
	// ModulePath stands for package.path while the program cannot be asked for that.
	ModulePath string
	// SavedPath is the file that keeps breakpoints and watches, or "" for none.
	SavedPath string
}

// A Job is work for the worker. Its context ends when the user interrupts it.
type Job func(*Session, context.Context) error

// A Session is one debugged program.
type Session struct {
	client  *client.Client
	options Options
	front   Frontend
	narrate bool // whether to print what a screen would show
	folder  string
	nearby  func() []string // the Lua files under folder

	life      context.Context
	end       context.CancelCauseFunc
	jobs      chan func()
	published atomic.Pointer[View]
	progress  atomic.Pointer[int] // in percent, while the adapter searches the past
	inbox     inbox

	mu        sync.Mutex
	batch     context.Context // of the jobs submitted since the last interruption
	dropBatch context.CancelFunc

	// The rest is the worker's.
	view         View
	resumedAt    time.Time
	alarm        *time.Timer                // rings when there is work that was put off
	waiters      []chan struct{}            // closed when the program is next at rest
	files        map[sourceKey]*source.File // as they are displayed
	texts        texts
	breakpoints  []Breakpoint
	lastNumber   int
	watches      []string
	tree         tree
	depth        int // how many frames to ask for
	coroutines   int // how many there were at the last count
	showBytecode bool
	listed       int // the last line that "list" printed, or 0
	exited       bool
	unlaunched   bool // the adapter has died, or is a new one that has not managed to launch the program
}

// New returns a session over a connection that has not been used yet. The caller closes the connection.
func New(c *client.Client, options Options) *Session {
	s := &Session{
		client: c, options: options, jobs: make(chan func(), 64), inbox: inbox{arrived: make(chan struct{}, 1)},
		alarm: time.NewTimer(blankDelay), files: map[sourceKey]*source.File{}, tree: newTree(),
		view: View{Name: options.Name, State: Running},
	}
	s.texts = newTexts()
	s.folder, _ = os.Getwd() // without one, paths are shown whole
	s.nearby = sync.OnceValue(func() []string { return source.Under(s.folder) })
	s.life, s.end = context.WithCancelCause(context.Background())
	s.batch, s.dropBatch = context.WithCancel(s.life)
	s.published.Store(new(s.view))
	return s
}

// Start sets the program going. With narrate, every stop and change of frame is printed.
// After an error the session is over.
func (s *Session) Start(front Frontend, narrate bool) error {
	s.front, s.narrate = front, narrate
	s.spawn(s.pump)
	if err := s.configure(s.life); err != nil {
		s.end(err)
		return err
	}
	s.spawn(s.work)
	return nil
}

// begin returns when the program waits for its breakpoints.
func (s *Session) begin(ctx context.Context) error {
	if _, err := s.client.Initialize(ctx); err != nil {
		return err
	}
	if err := s.options.Begin(ctx, s.client); err != nil {
		return err
	}
	if !s.inbox.await(ctx, "initialized") {
		return errors.New("the program ended before it could be debugged")
	}
	return nil
}

func (s *Session) configure(ctx context.Context) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	if s.options.Script != "" {
		s.show(ctx, Place{Source: fileSource(s.absolute(s.options.Script)), Line: 1})
	}
	s.restore()
	for _, place := range s.options.Breaks {
		if err := s.addBreak(ctx, place); err != nil {
			return fmt.Errorf("-b %s: %w", place, err)
		}
	}
	s.view.AdapterCommands, _ = s.client.Commands(ctx) // an adapter need not have any
	s.resumedAt = time.Now()
	return s.client.ConfigurationDone(ctx)
}

// spawn turns a panic into the session's end, so that the front end gets to restore the terminal.
func (s *Session) spawn(run func()) {
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				s.end(fmt.Errorf("internal error: %v\n%s", fault, debug.Stack()))
			}
		}()
		run()
	}()
}

func (s *Session) work() {
	for {
		select {
		case <-s.life.Done():
			return
		case <-s.inbox.arrived:
			s.handleEvents()
		case <-s.alarm.C:
			if s.view.State == Stopped && s.coroutines > manyCoroutines {
				s.loadCoroutines(s.life)
			}
		case job := <-s.jobs:
			s.handleEvents()
			job()
		}
		s.publish()
	}
}

func (s *Session) publish() {
	if s.view.State == Running && time.Since(s.resumedAt) < blankDelay {
		s.alarm.Reset(blankDelay - time.Since(s.resumedAt))
		return
	}
	s.view.Marks, s.view.Breakpoints = s.breakpointMarks(), s.breakpointRows()
	if s.view.State != Stopped {
		s.view.Watches = s.watchRows(s.life)
	}
	s.published.Store(new(s.view))
	s.front.Changed()
	if s.view.State != Running {
		for _, waiter := range s.waiters {
			close(waiter)
		}
		s.waiters = nil
	}
}

// View returns the latest state. It is never changed afterwards.
func (s *Session) View() *View { return s.published.Load() }

// Submit queues a job, unless the worker is far behind. The channel is closed
// once the job is done and the program is not running.
func (s *Session) Submit(job Job) <-chan struct{} {
	s.mu.Lock()
	ctx := s.batch
	s.mu.Unlock()
	settled := make(chan struct{})
	run := func() {
		defer func() { s.waiters = append(s.waiters, settled) }() // not before, as a job may pass through stops
		if job == nil || ctx.Err() != nil {
			return
		}
		switch err := job(s, ctx); {
		case s.life.Err() != nil:
		case errors.Is(err, context.Canceled):
			s.front.Fail(errors.New("interrupted"))
		case err != nil:
			s.front.Fail(err)
		}
	}
	select {
	case s.jobs <- run:
	default:
		close(settled)
	}
	return settled
}

// Run submits a command line.
func (s *Session) Run(line string) <-chan struct{} {
	return s.Submit(func(s *Session, ctx context.Context) error { return s.execute(ctx, line) })
}

// Interrupt cancels the jobs that are under way or waiting, and pauses the program.
func (s *Session) Interrupt() {
	s.mu.Lock()
	s.dropBatch()
	s.batch, s.dropBatch = context.WithCancel(s.life)
	s.mu.Unlock()
	s.Submit(func(s *Session, ctx context.Context) error { return s.pause(ctx, "") })
}

// Input feeds the program's standard input, without waiting for the worker.
func (s *Session) Input(input protocol.InputArguments) {
	ctx, cancel := context.WithTimeout(s.life, 5*time.Second)
	defer cancel()
	if err := s.client.Input(ctx, input); err != nil {
		s.front.Fail(err)
	}
}

// Quit ends the session after the jobs before it, or in a second if one of them is stuck.
func (s *Session) Quit() {
	s.Run("quit")
	time.AfterFunc(time.Second, func() { s.end(nil) })
}

// Done is closed when the session is over.
func (s *Session) Done() <-chan struct{} { return s.life.Done() }

// Result returns the program's exit code once the session is over: 1 if it
// was left at an uncaught error, and 0 if it was left anywhere else. Going into the past changes neither.
func (s *Session) Result() (exitCode int, err error) {
	if err := context.Cause(s.life); !errors.Is(err, context.Canceled) {
		return 1, err
	}
	view := s.View()
	if view.failed && view.State == Stopped {
		return 1, nil
	}
	return view.ExitCode, nil
}

func (s *Session) say(role text.Role, format string, args ...any) {
	s.front.Print(text.Lines(role, fmt.Sprintf(format, args...))...)
}
