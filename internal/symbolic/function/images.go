package function

import (
	"math"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
)

// These bound each special function on intervals, by where it rises and falls.

// looseError is many times the relative error that the tests of package rt allow the functions here.
const looseError = 1e-13

var halfLine = interval.Interval{Lo: 0, Hi: inf}

// computed bounds a function that gave v, with an error in proportion to size.
func computed(v, size float64) interval.Interval {
	if math.IsNaN(v + size) {
		return interval.All
	}
	v = max(-math.MaxFloat64, min(v, math.MaxFloat64))
	return interval.Around(v, min(size, math.MaxFloat64)*looseError+interval.Tiny)
}

func floorImage(args []interval.Interval) interval.Interval {
	return interval.Interval{Lo: math.Floor(args[0].Lo), Hi: math.Floor(args[0].Hi)}
}

func modImage(args []interval.Interval) interval.Interval {
	a, b := args[0], args[1]
	whole := b.Hull(interval.Point(0))
	if a.Lo == a.Hi && b.Lo == b.Hi && b.Lo != 0 && rt.Finite(a.Lo+b.Lo) {
		rest := interval.Point(math.Mod(a.Lo, b.Lo))
		if whole.Has(rest.Lo) {
			return rest
		}
		return rest.Add(b)
	}
	if turns := floorImage([]interval.Interval{a.Div(b)}); turns.Lo == turns.Hi {
		return a.Sub(b.Mul(turns)).Meet(whole)
	}
	return whole
}

// betweenPoles reports whether a, less any end at 0, has no pole of Γ.
func betweenPoles(a interval.Interval) bool {
	all, _ := offPoles.holds(a)
	return all || a.Lo == 0
}

// digammaImage rests on the function's rise from pole to pole.
func digammaImage(args []interval.Interval) interval.Interval {
	at := func(x float64) interval.Interval { // near a zero, the error is that of its terms
		v := rt.Digamma(x)
		return computed(v, math.Abs(v)+math.Log(2+math.Abs(x)))
	}
	if a := args[0]; betweenPoles(a) {
		return interval.Interval{Lo: at(a.Lo).Lo, Hi: at(a.Hi).Hi}
	}
	return interval.All
}

// lgammaImage rests on the function's being convex between poles.
func lgammaImage(args []interval.Interval) interval.Interval {
	a := args[0]
	if !betweenPoles(a) {
		return interval.All
	}
	at := func(x float64) interval.Interval {
		v := rt.Lgamma(x)
		if x < 0 { // a difference of two logarithms
			return computed(v, math.Abs(v)+10)
		}
		return computed(v, math.Abs(v))
	}
	image := at(a.Lo).Hull(at(a.Hi))
	if slope := digammaImage(args); slope.Has(0) {
		image.Lo = at(a.Lo).Add(slope.Mul(a.Sub(interval.Point(a.Lo)))).Lo
	}
	if a.Lo >= 0 {
		image.Lo = max(image.Lo, -0.1215) // just below the minimum
	}
	return image
}

func gammaImage(args []interval.Interval) interval.Interval {
	a := args[0]
	if !betweenPoles(a) {
		return interval.All
	}
	at := func(x float64) interval.Interval { return computed(math.Abs(rt.Gamma(x)), math.Abs(rt.Gamma(x))) }
	size := at(a.Lo).Hull(at(a.Hi))
	if digammaImage(args).Has(0) {
		size.Lo = interval.Computed(rt.Exp(lgammaImage(args).Lo)).Lo
	}
	if size = size.Meet(halfLine); a.Lo < 0 && math.Mod(math.Floor(a.Lo), 2) != 0 {
		return size.Neg()
	}
	return size
}

// trigammaImage rests on the function's being the sum of 1/(x + k)² over all k ≥ 0.
func trigammaImage(args []interval.Interval) interval.Interval {
	at := func(x float64) interval.Interval { return computed(rt.Trigamma(x), rt.Trigamma(x)) }
	switch a := args[0]; {
	case a.Lo >= 0:
		return interval.Interval{Lo: max(at(a.Hi).Lo, 0), Hi: at(a.Lo).Hi}
	case betweenPoles(a):
		// No term falls by more than that of the pole to the left.
		pole := interval.Point(math.Floor(a.Lo))
		shrink := interval.Point(a.Lo).Sub(pole).Div(interval.Point(a.Hi).Sub(pole))
		return interval.Interval{Lo: max(at(a.Lo).Mul(shrink).Mul(shrink).Lo, 0), Hi: max(at(a.Lo).Hi, at(a.Hi).Hi)}
	}
	return halfLine
}

// corners bounds a function that rises with the order and falls with its other argument.
func corners(at func(nu, z float64) interval.Interval, nu, z interval.Interval) interval.Interval {
	const largest = 1e17 // from which package rt takes the function for flat
	return interval.Interval{Lo: at(nu.Lo, z.Hi).Lo, Hi: at(nu.Hi, min(max(z.Lo, 0), largest)).Hi}.Meet(halfLine)
}

// exponential bounds a function whose exponent has terms of the given size, which its rounding follows.
func exponential(v, size float64) interval.Interval {
	if !(size < 1e12) {
		return interval.All
	}
	return computed(v, v*(1+size/10))
}

func besselImage(args []interval.Interval) interval.Interval {
	return corners(func(nu, z float64) interval.Interval {
		return exponential(rt.BesselK(nu, z), z+nu*(1+math.Asinh(nu/z))+math.Abs(math.Log(z)))
	}, args[0].Abs(), args[1])
}

func dLogBesselImage(args []interval.Interval) interval.Interval {
	size := corners(func(nu, z float64) interval.Interval {
		if z > 1e17 {
			return interval.Point(0)
		}
		v := rt.DLogBesselK(nu, z)
		return computed(v, (v+1)*(1+math.Abs(math.Log(z))))
	}, args[0].Abs(), args[1])
	switch nu := args[0]; {
	case nu.Lo >= 0:
		return size
	case nu.Hi <= 0:
		return size.Neg()
	}
	return size.Hull(size.Neg())
}

func maternImage(args []interval.Interval) interval.Interval {
	if args[1] == interval.Point(0) {
		return interval.Point(1)
	}
	return corners(func(nu, square float64) interval.Interval {
		v := rt.MaternSq(nu, square)
		return exponential(v, math.Abs(math.Log(max(v, interval.Tiny)))+math.Abs(rt.Log(max(square, interval.Tiny))))
	}, args[0], args[1]).Meet(interval.Unit)
}
