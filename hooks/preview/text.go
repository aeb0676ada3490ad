package preview

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file makes any bytes safe and short enough to show.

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

// IsAbridged reports whether a preview has the mark of a part that was left out. A string may have that of its own.
func IsAbridged(preview string) bool { return strings.Contains(preview, "…") }

// Shorten keeps up to limit bytes of a text, and marks that it has cut the rest.
func Shorten(text string, limit int) string {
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

// Quote returns a Lua literal.
func Quote(text string) string { return `"` + Escape(text) + `"` }

// Escape returns what stands between the quotes of a Lua literal.
func Escape(text string) string { return escape(text, "", `"\`) }

// Printable returns one line that a terminal shows as it is.
func Printable(text string) string { return escape(text, "", "") }

// PrintableLines is Printable, but keeps line ends and tabs.
func PrintableLines(text string) string { return escape(text, "\n\t", "") }

// Keywords are Lua's reserved words.
var Keywords = strings.Fields("and break do else elseif end false for function goto if in local nil not or repeat return then true until while")

// IsIdentifier reports whether a text can be the name of a variable.
func IsIdentifier(text string) bool {
	for i, c := range []byte(text) {
		if letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return text != "" && !slices.Contains(Keywords, text)
}
