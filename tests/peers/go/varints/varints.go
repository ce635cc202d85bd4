// Package varints is the plain varint decoder in Go, with the same checks as the one in C.
package varints

import "errors"

var (
	ErrShortDestination = errors.New("the destination is too short")
	ErrCutOff           = errors.New("a value is cut off")
	ErrOverflow         = errors.New("a value overflows 64 bits")
)

// Decode stores the values of in at the start of out, and returns how many it stored.
func Decode(in []byte, out []uint64) (int, error) {
	count := 0
	for at := 0; at < len(in); count++ {
		if count >= len(out) {
			return count, ErrShortDestination
		}
		b := in[at]
		at++
		if b < 0x80 {
			out[count] = uint64(b)
			continue
		}
		value := uint64(b & 0x7f)
		for shift := uint(7); b >= 0x80; shift += 7 {
			if at >= len(in) {
				return count, ErrCutOff
			}
			b = in[at]
			at++
			if shift == 63 && b > 1 {
				return count, ErrOverflow
			}
			value |= uint64(b&0x7f) << shift
		}
		out[count] = value
	}
	return count, nil
}
