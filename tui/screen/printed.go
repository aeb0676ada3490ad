package screen

// This file knows which line of the program's output a row of the console shows, so as to jump to when it was printed.

import (
	"strings"
	"unicode/utf8"

	"github.com/luadbg/luadbg/tui/session"
)

// printedStart is as many bytes of a line as the adapter knows it by.
const printedStart = 200

// A printedLine is one as the program wrote it, which may take several rows, with other text in and between them.
type printedLine struct{ start string }

func (l *printedLine) add(part string) {
	l.start += strings.Clone(part[:min(len(part), printedStart-len(l.start))])
}

// row leads to the moment of a line of output.
func (p *console) row(index int) session.Row {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := p.seen - p.length + index
	if at < p.total-maxLines || at >= p.total || p.origins[at%maxLines] == nil {
		return session.Row{}
	}
	line := p.origins[at%maxLines]
	skip := 0
	wanted := strings.TrimRight(line.start, "\r")
	if invalid := strings.IndexRune(wanted, utf8.RuneError); invalid >= 0 { // the protocol does not carry such bytes
		wanted = wanted[:invalid]
	}
	for ; at < p.total; at++ {
		if later := p.origins[at%maxLines]; later != nil && later != line {
			line = later
			if strings.Contains(later.start, wanted) {
				skip++
			}
		}
	}
	return session.Row{Open: session.GoToOutput(wanted, skip)}
}
