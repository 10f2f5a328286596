package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// reflected shows k(x, y) + k(x, -y) and k(x, y) - k(x, -y), if k(-x, -y) is k(x, y).
// They belong to the even and the odd part of k's feature map. The weights of the
// odd part sum to 0, so there it is enough for -k to be a distance.
func (p *prover) reflected(n *ast.Node) *Step {
	terms := p.spread(n)
	if len(terms) != 2 || p.variable != nil || slices.ContainsFunc(terms, p.constant) {
		return nil
	}
	wide := p
	if p.program.Nonnegative() { // -y lies outside the domain
		wide = p.under(assuming(p.program.Params(), false))
	}
	for i, k := range terms {
		mirror := term.At(k, term.X, term.Neg(term.Y))
		plus, minus := wide.equal(terms[1-i], mirror), wide.equal(terms[1-i], term.Neg(mirror))
		if !plus && !minus || wide.doubtful(n) != nil || !wide.equal(k, term.At(k, term.Neg(term.X), term.Neg(term.Y))) {
			continue
		}
		premise := wide.definite(k)
		if premise == nil && minus {
			premise = wide.distance(negated(k))
		}
		if premise != nil {
			return by("k(x, y) plus or minus k(x, -y): the even or the odd part of a feature map", premise)
		}
	}
	return nil
}
