package term

import "github.com/kexpr/kexpr/ast"

// IsDerivative reports whether n is a diff, a grad or a divergence.
func IsDerivative(n *ast.Node) bool {
	return n.Op() == ast.OpDiff || n.Op() == ast.OpGrad || n.Op() == ast.OpDivergence
}

// WithoutParamDiffs keeps the shapes of n, and lets values be put in at once.
func WithoutParamDiffs(n *ast.Node) *ast.Node {
	return Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpDiff && n.Arg(1).Uses(ast.UsesParam) {
			return n.Arg(0)
		}
		return n
	})
}

// Operand returns what must be defined for n to be, though its closed form may not
// show it: the operand of a derivative, or the first term of an infinite series. Otherwise it returns nil.
func Operand(n *ast.Node) *ast.Node {
	switch {
	case IsDerivative(n):
		return n.Arg(0)
	case n.Op() == ast.OpSeries && n.Arg(3).Op() == ast.OpInf:
		return SetCounter(n.Arg(0), n.Arg(1), n.Arg(2))
	}
	return nil
}
