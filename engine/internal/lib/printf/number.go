package printf

// This file formats numbers.

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

func (spec *Spec) appendSign(dst []byte, negative bool) []byte {
	switch {
	case negative:
		return append(dst, '-')
	case spec.has(flagPlus):
		return append(dst, '+')
	case spec.has(flagSpace):
		return append(dst, ' ')
	}
	return dst
}

// matchCase makes a field upper case if the verb is.
func (spec *Spec) matchCase(field []byte) {
	if spec.Verb >= 'a' {
		return
	}
	for i, c := range field {
		if c >= 'a' {
			field[i] = c - 'a' + 'A'
		}
	}
}

// AppendInt appends n for %d, %i, %u, %o, %x or %X.
func (spec *Spec) AppendInt(dst []byte, n int64) []byte {
	start := len(dst)
	magnitude := uint64(n)
	base := 10
	switch spec.Verb {
	case 'd', 'i':
		dst = spec.appendSign(dst, n < 0)
		if n < 0 {
			magnitude = -magnitude
		}
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if spec.has(flagAlternate) && n != 0 {
			dst = append(dst, "0x"...)
		}
	}
	digitsAt := len(dst)
	if n != 0 || !spec.has(flagPrecision) {
		dst = strconv.AppendUint(dst, magnitude, base)
	}
	if missing := int(spec.precision) - (len(dst) - digitsAt); missing > 0 {
		dst = insert(dst, digitsAt, '0', missing)
	}
	if base == 8 && spec.has(flagAlternate) && (len(dst) == digitsAt || dst[digitsAt] != '0') {
		dst = insert(dst, digitsAt, '0', 1)
	}
	spec.matchCase(dst[start:])
	if spec.has(flagPrecision) {
		digitsAt = noZeros
	}
	return spec.pad(dst, start, digitsAt)
}

// AppendFloat appends f for %a, %A, %e, %E, %f, %g or %G.
func (spec *Spec) AppendFloat(dst []byte, f float64) []byte {
	start := len(dst)
	dst = spec.appendSign(dst, math.Signbit(f))
	f = math.Abs(f)
	digitsAt := len(dst)
	switch {
	case math.IsNaN(f):
		dst = append(dst, "nan"...)
		digitsAt = noZeros
	case math.IsInf(f, 0):
		dst = append(dst, "inf"...)
		digitsAt = noZeros
	case spec.Verb == 'a' || spec.Verb == 'A':
		dst = spec.appendHex(append(dst, "0x"...), f)
		digitsAt += 2
	default:
		dst = spec.appendDecimal(dst, f)
	}
	spec.matchCase(dst[start:])
	return spec.pad(dst, start, digitsAt)
}

func (spec *Spec) appendDecimal(dst []byte, f float64) []byte {
	start := len(dst)
	precision := 6
	if spec.has(flagPrecision) {
		precision = int(spec.precision)
	}
	switch spec.Verb {
	case 'f':
		dst = appendFixed(dst, f, precision)
	case 'e', 'E':
		dst = strconv.AppendFloat(dst, f, 'e', precision, 64)
	default:
		dst = appendGeneral(dst, f, max(precision, 1), spec.has(flagAlternate))
	}
	if spec.has(flagAlternate) && bytes.IndexByte(dst[start:], '.') < 0 {
		at := len(dst)
		if e := bytes.IndexByte(dst[start:], 'e'); e >= 0 {
			at = start + e
		}
		dst = insert(dst, at, '.', 1)
	}
	return dst
}

// appendGeneral is %g with the given number of significant digits.
func appendGeneral(dst []byte, f float64, digits int, keepZeros bool) []byte {
	if !keepZeros {
		return strconv.AppendFloat(dst, f, 'g', digits, 64)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'e', digits-1, 64)
	exponent, _ := strconv.Atoi(string(dst[bytes.LastIndexByte(dst, 'e')+1:])) // always a number
	if exponent < -4 || exponent >= digits {
		return dst
	}
	return appendFixed(dst[:start], f, digits-1-exponent)
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// appendFixed is %f. Ordinary values need only one exact multiplication, which is faster than strconv.
func appendFixed(dst []byte, f float64, decimals int) []byte {
	if f < 0x1p-11 || f >= 0x1p63 || decimals >= len(powersOfTen) {
		return strconv.AppendFloat(dst, f, 'f', decimals, 64)
	}
	whole := uint64(int64(f))
	fraction := uint64((f-float64(int64(whole)))*0x1p63) << 1 // exact, as f has no bits below 2^-63
	scale := powersOfTen[decimals]
	digits, rest := bits.Mul64(fraction, scale)
	if odd := (whole*scale+digits)&1 == 1; rest > 1<<63 || rest == 1<<63 && odd {
		digits++
		if digits == scale {
			whole++
			digits = 0
		}
	}
	dst = strconv.AppendUint(dst, whole, 10)
	if decimals > 0 {
		point := len(dst)
		dst = strconv.AppendUint(dst, scale+digits, 10) // the leading 1 keeps the zeros after the point
		dst[point] = '.'
	}
	return dst
}

// appendHex is %a after its "0x". As in glibc, the first digit is 0 for a subnormal, and rounding can make it 2.
func (spec *Spec) appendHex(dst []byte, f float64) []byte {
	const fractionBits, fractionDigits, bias = 52, 13, 1023
	raw := math.Float64bits(f)
	mantissa := raw & (1<<fractionBits - 1)
	exponent := int64(raw>>fractionBits) - bias
	switch {
	case f == 0:
		exponent = 0
	case exponent == -bias:
		exponent++
	default:
		mantissa |= 1 << fractionBits
	}
	digits := max(fractionDigits-bits.TrailingZeros64(mantissa)/4, 0)
	if spec.has(flagPrecision) {
		digits = int(spec.precision)
	}
	if digits < fractionDigits {
		dropped := 4 * (fractionDigits - digits)
		mantissa += 1<<(dropped-1) - 1 + mantissa>>dropped&1 // to nearest, ties to even
	}
	dst = append(dst, '0'+byte(mantissa>>fractionBits))
	if digits > 0 || spec.has(flagAlternate) {
		dst = append(dst, '.')
	}
	for range digits {
		mantissa <<= 4
		dst = append(dst, "0123456789abcdef"[mantissa>>fractionBits&15])
	}
	dst = append(dst, 'p')
	if exponent >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, exponent, 10)
}
