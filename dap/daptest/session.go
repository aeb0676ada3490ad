// Package daptest drives the built luadbg over the Debug Adapter Protocol, for tests.
//
// Lua fixtures name their lines with markers, as in "n = n + 1 --@count", and tests speak of places by those names.
// Whatever goes wrong ends the test, and every message of the adapter is checked against the protocol's schema.
//
//	s := daptest.Debug(t, script, "count")
//	s.WantStop("breakpoint", "count")
//	s.WantValue("n", "0")
//	s.Finish()
package daptest

// This file starts and ends a session, and makes its requests.

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/client"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

// waitLimit bounds each request and each wait. It is far above what any takes on a busy machine.
const waitLimit = time.Minute

// Args are the arguments of a request, as the protocol spells them.
type Args = map[string]any

// A Session is a folder for fixtures and one connection to an adapter. It belongs to the test's goroutine.
type Session struct {
	Dir     string
	Client  *client.Client
	Adapter *exec.Cmd             // nil after Connect
	Stop    *protocol.StoppedBody // the latest
	Events  []client.Event        // those that have been waited for or passed over

	t          testing.TB
	markers    map[string]Place
	transcript *transcript
}

// New returns a session that is not connected yet.
func New(t testing.TB) *Session {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	s := &Session{t: t, Dir: dir, markers: map[string]Place{}}
	s.Check(err)
	return s
}

// Load writes a script as main.lua and launches it, with any more attributes. Run then lets it start.
func Load(t testing.TB, script string, attributes ...Args) *Session {
	t.Helper()
	s := New(t)
	s.Write("main.lua", script)
	s.Launch(attributes...)
	return s
}

// Debug runs a script with breakpoints at some of its markers.
func Debug(t testing.TB, script string, markers ...string) *Session {
	t.Helper()
	s := Load(t, script)
	s.Break(markers...)
	s.Run()
	return s
}

// Start runs "luadbg dap", with more variables in its environment.
func (s *Session) Start(env ...string) {
	s.t.Helper()
	s.Adapter = exec.Command(testenv.Binary(s.t), "dap")
	s.Adapter.Env = append(s.Environ(), env...)
	s.Adapter.Stderr = os.Stderr
	in, err := s.Adapter.StdoutPipe()
	s.Check(err)
	out, err := s.Adapter.StdinPipe()
	s.Check(err)
	s.Check(s.Adapter.Start())
	s.Connect(in, out, func() error {
		out.Close()
		defer time.AfterFunc(waitLimit, func() { _ = s.Adapter.Process.Kill() }).Stop()
		return s.Adapter.Wait()
	})
}

// Environ returns an environment for luadbg in which a data race fails the test.
func (s *Session) Environ() []string {
	return append(os.Environ(), "GORACE="+testenv.RaceOptions(s.t))
}

// Connect speaks over any pair of streams. The test's end calls end, which must make in end too.
func (s *Session) Connect(in io.Reader, out io.Writer, end func() error) {
	s.t.Helper()
	checked := newTranscript(s.t, in)
	connection := client.New(checked, out, end)
	s.transcript = checked
	s.Client = connection
	s.t.Cleanup(func() {
		connection.Close()
		for _, fault := range checked.faults() {
			s.t.Error(fault)
		}
	})
}

// Initialize introduces a client like VS Code, apart from what is given. It starts an adapter if there is none.
func (s *Session) Initialize(differences ...Args) godap.Capabilities {
	s.t.Helper()
	if s.Client == nil {
		s.Start()
	}
	return Ask[godap.Capabilities](s, "initialize", merge(Args{
		"adapterID": "luadbg", "pathFormat": "path", "linesStartAt1": true, "columnsStartAt1": true,
		"supportsVariableType": true, "supportsVariablePaging": true, "supportsInvalidatedEvent": true,
	}, differences))
}

// Launch starts the process of main.lua in Dir, apart from what is given. It initializes a session that is not connected.
func (s *Session) Launch(attributes ...Args) {
	s.t.Helper()
	if s.Client == nil {
		s.Initialize()
	}
	s.Do("launch", merge(Args{"program": "main.lua", "cwd": s.Dir}, attributes))
	s.Await("initialized")
}

// Run ends the configuration.
func (s *Session) Run() {
	s.t.Helper()
	s.Do("configurationDone", nil)
}

func merge(into Args, more []Args) Args {
	for _, m := range more {
		maps.Copy(into, m)
	}
	return into
}

// Check ends the test at an error.
func (s *Session) Check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Try makes a request that may fail.
func (s *Session) Try(command string, arguments, body any) error {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), waitLimit)
	defer cancel()
	err := s.Client.Call(ctx, command, arguments, body)
	if ctx.Err() != nil {
		s.t.Fatalf("%s %v was not answered", command, arguments)
	}
	return err
}

// Send makes a request whose answer may have to wait for later ones. Its result waits for that answer.
func (s *Session) Send(command string, arguments any) (answered func() error) {
	answer := make(chan error, 1)
	go func() { answer <- s.Client.Call(s.t.Context(), command, arguments, nil) }()
	return func() error { return <-answer }
}

// Ask makes a request that must succeed, and returns the body of its response.
func Ask[Body any](s *Session, command string, arguments any) (body Body) {
	s.t.Helper()
	if err := s.Try(command, arguments, &body); err != nil {
		s.t.Fatalf("%s %v: %v", command, arguments, err)
	}
	return body
}

// Do makes a request that must succeed.
func (s *Session) Do(command string, arguments any) {
	s.t.Helper()
	Ask[json.RawMessage](s, command, arguments)
}

// WantRefusal makes a request that must fail, with a message that has all of some words.
func (s *Session) WantRefusal(command string, arguments any, words ...string) {
	s.t.Helper()
	var body json.RawMessage
	if err := s.Try(command, arguments, &body); err == nil {
		s.t.Errorf("%s %v gave %s, want a refusal", command, arguments, body)
	} else {
		WantAll(s.t, err.Error(), words...)
	}
}
