package algebra

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Law is a family of identities that the normal form applies, or a set of them.
type Law uint16

// The laws, from the most particular to plain arithmetic.
const (
	Specials Law = 1 << iota
	Circular
	Hyperbolic
	Logarithms
	Cases
	Coordinates
	Series
	Products
	Linearity
	Powers
	Factors
	Terms
	Square // a^2 + 2*a*b + b^2 was written as a square

	Arithmetic = Factors | Terms
)

// lawOf returns the law by which the normal form looks into n, or 0.
func lawOf(n *ast.Node) Law {
	isNumber := func(i int) bool { return n.Arg(i).Op() == ast.OpNumber }
	if row := function.Of(n.Op()); row != nil && (row.Trend == function.Wave || row.Arc != 0) {
		return Circular
	}
	switch op := n.Op(); op {
	case ast.OpSinh, ast.OpCosh, ast.OpTanh:
		return Hyperbolic
	case ast.OpLog, ast.OpLog1p:
		return Logarithms
	case ast.OpAbs, ast.OpMin, ast.OpMax, ast.OpDiv0, ast.OpIfLess, ast.OpIfEqual:
		return Cases
	case ast.OpIndex, ast.OpSlice, ast.OpVector, ast.OpConcat:
		return Coordinates
	case ast.OpSeries:
		return Series
	case ast.OpProd:
		return Products
	case ast.OpSum, ast.OpDot, ast.OpNorm, ast.OpSqNorm, ast.OpDist, ast.OpSqDist, ast.OpL1Dist:
		return Linearity
	case ast.OpSqrt, ast.OpExp, ast.OpExpm1:
		return Powers
	case ast.OpPow:
		if _, whole := term.Whole(n.Arg(1)); !whole {
			return Powers
		}
		return Factors
	case ast.OpMul, ast.OpDiv:
		if isNumber(1) || op == ast.OpMul && isNumber(0) {
			return 0
		}
		return Factors
	case ast.OpAdd, ast.OpSub:
		return Terms
	default:
		if op == ast.OpFactorial || function.Of(op) != nil || function.IsSpecial(op) {
			return Specials
		}
		return 0
	}
}

// applies records that the law for n is applied, and reports false if it is withheld.
func (r *ring) applies(n *ast.Node) bool {
	law := lawOf(n)
	if n.Key() == r.budget.gap {
		return true
	} else if law&r.budget.withheld != 0 {
		return false
	}
	r.budget.applied |= law
	return true
}

// readWhole reads n without its law. Its arguments still have theirs.
func (r *ring) readWhole(n *ast.Node) value {
	whole := r.leaf(n, AnySign)
	if args := n.Args(); !opaque(n) && n.Op() != ast.OpVector && n.Op() != ast.OpConcat &&
		!slices.ContainsFunc(args, func(arg *ast.Node) bool { return len(r.read(arg).runs) > 1 }) {
		elements := make([]poly, len(args))
		for i, arg := range args {
			elements[i] = r.poly(arg)
		}
		whole = r.call(n.Op(), n, elements...)
	}
	return value{[]run{{whole.poly(), r.length(n)}}, interval.All}
}

// Laws returns those that take before to after. The normal form records each law as
// it applies it; then each is withheld in turn, and counts only if the step fails without it.
// The result only explains a step, and is 0 if the budget does not reach.
func (s *Scope) Laws(before, after *ast.Node) Law {
	const most = 4000 // for one attempt
	try := func(withheld Law, equal func(*Scope, *ast.Node, *ast.Node) bool) (applied Law, ok bool) {
		inner := *s
		inner.budget = &effort{Budget: s.budget.Share(most), withheld: withheld, gap: ast.New(ast.OpSub, before, after).Key()}
		ok = equal(&inner, before, after)
		return inner.budget.applied, ok
	}
	equal := (*Scope).Identical
	needed, ok := try(0, equal)
	if !ok {
		equal = (*Scope).Equal
		if needed, ok = try(0, equal); !ok {
			return 0
		}
	}
	for law := Specials; law <= Terms; law <<= 1 {
		if needed&law == 0 {
			continue
		} else if applied, ok := try(^(needed &^ law), equal); ok {
			needed = applied
		} else if s.budget.Exhausted() {
			return 0
		}
	}
	if needed &^= Square; needed&Terms != 0 && s.completesSquare(before, after) {
		needed |= Square
	}
	return needed
}

// completesSquare reports whether after has a new square of a sum, and the writer finds one in before.
func (s *Scope) completesSquare(before, after *ast.Node) bool {
	isSum := func(n *ast.Node) bool { return n.Op() == ast.OpAdd || n.Op() == ast.OpSub }
	square := term.Find(after, func(n *ast.Node) bool {
		op := n.Op()
		return (op == ast.OpSqDist || op == ast.OpDist || (op == ast.OpSqNorm || op == ast.OpPow && term.Is(n.Arg(1), 2)) && isSum(n.Arg(0))) &&
			!term.Contains(before, n) && (op != ast.OpSqDist && op != ast.OpDist || !term.Contains(before, ast.New(ast.OpSub, n.Args()...)))
	})
	if square == nil || square.Op() == ast.OpSqDist && term.Contains(before, squareOf(square)) {
		return false
	}
	inner := *s
	inner.budget = &effort{Budget: s.budget.Budget}
	inner.Tidy(before)
	return inner.budget.applied&Square != 0
}
