package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The rules here are for conditionals. A branch need not be defined where it is
// not taken, so they ask before they hand one on.

// A coincidence is a conditional that is near where gap is 0, and otherwise far. The gap is
// f(x) - f(y), or a distance that is not negative. So the function that is 1 where the gap
// is 0, and otherwise 0, is a kernel: the limit of exp(-s*|gap|) as s grows.
type coincidence struct{ gap, near, far *ast.Node }

func (p *prover) coincidence(n *ast.Node) (c coincidence, ok bool) {
	if !function.IsConditional(n.Op()) || p.variable != nil {
		return c, false
	}
	c = coincidence{term.Sub(n.Arg(0), n.Arg(1)), n.Arg(2), n.Arg(3)}
	if n.Op() == ast.OpIfLess || term.Is(n.Arg(0), 0) {
		c.gap = term.Sub(n.Arg(1), n.Arg(0))
	}
	if n.Op() == ast.OpIfLess {
		c.near, c.far = c.far, c.near
	}
	return c, p.paired(c.gap) && (n.Op() == ast.OpIfEqual && p.difference(c.gap) || p.distance(c.gap) != nil && p.bounded(c.gap).Nonnegative())
}

// squaredGap returns the square of the gap if that is a length or a difference, and otherwise the gap.
func (p *prover) squaredGap(c coincidence) *ast.Node {
	if p.difference(c.gap) || slices.ContainsFunc(p.factors(c.gap), func(f factor) bool {
		return p.paired(f.base) && (f.power.Equal(half) || f.base.Op() == ast.OpAbs)
	}) {
		return p.squared(c.gap)
	}
	return c.gap
}

// excess shows that n is a kernel once it is set to 0 where the gap is not.
func (p *prover) excess(c coincidence, n *ast.Node) bool {
	if p.doubtful(n) != nil {
		return false
	}
	for _, t := range []*ast.Node{c.gap, p.squaredGap(c)} {
		if at := p.inVariable(n, t, term.Zero); at != nil && p.defined(at) {
			return p.sign(at).Nonnegative()
		}
	}
	if !c.gap.IsVector() && p.equal(p.squaredGap(c), ast.New(ast.OpSqDist, term.X, term.Y)) {
		return p.sign(p.diagonal(n)).Nonnegative()
	}
	return p.definite(n) != nil
}

// definiteCases shows a conditional a kernel.
func (p *prover) definiteCases(n *ast.Node) *Step {
	c, ok := p.coincidence(n)
	if !ok {
		return p.eitherBranch(n, p.definite)
	}
	far, rule := c.far, "a kernel, and a larger one where f(x) is f(y) or a distance is 0"
	if p.doubtful(far) != nil {
		if far, rule = p.withoutHole(c); far == nil {
			return nil
		}
	}
	if p.definite(far) == nil || !p.excess(c, p.less(c.near, far)) {
		return nil
	}
	if p.constant(far) {
		return by(rule)
	}
	return by(rule, p.definite(far))
}

// less returns a - b, with b taken into the branches of a.
func (p *prover) less(a, b *ast.Node) *ast.Node {
	if !function.IsConditional(a.Op()) || !p.paired(a) {
		return term.Sub(a, b)
	}
	return ast.New(a.Op(), a.Arg(0), a.Arg(1), p.less(a.Arg(2), b), p.less(a.Arg(3), b))
}

// distanceCases shows a conditional a distance.
func (p *prover) distanceCases(n *ast.Node) *Step {
	if c, ok := p.coincidence(n); ok && p.doubtful(c.far) == nil && p.excess(c, term.Sub(c.far, c.near)) {
		return byEach("a distance, and a smaller one where f(x) is f(y) or a distance is 0", p.distance, c.far)
	}
	return p.eitherBranch(n, p.distance)
}

// eitherBranch is for a condition on the parameters alone.
func (p *prover) eitherBranch(n *ast.Node, judge rule) *Step {
	if !p.constant(n.Arg(0)) || !p.constant(n.Arg(1)) || p.doubtful(n.Arg(2)) != nil || p.doubtful(n.Arg(3)) != nil {
		return nil
	}
	return byEach("so is each branch", judge, n.Arg(2), n.Arg(3))
}

// withIndicators writes a condition on one point as factors of 0 and 1, as for a change point.
func (p *prover) withIndicators(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if !function.IsConditional(n.Op()) || !p.paired(n) || p.paired(term.Sub(n.Arg(0), n.Arg(1))) || p.doubtful(n.Arg(2)) != nil || p.doubtful(n.Arg(3)) != nil {
			return n
		}
		when := func(then, otherwise *ast.Node) *ast.Node { return ast.New(n.Op(), n.Arg(0), n.Arg(1), then, otherwise) }
		return term.Add(term.Mul(when(term.One, term.Zero), n.Arg(2)), term.Mul(when(term.Zero, term.One), n.Arg(3)))
	})
}

// decided puts in place of each min, max, abs and conditional the case that holds under what is assumed.
// It returns nil unless that leaves a formula that is continuous wherever it is defined.
func (p *prover) decided(n *ast.Node) *ast.Node {
	n = term.Rewrite(n, func(n *ast.Node) *ast.Node {
		switch op := n.Op(); {
		case op == ast.OpAbs && p.sign(n.Arg(0)).Nonnegative():
			return n.Arg(0)
		case op == ast.OpAbs && p.sign(n.Arg(0)).Nonpositive():
			return negated(n.Arg(0))
		case op == ast.OpSqrt:
			return p.cancelled(n)
		case op != ast.OpMin && op != ast.OpMax && !function.IsConditional(op):
			return n
		}
		switch op, s := n.Op(), p.sign(term.Sub(n.Arg(1), n.Arg(0))); {
		case op == ast.OpMin && s.Nonnegative(), op == ast.OpMax && s.Nonpositive():
			return n.Arg(0)
		case op == ast.OpMin && s.Nonpositive(), op == ast.OpMax && s.Nonnegative():
			return n.Arg(1)
		case op == ast.OpIfLess && s.Positive(), op == ast.OpIfEqual && s.Zero():
			return n.Arg(2)
		case op == ast.OpIfLess && s.Nonpositive(), op == ast.OpIfEqual && s.Nonzero():
			return n.Arg(3)
		}
		return n
	})
	if term.Find(n, mayJump) != nil {
		return nil
	}
	return n
}

// mayJump reports whether the operation of n can be discontinuous where it is defined.
func mayJump(n *ast.Node) bool {
	switch op := n.Op(); op {
	case ast.OpDiv0, ast.OpFloor, ast.OpMod, ast.OpNormalize, ast.OpSeries:
		return n.Uses(both | ast.UsesParam)
	default:
		return function.IsConditional(op) || term.IsDerivative(n)
	}
}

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
