package dap

// This file is the launched program's process: a script run as lua would, with a Server beside it.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/engine/stdlib"
	"github.com/luadbg/luadbg/hooks/debugger"
	"github.com/luadbg/luadbg/hooks/standalone"
)

// The files in the private folder through which an adapter and its program meet.
const (
	socketName = "socket"
	crashName  = "crash"
)

type program struct {
	startErr  error // why the command for a terminal did not start
	arguments LaunchArguments
	server    *Server
	debugger  *debugger.Debugger
	target    *debugger.Target
	tracing   *debugger.Tracing
	libraries *stdlib.Libraries // set before state
	state     atomic.Pointer[engine.State]
}

// RunProgram runs the script that the adapter waiting in a folder asks for, and returns its exit code.
// If that adapter goes away, it ends the process and all that the script has started.
func RunProgram(folder string) (exitCode int, err error) {
	startErr := takeCommand(folder)
	conn, err := meetAdapter(folder)
	if err != nil {
		return 0, err
	}
	p, configured := &program{startErr: startErr}, make(chan struct{})
	p.server = NewServer(conn, Host{Begin: p.begin, Configured: func() { close(configured) }, Terminate: killOwnGroup, Shutdown: p.shutDown, Relayed: true})
	go p.server.Serve()
	<-configured
	exitCode = standalone.Run(p.config())
	p.closeTrace()
	p.server.Exited(exitCode)
	return exitCode, nil
}

func (p *program) shutDown() {
	if state := p.state.Load(); state != nil {
		p.server.shutDown([]*engine.State{state}, func(*engine.State) *stdlib.Libraries { return p.libraries }, terminateGroup)
		p.closeTrace()
	}
	p.server.Exited(terminatedCode)
	killOwnGroup()
}

func (p *program) closeTrace() {
	if err := p.tracing.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "luadbg: the trace is incomplete:", err)
	}
}

func meetAdapter(folder string) (net.Conn, error) {
	if crash, err := os.OpenFile(filepath.Join(folder, crashName), os.O_WRONLY, 0); err == nil {
		_ = debug.SetCrashOutput(crash, debug.CrashOptions{}) // without it, a crash is told less well
		crash.Close()
	}
	conn, err := net.Dial("unix", filepath.Join(folder, socketName))
	if err != nil {
		return nil, fmt.Errorf("cannot reach the debug adapter: %w", err)
	}
	return conn, nil
}

// A placedError is shown with a link to its place.
type placedError struct {
	error
	at debugger.Location
}

func (p *program) begin(d *debugger.Debugger, _ string, arguments json.RawMessage) error {
	if p.startErr != nil {
		return fmt.Errorf("cannot start the program: %w", p.startErr)
	}
	if err := json.Unmarshal(arguments, &p.arguments); err != nil {
		return err
	}
	options, err := debuggerOptions(p.arguments.SkipFiles, p.arguments.RecordArguments)
	if err != nil {
		return err
	}
	script := string(p.arguments.Program)
	options.SourceMaps, options.Standalone = p.arguments.SourceMaps, true
	if filepath.IsAbs(script) {
		options.Folders = append(options.Folders, filepath.Dir(script))
	}
	d.Configure(options)
	p.debugger, p.tracing = d, d.AddTraceCommand()
	d.AddCommand(inputCommands(p.server)...)
	source, err := d.Expect(script)
	if syntax, ok := errors.AsType[*inspect.SyntaxError](err); ok {
		message := fmt.Errorf("%s:%d: %s", source.Path(), syntax.Line, syntax.Message)
		return &placedError{message, debugger.Location{Source: source, Line: syntax.Line}}
	}
	return err
}

func inputCommands(s *Server) []debugger.Command {
	sendLine := func(_ context.Context, call debugger.Invocation) (string, error) {
		return "", s.ask(RequestInput, InputArguments{Text: call.Arguments + "\n"})
	}
	endInput := func(context.Context, debugger.Invocation) (string, error) {
		return "", s.ask(RequestInput, InputArguments{Close: true})
	}
	return []debugger.Command{
		{Name: "input", Usage: "TEXT", Help: "Send a line to the program's standard input.", AnyTime: true, Run: sendLine},
		{Name: "eof", Help: "End the program's standard input.", AnyTime: true, Run: endInput},
	}
}

func (p *program) config() standalone.Config {
	a := p.arguments
	config := standalone.Config{
		Script: string(a.Program), Args: append(a.Arg, a.Args...), Stdlib: stdlib.Options{Unbuffered: true},
		Path: strings.Join(a.Path, ";"), CPath: strings.Join(a.CPath, ";"),
	}
	config.Options, config.Actions, config.MaxMemory = a.Interpreter.Options, a.Interpreter.Actions, a.Interpreter.MaxMemory
	config.Stdlib.IgnoreEnv, config.ShowVersion = a.Interpreter.IgnoreEnv, a.Interpreter.ShowVersion
	config.Prepared = func(libraries *stdlib.Libraries) { p.libraries = libraries }
	config.Attach = func(state *engine.State) {
		inspect.Share(state)
		if !a.NoDebug {
			p.target = p.debugger.Bind(state)
		}
		p.state.Store(state)
	}
	if a.NoDebug {
		return config
	}
	if p.debugger.Records() {
		config.Stdlib.Printed = func(text []byte) { p.target.Printed(text) }
	}
	if p.debugger.Records() && a.StopOnExit {
		config.Ended = func(exitCode int) {
			p.closeTrace() // the process may be killed at that stop
			p.target.StopAtEnd(exitCode)
		}
	}
	config.BeforeScript = func(*engine.Thread) {
		if a.StopOnEntry {
			p.target.StopOnEntry()
		}
	}
	return config
}
