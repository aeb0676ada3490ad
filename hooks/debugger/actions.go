package debugger

// This file evaluates a breakpoint's condition and log message, which leave no trace in the program.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/luadbg/luadbg/engine/inspect"
)

// errImpatient ends a hover, a watch or a condition that does not end by itself.
var errImpatient = errors.New("the evaluation took too long, and was given up")

// lookTimeout leaves room for a slow machine within the 2 s that are promised.
const lookTimeout = 1500 * time.Millisecond

// actions are a breakpoint's code. Snippets are not safe for concurrent use, so each Target compiles its own.
type actions struct {
	condition *inspect.Snippet
	message   []messagePart
	names     []string // the words of both
}

// A messagePart is text, and then perhaps an expression.
type messagePart struct {
	text       string
	expression *inspect.Snippet
}

func parseExpression(text, name string) (*inspect.Snippet, error) {
	snippet, err := inspect.Parse("return "+text, "="+name)
	if syntax, ok := errors.AsType[*inspect.SyntaxError](err); ok {
		return nil, fmt.Errorf("syntax error in the %s: %s", name, syntax.Message)
	}
	return snippet, err
}

func compileActions(b *Breakpoint) (a actions, err error) {
	if _, condition := splitCondition(b.Condition); strings.TrimSpace(condition) != "" {
		if a.condition, err = parseExpression(condition, "condition"); err != nil {
			return actions{}, err
		}
	}
	a.noteNames(b.Condition)
	for rest := b.LogMessage; rest != ""; {
		text, inside, found := strings.Cut(rest, "{")
		end := closingBrace(inside)
		if !found || end < 0 || strings.TrimSpace(inside[:end]) == "" {
			literal := len(rest) - len(inside)
			a.message, rest = append(a.message, messagePart{text: rest[:literal]}), rest[literal:]
			continue
		}
		expression, err := parseExpression(inside[:end], "log message")
		if err != nil {
			return actions{}, err
		}
		a.noteNames(inside[:end])
		a.message, rest = append(a.message, messagePart{text, expression}), inside[end+1:]
	}
	return a, nil
}

func (a *actions) noteNames(expression string) {
	previous := ""
	for token := range inspect.Tokens(expression) {
		word := expression[token.Start:token.End]
		if token.Kind == inspect.NameToken && previous != "." && previous != ":" {
			a.names = append(a.names, word)
		}
		previous = word
	}
}

// firstChance returns the instruction of a line from which the variables that the actions name exist,
// such as the body of a loop that is written on one line.
func (a *actions) firstChance(p *inspect.Proto, start int) int {
	pc := start
	for _, local := range p.Locals {
		if local.StartPC > pc && local.StartPC < local.EndPC && p.Line(local.StartPC) == p.Line(start) &&
			slices.Contains(a.names, local.Name) && !inspect.Declares(p, pc, local.Name) {
			pc = local.StartPC
		}
	}
	return pc
}

// closingBrace passes over nested braces and those in strings. It returns -1 if there is none.
func closingBrace(text string) int {
	depth := 0
	for token := range inspect.Tokens(text) {
		switch text[token.Start:token.End] {
		case "{":
			depth++
		case "}":
			if depth--; depth < 0 {
				return token.Start
			}
		}
	}
	return -1
}

// holds evaluates the condition.
func (t *Target) holds(a *armed, scope inspect.Scope) (bool, error) {
	if a.condition == nil {
		return true, nil
	}
	values, err := a.condition.Evaluate(t.patience.begin(), scope)
	t.patience.end()
	return len(values) > 0 && values[0].Truthy(), explain(err)
}

// logText shows a string as its text, as print does.
func (t *Target) logText(a *armed, scope inspect.Scope) string {
	var text strings.Builder
	for _, part := range a.message {
		if text.WriteString(part.text); part.expression == nil {
			continue
		}
		values, err := part.expression.Evaluate(t.patience.begin(), scope)
		t.patience.end()
		if err != nil {
			text.WriteString("<" + explain(err).Error() + ">")
		}
		for i, v := range values {
			if i > 0 {
				text.WriteString(", ")
			}
			text.WriteString(messageOf(v))
		}
	}
	return shorten(text.String(), maxText)
}

// patience gives up on an evaluation that takes too long. A hot condition runs millions of times, so instead of a
// timer for each there is one that looks in now and then, for as long as evaluations keep coming.
type patience struct {
	ctx      context.Context //nolint:containedctx // shared by many evaluations
	cancel   atomic.Pointer[context.CancelCauseFunc]
	count    atomic.Uint64 // odd during an evaluation
	watching atomic.Bool
}

func (p *patience) begin() context.Context {
	if p.ctx == nil || p.ctx.Err() != nil {
		ctx, cancel := context.WithCancelCause(context.Background())
		p.ctx = ctx
		p.cancel.Store(&cancel)
	}
	p.count.Add(1)
	if !p.watching.Load() && p.watching.CompareAndSwap(false, true) {
		go p.watch()
	}
	return p.ctx
}

func (p *patience) end() { p.count.Add(1) }

func (p *patience) watch() {
	const looks = 6
	for seen, same := p.count.Load(), 0; ; {
		time.Sleep(lookTimeout / looks)
		switch now := p.count.Load(); {
		case now != seen:
			seen, same = now, 0
		case now%2 == 1:
			if same++; same >= looks-1 {
				(*p.cancel.Load())(errImpatient)
			}
		default:
			if p.watching.Store(false); p.count.Load() == now || !p.watching.CompareAndSwap(false, true) {
				return
			}
		}
	}
}
