package daptest

// This file runs a program that a session can attach to.

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A Program is a process that listens for debuggers.
type Program struct {
	*exec.Cmd
	Address, Token string

	t     testing.TB
	input io.WriteCloser
	lines chan string
	seen  strings.Builder
}

var invitation = regexp.MustCompile(`listening on (\S+)(?: with LUADBG_TOKEN=(\S+))?`)

// StartProgram runs a command until the test ends, and waits until it has said where it listens.
// It is listed in a folder of its own, apart from the user's programs.
func (s *Session) StartProgram(command *exec.Cmd, env ...string) *Program {
	s.t.Helper()
	p := &Program{Cmd: command, t: s.t, lines: make(chan string, 1000)}
	folder, err := os.MkdirTemp("", "run")
	s.Check(err)
	output, writer, err := os.Pipe()
	s.Check(err)
	defer writer.Close()
	p.Env = append(append(s.Environ(), "XDG_RUNTIME_DIR="+folder), env...)
	p.Stdout = writer
	p.Stderr = writer
	p.input, err = p.StdinPipe()
	s.Check(err)
	s.Check(p.Start())
	s.t.Cleanup(func() {
		_ = p.Process.Kill()
		_ = p.Wait() // it may have ended
		os.RemoveAll(folder)
	})
	go func() {
		defer output.Close()
		defer close(p.lines)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			p.lines <- lines.Text()
		}
	}()
	found := invitation.FindStringSubmatch(p.Await("listening on"))
	p.Address = found[1]
	p.Token = found[2]
	return p
}

// Await returns the next line that has some text, from either of the program's output streams.
func (p *Program) Await(text string) string {
	p.t.Helper()
	timeout := time.After(waitLimit)
	for {
		select {
		case line, open := <-p.lines:
			p.seen.WriteString(line + "\n")
			if strings.Contains(line, text) {
				return line
			} else if open {
				continue
			}
		case <-timeout:
		}
		p.t.Fatalf("the program did not print %q, but:\n%s", text, &p.seen)
	}
}

// Say sends a line to the program's input.
func (p *Program) Say(line string) {
	p.t.Helper()
	if _, err := io.WriteString(p.input, line+"\n"); err != nil {
		p.t.Fatal(err)
	}
}

// Finish ends the program's input, and returns its exit code and all that it has printed.
func (p *Program) Finish() (exitCode int, output string) {
	p.input.Close()
	defer time.AfterFunc(waitLimit, func() { _ = p.Process.Kill() }).Stop()
	for line := range p.lines {
		p.seen.WriteString(line + "\n")
	}
	_ = p.Wait() // ProcessState has the outcome
	return p.ProcessState.ExitCode(), p.seen.String()
}

// Attach starts a new adapter, and attaches it with any more attributes. Run then ends the configuration.
func (s *Session) Attach(address, token string, attributes ...Args) {
	s.t.Helper()
	s.Start()
	s.Initialize()
	s.Do("attach", merge(Args{"address": address, "token": token}, attributes))
	s.Await("initialized")
}

// Command runs a line of the console, also while the program runs.
func (s *Session) Command(line string) string {
	s.t.Helper()
	return Ask[struct{ Result string }](s, "evaluate", Args{"expression": line, "context": "repl"}).Result
}
