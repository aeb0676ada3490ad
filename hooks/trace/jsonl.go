package trace

// This file writes events as JSON, one object a line. docs/tracing.md has the schema.

import (
	"strconv"
	"time"
)

type jsonlFormat struct{ timed bool }

func (f *jsonlFormat) event(dst []byte, e *event) []byte {
	if e.kind == catchEvent {
		return dst // the error has named its catcher
	}
	dst = appendJSON(append(dst, `{"event":`...), eventNames[e.kind])
	dst = appendNumber(dst, "state", int64(e.thread.state))
	dst = appendField(dst, "state_name", e.thread.stateName)
	dst = appendNumber(dst, "thread", int64(e.thread.id))
	dst = appendNumber(dst, "depth", int64(e.depth))

	name, at := e.thread.name, e.site
	if e.fn != nil {
		name = e.fn.name
	}
	ofCall := e.kind <= unwindEvent
	if ofCall {
		at = site{e.fn.source, e.fn.line}
	} else if at.source == "" {
		at.source = nativeSource
	}
	dst = appendNumber(appendField(appendField(dst, "name", name), "source", at.source), "line", int64(at.line))
	if ofCall && e.site.source != "" {
		dst = appendNumber(appendField(dst, "call_source", e.site.source), "call_line", int64(e.site.line))
	}
	if f.timed {
		dst = appendNumber(dst, "time", int64(e.time))
		if e.kind == returnEvent || e.kind == unwindEvent {
			dst = appendNumber(dst, "duration", int64(e.duration))
		}
	}
	dst = appendField(dst, "note", e.note)
	if e.kind == errorEvent {
		dst = appendField(dst, "catcher", e.detail)
	} else {
		dst = appendField(dst, "text", e.detail)
	}
	if e.kind == resumeEvent && e.from != nil {
		dst = appendNumber(dst, "from", int64(e.from.id))
	}

	vs := &e.values
	if len(vs.spans) > 0 && len(vs.name(0)) > 0 {
		dst = append(dst, `,"names":[`...)
		for i := 0; i < len(vs.spans) && len(vs.name(i)) > 0; i++ {
			dst = append(appendJSON(dst, vs.name(i)), ',')
		}
		dst[len(dst)-1] = ']'
	}
	dst = append(dst, `,"values":[`...)
	for i := range vs.spans {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendJSON(dst, vs.value(i))
	}
	dst = append(dst, ']')
	if vs.more > 0 {
		dst = appendNumber(dst, "more", int64(vs.more))
	}
	return append(dst, '}', '\n')
}

func (f *jsonlFormat) settle(dst []byte) []byte                            { return dst }
func (f *jsonlFormat) forget(dst []byte, _ *label, _ time.Duration) []byte { return dst }
func (f *jsonlFormat) finish(dst []byte, _ time.Duration) []byte           { return dst }

// appendJSON quotes printable UTF-8, which every text of an event is. So only two characters need escapes.
func appendJSON[T string | []byte](dst []byte, text T) []byte {
	dst = append(dst, '"')
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, text[i])
	}
	return append(dst, '"')
}

func appendKey(dst []byte, key string) []byte {
	return append(append(append(dst, ',', '"'), key...), '"', ':')
}

// appendField leaves out an empty text.
func appendField[T string | []byte](dst []byte, key string, text T) []byte {
	if len(text) == 0 {
		return dst
	}
	return appendJSON(appendKey(dst, key), text)
}

func appendNumber(dst []byte, key string, n int64) []byte {
	return strconv.AppendInt(appendKey(dst, key), n, 10)
}
