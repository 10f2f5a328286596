package routine

import "math"

// A Precision is a floating-point type.
type Precision uint8

// The precisions, as their numbers of bits.
const (
	Float32 Precision = 32
	Float64 Precision = 64
)

// Bytes returns the size of a number.
func (p Precision) Bytes() int { return int(p) / 8 }

// String returns the name of the Go type.
func (p Precision) String() string { return pick(p, "float64", "float32") }

func pick[T any](p Precision, double, single T) T {
	if p == Float64 {
		return double
	}
	return single
}

// fraction returns the number of bits that follow the exponent.
func (p Precision) fraction() int { return pick(p, 52, 23) }

// bias returns the largest exponent, which is also what stands for exponent 0.
func (p Precision) bias() int { return pick(p, 1023, 127) }

func (p Precision) signBit() uint64 { return 1 << (p - 1) }

// Bits returns the bits of v, once it is rounded.
func (p Precision) Bits(v float64) uint64 {
	return pick(p, math.Float64bits(v), uint64(math.Float32bits(float32(v))))
}

func (p Precision) round(v float64) float64 { return pick(p, v, float64(float32(v))) }

// shifter returns a number whose last place is 1. Adding it rounds a much
// smaller one to a whole number, and leaves that in the sum's low bits.
func (p Precision) shifter() float64 { return math.Ldexp(1.5, p.fraction()) }

// ln2 returns log 2 in two parts, the first so short that its product with an
// exponent is exact.
func (p Precision) ln2() (hi, lo float64) {
	const double, single = 0x1.62e42fefp-1, 0x1.62e4p-1
	return pick(p, double, single), pick(p, math.Ln2-double, math.Ln2-single)
}
