package calculus

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// WithoutHole returns n without a case that no power series notices, or nil if it has none at its root.
// Such a case only gives a formula its limit, as in if(t == 0, 1, sin(t)/t), or lies at the pole of a
// logarithm, where its series ends. The result is undefined at the hole itself.
func WithoutHole(p *ast.Program, n *ast.Node) *ast.Node {
	if plain := withPole(n); plain != n {
		return plain
	} else if n.Op() != ast.OpIfEqual || n.Size() > largestPart {
		return nil
	}
	s := &smoother{workspace: newWorkspace(p, false)}
	if at, rough := s.placeOf(n); rough && s.profileOf(term.Rewrite(n, withPole), at) != nil {
		return n.Arg(3)
	}
	return nil
}

// withPole undoes oneFor0 under a logarithm.
func withPole(n *ast.Node) *ast.Node {
	if n.Op() == ast.OpLog && n.Arg(0).Op() == ast.OpIfEqual && n.Arg(0).Equal(oneFor0(n.Arg(0).Arg(3))) {
		return ast.New(ast.OpLog, n.Arg(0).Arg(3)).At(n.Pos())
	}
	return n
}
