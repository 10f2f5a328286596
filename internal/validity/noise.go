package validity

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// apart reports whether n is div0(t, t), for a t whose square or itself is a distance that is
// not negative. That is 0 where t is and otherwise 1: the limit of 1 - exp(-s*t) as s grows.
func (p *prover) apart(n *ast.Node) bool {
	if n.Op() != ast.OpDiv0 || !p.paired(n) || !n.Arg(0).Equal(n.Arg(1)) {
		return false
	}
	t := n.Arg(0)
	return p.doubtful(t) == nil && (p.difference(t) || p.distance(t) != nil && p.bounded(t).Nonnegative())
}

// whiteNoise shows F(div0(t, t)), which is F(1), plus F(0) - F(1) where t is 0.
func (p *prover) whiteNoise(n *ast.Node) *Step {
	for part := range term.All(n) {
		if !p.apart(part) {
			continue
		}
		near, far := p.inVariable(n, part, term.Zero), p.inVariable(n, part, term.One)
		if near != nil && far != nil && p.defined(near) && p.defined(far) && p.sign(far).Nonnegative() && p.atMost(far, near) {
			return by("white noise: a constant, and a larger one where a distance is 0")
		}
	}
	return nil
}
