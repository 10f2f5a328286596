// Package interval is interval arithmetic, rounded outward. An operation's result
// holds every value that it takes, where it is defined, on its arguments' intervals.
package interval

import (
	"math"
	"math/big"

	"github.com/kexpr/kexpr/internal/rt"
)

// An Interval is the real numbers from Lo to Hi. An infinite end says that there is no bound.
type Interval struct{ Lo, Hi float64 }

var (
	inf = math.Inf(1)

	All  = Interval{-inf, inf}
	Unit = Interval{-1, 1}
	Pi   = Interval{math.Pi, math.Nextafter(math.Pi, inf)}
)

const (
	Error = 16 * 0x1p-52 // relative; library functions are within a few ulp, so this leaves room to spare
	Tiny  = 0x1p-1020    // covers whatever underflow may have lost
)

// Point returns the interval of v alone.
func Point(v float64) Interval { return Interval{v, v} }

// Rat returns an interval that holds r.
func Rat(r *big.Rat) Interval { return rounded(r.Float64()) }

// Around returns an interval that holds all that is within rad of mid.
func Around(mid, rad float64) Interval { return Point(mid).Add(Interval{-rad, rad}) }

// Computed returns an interval that holds the true value of a library function that returned v.
func Computed(v float64) Interval {
	if math.IsNaN(v) {
		return All
	}
	v = max(-math.MaxFloat64, min(v, math.MaxFloat64))
	rad := math.Abs(v)*Error + Tiny
	return Interval{v - rad, v + rad}
}

// rounded returns an interval that holds what was rounded to v.
func rounded(v float64, exact bool) Interval {
	switch {
	case math.IsNaN(v):
		return All
	case exact:
		return Point(v)
	case v == 0 && math.Signbit(v): // an underflow keeps its sign
		return Interval{-math.SmallestNonzeroFloat64, 0}
	case v == 0:
		return Interval{0, math.SmallestNonzeroFloat64}
	}
	return Interval{math.Nextafter(v, -inf), math.Nextafter(v, inf)}
}

// Has reports whether v lies in a.
func (a Interval) Has(v float64) bool { return a.Lo <= v && v <= a.Hi }

// Hull returns the least interval that holds both, and Meet what they share.
func (a Interval) Hull(b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }
func (a Interval) Meet(b Interval) Interval { return Interval{max(a.Lo, b.Lo), min(a.Hi, b.Hi)} }

func (a Interval) Neg() Interval           { return Interval{-a.Hi, -a.Lo} }
func (a Interval) Abs() Interval           { return Interval{max(a.Lo, -a.Hi, 0), max(a.Hi, -a.Lo)} }
func (a Interval) Min(b Interval) Interval { return Interval{min(a.Lo, b.Lo), min(a.Hi, b.Hi)} }
func (a Interval) Max(b Interval) Interval { return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)} }
func (a Interval) Sub(b Interval) Interval { return a.Add(b.Neg()) }
func (a Interval) Div(b Interval) Interval { return a.Mul(b.inverse()) }

func (a Interval) Add(b Interval) Interval {
	sum := func(x, y float64) Interval { return rounded(x+y, x+y-x == y && x+y-y == x) }
	return Interval{sum(a.Lo, b.Lo).Lo, sum(a.Hi, b.Hi).Hi}
}

func (a Interval) Mul(b Interval) Interval {
	product := func(x, y float64) Interval {
		if x == 0 || y == 0 {
			return Interval{}
		}
		p := float64(x * y)
		return rounded(p, math.Abs(p) > 0x1p-900 && math.FMA(x, y, -p) == 0)
	}
	return product(a.Lo, b.Lo).Hull(product(a.Lo, b.Hi)).Hull(product(a.Hi, b.Lo)).Hull(product(a.Hi, b.Hi))
}

func (a Interval) inverse() Interval {
	switch {
	case a.Lo < 0 && a.Hi <= 0:
		return a.Neg().inverse().Neg()
	case a.Lo < 0 || a.Hi == 0:
		return All
	}
	of := func(x float64) Interval { return rounded(1/x, math.FMA(1/x, x, -1) == 0) }
	return Interval{of(a.Hi).Lo, of(math.Abs(a.Lo)).Hi} // Lo may be -0
}

// Pow bounds a^b, where 0^0 is 1 and a negative base needs a whole exponent.
func (a Interval) Pow(b Interval) Interval {
	if b.Lo == b.Hi && b.Lo == math.Floor(b.Lo) && math.Abs(b.Lo) < 1<<30 {
		return a.wholePow(int(b.Lo))
	}
	size := a.Abs().rising(rt.Log, 1).Mul(b).rising(rt.Exp, 0).Max(Point(0))
	if a.Lo < 0 && math.Ceil(b.Lo) <= b.Hi {
		return size.Hull(size.Neg())
	}
	return size
}

func (a Interval) wholePow(n int) Interval {
	if n < 0 {
		return a.wholePow(-n).inverse()
	}
	if n%2 == 0 {
		a = a.Abs()
	}
	of := func(x float64) Interval {
		power := Point(1)
		for square, n := Point(x), n; n > 0; square, n = square.Mul(square), n/2 {
			if n%2 == 1 {
				power = power.Mul(square)
			}
		}
		return power
	}
	return Interval{of(a.Lo).Lo, of(a.Hi).Hi}
}

// rising applies a library function that only rises, and whose value is exact at one argument.
func (a Interval) rising(f func(float64) float64, exactAt float64) Interval {
	of := func(x float64) Interval {
		if x == exactAt {
			return Point(f(x))
		}
		return Computed(f(x))
	}
	return Interval{of(a.Lo).Lo, of(a.Hi).Hi}
}
