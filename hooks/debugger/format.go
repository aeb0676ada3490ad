package debugger

// This file turns values into text. It runs none of the program's code, and its cost is bounded by its result.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

const (
	previewWidth = 100      // bytes of a table's preview, a name or an expression
	stringWidth  = 256      // bytes of a string's preview
	nestedWidth  = 32       // bytes of a string inside a table's preview
	maxText      = 64 << 10 // bytes of a message, or of a string in the console
	maxListed    = 100      // items in a list that is not paged
)

// cut returns the largest offset up to limit that splits no character.
func cut(text string, limit int) int {
	if limit >= len(text) {
		return len(text)
	}
	for at := limit; at > max(limit-utf8.UTFMax, 0); at-- {
		if utf8.RuneStart(text[at]) {
			return at
		}
	}
	return limit
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:cut(text, limit)] + "…"
}

// escape writes control characters and invalid bytes as Lua would read them, except for those in keep.
func escape(text, keep, special string) string {
	const controls, letters = "\a\b\f\n\r\t\v", "abfnrtv"
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch invalid := r == utf8.RuneError && size == 1; {
		case invalid:
			fmt.Fprintf(&out, `\x%02X`, text[0])
		case r < utf8.RuneSelf && strings.IndexByte(special, byte(r)) >= 0:
			out.WriteString(`\` + text[:1])
		case unicode.IsGraphic(r), r == '\u200d', strings.ContainsRune(keep, r): // the joiner is part of many emoji
			out.WriteString(text[:size])
		case strings.ContainsRune(controls, r):
			out.WriteString(`\` + string(letters[strings.IndexRune(controls, r)]))
		case r < utf8.RuneSelf:
			fmt.Fprintf(&out, `\x%02X`, r)
		default:
			fmt.Fprintf(&out, `\u{%X}`, r)
		}
		text = text[size:]
	}
	return out.String()
}

func quote(text string) string          { return `"` + escape(text, "", `"\`) + `"` }
func printable(text string) string      { return escape(text, "", "") }
func printableLines(text string) string { return escape(text, "\n\t", "") }

// head returns up to limit bytes of a string, and whether there are more.
func head(v engine.Value, limit int) (string, bool) {
	text := string(v.AppendText(nil, 0, limit+1))
	return text[:cut(text, limit)], len(text) > limit
}

func stringLiteral(v engine.Value, limit int) string {
	text, more := head(v, limit)
	if !more {
		return quote(text)
	}
	return fmt.Sprintf("%s… (%d bytes)", quote(text), v.Len())
}

// floatLiteral is the shortest text that reads back as the same float.
func floatLiteral(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(f), "+"))
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// messageOf shows a string as its text, and anything else as a preview.
func messageOf(v engine.Value) string {
	if v.Type() != engine.TypeString {
		return preview(v)
	}
	text, _ := head(v, maxText+utf8.UTFMax+1)
	return printableLines(shorten(text, maxText))
}

// className returns the __name of a value's metatable, or "".
func className(v engine.Value) string {
	text, _ := head(v.Metatable().Field("__name"), previewWidth)
	return printable(text)
}

func preview(v engine.Value) string {
	if v.Type() != engine.TypeTable {
		return brief(v, stringWidth)
	}
	return previewTable(v, sizeOf(v))
}

// brief shows a value without the content of a table.
func brief(v engine.Value, width int) string {
	switch v.Type() {
	case engine.TypeNone:
		return "(no longer exists)"
	case engine.TypeString:
		return stringLiteral(v, width)
	case engine.TypeNumber:
		if f, isFloat := v.Float(); isFloat {
			return floatLiteral(f)
		}
	case engine.TypeTable:
		if key, _, _ := v.EntryFrom(0); key.Type() == engine.TypeNone {
			return strings.TrimSpace(className(v) + " {}")
		}
		return strings.TrimSpace(className(v) + " {…}")
	case engine.TypeFunction:
		code, isLua := inspect.CodeOf(v)
		if !isLua {
			return strings.TrimSpace("native function " + printable(v.Function().Name))
		}
		return "function " + strings.TrimPrefix(protoName(code.Proto()), "function ")
	case engine.TypeThread:
		if !inspect.IsTemporary(v) {
			return fmt.Sprintf("coroutine #%d (%s)", v.Thread().ID(), v.Thread().Life())
		}
		return "coroutine"
	case engine.TypeUserdata:
		return fmt.Sprintf("%s (%#x)", cmp.Or(className(v), "userdata"), v.Address())
	}
	return v.String()
}

func previewTable(v engine.Value, size tableSize) string {
	var parts []string
	width := 0
	for i, e := range firstEntries(v, size) {
		part := brief(e.value, nestedWidth)
		if e.value.Type() == engine.TypeFunction && e.key.Type() == engine.TypeString {
			part = "function" // its name would repeat the key
		}
		if index, isInteger := e.key.Integer(); !isInteger || index != int64(i+1) {
			part = keyName(e.key, nestedWidth) + " = " + part
		}
		if width += len(part) + 2; width > previewWidth && i > 0 {
			break
		}
		parts = append(parts, part)
	}
	text := "{" + strings.Join(parts, ", ") + "}"
	if len(parts) < size.all() {
		text = fmt.Sprintf("{%s, …} (%d entries)", strings.Join(parts, ", "), size.all())
	}
	return strings.TrimSpace(className(v) + " " + text)
}

// firstEntries sorts only a small table, as a page of previews may show thousands.
func firstEntries(v engine.Value, size tableSize) []entry {
	const enough = previewWidth / 3
	var entries []entry
	for _, numbers := range []bool{true, false} {
		for key, value := range inspect.Entries(v, numbers, 0) {
			if entries = append(entries, entry{key: key, value: value}); len(entries) > enough && size.all() > maxListed {
				return entries
			}
			if numbers && len(entries) == size.numbers {
				break
			}
		}
	}
	sortEntries(entries, false)
	return entries
}

var keywords = strings.Fields("and break do else elseif end false for function goto if in local nil not or repeat return then true until while")

func isIdentifier(text string) bool {
	for i, c := range []byte(text) {
		if letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return text != "" && !slices.Contains(keywords, text)
}

// keyName writes a key as a table constructor would. An object has its address, so that no two look alike.
func keyName(key engine.Value, width int) string {
	switch key.Type() {
	case engine.TypeString:
		if text, more := head(key, width); more && width > nestedWidth {
			return fmt.Sprintf("[%s @%#x]", brief(key, width), key.Address())
		} else if !more && isIdentifier(text) {
			return text
		}
	case engine.TypeThread:
		if inspect.IsTemporary(key) { // the program's own have numbers
			return fmt.Sprintf("[coroutine @%#x]", key.Address())
		}
	case engine.TypeTable, engine.TypeFunction:
		return fmt.Sprintf("[%s @%#x]", brief(key, width), key.Address())
	}
	return "[" + brief(key, width) + "]"
}

func typeName(v engine.Value) string {
	if _, isInteger := v.Integer(); isInteger {
		return "integer"
	}
	if v.Type() == engine.TypeNumber {
		return "float"
	}
	return v.Type().String()
}

func signature(p *inspect.Proto) string {
	var parameters []string
	for i := range p.NumParams {
		parameters = append(parameters, cmp.Or(p.LocalName(i, p.FirstPC()), "?"))
	}
	if p.IsVararg {
		parameters = append(parameters, "...")
	}
	name := strings.TrimSpace("function " + shorten(p.Name, previewWidth))
	return printable(name+"("+shorten(strings.Join(parameters, ", "), previewWidth)+")") + " at " + definedAt(p)
}
