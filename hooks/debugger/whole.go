package debugger

// This file writes a whole value as Lua source.

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/luadbg/luadbg/engine"
)

// maxNesting is the depth to which Lua can read a constructor back.
const maxNesting = 180

// maxCopy leaves room for escapes within a message of 4 MiB.
const maxCopy = 2 << 20

var errTooLong = errors.New("the value is over 2 MiB as text; write it to a file with :save FILE EXPRESSION in the console")

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxCopy {
		return 0, errTooLong
	}
	return b.text.Write(p)
}

type wholeWriter struct {
	*bufio.Writer
	open map[uint64]bool // the tables that are being written
}

func writeWhole(ctx context.Context, to io.Writer, v engine.Value) error {
	w := wholeWriter{bufio.NewWriter(to), map[uint64]bool{}}
	if err := w.value(ctx, v); err != nil {
		return err
	}
	return w.Flush()
}

func (w wholeWriter) text(text string) error {
	_, err := w.WriteString(text) // an earlier failure sticks
	return err
}

func (w wholeWriter) value(ctx context.Context, v engine.Value) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case v.Type() == engine.TypeString:
		err := w.text(`"`)
		for i := 0; int64(i*stringPage) < v.Len() && err == nil; i++ {
			_, page := stringPart(v, i)
			err = w.text(escape(page, "", `"\`))
		}
		return w.text(`"`)
	case v.Type() == engine.TypeTable && w.open[v.Address()]:
		return w.text("nil --[[cycle]]")
	case v.Type() == engine.TypeTable && len(w.open) < maxNesting:
		return w.table(ctx, v)
	case v.Type() >= engine.TypeTable || v.Type() == engine.TypeLightUserdata:
		return w.text(quote(brief(v, stringWidth)))
	}
	return w.text(specialFloats.Replace(brief(v, 0)))
}

var specialFloats = strings.NewReplacer("inf", "math.huge", "nan", "0/0")

func (w wholeWriter) table(ctx context.Context, v engine.Value) error {
	w.open[v.Address()] = true
	defer delete(w.open, v.Address())
	size, indent := sizeOf(v), strings.Repeat("  ", len(w.open))
	if size.all() == 0 {
		return w.text("{}")
	}
	_ = w.text("{\n")
	position := int64(0)
	for _, numbers := range []bool{true, false} {
		for e := range entriesOf(v, size, numbers, 0, false) {
			_ = w.text(indent)
			if index, isInteger := e.key.Integer(); isInteger && index == position+1 {
				position++
			} else if name, more := head(e.key, stringWidth); !more && isIdentifier(name) {
				_ = w.text(name + " = ")
			} else {
				_ = w.text("[")
				if err := w.value(ctx, e.key); err != nil {
					return err
				}
				_ = w.text("] = ")
			}
			if err := w.value(ctx, e.value); err != nil {
				return err
			}
			_ = w.text(",\n")
		}
	}
	return w.text(indent[2:] + "}")
}

// Copy evaluates an expression without effects, and returns its whole value as Lua source.
func (s *Stop) Copy(ctx context.Context, frame engine.CallInfo, at Location, expression string) (string, error) {
	scope, err := s.scopeAt(frame, at, expression)
	if err != nil {
		return "", err
	}
	v, err := s.lookAt(ctx, scope, expression)
	if err != nil {
		return "", err
	}
	var out boundedText
	err = writeWhole(ctx, &out, v)
	return out.text.String(), err
}
