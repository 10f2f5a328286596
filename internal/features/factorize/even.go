package factorize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// withoutEvenAbs drops the absolute values that an even function does not notice,
// as in sin(abs(x[0] - y[0]))^2, which is analytic though its argument is not.
func (v Vectors) withoutEvenAbs(n *ast.Node) *ast.Node {
	switch op := n.Op(); {
	case function.IsEven(op), op == ast.OpSqNorm:
		return n.Map(v.upToSign)
	case op == ast.OpPow:
		if exponent, whole := term.Whole(n.Arg(1)); whole && exponent%2 == 0 {
			return ast.New(ast.OpPow, v.upToSign(n.Arg(0)), n.Arg(1)).At(n.Pos())
		}
	}
	return n
}

// upToSign returns a formula whose elements have the same absolute values as those of n.
func (v Vectors) upToSign(n *ast.Node) *ast.Node {
	if !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY) {
		return n
	}
	if function.IsOdd(n.Op()) {
		return n.Map(v.upToSign)
	}
	switch n.Op() {
	case ast.OpAbs:
		return v.upToSign(n.Arg(0))
	case ast.OpNeg, ast.OpMul, ast.OpDiv:
		return n.Map(v.upToSign)
	case ast.OpSqrt:
		switch square := n.Arg(0); {
		case square.Op() == ast.OpPow && term.Is(square.Arg(1), 2):
			return square.Arg(0)
		case square.Op() == ast.OpSqNorm || square.Op() == ast.OpSqDist:
			return v.lone(n, square.Args())
		}
	case ast.OpNorm, ast.OpDist, ast.OpL1Dist:
		return v.lone(n, n.Args())
	}
	return n
}

// lone returns the only element of one vector, or of the difference of two, and n if there are more.
func (v Vectors) lone(n *ast.Node, args []*ast.Node) *ast.Node {
	vector := args[0]
	if len(args) == 2 {
		vector = ast.New(ast.OpSub, args[0], args[1])
	}
	if v.lengths.Len(vector) != 1 {
		return n
	}
	return v.lengths.Elements(vector)[0].At(n.Pos())
}
