package term

import "github.com/kexpr/kexpr/ast"

// IsDerivative reports whether n is a diff, a grad or a divergence.
func IsDerivative(n *ast.Node) bool {
	return n.Op() == ast.OpDiff || n.Op() == ast.OpGrad || n.Op() == ast.OpDivergence
}
