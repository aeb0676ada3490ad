package screen

// This file is the pane for the program's output and the answers to commands. It keeps only the latest lines.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/luadbg/luadbg/tui/text"
)

// Together these bound the console at 20 MB. A longer line goes on in the next.
const (
	maxLines     = 10_000
	maxLineBytes = 2000
)

type console struct {
	viewport
	bottom   int  // the last row on the screen
	scrolled bool // whether the user has left the end
	seen     int  // total at the last paint

	mu       sync.Mutex
	lines    [maxLines]text.Line    // a ring
	origins  [maxLines]*printedLine // for each of them that shows output
	printing *printedLine           // the one that the program has not ended
	total    int                    // lines ever added
	open     bool                   // whether the program's last line has not ended
	openSize int
	reply    int // how many lines have come since the echo of a command, that included; 0 after any key
}

func (p *console) add(line text.Line) {
	p.lines[p.total%maxLines] = line
	p.origins[p.total%maxLines] = nil
	p.total++
}

// write adds what the program has printed, or else what has been typed for it.
func (p *console) write(role text.Role, piece string, printed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for piece != "" {
		part, rest, ended := strings.Cut(piece, "\n")
		if !p.open {
			p.add(nil)
			p.openSize = 0
		}
		if printed {
			if p.printing == nil {
				p.printing = new(printedLine)
			}
			p.printing.add(part)
			p.origins[(p.total-1)%maxLines] = p.printing
			if ended && len(part) <= maxLineBytes-p.openSize {
				p.printing = nil
			}
		}
		if room := maxLineBytes - p.openSize; len(part) > room {
			for back := 0; back < utf8.UTFMax && room > 0 && !utf8.RuneStart(part[room]); back++ {
				room--
			}
			part = part[:room]
			rest = piece[room:]
			ended = true
		}
		last := &p.lines[(p.total-1)%maxLines]
		if n := len(*last); n > 0 { // one span to a line, however it was written
			part = (*last)[0].Text + part
			role = max(role, (*last)[0].Role)
		}
		p.openSize = len(part)
		if ended {
			part = strings.TrimSuffix(part, "\r")
		}
		*last = text.Of(role, strings.Clone(part))
		p.open = !ended
		piece = rest
	}
}

func (p *console) print(lines ...text.Line) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, line := range lines {
		parts := []text.Line{line}
		if len(line.String()) > maxLineBytes {
			parts = parts[:0]
			for _, part := range line.Wrap(maxLineBytes / utf8.UTFMax) {
				parts = append(parts, text.Of(line[len(line)-1].Role, part.String()))
			}
		}
		for _, part := range parts {
			p.add(part)
			if p.reply > 0 {
				p.reply++
			}
		}
		p.open = false
	}
}

// echo shows a command, whose answer the console then grows to fit.
func (p *console) echo(line text.Line) {
	p.print(line)
	p.setReply(1)
	p.scrolled = false
}

func (p *console) setReply(lines int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reply = lines
}

func (p *console) replying() bool { return p.replyHeight(1, 1) > 0 }

// replyHeight returns the rows that the last command and its answer take, up to a limit.
func (p *console) replyHeight(width, limit int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	height := 0
	for back := 1; back <= min(p.reply, maxLines) && height < limit; back++ {
		height += len(p.lines[(p.total-back)%maxLines].Wrap(width))
	}
	return min(height, limit)
}

// line returns a row, counted as at the last paint. One that has since been overwritten is empty.
func (p *console) line(index int) text.Line {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := p.seen - p.length + index; at >= p.total-maxLines && at < p.total {
		return p.lines[at%maxLines]
	}
	return nil
}

func (p *console) text(index int) string { return p.line(index).String() }

func (p *console) title() string {
	if dropped := p.seen - p.length; dropped > 0 {
		return fmt.Sprintf("the last %d of %d lines", p.length, p.seen)
	}
	return ""
}

// catchUp keeps the cursor on its line while old ones are dropped, or on the last if it was there.
func (p *console) catchUp() {
	p.mu.Lock()
	total := p.total
	p.mu.Unlock()
	length := min(total, maxLines)
	dropped := total - length - (p.seen - p.length)
	p.seen = total
	p.length = length
	p.bottom = max(p.bottom-dropped, 0)
	p.moveTo(p.cursor - dropped)
	if !p.scrolled {
		p.moveTo(length)
	}
}

// moved notes whether the user has taken the cursor off the last line, after which it stays where it is.
func (p *console) moved() { p.scrolled = p.cursor < p.length-1 }

func (p *console) paint(c canvas, focused bool, search *regexp.Regexp) {
	wrapped := func(index int) []text.Line { return marked(p.line(index), search).Wrap(max(c.width-1, 1)) }
	p.painted = p.painted[:0]
	if p.length == 0 {
		return
	}
	// The last row may be as far below the cursor as fits, and no nearer the start than fills the pane.
	lowest := func(from int) int {
		for height := len(wrapped(from)); from+1 < p.length; from++ {
			height += len(wrapped(from + 1))
			if height > c.height {
				break
			}
		}
		return from
	}
	p.bottom = max(min(max(p.bottom, p.cursor), lowest(p.cursor)), lowest(0))

	var rows []text.Line
	for index := p.bottom; index >= 0 && len(rows) < c.height; index-- {
		for _, row := range slices.Backward(wrapped(index)) {
			rows = append(rows, row)
			p.painted = append(p.painted, index)
		}
	}
	count := min(len(rows), c.height)
	rows = rows[:count]
	p.painted = p.painted[:count]
	slices.Reverse(rows)
	slices.Reverse(p.painted)
	for y, row := range rows {
		styles := &c.plain
		if focused && p.painted[y] == p.cursor {
			styles = &c.cursor
		}
		c.band(y, styles)
		c.write(1, y, row, 0, styles)
	}
}
