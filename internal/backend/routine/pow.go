package routine

import (
	"math"

	"github.com/kexpr/kexpr/internal/tape"
)

func init() { binary[tape.Pow] = (*Writer).pow }

// SmallFraction reports whether PowSmallFraction can take the exponent b.
func SmallFraction(b float64) bool { return math.Abs(b) < 3 && float32(b) != float32(math.Round(b)) }

// PowSmallFraction returns a**b in about half the instructions of tape.Pow, for
// exponents below 3 in magnitude and not whole: they hardly magnify the error of
// a logarithm near 1, and they need no care for a negative base.
func (f *Writer) PowSmallFraction(a, b Vec) Vec {
	hi, lo := f.Precision.ln2()
	k, rest := f.splitLog(a)
	small := f.MulAdd(k, f.Const(lo), rest)
	large := f.Mul(k, f.Const(hi))
	x := f.Mul(b, f.Add(large, small))
	tail := f.MulAdd(b, small, f.op(MulSub, b, large, x))
	return f.expSum(x, f.keep(f.compare(f.abs(x), Less, f.Const(expRange)), tail), true)
}

// expRange is a magnitude beyond which exp is 0 or infinite.
const expRange = 1000

func (f *Writer) pow(a, b Vec) Vec {
	hi, lo := f.wideLog(f.abs(a))
	small := f.Mul(b, lo)
	x := f.Var(f.MulAdd(b, hi, small))
	tail := f.Var(f.Add(f.op(MulSub, b, hi, x), small))
	sign := f.Var(f.Const(1).Spread(len(x)))
	f.rarely(f.either(f.beyond(x, expRange), f.compare(a, Less, f.Const(0))), func() {
		f.Comment("A power of a negative number, or one that is out of range.")
		zero, nan := f.Const(0), f.Const(math.NaN())
		inRange := f.compare(f.abs(x), Less, f.Const(expRange))
		f.Set(tail, f.keep(inRange, tail))
		f.Set(x, f.choose(inRange, x, f.Mul(b, hi))) // lo may be NaN there
		f.Set(x, f.keep(f.compare(x, Equal, x), x))  // 0*Inf comes from 0**0, 1**Inf and their kin
		half := f.Mul(b, f.Const(0.5))
		whole := f.flip(f.Const(1), f.keep(f.compare(f.round(half), NotEqual, half), a))
		broken := f.choose(f.compare(a, Less, zero), nan, f.Const(1))
		f.Set(sign, f.choose(f.compare(a, Unordered, b), nan, f.choose(f.compare(f.round(b), Equal, b), whole, broken)))
	})
	return f.Mul(f.expSum(x, tail, true), sign)
}
