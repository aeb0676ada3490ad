package debugger

// This file writes a whole value as a Lua expression that makes it again.
//
// A tree of tables is one constructor. Tables that are shared, in a cycle or nested too deeply for Lua's compiler
// are numbered, and a function that is called at once makes them all before it fills any.

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/source"
)

const (
	// maxRegisters is what nested constructors may take of a function's 254. Each takes several,
	// so this also keeps them well within the 200 levels to which Lua's parser nests.
	maxRegisters = 200
	// listBatch is how many items of a list Lua keeps in registers before it stores them.
	listBatch = 50
	// maxCopy leaves room for escapes within a message of 4 MiB.
	maxCopy = 2 << 20
)

var errTooLong = errors.New("the value is over 2 MiB as text; write it to a file with :save FILE EXPRESSION in the console")

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxCopy {
		return 0, errTooLong
	}
	return b.text.Write(p)
}

type wholeWriter struct {
	out   *bufio.Writer
	err   error // the first failure, after which nothing is written
	stop  *Stop
	names map[uint64]string // of the numbered tables and of the standard library's, by address

	numbered []engine.Value
	// lost has the functions, userdata and coroutines, which have no literal. A function that raises an error stands in for each.
	lost      map[uint64]bool
	firstLost string
}

func (s *Stop) newWholeWriter(to io.Writer, v engine.Value) *wholeWriter {
	w := &wholeWriter{out: bufio.NewWriter(to), stop: s, names: map[uint64]string{}, lost: map[uint64]bool{}}
	globals := s.state.Globals()
	if globals.Equal(v) {
		return w
	}
	for _, name := range standardGlobals {
		library := globals.Field("package").Field("loaded").Field(name)
		if library.Type() == engine.TypeTable && !library.Equal(v) {
			w.names[library.Address()] = name
		}
	}
	return w
}

// numberTables chooses the tables that cannot be written where they are met. It gives up after limit entries.
func (w *wholeWriter) numberTables(ctx context.Context, root engine.Value, limit int) error {
	type visit struct {
		table     engine.Value
		registers int // in use while its entries are written
	}
	var work []visit
	seen := map[uint64]bool{}
	meet := func(v engine.Value, registers int) {
		if v.Type() != engine.TypeTable || w.names[v.Address()] != "" {
			return
		}
		const perTable = 5 // the table, a key, and a call of setmetatable
		registers += perTable + min(sizeOf(v).numbers, listBatch)
		if seen[v.Address()] || registers > maxRegisters {
			w.numbered = append(w.numbered, v)
			w.names[v.Address()] = fmt.Sprintf("t[%d]", len(w.numbered))
			registers = 0
		}
		if !seen[v.Address()] {
			seen[v.Address()] = true
			work = append(work, visit{v, registers})
		}
	}
	for meet(root, 0); len(work) > 0; work = work[1:] {
		for key, value := range work[0].table.Entries() {
			meet(key, work[0].registers)
			meet(value, work[0].registers)
			limit--
		}
		meet(work[0].table.Metatable(), work[0].registers)
		if limit < 0 {
			return errTooLong
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (w *wholeWriter) whole(ctx context.Context, v engine.Value, limit int) error {
	if v.Type() != engine.TypeTable && hasNoLiteral(v) && w.libraryName(v) == "" {
		return fmt.Errorf("%s cannot be written as Lua source", brief(v, stringWidth))
	}
	if err := w.numberTables(ctx, v, limit); err != nil {
		return err
	}
	if len(w.numbered) == 0 {
		w.value(ctx, v, "")
	} else {
		w.graph(ctx, v)
	}
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

func (w *wholeWriter) text(parts ...string) {
	for _, part := range parts {
		if w.err == nil {
			_, w.err = w.out.WriteString(part)
		}
	}
}

// graph sets metatables last, so that no metamethod sees the tables being filled.
func (w *wholeWriter) graph(ctx context.Context, root engine.Value) {
	const indent = "  "
	w.text(fmt.Sprintf("(function()\n  local t = {}\n  for i = 1, %d do t[i] = {} end\n", len(w.numbered)))
	for _, table := range w.numbered {
		for e := range w.entries(table) {
			w.text(indent, w.names[table.Address()])
			w.key(ctx, e.key, ".", indent)
			w.value(ctx, e.value, indent)
			w.text("\n")
		}
	}
	for _, table := range w.numbered {
		if metatable := table.Metatable(); metatable.Type() == engine.TypeTable {
			w.text(indent, "setmetatable(", w.names[table.Address()], ", ")
			w.value(ctx, metatable, indent)
			w.text(")\n")
		}
	}
	w.text(indent, "return ")
	w.value(ctx, root, indent)
	w.text("\nend)()")
}

// entries ends at a failure.
func (w *wholeWriter) entries(table engine.Value) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		size := sizeOf(table)
		for _, numbers := range []bool{true, false} {
			for e := range entriesOf(table, size, numbers, 0, false) {
				if w.err != nil || !yield(e) {
					return
				}
			}
		}
	}
}

// key writes "[key] = ", or the dot and "name = ".
func (w *wholeWriter) key(ctx context.Context, key engine.Value, dot, indent string) {
	if name, more := head(key, stringWidth); !more && isIdentifier(name) {
		w.text(dot, name, " = ")
		return
	}
	w.text("[")
	w.value(ctx, key, indent)
	w.text("] = ")
}

func hasNoLiteral(v engine.Value) bool {
	return v.Type() >= engine.TypeTable || v.Type() == engine.TypeLightUserdata
}

func (w *wholeWriter) value(ctx context.Context, v engine.Value, indent string) {
	switch {
	case ctx.Err() != nil:
		w.err = context.Cause(ctx)
	case v.Type() == engine.TypeString:
		w.text(`"`)
		for i := 0; int64(i*stringPage) < v.Len() && w.err == nil; i++ {
			_, page := stringPart(v, i)
			w.text(escape(page, "", `"\`))
		}
		w.text(`"`)
	case !hasNoLiteral(v):
		w.text(scalarSource(v))
	case v.Type() != engine.TypeTable:
		w.text(w.standIn(v))
	case w.names[v.Address()] != "":
		w.text(w.names[v.Address()])
	case v.Metatable().Type() == engine.TypeTable:
		w.text("setmetatable(")
		w.constructor(ctx, v, indent)
		w.text(", ")
		w.value(ctx, v.Metatable(), indent)
		w.text(")")
	default:
		w.constructor(ctx, v, indent)
	}
}

// scalarSource returns an expression for nil, a boolean or a number. It uses no global, so it means the same anywhere.
func scalarSource(v engine.Value) string {
	integer, _ := v.Integer()
	switch float, _ := v.Float(); {
	case integer == math.MinInt64:
		return "-9223372036854775807 - 1" // without its sign it is too large, and is read as a float
	case math.IsNaN(float):
		return "0/0"
	case math.IsInf(float, 1):
		return "1/0"
	case math.IsInf(float, -1):
		return "-1/0"
	}
	return brief(v, 0)
}

// libraryName returns a name such as "string.format" for a function of the standard library, or else "".
func (w *wholeWriter) libraryName(v engine.Value) string {
	if _, isLua := inspect.CodeOf(v); isLua || v.Type() != engine.TypeFunction {
		return ""
	}
	name := w.stop.functionName(v)
	global, field, inLibrary := strings.Cut(name, ".")
	found := w.stop.state.Globals().Field(global)
	if inLibrary {
		found = found.Field(field)
	}
	if !slices.Contains(standardGlobals, global) || inLibrary && !isIdentifier(field) || !found.Equal(v) {
		return ""
	}
	return name
}

func (w *wholeWriter) standIn(v engine.Value) string {
	if name := w.libraryName(v); name != "" {
		return name
	}
	if len(w.lost) == 0 {
		w.firstLost = brief(v, stringWidth)
	}
	w.lost[v.Address()] = true
	return "function() error(" + quote("not copied: "+brief(v, stringWidth)) + ") end"
}

func (w *wholeWriter) constructor(ctx context.Context, table engine.Value, indent string) {
	if sizeOf(table).all() == 0 {
		w.text("{}")
		return
	}
	w.text("{\n")
	inner, position := indent+"  ", int64(0)
	for e := range w.entries(table) {
		w.text(inner)
		if index, isInteger := e.key.Integer(); isInteger && index == position+1 {
			position++
		} else {
			w.key(ctx, e.key, "", inner)
		}
		w.value(ctx, e.value, inner)
		w.text(",\n")
	}
	w.text(indent, "}")
}

// Copy evaluates an expression without effects, and returns its whole value as a Lua expression.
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
	err = s.newWholeWriter(&out, v).whole(ctx, v, maxCopy)
	return out.text.String(), err
}

func saveValue(ctx context.Context, call Invocation) (string, error) {
	arguments, separator := strings.TrimSpace(call.Arguments), " "
	if rest, quoted := strings.CutPrefix(arguments, `"`); quoted {
		arguments, separator = rest, `"`
	}
	path, expression, found := strings.Cut(arguments, separator)
	if !found {
		return "", errors.New(`usage: :save FILE EXPRESSION, with FILE in "quotes" if it has spaces`)
	}
	v, err := call.Stop.lookAt(ctx, inspect.Scope{Frame: luaFrame(call.Frame)}, expression)
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	w := call.Stop.newWholeWriter(file, v)
	if v.Type() == engine.TypeString {
		_, err = file.Write(v.AppendText(nil, 0, int(v.Len())))
	} else {
		w.text("return ")
		err = w.whole(ctx, v, math.MaxInt)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	if len(w.lost) > 0 {
		const incomplete = "%s has the data, but not the whole value: functions, userdata and coroutines cannot be saved " +
			"(%d here, such as %s), so a function that raises an error stands in for each"
		return "", fmt.Errorf(incomplete, source.Absolute(path), len(w.lost), w.firstLost)
	}
	return "Wrote " + source.Absolute(path), nil
}
