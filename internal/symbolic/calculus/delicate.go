package calculus

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Delicate reports whether the chain rule, with the mean slope at each kink, may give a wrong derivative
// of n by a parameter. It cannot if the parameter moves nothing on or off a place where n is
// not smooth, as with a length, or only across kinks that lie side by side.
func Delicate(p *ast.Program, n, param *ast.Node) bool {
	w := newWorkspace(p, true)
	n = withSums(p, n)
	return slices.ContainsFunc(w.placesBy(n, param), func(at place) bool {
		plain := at.kinked() || slices.Contains([]ast.Op{ast.OpSqrt, ast.OpAsin, ast.OpAcos}, at.node.Op())
		nested := func(arg *ast.Node) bool { return len(w.placesBy(arg, param)) > 0 }
		return !plain || w.mayBeAtEnd(param) || holds(n, term.IsDerivative) || slices.ContainsFunc(at.node.Args(), nested)
	})
}

// Doubt returns a scalar that is 0 wherever the scalar n is plainly smooth in a parameter.
func Doubt(p *ast.Program, n, param *ast.Node) *ast.Node {
	return newWorkspace(p, true).doubts(withSums(p, n), []*ast.Node{param})
}

func withSums(p *ast.Program, n *ast.Node) *ast.Node {
	if !holds(n, isInfinite) {
		return n
	}
	r := resolver{p: p, purpose: computing}
	return r.part(n)
}
