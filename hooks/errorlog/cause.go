package errorlog

// This file finds the caught error that a later one was made of.

import (
	"bytes"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// A Value is what was raised: a string's bytes, or else any value for as long as it lives.
type Value struct {
	Text  []byte
	Other *inspect.Weak // nil for a string
}

func (v *Value) set(to engine.Value) {
	v.Other.Drop()
	v.Other = nil
	v.Text = to.AppendText(v.Text[:0], 0, KeptMessage)
	if to.Type() != engine.TypeString {
		v.Other = inspect.NewWeak(to)
	}
}

// CauseOf returns the caught error that r is, or was made of, or nil.
func (l *Log) CauseOf(r *Record) *Record {
	if !r.byNative {
		return nil
	}
	for age := 1; age <= KeptErrors; age++ {
		earlier := l.recent[(l.next-age+KeptErrors)%KeptErrors]
		if earlier == nil || earlier.number >= r.number {
			continue
		}
		repeats := earlier.stack[0] == r.stack[0] && bytes.Equal(earlier.Raised.Text, r.Raised.Text)
		if !repeats && (r.Raised.wraps(earlier.delivered) || r.Raised.wraps(earlier.Raised)) {
			return earlier
		}
	}
	return nil
}

const (
	// shortestQuote keeps an error such as "x" from being found in every message.
	shortestQuote = 4
	// searchedFields is more than an error object has.
	searchedFields = 100
)

// wraps reports whether v is an earlier error, quotes it, or has it in a field.
func (v Value) wraps(earlier Value) bool {
	if v.Other == nil {
		return earlier.isQuotedIn(v.Text)
	}
	if earlier.isIn(v.Other.Value()) {
		return true
	}
	left := searchedFields
	for _, field := range v.Other.Value().Entries() {
		if earlier.isIn(field) {
			return true
		}
		left--
		if left == 0 {
			break
		}
	}
	return false
}

// isIn reports whether another value is this one, or a string that quotes it.
func (v Value) isIn(other engine.Value) bool {
	if other.Type() == engine.TypeString {
		return v.isQuotedIn(other.AppendText(nil, 0, 2*KeptMessage))
	}
	return v.Other != nil && other.Type() >= engine.TypeTable && other.Equal(v.Other.Value())
}

func (v Value) isQuotedIn(text []byte) bool {
	quoted := v.Text
	if v.Other != nil {
		quoted = messageField(v.Other.Value()).AppendText(nil, 0, KeptMessage)
	}
	return len(quoted) > 0 && bytes.Equal(text, quoted) || len(quoted) >= shortestQuote && bytes.Contains(text, quoted)
}

func messageField(v engine.Value) engine.Value {
	if message := v.Field("message"); message.Type() == engine.TypeString {
		return message
	}
	return v.Field("msg")
}
