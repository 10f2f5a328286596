package recurrence

import "math"

// A Wide is Frac * 2**Exp, a float64 that neither overflows nor underflows.
// Exp is 0 for a number of moderate size, and for 0, an infinity and NaN.
type Wide struct{ Frac, Exp float64 }

// moderate is the largest binary exponent that a Frac may have.
const moderate = 200

// Widen returns v as a Wide.
func Widen(v float64) Wide { return Wide{v, 0}.tidy() }

func (a Wide) tidy() Wide {
	size := math.Abs(a.Frac)
	if size == 0 || !(size <= math.MaxFloat64) {
		return Wide{a.Frac, 0}
	}
	if size > 0x1p-200 && size < 0x1p200 && (a.Exp == 0 || math.Abs(a.Exp) > 2*moderate) {
		return a
	}
	frac, exp := math.Frexp(a.Frac)
	total := a.Exp + float64(exp)
	if math.Abs(total) < moderate {
		return Wide{math.Ldexp(frac, int(total)), 0}
	}
	return Wide{frac, total}
}

func (a Wide) isPlain() bool { return a.Exp == 0 && math.Abs(a.Frac) <= math.MaxFloat64 }

// WideExp returns e**v.
func WideExp(v float64) Wide {
	const ln2Hi, ln2Lo = 6.93147180369123816490e-01, 1.90821492927058770002e-10
	switch size := math.Abs(v); {
	case !(size > 700) || size > math.MaxFloat64/2:
		return Widen(math.Exp(v))
	case size > 0x1p50: // v has no digits left to give to Frac
		return Wide{1, math.Round(v / math.Ln2)}
	}
	exp := math.Round(v / math.Ln2)
	return Wide{math.Exp(math.FMA(-exp, ln2Hi, v) - exp*ln2Lo), exp}
}

// Mul returns a*b.
func (a Wide) Mul(b Wide) Wide { return Wide{a.Frac * b.Frac, a.Exp + b.Exp}.tidy() }

// Float returns the nearest float64.
func (a Wide) Float() float64 {
	if a.Exp == 0 {
		return a.Frac
	}
	return math.Ldexp(a.Frac, int(max(-2000, min(a.Exp, 2000))))
}

// Log2 returns the binary logarithm of |a|.
func (a Wide) Log2() float64 { return math.Log2(math.Abs(a.Frac)) + a.Exp }
