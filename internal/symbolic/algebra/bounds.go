package algebra

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

// An interval holds every element of a value. It sees what signs alone cannot,
// as that 2 + sin(a)*cos(b) is positive. Its ends are rounded outward.
type interval struct{ lo, hi float64 }

var (
	inf        = math.Inf(1)
	everything = interval{-inf, inf}
	unitBall   = interval{-1, 1}
)

func around(b reference.Ball) interval {
	return interval{b.Mid, b.Mid}.plus(interval{-b.Rad, b.Rad})
}

func (a interval) signs() Sign {
	var s Sign
	if a.lo < 0 {
		s |= negative
	}
	if a.lo <= 0 && a.hi >= 0 {
		s |= zero
	}
	if a.hi > 0 {
		s |= positive
	}
	return s
}

func (a interval) within(s Sign) interval {
	if s.Nonnegative() {
		a.lo = max(a.lo, 0)
	}
	if s.Nonpositive() {
		a.hi = min(a.hi, 0)
	}
	return a
}

func (a interval) neg() interval            { return interval{-a.hi, -a.lo} }
func (a interval) abs() interval            { return interval{max(a.lo, -a.hi, 0), max(a.hi, -a.lo)} }
func (a interval) hull(b interval) interval { return interval{min(a.lo, b.lo), max(a.hi, b.hi)} }

// rounded returns an interval that holds what was rounded to v.
func rounded(v float64, exact bool) interval {
	switch {
	case math.IsNaN(v):
		return everything
	case exact:
		return interval{v, v}
	}
	return interval{math.Nextafter(v, -inf), math.Nextafter(v, inf)}
}

func (a interval) plus(b interval) interval {
	sum := func(x, y float64) interval { return rounded(x+y, x+y-x == y && x+y-y == x) }
	return interval{sum(a.lo, b.lo).lo, sum(a.hi, b.hi).hi}
}

func (a interval) times(b interval) interval {
	product := func(x, y float64) interval {
		if x == 0 || y == 0 {
			return interval{}
		}
		p := float64(x * y)
		return rounded(p, math.Abs(p) > 0x1p-900 && math.FMA(x, y, -p) == 0)
	}
	return product(a.lo, b.lo).hull(product(a.lo, b.hi)).hull(product(a.hi, b.lo)).hull(product(a.hi, b.hi))
}

func (a interval) inverse() interval {
	if a.hi < 0 {
		return a.neg().inverse().neg()
	}
	if a.lo <= 0 {
		return everything
	}
	of := func(x float64) interval { return rounded(1/x, math.FMA(1/x, x, -1) == 0) }
	return interval{max(0, of(a.hi).lo), of(a.lo).hi}
}

// rising applies a function that only rises, and whose value is exact at one argument.
func (a interval) rising(f func(float64) float64, exactAt float64) interval {
	of := func(x float64) interval {
		v := f(x)
		if x == exactAt || math.IsNaN(v) {
			return rounded(v, true)
		}
		return rounded(v, false).times(interval{1 - 1e-12, 1 + 1e-12}).plus(interval{-1e-300, 1e-300})
	}
	return interval{of(a.lo).lo, of(a.hi).hi}
}

func (a interval) meet(b interval) interval { return interval{max(a.lo, b.lo), min(a.hi, b.hi)} }

func (a interval) exp() interval { return a.rising(rt.Exp, 0).within(nonnegative) }
func (a interval) log() interval { return a.within(nonnegative).rising(rt.Log, 1) }

func (a interval) pow(b interval) interval {
	if b.lo == b.hi && b.lo == math.Floor(b.lo) && b.lo >= 1 && b.lo <= 8 {
		if int(b.lo)%2 == 0 {
			a = a.abs()
		}
		result := a
		for range int(b.lo) - 1 {
			result = result.times(a)
		}
		return result
	}
	size := a.abs().log().times(b).exp()
	if a.lo < 0 {
		return size.hull(size.neg())
	}
	return size
}

// boundsOf bounds a function by element, given the bounds of its arguments.
func boundsOf(op ast.Op, a, b interval) interval {
	switch op {
	case ast.OpAdd:
		return a.plus(b)
	case ast.OpSub:
		return a.plus(b.neg())
	case ast.OpMul:
		return a.times(b)
	case ast.OpDiv, ast.OpDiv0:
		return a.times(b.inverse())
	case ast.OpPow:
		return a.pow(b)
	case ast.OpNeg:
		return a.neg()
	case ast.OpAbs:
		return a.abs()
	case ast.OpExp:
		return a.exp()
	case ast.OpLog:
		return a.log()
	case ast.OpSqrt:
		return a.within(nonnegative).rising(math.Sqrt, 1)
	case ast.OpSin:
		return unitBall.within(a.signs() | signUnless(a.abs().hi <= math.Pi))
	case ast.OpCos:
		return unitBall.within(positive | signUnless(a.abs().hi <= math.Pi/2))
	case ast.OpTanh:
		return a.rising(math.Tanh, 0).meet(unitBall)
	case ast.OpSinh:
		return a.rising(rt.Sinh, 0)
	case ast.OpCosh:
		return a.abs().rising(rt.Cosh, 0)
	case ast.OpAtan:
		return a.rising(math.Atan, 0)
	case ast.OpAsin:
		return a.meet(unitBall).rising(rt.Asin, 0)
	case ast.OpAcos:
		return a.meet(unitBall).neg().rising(func(v float64) float64 { return rt.Acos(-v) }, -1)
	case ast.OpMin:
		return interval{min(a.lo, b.lo), min(a.hi, b.hi)}
	case ast.OpMax:
		return interval{max(a.lo, b.lo), max(a.hi, b.hi)}
	}
	return everything
}

func signUnless(known bool) Sign {
	if known {
		return 0
	}
	return anySign
}
