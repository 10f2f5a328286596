package reference

import (
	"math"
	"math/big"
	"sync"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Ball holds an exact value that lies within Rad of Mid. A finite Rad
// certifies that the value is defined. Rad is +Inf when rounding or overflow
// leaves that open, and Mid is NaN with Rad 0 when it is certainly undefined.
type Ball struct{ Mid, Rad float64 }

var undefined = Ball{Mid: math.NaN()}

// Defined reports whether the value is certainly defined.
func (a Ball) Defined() bool { return a.Rad < math.Inf(1) && !math.IsNaN(a.Mid) }

// Undefined reports whether the value is certainly undefined.
func (a Ball) Undefined() bool { return a.Rad == 0 && math.IsNaN(a.Mid) }

func (a Ball) isZero() bool    { return a == Ball{} }
func (a Ball) excludes0() bool { return math.Abs(a.Mid) > a.Rad }

func (a Ball) ends() (lo, hi float64) {
	if a.Rad == 0 {
		return a.Mid, a.Mid
	}
	return math.Nextafter(a.Mid-a.Rad, math.Inf(-1)), math.Nextafter(a.Mid+a.Rad, math.Inf(1))
}

const (
	ulp  = 0x1p-52
	tiny = 0x1p-1020 // covers whatever underflow may have lost

	// Library functions are within a few ulp; this leaves room to spare.
	functionError = 16 * ulp
)

func doubtful(mid float64) Ball { return Ball{mid, math.Inf(1)} }

// ball widens rad for its own rounding.
func ball(mid, rad float64) Ball {
	if rad *= 1 + 8*ulp; math.IsNaN(mid+rad) || math.IsInf(mid, 0) {
		return doubtful(mid)
	}
	return Ball{mid, rad}
}

func number(r *big.Rat) Ball {
	mid, exact := r.Float64()
	if exact {
		return Ball{Mid: mid}
	}
	return ball(mid, math.Abs(mid)*ulp/2+tiny)
}

// underflow is what a product or quotient of numbers other than 0 may have lost
// beyond the residual that FMA shows.
func underflow(a Ball, result float64) float64 {
	if a.Rad > 0 || min(math.Abs(a.Mid), math.Abs(result)) < 0x1p-960 {
		return tiny
	}
	return 0
}

func add(a, b Ball) Ball {
	sum := a.Mid + b.Mid
	part := sum - a.Mid
	lost := (a.Mid - (sum - part)) + (b.Mid - part)
	return ball(sum, a.Rad+b.Rad+math.Abs(lost))
}

func neg(a Ball) Ball    { return Ball{-a.Mid, a.Rad} }
func abs(a Ball) Ball    { return Ball{math.Abs(a.Mid), a.Rad} }
func sub(a, b Ball) Ball { return add(a, neg(b)) }

func mul(a, b Ball) Ball {
	if a.isZero() || b.isZero() {
		return Ball{}
	}
	product := float64(a.Mid * b.Mid)
	lost := math.Abs(math.FMA(a.Mid, b.Mid, -product)) + underflow(a, product)
	return ball(product, math.Abs(a.Mid)*b.Rad+math.Abs(b.Mid)*a.Rad+a.Rad*b.Rad+lost)
}

func div(a, b Ball) Ball {
	quotient := a.Mid / b.Mid
	switch {
	case b.isZero():
		return undefined
	case !b.excludes0():
		return doubtful(quotient)
	case a.isZero():
		return a
	}
	lost := math.Abs(math.FMA(quotient, b.Mid, -a.Mid)) + underflow(a, quotient)
	return ball(quotient, (a.Rad+math.Abs(quotient)*b.Rad+lost)/(math.Abs(b.Mid)-b.Rad)+underflow(a, quotient))
}

func div0(a, b Ball) Ball {
	if b.isZero() {
		return b
	}
	return div(a, b)
}

func minimum(a, b Ball) Ball {
	if a.Mid > b.Mid {
		a, b = b, a
	}
	if sub(a, b).excludes0() {
		return a
	}
	return Ball{a.Mid, max(a.Rad, b.Rad)}
}

func maximum(a, b Ball) Ball { return neg(minimum(neg(a), neg(b))) }

// monotone lifts a function that is monotone on [lo, hi] and undefined beyond.
// Its value is exact at the argument given.
func monotone(f func(float64) float64, lo, hi, exactAt float64) func(Ball) Ball {
	return func(a Ball) Ball {
		from, to := a.ends()
		mid := f(a.Mid)
		switch {
		case a == Ball{Mid: exactAt}:
			return Ball{Mid: mid}
		case to < lo || from > hi:
			return undefined
		case from < lo || to > hi:
			return doubtful(mid)
		}
		spread := max(math.Abs(f(from)-mid), math.Abs(f(to)-mid))
		return ball(mid, spread+(math.Abs(mid)+spread)*functionError+tiny)
	}
}

func increasing(f func(float64) float64) func(Ball) Ball {
	return monotone(f, math.Inf(-1), math.Inf(1), 0)
}

var (
	exp       = increasing(rt.Exp)
	log       = monotone(rt.Log, math.SmallestNonzeroFloat64, math.Inf(1), 1)
	roughSqrt = monotone(math.Sqrt, 0, math.Inf(1), 0)
	evenCosh  = increasing(rt.Cosh)
)

func sqrt(a Ball) Ball {
	if root := (Ball{Mid: math.Sqrt(a.Mid)}); a.Rad == 0 && mul(root, root) == a {
		return root
	}
	return roughSqrt(a)
}

// wave lifts sin or cos, whose slopes are at most 1.
func wave(f func(float64) float64) func(Ball) Ball {
	return func(a Ball) Ball {
		mid := f(a.Mid)
		if a.isZero() {
			return Ball{Mid: mid}
		}
		return ball(mid, a.Rad+max(math.Abs(mid), min(1, math.Abs(a.Mid)))*functionError)
	}
}

func pow(a, b Ball) Ball {
	lo, hi := b.ends()
	whole := b.Rad == 0 && b.Mid == math.Floor(b.Mid)
	switch {
	case whole && math.Abs(b.Mid) < 1<<30:
		return wholePow(a, int(b.Mid))
	case a.isZero() && lo > 0:
		return a
	case a.isZero() && hi < 0, a.Mid < -a.Rad && math.Ceil(lo) > hi:
		return undefined
	case a.Mid <= a.Rad:
		return doubtful(rt.Pow(a.Mid, b.Mid))
	}
	return guarded(exp, guarded2(mul, b, log(a)))
}

func wholePow(a Ball, n int) Ball {
	if n < 0 {
		a, n = div(Ball{Mid: 1}, a), -n
	}
	result := Ball{Mid: 1}
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			result = guarded2(mul, result, a)
		}
		a = guarded2(mul, a, a)
	}
	return result
}

func factorial(a Ball) Ball {
	lo, hi := a.ends()
	switch {
	case hi < 0 || math.Ceil(lo) > hi:
		return undefined
	case a.Rad > 0 || a.Mid > maxFactorial:
		return doubtful(math.Gamma(a.Mid + 1))
	}
	return factorials()[int(a.Mid)]
}

const maxFactorial = 170 // the last that float64 holds

var factorials = sync.OnceValue(func() (table [maxFactorial + 1]Ball) {
	for n := range table {
		table[n] = number(new(big.Rat).SetInt(new(big.Int).MulRange(1, int64(n))))
	}
	return table
})

var unary = map[ast.Op]func(Ball) Ball{
	ast.OpNeg: neg, ast.OpAbs: abs, ast.OpExp: exp, ast.OpLog: log, ast.OpSqrt: sqrt,
	ast.OpSin: wave(rt.Sin), ast.OpCos: wave(rt.Cos),
	ast.OpTanh: increasing(math.Tanh), ast.OpSinh: increasing(rt.Sinh), ast.OpAtan: increasing(math.Atan),
	ast.OpCosh: func(a Ball) Ball { return evenCosh(abs(a)) },
	ast.OpAsin: monotone(rt.Asin, -1, 1, 0), ast.OpAcos: monotone(rt.Acos, -1, 1, 1),
	ast.OpFactorial: factorial,
}

// atEdge has the functions whose domains are closed, on the part of a ball that lies inside.
var atEdge = map[ast.Op]func(Ball) Ball{
	ast.OpSqrt: increasing(func(v float64) float64 { return math.Sqrt(max(0, v)) }),
	ast.OpAsin: increasing(func(v float64) float64 { return rt.Asin(max(-1, min(1, v))) }),
	ast.OpAcos: monotone(func(v float64) float64 { return rt.Acos(max(-1, min(1, v))) }, math.Inf(-1), math.Inf(1), 1),
}

var binary = map[ast.Op]func(a, b Ball) Ball{
	ast.OpAdd: add, ast.OpSub: sub, ast.OpMul: mul, ast.OpDiv: div, ast.OpDiv0: div0,
	ast.OpPow: pow, ast.OpMin: minimum, ast.OpMax: maximum,
}

// guarded applies f, which takes only defined values, and passes the others on.
func guarded(f func(Ball) Ball, a Ball) Ball {
	return guarded2(func(a, _ Ball) Ball { return f(a) }, a, Ball{})
}

func guarded2(f func(a, b Ball) Ball, a, b Ball) Ball {
	switch {
	case a.Undefined() || b.Undefined():
		return undefined
	case !a.Defined() || !b.Defined():
		return doubtful(f(Ball{Mid: a.Mid}, Ball{Mid: b.Mid}).Mid)
	}
	return f(a, b)
}
