// This file holds the Parser's position in the text and words its errors.

package syntax

import (
	"fmt"
	"strings"
)

// maxDepth bounds recursion. It is what a main script has left of the reference's 200 levels.
const maxDepth = 197

// MaxSource is the size of the largest chunk, well within a Span's 32 bits.
const MaxSource = 1 << 30

// A Parser reads chunks. The zero value is ready to use.
type Parser struct {
	scanner // its lexeme is the first one not yet consumed

	out      Builder
	last     Span // the token consumed last
	lastLine int
	depth    int
	tokens   int
	inVararg bool

	statementStart int32
}

// Parse reports the statements of text to out. It calls done at the end of the text, where
// the Fail methods still work. The error's Chunk is left for the caller to fill.
func (p *Parser) Parse(text string, out Builder, done func()) (err *Error) {
	*p = Parser{scanner: scanner{source: text, line: 1, buffer: p.buffer}, out: out, inVararg: true}
	defer func() {
		*p = Parser{scanner: scanner{buffer: p.buffer}}
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			panic(r)
		}
	}()
	if len(text) > MaxSource {
		p.Fail("chunk is too large (limit is 1 GiB)")
	}
	p.advance()
	p.statements()
	p.require(symEOF)
	done()
	return nil
}

// Line returns the line on which the last consumed token ends.
func (p *Parser) Line() int { return p.lastLine }

// Last returns the last consumed token.
func (p *Parser) Last() Span { return p.last }

// Next returns the first token not yet consumed.
func (p *Parser) Next() Span { return p.span() }

// Statement returns what has been consumed of the innermost statement.
func (p *Parser) Statement() Span { return Span{p.statementStart, max(p.last.End, p.statementStart)} }

// Fail ends the parse with an error at the current token.
func (p *Parser) Fail(message string) { panic(p.newError(message)) }

// FailNear is Fail with the current token named in the message.
func (p *Parser) FailNear(message string) {
	if culprit := p.describe(); culprit != "" {
		message += " near " + culprit
	}
	p.Fail(message)
}

// FailExhausted is Fail for an Error that is Exhausted.
func (p *Parser) FailExhausted(message string) {
	err := p.newError(message)
	err.Exhausted = true
	panic(err)
}

func (p *Parser) newError(message string) *Error {
	lineStart := strings.LastIndexAny(p.source[:p.pos], "\r\n") + 1
	return &Error{Line: p.line, Column: max(p.start-lineStart, 0) + 1, Message: message}
}

// describe shows the current token, a string with its escapes decoded.
func (p *Parser) describe() string {
	raw := p.source[p.start:p.end]
	switch {
	case p.symbol == symEOF:
		return symEOF.quoted()
	case p.symbol == symString:
		width := 1
		if raw[0] == '[' {
			width = strings.IndexByte(raw[1:], '[') + 2
		}
		return quote(raw[:width] + p.text + raw[len(raw)-width:])
	case raw[0] == 0:
		return ""
	case raw[0] < ' ' || raw[0] > '~':
		return fmt.Sprintf(`'<\%d>'`, raw[0])
	}
	return quote(raw)
}

func (p *Parser) advance() {
	p.last = p.span()
	p.lastLine = p.line
	p.scan()
	if p.symbol == symMalformed {
		p.Fail(p.text)
	}
	p.tokens++
	if p.tokens%(1<<14) == 0 {
		p.out.Progress(p.tokens)
	}
}

func (p *Parser) accept(s symbol) bool {
	if p.symbol != s {
		return false
	}
	p.advance()
	return true
}

func (p *Parser) require(s symbol) {
	if p.symbol != s {
		p.FailNear(s.quoted() + " expected")
	}
}

func (p *Parser) expect(s symbol) {
	p.require(s)
	p.advance()
}

// expectClosing is expect for the partner of a symbol on the given line.
func (p *Parser) expectClosing(s, opening symbol, line int) {
	if p.symbol != s && line != p.line {
		p.FailNear(fmt.Sprintf("%s expected (to close %s at line %d)", s.quoted(), opening.quoted(), line))
	}
	p.expect(s)
}

func (p *Parser) name() string {
	name := p.text
	p.expect(symName)
	return name
}

func (p *Parser) descend() {
	p.depth++
	if p.depth > maxDepth {
		p.FailExhausted("C stack overflow")
	}
}
