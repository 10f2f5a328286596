package recurrence

import (
	"math"
	"math/big"
)

// This file has the arithmetic that deriving a map needs and applying one does not.

// WideRat returns the Wide that is nearest to r.
func WideRat(r *big.Rat) Wide {
	mantissa := new(big.Float)
	exp := new(big.Float).SetPrec(53).SetRat(r).MantExp(mantissa)
	frac, _ := mantissa.Float64()
	return Wide{frac, float64(exp)}.tidy()
}

// Shifted returns a * 2**exp.
func (a Wide) Shifted(exp float64) Wide { return Wide{a.Frac, a.Exp + exp}.tidy() }

// Finite reports whether a is neither infinite nor NaN.
func (a Wide) Finite() bool { return math.Abs(a.Frac) <= math.MaxFloat64 }

// Abs returns |a|.
func (a Wide) Abs() Wide { return Wide{math.Abs(a.Frac), a.Exp} }

// Neg returns -a.
func (a Wide) Neg() Wide { return Wide{-a.Frac, a.Exp} }

// Div returns a/b.
func (a Wide) Div(b Wide) Wide { return Wide{a.Frac / b.Frac, a.Exp - b.Exp}.tidy() }

// Add returns a + b.
func (a Wide) Add(b Wide) Wide {
	if a.Frac == 0 || b.Frac != 0 && b.Exp > a.Exp {
		a, b = b, a
	}
	return Wide{a.Frac + Wide{b.Frac, b.Exp - a.Exp}.Float(), a.Exp}.tidy()
}

// Less reports whether a < b.
func (a Wide) Less(b Wide) bool { return a.Add(b.Neg()).Frac < 0 }

// Sqrt returns the square root of a.
func (a Wide) Sqrt() Wide {
	half := math.Floor(a.Exp / 2)
	return Wide{math.Sqrt(math.Ldexp(a.Frac, int(a.Exp-2*half))), half}.tidy()
}

// Pow returns a**b.
func (a Wide) Pow(b float64) Wide {
	if plain := math.Pow(a.Frac, b); a.Exp == 0 && (a.Frac == 0 || math.IsNaN(plain) || math.Abs(plain) > 1e-300 && math.Abs(plain) < 1e300) {
		return Widen(plain)
	}
	if b != math.Floor(b) || math.Abs(b) > 1<<30 {
		return WideExp(b * a.Log())
	}
	if b < 0 {
		return Widen(1).Div(a.Pow(-b))
	}
	result := Widen(1)
	for n := int(b); n > 0; n, a = n/2, a.Mul(a) {
		if n%2 == 1 {
			result = result.Mul(a)
		}
	}
	return result
}

// Log returns the natural logarithm of a.
func (a Wide) Log() float64 { return math.Log(a.Frac) + a.Exp*math.Ln2 }
