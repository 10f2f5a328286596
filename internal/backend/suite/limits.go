package suite

import (
	"math"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// limit is the error that an elementary function may have, in units of the last place.
const limit = 4

// Limit returns the error that op(a, b) may have, in units of the last place of its exact value.
func Limit(op tape.Op, a, b, exact float64) float64 {
	// Near a zero, the error is that of the terms which cancel.
	terms := func(size float64) float64 { return 1 + size/math.Abs(exact) }
	most := float64(limit)
	switch op {
	case tape.Gamma:
		most *= 1 + math.Sqrt(math.Abs(a))/3 // a rounding for each factor
	case tape.Lgamma:
		if most *= 2; a < 0 {
			most *= terms(4)
		}
	case tape.Digamma:
		most *= terms(2 * math.Log(2+math.Abs(a)))
	case tape.Trigamma:
		most *= 2
	case tape.BesselK: // these are exponentials, and magnify a rounding of the exponent
		most *= 4 + b + math.Abs(a)*(1+math.Asinh(math.Abs(a)/b)) + math.Abs(math.Log(b))
	case tape.MaternSq:
		most *= 12 + 2*math.Abs(math.Log(exact)) + math.Abs(rt.Log(b))/2
	case tape.DLogBesselK:
		most *= terms(1) * (4 + math.Pow(math.Log(min(b, 1)), 2)/8)
	}
	if !rt.Finite(most) {
		return limit
	}
	return most
}

// Promised reports whether every back end gives op(a, b) in the precision T.
func Promised[T rt.Float](op tape.Op, a, b float64) bool {
	switch op {
	case tape.Remainder:
		return math.Abs(a/b) < 1e3 && math.Abs(math.Abs(math.Remainder(a/b, 1))-0.5) > 1e-3 // a tie may go either way
	case tape.BesselK, tape.DLogBesselK:
		return !single[T]() || !(b > 0 && b <= 0x1p-110)
	}
	return true
}
