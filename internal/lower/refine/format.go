package refine

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

// A Format describes the numbers that a stage computes with.
type Format struct {
	Tiny, Huge float64 // the least and the greatest normal number
	Faint      float64 // the root of Tiny: on ordinary points, a result below it is not worth a loop or a false alarm
	Ulp        float64 // of the numbers below 1
	Slack      float64 // a relative error that is well within the promised accuracy
	Safe       float64 // a few factors between 1/Safe and Safe leave a value in range
	Ordinary   float64 // coordinates between 1/Ordinary and Ordinary differ by 0, or by a number whose square is normal

	squares, step float64 // a sum of squares beyond the first, or its inverse, comes into range if its elements take the second
}

var (
	double = Format{
		Tiny: 0x1p-1022, Huge: math.MaxFloat64, Faint: 0x1p-511, Ulp: 0x1p-53, Slack: 0x1p-43,
		Safe: 0x1p100, Ordinary: 0x1p100, squares: 0x1p500, step: 0x1p600,
	}
	single = Format{
		Tiny: 0x1p-126, Huge: math.MaxFloat32, Faint: 0x1p-63, Ulp: 0x1p-24, Slack: 0x1p-18,
		Safe: 0x1p20, Ordinary: 0x1p39, squares: 0x1p80, step: 0x1p90,
	}
)

// FormatOf returns the format of float32 or of float64.
func FormatOf(float32 bool) Format {
	if float32 {
		return single
	}
	return double
}

// IsSafe reports whether the size of v is between 1/Safe and Safe.
func (f Format) IsSafe(v float64) bool { return 1/f.Safe <= math.Abs(v) && math.Abs(v) <= f.Safe }

// IntoRange returns a power of two for the elements of a vector whose squares added
// up to sum. Once they are multiplied by it, that sum neither overflows nor underflows.
func (f Format) IntoRange(b *tape.Builder, sum tape.ID) tape.ID {
	unlessSmall := b.Emit(tape.Select, b.Constant(f.squares), sum, b.Constant(1/f.step), b.One)
	return b.Emit(tape.Select, sum, b.Constant(1/f.squares), b.Constant(f.step), unlessSmall)
}
