package prompt

// This file is the prompt at a terminal. While the program is at rest, keys edit a command.
// While it runs, the terminal is as the shell left it, and what is typed goes to the program.

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/job"
	"github.com/luadbg/luadbg/tui/session"
	"github.com/luadbg/luadbg/tui/text"
)

// What is typed this soon after a command is the next command, and not the program's input.
const typeAhead = 200 * time.Millisecond

// A keyboard hands what is typed to one reader or another. An empty piece is Ctrl-D.
type keyboard struct {
	session *session.Session
	pieces  chan []byte
	rest    []byte
	suspend func() // answers Ctrl-Z while a line is being edited
}

func (k *keyboard) listen(in io.Reader) {
	defer close(k.pieces)
	// A terminal that has hung up gives ends without end.
	for ends := 0; ends < 10; ends++ {
		piece := make([]byte, 4096)
		n, err := in.Read(piece)
		if err != nil && !errors.Is(err, io.EOF) {
			return
		}
		k.pieces <- piece[:n]
		if n > 0 {
			ends = 0
		}
	}
}

// Read feeds the line editor, to which Ctrl-C would mean the end. Here it clears the line.
func (k *keyboard) Read(buffer []byte) (int, error) {
	if len(k.rest) == 0 {
		piece, _ := receive(k.session, k.pieces)
		if len(piece) == 0 {
			return 0, io.EOF
		}
		if before, after, found := bytes.Cut(piece, []byte("\x1a")); found {
			k.suspend()
			piece = slices.Concat(before, after)
		}
		k.rest = bytes.ReplaceAll(piece, []byte("\x03"), []byte("\x05\x15"))
	}
	n := copy(buffer, k.rest)
	k.rest = k.rest[n:]
	return n, nil
}

// feed gives the program what is typed until it is at rest.
func (k *keyboard) feed(p *printer, settled <-chan struct{}) {
	var pieces chan []byte
	grace := time.After(typeAhead)
	for {
		select {
		case <-grace:
			pieces = k.pieces
		case piece, ok := <-pieces:
			if !ok {
				return
			}
			p.lineEnded(len(piece) > 0)
			k.session.Input(protocol.InputArguments{Text: string(piece), Close: len(piece) == 0})
		case <-settled:
			return
		case <-k.session.Done():
			return
		}
	}
}

// lineEnded notes that the terminal has echoed the user's Enter.
func (p *printer) lineEnded(ended bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.midLine = p.midLine && !ended
}

// Interact starts a session and takes commands at a terminal, with editing, history and completion.
func Interact(s *session.Session, in, out *os.File) error {
	keys := &keyboard{session: s, pieces: make(chan []byte)}
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, out}, "")
	p := &printer{out: out, searching: s.Searching}
	editor.AutoCompleteCallback = func(line string, position int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		kept, words := s.Complete(line[:position])
		completed := text.Safe(kept + session.CommonStart(words))
		if len(words) != 1 && len(completed) <= position {
			completed = line[:position]
			if len(words) > 0 {
				_, _ = io.WriteString(editor, text.Safe(strings.Join(words, "  "))+"\n")
			}
		}
		return completed + line[position:], len(completed), true
	}
	if err := s.Start(p, true); err != nil {
		return err
	}
	go keys.listen(in)

	repeat := ""
	settled := s.Submit(nil)
	for {
		keys.feed(p, settled)
		if over(s) {
			return nil
		}
		p.write("", true)
		editor.SetPrompt(label(s))
		line, err := keys.readLine(editor, in)
		if err != nil {
			p.write("\n", false)
			s.Quit()
			<-s.Done()
			return nil
		}
		line = strings.TrimSpace(line)
		if line == "" {
			line = repeat
		}
		repeat = ""
		if line != "" {
			if command, _, err := s.View().Parse(line); err == nil && command.Repeats {
				repeat = command.Name
			}
			settled = s.Run(line)
		}
	}
}

func (k *keyboard) readLine(editor *term.Terminal, in *os.File) (string, error) {
	before, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(in.Fd()), before) }()
	k.suspend = func() {
		_ = term.Restore(int(in.Fd()), before)
		job.Suspend()
		_, _ = term.MakeRaw(int(in.Fd()))
		_, _ = editor.Write(nil) // which draws the line again
	}
	if width, height, err := term.GetSize(int(in.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height)
	}
	return editor.ReadLine()
}
