package pack

// This file converts the numbers of fields.

import (
	"fmt"
	"math"
	"slices"
)

// Holds reports whether the field's Size bytes can represent n.
func (f Field) Holds(n int64) bool { return f.extend(uint64(n)) == n }

// extend widens the low Size bytes of bits.
func (f Field) extend(bits uint64) int64 {
	unused := uint(max(64-8*f.Size, 0))
	if f.Kind == Signed {
		return int64(bits<<unused) >> unused
	}
	return int64(bits << unused >> unused)
}

// filler returns the value of the bytes beyond the eighth.
func (f Field) filler(n int64) byte {
	if f.Kind == Signed && n < 0 {
		return 0xff
	}
	return 0
}

// AppendInt appends n in Size bytes.
func (f Field) AppendInt(dst []byte, n int64) []byte {
	for i := range min(f.Size, 8) {
		dst = append(dst, byte(n>>uint(8*i)))
	}
	for range f.Size - 8 {
		dst = append(dst, f.filler(n))
	}
	if f.BigEndian {
		slices.Reverse(dst[len(dst)-f.Size:])
	}
	return dst
}

// Int reads an integer from the first Size bytes of data.
func (f Field) Int(data string) (int64, error) {
	low := data[:min(f.Size, 8)]
	high := data[min(f.Size, 8):f.Size]
	var bits uint64
	if f.BigEndian {
		high, low = data[:len(high)], data[len(high):f.Size]
		for i := range len(low) {
			bits = bits<<8 | uint64(low[i])
		}
	} else {
		for i := len(low) - 1; i >= 0; i-- {
			bits = bits<<8 | uint64(low[i])
		}
	}
	n := f.extend(bits)
	for i := range len(high) {
		if high[i] != f.filler(n) {
			return 0, fmt.Errorf("%d-byte integer does not fit into Lua Integer", f.Size)
		}
	}
	return n, nil
}

// AppendFloat appends x in Size bytes.
func (f Field) AppendFloat(dst []byte, x float64) []byte {
	if f.Size == 4 {
		return f.AppendInt(dst, int64(math.Float32bits(float32(x))))
	}
	return f.AppendInt(dst, int64(math.Float64bits(x)))
}

// Float reads a float from the first Size bytes of data.
func (f Field) Float(data string) float64 {
	bits, _ := f.Int(data) // only more than eight bytes can fail
	if f.Size == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(uint64(bits))
}
