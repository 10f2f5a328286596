package reference

import (
	"math"

	"github.com/kexpr/kexpr/ast"
)

// special applies a function with two arguments, poles or jumps.
func special(op ast.Op, args ...number) number {
	a, b := args[0], args[len(args)-1]
	if result, failed := failure(args...); failed {
		return result
	}
	switch {
	case innermost(a, b) == nil:
		return number{ball: lift(op, false, []Ball{a.ball, b.ball}[:len(args)]...)}
	case op == ast.OpFloor:
		return floor(a)
	case op == ast.OpMod:
		return a.minus(b.times(special(ast.OpFloor, a.over(b))))
	case len(args) == 1:
		return a.jet.compose(func(c number) number { return special(op, c) }, func(c number) number { return slopeOf(op, c) })
	case a.jet != nil: // by the order
		return unknown
	case op == ast.OpBesselK:
		return b.jet.compose(func(z number) number { return special(op, a, z) }, func(z number) number {
			return special(op, a.minus(one), z).plus(special(op, a.plus(one), z)).times(float(-0.5))
		})
	case op == ast.OpMaternSq:
		return matern(a, b)
	}
	return unknown
}

// floor is constant near a jet, though it may differ on the other side.
func floor(a number) number {
	nearest := float(math.Round(a.standard().Mid))
	switch sign, known := a.minus(nearest).sign(); {
	case !known || !(a.standard().Rad < 0.25):
		return unknown
	case sign < 0:
		return nearest.minus(one)
	}
	return nearest
}

// matern returns the Matérn function of the order nu at the square root of the jet s.
func matern(nu, s number) number {
	switch sign, known := s.sign(); {
	case !known || !(nu.low() > 0):
		return unknown
	case sign < 0:
		return number{ball: undefined}
	case !s.standard().isZero():
		z := s.apply(ast.OpSqrt)
		return z.times(float(0.5)).to(nu).times(special(ast.OpBesselK, nu, z)).times(float(2)).over(special(ast.OpGamma, nu))
	}
	// At 0 it has a Taylor series below the power nu. A slightly lower power outweighs the rest, logarithms included.
	const most = 12
	last := math.Floor(min(nu.low(), most)*1024-1) / 1024
	total, term := one.plus(s.to(float(last)).times(number{ball: Ball{Rad: 1}})), one
	for k := 1.0; k < last; k++ {
		term = term.times(s).over(float(4 * k).times(float(k).minus(nu)))
		total = total.plus(term)
	}
	return total
}
