package debugger

// This file remembers when the program printed each line.

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/luadbg/luadbg/hooks/history"
)

// Between one and two times keptLines are remembered, each by its start.
const (
	keptLines  = 50_000
	keptOfLine = 200 // bytes
)

type outputLog struct {
	mu    sync.Mutex // a program that is printing can be paused from another goroutine
	lines []printedLine
	open  bool // the last line has no end yet
}

type printedLine struct {
	text []byte
	call uint64 // the serial of the last call that added to it
}

// Printed notes text that the State's running function is printing. Call it on the State's goroutine.
func (t *Target) Printed(text []byte) {
	frame, _ := t.state.Running().CallInfo(0)
	log := &t.output
	log.mu.Lock()
	defer log.mu.Unlock()
	for line := range bytes.Lines(text) {
		if len(log.lines) >= 2*keptLines {
			log.lines = slices.Delete(log.lines, 0, keptLines)
		}
		if !log.open {
			log.lines = append(log.lines, printedLine{})
		}
		last := &log.lines[len(log.lines)-1]
		last.text, last.call = append(last.text, line[:min(len(line), keptOfLine-len(last.text))]...), frame.Serial()
		log.open = line[len(line)-1] != '\n'
	}
}

// GoToOutput goes back to the call that printed the last line with some text, after passing over skip such lines.
func (s *Stop) GoToOutput(text string, skip int) error {
	log, wanted := &s.target.output, []byte(strings.TrimRight(text[:min(len(text), keptOfLine)], "\r\n"))
	log.mu.Lock()
	defer log.mu.Unlock()
	for _, line := range slices.Backward(log.lines) {
		if !bytes.Contains(line.text, wanted) {
			continue
		}
		if skip--; skip < 0 {
			return s.jump(&Stop{Reason: Arrived, moment: history.Moment{Tick: line.call}}, history.Landmarks)
		}
	}
	if _, err := s.recording(); err != nil {
		return err
	}
	return fmt.Errorf("no line that Lua code has printed lately has %s", quote(shorten(text, previewWidth)))
}
