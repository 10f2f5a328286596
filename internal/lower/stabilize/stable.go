// Package stabilize prepares a tree for floating-point arithmetic.
//
// The form that proves things is no form to compute: expanding (1 - r)^8 ruins
// it near its root. So the tree stays as it was typed, but for rewrites that
// can only help: exponentials merge before they overflow, normalize cancels
// what it can, and an expanded distance becomes a difference again.
package stabilize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

const points = ast.UsesX | ast.UsesY

// Rewrite returns a tree with the value of n wherever n is defined.
func Rewrite(p *ast.Program, n *ast.Node) *ast.Node {
	n = term.Rewrite(n, subtractFirst)
	overflows := overflowCounter{p, map[ast.Key]int{}}
	scales := widener{p, map[ast.Key]wide{}}
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if op := n.Op(); op == ast.OpMul || op == ast.OpDiv || op == ast.OpDiv0 {
			if unit, ok := normalizedByHand(p, n, recur); ok {
				return unit
			}
		}
		switch op := n.Op(); {
		case op == ast.OpNormalize:
			return cancelNormalize(p, recur(n.Arg(0)), n.Pos())
		case op == ast.OpDist || op == ast.OpSqDist || op == ast.OpL1Dist:
			u, v := withoutOffsets(recur(n.Arg(0)), recur(n.Arg(1)))
			return ast.New(op, u, v).At(n.Pos())
		case op == ast.OpSum && isSum(n.Arg(0)):
			return gatherElements(p, n.Map(recur))
		case isSum(n):
			return overflows.cancel(gatherSquares(p, dropOffsets(mapTerms(n, recur))))
		}
		return scales.carry(overflows.cancel(mergeExponentials(p, clamp(p, n, n.Map(recur)))))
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
func summands(n *ast.Node) (all []summand) {
	varies := func(n *ast.Node) bool { return n.Uses(points) }
	term.Summands(term.One, n, varies, func(scale, part *ast.Node) { all = append(all, summand{scale, part}) })
	return all
}

func total(parts []summand) *ast.Node {
	sum := term.Zero
	for _, s := range parts {
		sum = term.Add(sum, term.Mul(s.scale, s.part))
	}
	return sum
}

func isProduct(n *ast.Node) bool { return n.Op() == ast.OpMul }
