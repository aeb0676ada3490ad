// This file converts between numbers and text.

package number

import (
	"bytes"
	"math"
	"strconv"
)

// Kind says what Parse found.
type Kind uint8

// The results of Parse.
const (
	NotANumber Kind = iota
	Integer
	Float
)

// maxFloatText bounds the copies that converting a float can make. No float needs more than 800 digits.
const maxFloatText = 1 << 20

// Parse converts a numeral, with an optional sign and surrounding space, as tonumber does.
// A decimal integer that overflows becomes a float; a hexadecimal one wraps around.
func Parse(s string) (i int64, f float64, kind Kind) {
	s = trimSpace(s)
	start := skipSign(s, 0)
	negative := start > 0 && s[0] == '-'
	base := uint64(10)
	exponentMark := byte('e')
	if len(s) > start+1 && s[start] == '0' && s[start+1]|0x20 == 'x' {
		base, exponentMark = 16, 'p'
		start += 2
	}

	var whole uint64
	overflow := false
	pos := start
	for ; pos < len(s) && digitValue(s[pos]) < base; pos++ {
		overflow = overflow || whole > math.MaxInt64/10
		whole = whole*base + digitValue(s[pos])
	}
	digits := pos - start
	if digits > 0 && pos == len(s) {
		fits := !overflow && (whole < signBit || whole == signBit && negative)
		if negative {
			whole = -whole
		}
		if fits || base == 16 {
			return int64(whole), 0, Integer
		}
	}

	if pos < len(s) && s[pos] == '.' {
		end := skipDigits(s, pos+1, base)
		digits += end - pos - 1
		pos = end
	}
	hasExponent := pos < len(s) && s[pos]|0x20 == exponentMark
	if hasExponent {
		first := skipSign(s, pos+1)
		pos = skipDigits(s, first, 10)
		if pos == first {
			return 0, 0, NotANumber
		}
	}
	if digits == 0 || pos < len(s) {
		return 0, 0, NotANumber
	}
	if len(s) > maxFloatText {
		return 0, 0, NotANumber
	}
	if base == 16 && !hasExponent {
		s += "p0" // Go insists on one
	}
	f, _ = strconv.ParseFloat(s, 64) // only overflow can fail, and it gives the infinity that Lua wants
	return 0, f, Float
}

func trimSpace(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func skipSign(s string, pos int) int {
	if pos < len(s) && (s[pos] == '-' || s[pos] == '+') {
		return pos + 1
	}
	return pos
}

func skipDigits(s string, pos int, base uint64) int {
	for pos < len(s) && digitValue(s[pos]) < base {
		pos++
	}
	return pos
}

// digitValue returns the value of a hexadecimal digit, or 16 for any other byte.
func digitValue(c byte) uint64 {
	if c-'0' < 10 {
		return uint64(c - '0')
	}
	if letter := c | 0x20 - 'a'; letter < 6 {
		return uint64(letter) + 10
	}
	return 16
}

// AppendFloat appends f as tostring shows it: C's "%.14g", with ".0" added to what would read as an integer.
func AppendFloat(dst []byte, f float64) []byte {
	if math.Signbit(f) {
		dst = append(dst, '-')
	}
	f = math.Abs(f)
	switch {
	case f < 1e14 && float64(int64(f)) == f:
		return append(strconv.AppendInt(dst, int64(f), 10), ".0"...)
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 0):
		return append(dst, "inf"...)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'g', 14, 64)
	if text := dst[start:]; bytes.IndexByte(text, '.') < 0 && bytes.IndexByte(text, 'e') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}
