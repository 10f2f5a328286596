// Package stable prepares a tree for floating-point arithmetic.
//
// The form that proves things is no form to compute: expanding (1 - r)^8 ruins
// it near its root. So the tree stays as it was typed, but for rewrites that
// can only help: exponentials merge before they overflow, normalize cancels
// what it can, and an expanded distance becomes a difference again.
package stable

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/algebra"
	"github.com/kexpr/kexpr/internal/term"
)

const points = ast.UsesX | ast.UsesY

// Rewrite returns a tree with the value of n wherever n is defined.
func Rewrite(p *ast.Program, n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case n.Op() == ast.OpNormalize:
			return cancelNormalize(p, recur(n.Arg(0)), n.Pos())
		case isSum(n):
			return gatherSquares(p, mapTerms(n, recur))
		}
		return mergeExponentials(p, n.Map(recur))
	})
}

func isSum(n *ast.Node) bool { return n.Op() == ast.OpAdd || n.Op() == ast.OpSub }

// mapTerms applies f to the terms of a sum, and keeps its brackets.
func mapTerms(n *ast.Node, f func(*ast.Node) *ast.Node) *ast.Node {
	if !isSum(n) {
		return f(n)
	}
	return n.Map(func(arg *ast.Node) *ast.Node { return mapTerms(arg, f) })
}

// A summand is scale*part, where scale does not depend on the points.
type summand struct{ scale, part *ast.Node }

// summands takes a scalar apart through sums and scalings.
func summands(n *ast.Node) []summand {
	var all []summand
	var visit func(scale, n *ast.Node)
	visit = func(scale, n *ast.Node) {
		switch op := n.Op(); {
		case !n.Uses(points):
			all = append(all, summand{term.Mul(scale, n), term.One})
		case op == ast.OpAdd:
			visit(scale, n.Arg(0))
			visit(scale, n.Arg(1))
		case op == ast.OpSub:
			visit(scale, n.Arg(0))
			visit(term.Neg(scale), n.Arg(1))
		case op == ast.OpNeg:
			visit(term.Neg(scale), n.Arg(0))
		case op == ast.OpMul && !n.Arg(0).Uses(points):
			visit(term.Mul(scale, n.Arg(0)), n.Arg(1))
		case op == ast.OpMul && !n.Arg(1).Uses(points):
			visit(term.Mul(scale, n.Arg(1)), n.Arg(0))
		case op == ast.OpDiv && !n.Arg(1).Uses(points):
			visit(term.Div(scale, n.Arg(1)), n.Arg(0))
		default:
			all = append(all, summand{scale, n})
		}
	}
	visit(term.One, n)
	return all
}

func total(parts []summand) *ast.Node {
	sum := term.Zero
	for _, s := range parts {
		sum = term.Add(sum, term.Mul(s.scale, s.part))
	}
	return sum
}

// gatherSquares turns |x|² + |y|² - 2x·y and its like back into a distance, which does not cancel.
func gatherSquares(p *ast.Program, n *ast.Node) *ast.Node {
	if n.IsVector() || !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY) {
		return n
	}
	var squares, others []summand
	for _, s := range summands(n) {
		if isQuadratic(s.part) {
			squares = append(squares, s)
		} else {
			others = append(others, s)
		}
	}
	lacks := func(point ast.Uses) bool {
		return slices.ContainsFunc(squares, func(s summand) bool { return !s.part.Uses(point) })
	}
	if len(squares) < 3 || !lacks(ast.UsesX) || !lacks(ast.UsesY) {
		return n
	}
	gathered := algebra.Tidy(p, total(squares))
	if len(summands(gathered)) >= len(squares) || gathered.Size() > 2*total(squares).Size() {
		return n
	}
	return term.Add(gathered, total(others)).At(n.Pos())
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
		return !slices.ContainsFunc(factors(n), func(f *ast.Node) bool { return f.Uses(points) && f.Op() != ast.OpIndex })
	}
	return false
}

func factors(n *ast.Node) []*ast.Node {
	if n.Op() != ast.OpMul {
		return []*ast.Node{n}
	}
	return append(factors(n.Arg(0)), factors(n.Arg(1))...)
}
