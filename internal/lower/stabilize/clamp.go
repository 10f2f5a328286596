package stabilize

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/validity"
)

// clamp holds the argument of a root or an arc inside the domain, where that is
// proved and only rounding could push it out. The proof reads typed, which is n before any rewriting.
func clamp(p *ast.Program, typed, n *ast.Node) *ast.Node {
	const largest = 200 // beyond which the proof would take noticeable time
	row := function.Of(n.Op())
	if n.Op() == ast.OpPow {
		if power, ok := term.Rational(n.Arg(1)); !ok || !power.IsInt() {
			row = function.Of(ast.OpSqrt)
		}
	}
	if row == nil || row.Domain.Open || n.IsVector() || !n.Arg(0).Uses(points) || typed.Size() > largest {
		return n
	}
	args, domain := n.Args(), row.Domain
	margins := domain.Margins(typed.Arg(0))
	if len(margins) == 0 || len(margins) == 1 && !subtracts(args[0]) ||
		slices.ContainsFunc(margins, func(margin *ast.Node) bool { return !validity.Nonnegative(p, margin) }) {
		return n
	}
	if u, v, inner := innerProduct(args[0]); inner && len(margins) == 2 && mirrored(u, v) && term.Is(algebra.Tidy(p, atX(args[0])), 1) {
		args[0] = ast.New(ast.OpNormalize, args[0]).At(args[0].Pos()) // of unit vectors, so equal ones must give 1
		return ast.New(n.Op(), args...).At(n.Pos())
	}
	lo := term.Decimal(domain.Lo)
	if args[0] = ast.New(ast.OpIfLess, args[0], lo, lo, args[0]); len(margins) == 2 {
		hi := term.Decimal(domain.Hi)
		args[0] = ast.New(ast.OpIfLess, hi, args[0], hi, args[0])
	}
	return ast.New(n.Op(), args...).At(n.Pos())
}

// subtracts reports whether rounding may give n the wrong sign.
func subtracts(n *ast.Node) bool {
	switch n.Op() {
	case ast.OpSub, ast.OpDot, ast.OpLog, ast.OpSin, ast.OpCos:
		return true
	case ast.OpNumber:
		return n.Rat().Sign() < 0
	case ast.OpAdd, ast.OpMul, ast.OpDiv, ast.OpDiv0, ast.OpNeg, ast.OpSum:
		return n.Op() == ast.OpNeg || slices.ContainsFunc(n.Args(), subtracts)
	}
	return false
}
