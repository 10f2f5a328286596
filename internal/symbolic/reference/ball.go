package reference

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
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

// Interval returns an interval that holds the ball.
func (a Ball) Interval() interval.Interval {
	if a.Rad == 0 {
		return interval.Point(a.Mid)
	}
	return interval.Around(a.Mid, a.Rad)
}

// covering returns the ball around mid that holds an interval.
func covering(mid float64, i interval.Interval) Ball { return ball(mid, max(mid-i.Lo, i.Hi-mid)) }

const (
	ulp  = 0x1p-52
	tiny = interval.Tiny
)

func doubtful(mid float64) Ball { return Ball{mid, math.Inf(1)} }

// ball widens rad for its own rounding.
func ball(mid, rad float64) Ball {
	if rad *= 1 + 8*ulp; math.IsNaN(mid+rad) || math.IsInf(mid, 0) {
		return doubtful(mid)
	}
	return Ball{mid, rad}
}

func rational(r *big.Rat) Ball {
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

// lift applies a function of the table to defined values. If trusting, it takes a ball
// that straddles a closed end of a row's domain for the part that lies inside.
func lift(op ast.Op, trusting bool, args ...Ball) Ball {
	mids, bounds := make([]float64, len(args)), make([]interval.Interval, len(args))
	for i, a := range args {
		mids[i], bounds[i] = a.Mid, a.Interval()
	}
	row := function.Of(op)
	switch surely, never := function.Defined(op, bounds...); {
	case surely:
	case never:
		return undefined
	case !trusting || row == nil || row.Domain.Open:
		return doubtful(function.Value(op, mids...))
	default:
		mids[0] = max(row.Domain.Lo, min(mids[0], row.Domain.Hi))
	}
	return covering(function.Value(op, mids...), function.Bounds(op, bounds...))
}

// unary applies an operation of one argument, which is defined.
func unary(op ast.Op, a Ball, trusting bool) Ball {
	switch op {
	case ast.OpNeg:
		return neg(a)
	case ast.OpAbs:
		return Ball{math.Abs(a.Mid), a.Rad}
	case ast.OpFactorial:
		return factorial(a)
	case ast.OpSqrt:
		if root := (Ball{Mid: math.Sqrt(a.Mid)}); a.Rad == 0 && mul(root, root) == a {
			return root
		}
	}
	return lift(op, trusting, a)
}

// conditional needs only the branch that is taken. Where rounding leaves open which that is, it covers both.
func conditional(op ast.Op, args []Ball) Ball {
	a, b := args[0], args[1]
	branch, known := function.Taken(op, a.Interval(), b.Interval())
	likely, _ := function.Taken(op, interval.Point(a.Mid), interval.Point(b.Mid))
	switch {
	case a.Undefined() || b.Undefined() || args[2].Undefined() && args[3].Undefined():
		return undefined
	case a.Defined() && b.Defined() && known:
		return args[branch]
	case slices.ContainsFunc(args, func(arg Ball) bool { return !arg.Defined() }):
		return doubtful(args[likely].Mid)
	}
	return covering(args[likely].Mid, args[2].Interval().Hull(args[3].Interval()))
}

func pow(a, b Ball) Ball {
	ends := b.Interval()
	whole := b.Rad == 0 && b.Mid == math.Floor(b.Mid)
	switch {
	case whole && math.Abs(b.Mid) < 1<<30:
		return wholePow(a, int(b.Mid))
	case a.isZero() && ends.Lo > 0:
		return a
	case a.isZero() && ends.Hi < 0, a.Mid < -a.Rad && math.Ceil(ends.Lo) > ends.Hi:
		return undefined
	case a.Mid <= a.Rad:
		return doubtful(rt.Pow(a.Mid, b.Mid))
	}
	return guarded(ast.OpExp, guarded2(mul, b, unary(ast.OpLog, a, false)), false)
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
	switch ends := a.Interval(); {
	case ends.Hi < 0 || math.Ceil(ends.Lo) > ends.Hi:
		return undefined
	case a.Rad > 0 || a.Mid > maxFactorial:
		return doubtful(math.Gamma(a.Mid + 1))
	}
	return factorials()[int(a.Mid)]
}

const maxFactorial = 170 // the last that float64 holds

var factorials = sync.OnceValue(func() (table [maxFactorial + 1]Ball) {
	for n := range table {
		table[n] = rational(new(big.Rat).SetInt(new(big.Int).MulRange(1, int64(n))))
	}
	return table
})

var binary = map[ast.Op]func(a, b Ball) Ball{
	ast.OpAdd: add, ast.OpSub: sub, ast.OpMul: mul, ast.OpDiv: div, ast.OpDiv0: div0,
	ast.OpPow: pow, ast.OpMin: minimum, ast.OpMax: maximum,
}

// guarded is unary for any value.
func guarded(op ast.Op, a Ball, trusting bool) Ball {
	return guarded2(func(a, _ Ball) Ball { return unary(op, a, trusting) }, a, Ball{})
}

// guarded2 applies f, which takes only defined values, and passes the others on.
func guarded2(f func(a, b Ball) Ball, a, b Ball) Ball {
	switch {
	case a.Undefined() || b.Undefined():
		return undefined
	case !a.Defined() || !b.Defined():
		return doubtful(f(Ball{Mid: a.Mid}, Ball{Mid: b.Mid}).Mid)
	}
	return f(a, b)
}
