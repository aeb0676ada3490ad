package dap

// This file starts the program's process, itself or in the editor's terminal.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/luadbg/luadbg/dap/internal/wire"
)

// connectTimeout allows for a terminal whose shell is slow to start.
const connectTimeout = 30 * time.Second

func parseLaunch(raw json.RawMessage) (arguments LaunchArguments, err error) {
	if err := (&wire.Message{Command: "launch", Arguments: raw}).Decode(&arguments); err != nil {
		return arguments, err
	}
	switch {
	case arguments.Program == "" && len(arguments.Host) == 0:
		return arguments, errors.New(`the launch configuration needs "program", the path of a Lua script`)
	case arguments.Program != "" && len(arguments.Host) > 0:
		return arguments, errors.New(`the launch configuration has both "program" and "host"; give the host its script in "args"`)
	case !slices.Contains([]string{"", InternalConsole, IntegratedTerminal, ExternalTerminal}, arguments.Console):
		return arguments, fmt.Errorf(`"console" must be %q, %q or %q`, InternalConsole, IntegratedTerminal, ExternalTerminal)
	}
	if arguments.Cwd, err = filepath.Abs(arguments.Cwd); err != nil {
		return arguments, err
	}
	if info, err := os.Stat(arguments.Cwd); err != nil || !info.IsDir() {
		return arguments, fmt.Errorf(`"cwd" is not a folder: %s`, arguments.Cwd)
	}
	return arguments, nil
}

// start returns with a process that waits for its configuration.
func (a *adapter) start(ctx context.Context, raw json.RawMessage) error {
	if a.attaching {
		return a.attach(ctx, raw)
	}
	arguments, err := parseLaunch(raw)
	if err != nil {
		return err
	}
	meeting, err := newMeeting()
	if err != nil {
		return fmt.Errorf("cannot make a socket for the program: %w", err)
	}
	defer meeting.close()

	p := newProcess(a.editor, meeting.crash)
	command := append(slices.Clone(a.command), meeting.folder)
	if len(arguments.Host) > 0 {
		if command, err = hostCommand(&arguments, meeting.folder); err != nil {
			meeting.crash.Close()
			return err
		}
		p.host = command[0]
	}
	if cmp.Or(arguments.Console, InternalConsole) != InternalConsole && a.client.Terminal && arguments.Stdin == "" {
		err = a.runInTerminal(ctx, arguments, command)
	} else {
		err = p.spawn(arguments, command)
	}
	started := err == nil
	if started {
		p.socket, err = meeting.accept(ctx, p.reaped)
	}
	go p.serve()
	if err == nil {
		_, err = p.call("initialize", a.initialize)
	}
	if err == nil {
		_, err = p.call("launch", raw)
	}
	if err != nil {
		if p.kill(true); started {
			return cmp.Or(p.unusedHost(), err)
		}
		return err
	}
	p.launched.Store(true)
	a.process, a.launch = p, raw
	return nil
}

func (a *adapter) runInTerminal(ctx context.Context, arguments LaunchArguments, command []string) error {
	request := map[string]any{
		"kind": strings.TrimSuffix(arguments.Console, "Terminal"), "title": filepath.Base(cmp.Or(string(arguments.Program), command[0])),
		"cwd": arguments.Cwd, "args": command,
	}
	if len(arguments.Env) > 0 {
		request["env"] = arguments.Env
	}
	if len(a.answers) > 0 {
		<-a.answers
	}
	if err := a.editor.Send(wire.Message{Type: wire.Request, Command: "runInTerminal", Arguments: wire.Encode(request)}, nil); err != nil {
		return err
	}
	select {
	case answer := <-a.answers:
		if err := answer.Err(); err != nil {
			return fmt.Errorf("the editor could not open a terminal: %w", err)
		}
		return nil
	case <-time.After(connectTimeout):
		return errors.New("the editor did not open a terminal")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// spawn runs the process with pipes for its standard streams.
func (p *process) spawn(arguments LaunchArguments, command []string) (err error) {
	child := exec.Command(command[0], command[1:]...)
	child.Dir, child.SysProcAttr = arguments.Cwd, ownGroup()
	child.Env = slices.DeleteFunc(child.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		_, replaced := arguments.Env[name]
		return replaced
	})
	for name, value := range arguments.Env {
		if value != nil {
			child.Env = append(child.Env, name+"="+*value)
		}
	}

	var stdin *os.File
	switch path := arguments.Stdin; {
	case path == "":
		stdin, p.stdin, err = newInput()
	case filepath.IsAbs(path):
		stdin, err = os.Open(path)
	default:
		stdin, err = os.Open(filepath.Join(arguments.Cwd, path))
	}
	if err != nil {
		return fmt.Errorf("cannot open the program's input: %w", err)
	}
	defer stdin.Close()
	for _, category := range []string{"stdout", "stderr"} {
		stream, err := newOutput(p.editor, category)
		if err != nil {
			return err
		}
		p.outputs = append(p.outputs, stream)
	}
	child.Stdin, child.Stdout, child.Stderr = stdin, p.outputs[0].writer, p.outputs[1].writer
	if err := child.Start(); err != nil {
		return fmt.Errorf("cannot start the program: %w", err)
	}
	p.child = child
	go func() {
		_ = child.Wait() // its state says more
		killGroup(child.Process)
		close(p.reaped)
	}()
	return nil
}

// A meeting is a socket in a folder that only this user can enter. It lasts until the program has connected.
type meeting struct {
	folder   string
	listener net.Listener
	crash    *os.File // where the program's runtime reports a fatal signal
}

// maxSocketPath is macOS's limit, which is the lowest.
const maxSocketPath = 103

func newMeeting() (m *meeting, err error) {
	parent := os.TempDir()
	if len(parent)+len("/luadbg-4294967295/"+socketName) > maxSocketPath && os.PathSeparator == '/' {
		parent = "/tmp"
	}
	if parent, err = filepath.Abs(parent); err != nil {
		return nil, err
	}
	m = &meeting{}
	if m.folder, err = os.MkdirTemp(parent, "luadbg-"); err != nil {
		return nil, err
	}
	if m.listener, err = net.Listen("unix", filepath.Join(m.folder, socketName)); err == nil {
		m.crash, err = os.Create(filepath.Join(m.folder, crashName))
	}
	if err != nil {
		m.close()
	}
	return m, err
}

func (m *meeting) close() {
	if m.listener != nil {
		m.listener.Close()
	}
	os.RemoveAll(m.folder)
}

func (m *meeting) accept(ctx context.Context, died <-chan struct{}) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-died:
		}
		m.listener.Close()
	}()
	conn, err := m.listener.Accept()
	if err != nil {
		return nil, errors.New("the program's process did not start")
	}
	return conn, nil
}
