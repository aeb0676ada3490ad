package lines_test

// This file finds the statements of a valid Lua text, and makes a copy that reports each as it runs.
// It has a scanner of its own, so that it shares nothing with the compiler under test.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

type token struct {
	text       string
	start      int
	line, last int // a long string ends on a later line
}

var (
	longBracket = regexp.MustCompile(`^(?:--)?\[(=*)\[`)
	shortToken  = regexp.MustCompile(`(?s)^(?:\s+|--[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[A-Za-z_]\w*|` +
		`0[xX](?:[pP][-+]|[\w.])*|\.?\d(?:[eE][-+]|[\w.])*|\.\.\.?|[=~<>]=|<<|>>|//|::|.)`)
)

func tokenize(source string) (tokens []token) {
	line := 1
	for at := 0; at < len(source); {
		text := shortToken.FindString(source[at:])
		if open := longBracket.FindStringSubmatch(source[at:]); open != nil {
			closing := "]" + open[1] + "]"
			text = source[at : at+strings.Index(source[at:], closing)+len(closing)]
		}
		last := line + strings.Count(text, "\n")
		if strings.TrimSpace(text) != "" && !strings.HasPrefix(text, "--") {
			tokens = append(tokens, token{text, at, line, last})
		}
		at += len(text)
		line = last
	}
	return append(tokens, token{"", len(source), line, line})
}

type markKind int

const (
	statement   markKind = iota // also the condition of an "elseif" or "until"
	functionEnd                 // reached when the body runs out
	coinToss                    // a call of the random programs' coin, within a statement
)

// A mark is a place at which the instrumented copy reports.
type mark struct {
	kind       markKind
	line, last int    // of a statement with a block, only those of its header
	words      string // the same part of it
	block      *block
	inMain     bool // not in any function
}

// A block has the lines from the keyword that opens it to the one that closes it.
type block struct {
	first, last int
	parent      *block
}

type instrumenter struct {
	tokens        []token
	next          int
	before, after map[int]string // what to insert, by token
	marks         []*mark
	blocks        []*block
	open          *block
	functions     int // that are open
}

func (in *instrumenter) at(texts ...string) bool {
	return slices.Contains(texts, in.tokens[in.next].text)
}

func (in *instrumenter) accept(texts ...string) bool {
	found := in.at(texts...)
	if found {
		in.next++
	}
	return found
}

// mark adds one at the next token. It returns the call that reports it, which needs no variable and yields true.
func (in *instrumenter) mark(kind markKind) (*mark, string) {
	line := in.tokens[in.next].line
	m := &mark{kind: kind, line: line, last: line, block: in.open, inMain: in.functions == 0}
	in.marks = append(in.marks, m)
	return m, fmt.Sprintf(`("").reached(%d)`, len(in.marks)-1)
}

// finish gives a mark the tokens from one on.
func (in *instrumenter) finish(m *mark, first int) {
	m.last = in.tokens[in.next-1].last
	for _, t := range in.tokens[first:in.next] {
		m.words += t.text + " "
	}
}

func (in *instrumenter) enter() {
	in.open = &block{first: in.tokens[max(in.next-1, 0)].line, parent: in.open}
	in.blocks = append(in.blocks, in.open)
}

func (in *instrumenter) leave() {
	in.open.last = in.tokens[in.next].line
	in.open = in.open.parent
}

func (in *instrumenter) statements() (lastWord string) {
	for !in.at("", "end", "else", "elseif", "until") {
		if !in.accept(";") {
			lastWord = in.tokens[in.next].text
			in.statement()
		}
	}
	return lastWord
}

func (in *instrumenter) block() {
	in.enter()
	in.statements()
	in.leave()
}

// condition reads a keyword and its expression, which is reported each time that it is evaluated.
func (in *instrumenter) condition() {
	first := in.next
	m, report := in.mark(statement)
	in.after[first] += " " + report + " and ("
	in.next++
	in.expression()
	in.after[in.next-1] += ")"
	if in.tokens[first].text != "until" {
		in.next++
	}
	in.finish(m, first)
}

func (in *instrumenter) statement() {
	switch {
	case in.accept("::"):
		in.next += 2
	case in.accept("do"):
		in.block()
		in.next++
	case in.accept("repeat"):
		in.enter()
		in.statements()
		in.condition()
		in.next--
		in.leave()
		in.next++
	case in.at("if", "while"):
		for more := true; more; more = in.at("elseif") {
			in.condition()
			in.block()
		}
		if in.accept("else") {
			in.block()
		}
		in.next++
	default:
		in.plainStatement()
	}
}

func (in *instrumenter) plainStatement() {
	first := in.next
	m, report := in.mark(statement)
	in.before[first] += ";" + report + ";"
	switch {
	case in.accept("for"):
		for !in.accept("=", "in") {
			in.next++
		}
		in.expressions()
		in.next++
		in.finish(m, first)
		in.block()
		in.next++
		return
	case in.accept("break"):
	case in.accept("goto"):
		in.next++
	case in.accept("return"):
		if !in.at("", "end", "else", "elseif", "until", ";") {
			in.expressions()
		}
	case in.at("function"), in.accept("local") && in.at("function"):
		in.function()
	default:
		for more := true; more; more = in.accept(",") {
			in.suffixed(in.tokens[first].text == "local")
		}
		if in.accept("=") {
			in.expressions()
		}
	}
	in.finish(m, first)
}

func (in *instrumenter) function() {
	for !in.accept(")") {
		in.next++
	}
	header := in.next - 1
	in.functions++
	in.enter()
	lastWord := in.statements()
	_, report := in.mark(functionEnd)
	switch lastWord {
	case "return":
	case "::": // a goto may pass a local only to a label that ends its block
		in.after[header] += " do "
		in.before[in.next] += " end;" + report + ";"
	default:
		in.before[in.next] += ";" + report + ";"
	}
	in.leave()
	in.functions--
	in.next++
}

func (in *instrumenter) expressions() {
	for more := true; more; more = in.accept(",") {
		in.expression()
	}
}

var binaryOperators = strings.Fields("+ - * / // % ^ .. == ~= < <= > >= and or & | ~ << >>")

func (in *instrumenter) expression() {
	for more := true; more; more = in.accept(binaryOperators...) {
		for in.at("not", "-", "#", "~") {
			in.next++
		}
		switch {
		case in.at("function"):
			in.function()
		case in.at("{"):
			in.brackets()
		case in.atString(), in.at("nil", "true", "false"), strings.ContainsAny(in.tokens[in.next].text[:1], ".0123456789"):
			in.next++
		default:
			in.suffixed(false)
		}
	}
}

func (in *instrumenter) atString() bool {
	text := in.tokens[in.next].text
	return len(text) > 1 && strings.ContainsAny(text[:1], `"'[`)
}

// brackets reads from an opening bracket of any kind to its closing one.
func (in *instrumenter) brackets() {
	in.next++
	for !in.accept(")", "]", "}") {
		switch {
		case in.accept(",", ";", "="):
		case in.at("["):
			in.brackets()
		default:
			in.expression()
		}
	}
}

// suffixed reads a variable or a call, or else a name that is being declared.
func (in *instrumenter) suffixed(isDeclared bool) {
	if in.at("coin") {
		_, report := in.mark(coinToss)
		in.before[in.next] += "(" + report + " and "
		in.after[in.next] += ")"
	}
	if in.at("(") {
		in.brackets()
	} else {
		in.next++
	}
	if isDeclared && in.accept("<") {
		in.next += 2
	}
	for !isDeclared {
		switch {
		case in.accept(".", ":"), in.atString():
			in.next++
		case in.at("(", "[", "{"):
			in.brackets()
		default:
			return
		}
	}
}

// A script is a text, and what the instrumenter has found in it.
type script struct {
	name, text   string
	instrumented string // it has the same lines
	marks        []*mark
	blocks       []*block // each after its parent
	tokens       []token
}

func instrument(name, text string) *script {
	in := &instrumenter{tokens: tokenize(text), before: map[int]string{}, after: map[int]string{}}
	in.block()
	in.blocks[0].first = 0
	in.blocks[0].last++
	var out strings.Builder
	copied := 0
	for i, t := range in.tokens {
		out.WriteString(text[copied:t.start] + in.before[i] + t.text + in.after[i])
		copied = t.start + len(t.text)
	}
	return &script{name, text, out.String(), in.marks, in.blocks, in.tokens[:len(in.tokens)-1]}
}
