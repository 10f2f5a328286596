package stabilize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// mergeExponentials keeps one exp at most in a product, as its last factor.
// The arguments of n are in that form already.
func mergeExponentials(p *ast.Program, n *ast.Node) *ast.Node {
	if len(n.Args()) == 0 {
		return n
	}
	rest, power := peel(n.Arg(0))
	alone := term.Is(rest, 1)
	switch op := n.Op(); {
	case op == ast.OpMul || op == ast.OpDiv || op == ast.OpDiv0:
		otherRest, otherPower := peel(n.Arg(1))
		if term.Is(power, 0) && term.Is(otherPower, 0) {
			return n
		}
		switch op {
		case ast.OpMul:
			rest, power = term.Mul(rest, otherRest), term.Add(power, otherPower)
		case ast.OpDiv:
			rest, power = term.Div(rest, otherRest), term.Sub(power, otherPower)
		default:
			if !algebra.SignOf(p, otherRest).Positive() && term.Is(otherPower, 0) {
				return n // where the divisor is 0, the dividend may overflow
			}
			rest, power = ast.New(op, rest, otherRest), term.Sub(power, otherPower)
		}
		power = gatherSquares(p, power)
	case term.Is(power, 0):
		return n
	case op == ast.OpNeg:
		rest = term.Neg(rest)
	case op == ast.OpSqrt:
		rest, power = term.Pow(rest, term.Ratio(1, 2)), term.Div(power, term.Two)
	case op == ast.OpPow:
		rest, power = term.Pow(rest, n.Arg(1)), term.Mul(n.Arg(1), power)
	case op == ast.OpProd && alone:
		power = ast.New(ast.OpSum, power)
	case op == ast.OpLog && alone:
		return power
	default:
		return n
	}
	return term.Mul(rest, ast.New(ast.OpExp, power)).At(n.Pos())
}

// peel returns n as rest*exp(power).
func peel(n *ast.Node) (rest, power *ast.Node) {
	switch {
	case n.Op() == ast.OpExp:
		return term.One, n.Arg(0)
	case n.Op() == ast.OpMul && n.Arg(1).Op() == ast.OpExp:
		return n.Arg(0), n.Arg(1).Arg(0)
	}
	return n, term.Zero
}

// withoutCancelling rewrites a sum whose exponentials cancel its constant where their arguments are 0, so that it
// keeps its digits there when the terms are scaled. It writes exp(g) - 1 as tanh(g/2)*(exp(g) + 1), and cosh with tanh².
func withoutCancelling(p *ast.Program, sum *ast.Node) *ast.Node {
	constants, parts := partition(sum, func(s summand) bool { return !s.part.Uses(points) })
	if len(constants) == 0 {
		return sum
	}
	atZero, found := total(constants), false
	for i, s := range parts {
		if op := s.part.Op(); op == ast.OpExp || op == ast.OpCosh {
			ratio := ast.New(ast.OpTanh, term.Div(s.part.Arg(0), term.Two))
			if op == ast.OpCosh {
				ratio = term.Pow(ratio, term.Two)
			}
			parts[i].part, atZero, found = term.Mul(ratio, term.Add(s.part, term.One)), term.Add(atZero, s.scale), true
		}
	}
	if !found || !term.Is(algebra.Tidy(p, atZero), 0) {
		return sum
	}
	return total(parts)
}
