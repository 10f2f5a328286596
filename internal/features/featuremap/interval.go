package featuremap

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// An interval holds every value that a formula has where it is defined.
type interval struct{ lo, hi float64 }

var everything = interval{math.Inf(-1), math.Inf(1)}

func spanning(values ...float64) interval {
	r := interval{values[0], values[0]}
	for _, v := range values {
		r = interval{min(r.lo, v), max(r.hi, v)}
	}
	if math.IsNaN(r.lo) {
		return everything
	}
	return r
}

func (a interval) abs() interval {
	return interval{max(0, a.lo, -a.hi), max(-a.lo, a.hi)}
}

func (a interval) times(b interval) interval {
	return spanning(a.lo*b.lo, a.lo*b.hi, a.hi*b.lo, a.hi*b.hi)
}

// through returns the image under a monotonic function, whose domain is given.
func (a interval) through(f func(float64) float64, domain interval) interval {
	return spanning(f(max(a.lo, domain.lo)), f(min(a.hi, domain.hi)))
}

func (a interval) pow(exponent float64) interval {
	power := func(v float64) float64 { return math.Pow(v, exponent) }
	switch {
	case math.Abs(math.Mod(exponent, 2)) != 1:
		return a.abs().through(power, everything)
	case exponent < 0 && a.lo <= 0 && a.hi >= 0:
		return everything
	}
	return a.through(power, everything)
}

var monotonic = map[ast.Op]struct {
	f      func(float64) float64
	domain interval
}{
	ast.OpNeg:  {func(v float64) float64 { return -v }, everything},
	ast.OpExp:  {math.Exp, everything},
	ast.OpLog:  {math.Log, interval{0, math.Inf(1)}},
	ast.OpSqrt: {math.Sqrt, interval{0, math.Inf(1)}},
	ast.OpTanh: {math.Tanh, everything},
	ast.OpSinh: {math.Sinh, everything},
	ast.OpAtan: {math.Atan, everything},
	ast.OpAsin: {math.Asin, interval{-1, 1}},
	ast.OpAcos: {math.Acos, interval{-1, 1}},
}

// interval bounds a scalar formula on the ball, for variables in the given intervals.
func (b *ball) interval(n *ast.Node, variables []interval) interval {
	known := map[ast.Key]interval{}
	var of func(n *ast.Node) interval
	of = func(n *ast.Node) interval {
		r, ok := known[n.Key()]
		if !ok {
			if n.Op() == ast.OpCounter {
				return variables[powerseries.Number(n)]
			}
			r = b.enclose(n, of)
			known[n.Key()] = r
		}
		return r
	}
	return of(n)
}

func (b *ball) enclose(n *ast.Node, of func(*ast.Node) interval) interval {
	if !n.Uses(ast.UsesX | ast.UsesCounter) {
		return spanning(powerseries.Evaluate(n, nil).Float())
	}
	if m, ok := monotonic[n.Op()]; ok {
		return of(n.Arg(0)).through(m.f, m.domain)
	}
	switch op := n.Op(); {
	case op == ast.OpIndex && n.Arg(0).Equal(term.X) && b.Program.Nonnegative():
		return interval{0, b.radius}
	case op == ast.OpIndex && n.Arg(0).Equal(term.X):
		return interval{-b.radius, b.radius}
	case op == ast.OpSqNorm && n.Arg(0).Equal(term.X):
		return interval{0, b.radius * b.radius}
	case op == ast.OpNorm:
		return of(term.Definition(n))
	case !op.ByElement():
		if written := b.WrittenOut(n); !written.Equal(n) {
			return of(written)
		}
		return everything
	}
	return byElement(n, of(n.Arg(0)), of(n.Arg(len(n.Args())-1)))
}

func byElement(n *ast.Node, a, b interval) interval {
	switch n.Op() {
	case ast.OpAdd:
		return spanning(a.lo+b.lo, a.hi+b.hi)
	case ast.OpSub:
		return spanning(a.lo-b.hi, a.hi-b.lo)
	case ast.OpMul:
		return a.times(b)
	case ast.OpDiv, ast.OpDiv0:
		return a.times(b.pow(-1))
	case ast.OpPow:
		if b.lo == b.hi {
			return a.pow(b.lo)
		} else if a.lo > 0 {
			return b.times(a.through(math.Log, everything)).through(math.Exp, everything)
		}
	case ast.OpAbs:
		return a.abs()
	case ast.OpCosh:
		return a.abs().through(math.Cosh, everything)
	case ast.OpSin:
		return a.through(math.Sin, interval{-math.Pi / 2, math.Pi / 2}).orAllOf(a, math.Pi/2)
	case ast.OpCos:
		return a.abs().through(math.Cos, interval{0, math.Pi}).orAllOf(a, math.Pi)
	case ast.OpMin:
		return interval{min(a.lo, b.lo), min(a.hi, b.hi)}
	case ast.OpMax:
		return interval{max(a.lo, b.lo), max(a.hi, b.hi)}
	}
	return everything
}

// orAllOf returns the image a of an angle, or all of [-1, 1] if the angle goes beyond the reach.
func (a interval) orAllOf(angle interval, reach float64) interval {
	if angle.abs().hi > reach {
		return interval{-1, 1}
	}
	return a
}
