// Package calculus works out derivatives and infinite series, so that the
// other packages never meet either.
package calculus

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/term"
)

// A Condition is what a series needs to converge: every element of Value is
// above 0 or, unless Strict, equal to it.
type Condition struct {
	Value  *ast.Node
	Strict bool
	Series *ast.Node // as typed, with its place
}

// Resolve works out every diff and infinite series in n. Parameters stay
// symbolic, and finite series may stay. The result is right where the conditions hold.
func Resolve(p *ast.Program, n *ast.Node) (*ast.Node, []Condition, error) {
	var failure error
	result := term.Rewrite(n, func(n *ast.Node) *ast.Node {
		switch {
		case failure != nil:
		case n.Op() == ast.OpDiff:
			var d *ast.Node
			if d, failure = derive(p, n.Arg(0), n.Arg(1)); failure == nil {
				return d.At(n.Pos())
			}
		case n.Op() == ast.OpSeries && n.Arg(3).Op() == ast.OpInf:
			failure = term.Errorf(p, n, "no closed form is known for this series")
		}
		return n
	})
	return result, nil, failure
}
