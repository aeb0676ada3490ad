package debugger

// This file turns instructions into places that the user can be shown.

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/luadbg/luadbg/engine/inspect"
)

// A Location is a place in a source. Lines and columns count from 1, columns in UTF-16 units as editors count them,
// and the end is excluded. What is not known is 0.
type Location struct {
	Source                           *Source
	Line, Column, EndLine, EndColumn int
}

func (l Location) String() string {
	switch {
	case l.Source == nil:
		return "?"
	case l.Line <= 0:
		return l.Source.Name
	case l.Source.version != nil:
		return l.Source.Name + ":" + strconv.Itoa(l.Line) + " (as loaded)"
	}
	return l.Source.Name + ":" + strconv.Itoa(l.Line)
}

// position returns the line and the UTF-16 column of an offset.
func position(chunk *inspect.Chunk, offset int32) (line, column int) {
	line, bytes := chunk.Position(offset)
	return line, 1 + units(chunk.Text[int(offset)-bytes+1:offset])
}

func units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// lineOf returns an instruction's line, with the column of its expression if that starts there.
func (d *Debugger) lineOf(p *inspect.Proto, pc int) Location {
	at := Location{Source: d.sourceOf(p.Chunk), Line: max(p.ShownLine(pc), 0)}
	if p.Spans != nil && pc >= 0 {
		if line, column := position(p.Chunk, p.Spans[pc].Start); line == at.Line {
			at.Column = column
		}
	}
	return at
}

// rangeOf returns the expression that an instruction computes, and its text on one line.
func (d *Debugger) rangeOf(p *inspect.Proto, pc int) (Location, string) {
	at := d.lineOf(p, pc)
	if p.Spans == nil || p.Spans[pc].End <= p.Spans[pc].Start {
		return at, ""
	}
	at.Line, at.Column = position(p.Chunk, p.Spans[pc].Start)
	at.EndLine, at.EndColumn = position(p.Chunk, p.Spans[pc].End)
	return at, spanText(p, pc)
}

func spanText(p *inspect.Proto, pc int) string {
	if p.Spans == nil || p.Spans[pc].End <= p.Spans[pc].Start {
		return ""
	}
	text := shorten(p.Chunk.Text[p.Spans[pc].Start:p.Spans[pc].End], previewWidth)
	if strings.ContainsAny(text, "\r\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	return printable(text)
}
