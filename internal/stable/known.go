package stable

import "github.com/kexpr/kexpr/ast"

// What is proved of a tree. Each answers "no", or changes nothing, when unsure.

func tidy(_ *ast.Program, n *ast.Node) *ast.Node { return n }

func equal(_ *ast.Program, a, b *ast.Node) bool { return a.Equal(b) }

func positive(_ *ast.Program, n *ast.Node) bool { return n.Op() == ast.OpNumber && n.Rat().Sign() > 0 }

func nonnegative(p *ast.Program, n *ast.Node) bool { return positive(p, n) || squared(n) != nil }

func valid(_ *ast.Program, k *ast.Node) bool {
	u, v, ok := innerProduct(k)
	return ok && mirrored(u, v)
}
