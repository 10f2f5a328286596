package calculus

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The arithmetic of derivatives. In it a scalar may stand for each element of a vector.

func times(a, b *ast.Node) *ast.Node {
	if term.Is(a, 0) || term.Is(b, 0) {
		return term.Zero
	}
	return term.Mul(a, b)
}

func over(a, b *ast.Node) *ast.Node {
	if term.Is(a, 0) {
		return a
	}
	return term.Div(a, b)
}

func square(a *ast.Node) *ast.Node { return term.Pow(a, term.Two) }
func abs(a *ast.Node) *ast.Node    { return ast.New(ast.OpAbs, a) }
func sqrt(a *ast.Node) *ast.Node   { return ast.New(ast.OpSqrt, a) }

// total sums a over the elements of like.
func total(a, like *ast.Node) *ast.Node {
	switch {
	case a.IsVector():
		return ast.New(ast.OpSum, a)
	case like.IsVector():
		return times(ast.New(ast.OpDim, like), a)
	}
	return a
}

// shaped broadcasts a to the length of like.
func shaped(a, like *ast.Node) *ast.Node {
	if a.IsVector() || !like.IsVector() {
		return a
	}
	return term.Add(a, zerosLike(like))
}

func zerosLike(v *ast.Node) *ast.Node { return ast.New(ast.OpMul, term.Zero, v) }

// choose returns a conditional, or a branch if both are the same.
func choose(op ast.Op, a, b, then, otherwise *ast.Node) *ast.Node {
	if then.Equal(otherwise) {
		return then
	}
	return ast.New(op, a, b, then, otherwise)
}

func ifZero(a, then, otherwise *ast.Node) *ast.Node {
	return choose(ast.OpIfEqual, a, term.Zero, then, otherwise)
}

func ifLess(a, b, then, otherwise *ast.Node) *ast.Node {
	return choose(ast.OpIfLess, a, b, then, otherwise)
}

func oneFor0(a *ast.Node) *ast.Node { return ifZero(a, term.One, a) }
