package wire

// This file serves clients that count lines or columns from 0. Behind a Conn they always count from 1, so that 0 can
// mean "none", as it does in go-dap's types.

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// An origin says which numbers the peer counts from 0.
type origin struct{ lines, columns bool }

// takeOrigin reads the arguments of "initialize", and returns them as those of a client that counts from 1.
func takeOrigin(arguments json.RawMessage) (origin, json.RawMessage) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(arguments, &fields) != nil {
		return origin{}, arguments
	}
	fromZero := func(name string) bool {
		if string(fields[name]) != "false" {
			return false
		}
		delete(fields, name)
		return true
	}
	o := origin{lines: fromZero("linesStartAt1"), columns: fromZero("columnsStartAt1")}
	return o, Encode(fields)
}

// shift adds a step to each position that the peer counts from 0. A required one that is absent stays 0.
func (o origin) shift(content json.RawMessage, step int64) json.RawMessage {
	if o == (origin{}) {
		return content
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return content
	}
	return Encode(o.shiftValue("", value, step))
}

func (o origin) shiftValue(name string, value any, step int64) any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			value[key] = o.shiftValue(key, field, step)
		}
	case []any:
		for i, item := range value {
			value[i] = o.shiftValue(name, item, step)
		}
	case json.Number:
		if n, err := value.Int64(); err == nil && o.countsFromZero(name) {
			return json.Number(strconv.FormatInt(max(n+step, 0), 10))
		}
	}
	return value
}

func (o origin) countsFromZero(name string) bool {
	switch name {
	case "line", "lines", "endLine", "firstLine", "lastLine":
		return o.lines
	case "column", "endColumn":
		return o.columns
	}
	return false
}

// translateRequest notes how the client counts, which it can change only before the session has begun.
func (c *Conn) translateRequest(m *Message) {
	switch m.Command {
	case "initialize":
		o, arguments := takeOrigin(m.Arguments)
		m.Arguments = arguments
		if !c.begun {
			c.origin.Store(&o)
		}
	case "launch", "attach": // a configuration has no positions, whatever names its keys have
		c.begun = true
	default:
		m.Arguments = c.peerOrigin().shift(m.Arguments, +1)
	}
}

func (c *Conn) peerOrigin() origin {
	if o := c.origin.Load(); o != nil {
		return *o
	}
	return origin{}
}
