package stabilize

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// dropOffsets turns (x + c) - (y + c) into x - y, before adding c rounds them.
func dropOffsets(n *ast.Node) *ast.Node {
	if n.Op() != ast.OpSub {
		return n
	}
	u, v := withoutOffsets(n.Arg(0), n.Arg(1))
	return ast.New(ast.OpSub, u, v).At(n.Pos())
}

// withoutOffsets removes from u and v what their difference cancels.
func withoutOffsets(u, v *ast.Node) (*ast.Node, *ast.Node) {
	op := u.Op()
	if op != v.Op() || !isSum(u) && op != ast.OpMul && op != ast.OpDiv {
		return u, v
	}
	for shared := range 2 {
		if c := u.Arg(shared); c.Uses(points) || !c.Equal(v.Arg(shared)) || op == ast.OpDiv && shared == 0 {
			continue
		}
		a, b := withoutOffsets(u.Arg(1-shared), v.Arg(1-shared))
		switch {
		case op == ast.OpMul || op == ast.OpDiv:
			return ast.New(op, a, u.Arg(shared)).At(u.Pos()), ast.New(op, b, u.Arg(shared)).At(v.Pos())
		case u.Arg(shared).IsVector():
			return u, v // its length must still be checked
		case op == ast.OpSub && shared == 0:
			return b, a
		}
		return a, b
	}
	return u, v
}

func partition(n *ast.Node, chosen func(summand) bool) (in, out []summand) {
	for _, s := range summands(n) {
		if chosen(s) {
			in = append(in, s)
		} else {
			out = append(out, s)
		}
	}
	return in, out
}

// gatherSquares turns |x|² + |y|² - 2x·y and its like back into a distance, which does not cancel.
func gatherSquares(p *ast.Program, n *ast.Node) *ast.Node {
	if n.IsVector() || !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY) {
		return n
	}
	squares, others := partition(n, func(s summand) bool { return isQuadratic(s.part) })
	// Distances alone cannot cancel into anything better, and are the common case.
	if len(squares) < 2 || !slices.ContainsFunc(squares, func(s summand) bool { return mayCancel(s.part) }) {
		return n
	}
	typed := total(squares)
	gathered := algebra.Tidy(p, typed)
	if !improves(summands(gathered), squares) || cancellations(gathered) >= cancellations(typed) || gathered.Size() > 2*typed.Size() {
		return n
	}
	return term.Add(gathered, total(others)).At(n.Pos())
}

// improves wants fewer terms, and no new ones in one point: dot(x - y, x + y)
// is better than sqnorm(x) - sqnorm(y).
func improves(after, before []summand) bool {
	ofOnePoint := func(s summand) bool { return s.part.Uses(ast.UsesX) != s.part.Uses(ast.UsesY) }
	return len(after) < len(before) && (slices.ContainsFunc(before, ofOnePoint) || !slices.ContainsFunc(after, ofOnePoint))
}

// mayCancel reports whether the quadratic n stays large when the points are close.
func mayCancel(n *ast.Node) bool {
	if n.Op() != ast.OpSqNorm && n.Op() != ast.OpSum {
		return n.Op() != ast.OpSqDist
	}
	return !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY)
}

// gatherElements does the same for sum(x^2 - 2*x*y + y^2).
func gatherElements(p *ast.Program, n *ast.Node) *ast.Node {
	if n.Uses(ast.UsesX) && n.Uses(ast.UsesY) && cancellations(n) > 1 {
		if gathered := algebra.Tidy(p, n); cancellations(gathered) == 0 {
			return gathered.At(n.Pos())
		}
	}
	return n
}

// cancellations counts the sums of two values that depend on the points, but for
// differences such as x - y, which are exact when they are small.
func cancellations(n *ast.Node) int {
	count := 0
	for part := range term.All(n) {
		if isSum(part) && part.Arg(0).Uses(points) && part.Arg(1).Uses(points) && !mirrored(part.Arg(0), part.Arg(1)) {
			count++
		}
	}
	return count
}

// isQuadratic reports whether n is one product of two things, summed or not.
func isQuadratic(n *ast.Node) bool {
	switch n.Op() {
	case ast.OpDot, ast.OpSqNorm, ast.OpSqDist, ast.OpSum:
		return true
	case ast.OpPow:
		base := n.Arg(0).Op()
		return term.Is(n.Arg(1), 2) && (base == ast.OpNorm || base == ast.OpIndex)
	case ast.OpMul:
		for f := range term.Factors(n, isProduct) {
			if f.Uses(points) && f.Op() != ast.OpIndex {
				return false
			}
		}
		return true
	}
	return false
}
