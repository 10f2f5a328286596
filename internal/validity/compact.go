package validity

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// piecewise shows a function of a Euclidean distance that is constant beyond some reach,
// whether that is written with min, max or if.
func (p *prover) piecewise(n *ast.Node) *Step {
	if p.variable != nil {
		return nil
	}
	part := term.Find(n, func(part *ast.Node) bool { return p.reached(part) != nil })
	if part == nil || p.doubtful(p.reached(part)) != nil {
		return nil
	}
	r := p.reached(part)
	squared := p.squared(r)
	count := p.coordinates(squared)
	if count == nil && p.shortArc(r) {
		count = term.Int(3) // Gneiting: what is valid in space, with a reach up to pi, is valid on the sphere
	}
	if count == nil || !p.sign(r).Nonnegative() {
		return nil
	}
	inside, u := p.withParam(ast.Param{Name: "u", Sign: ast.Positive})
	f := p.inVariable(n, r, u)
	if f == nil {
		f = p.inVariable(n, squared, square(u))
	}
	if f == nil {
		return nil
	}
	outside := inside.given(term.Sub(u, term.One), true)
	inside = inside.given(term.Sub(term.One, u), true)
	near, far := inside.decided(f), outside.decided(f)
	if near == nil || far == nil || inside.tapered(near, u) || inside.doubtful(near) != nil {
		return nil
	}
	at := func(f *ast.Node, value int) *ast.Node { return term.Replace(f, u, term.Int(value)) }
	sill := at(f, 1)
	if p.defined(sill) && p.sign(sill).Zero() {
		sill = term.Zero
	}
	height := term.Sub(at(near, 0), sill)
	if !p.defined(height) || !p.defined(at(near, 1)) || !p.defined(at(f, 0)) || !outside.equal(far, sill) || !p.equal(at(near, 1), sill) ||
		!p.sign(sill).Nonnegative() || !p.sign(height).Nonnegative() || !p.atMost(at(near, 0), at(f, 0)) {
		return nil
	}
	return inside.falling(term.Sub(near, sill), u, p.tidy(height), count)
}

// tapered reports whether f has a part that no compact model has. It is then one times
// another kernel, if anything, and work on the whole would only use up the budget.
func (p *prover) tapered(f, u *ast.Node) bool {
	return term.Find(f, func(n *ast.Node) bool {
		switch row := function.Of(n.Op()); {
		case !term.Contains(n, u):
			return false
		case n.Op() == ast.OpDiv:
			return term.Contains(n.Arg(1), u)
		case n.Op() == ast.OpPow:
			return p.sign(n.Arg(1)).Negative()
		default:
			return function.IsSpecial(n.Op()) || row != nil && row.Arc == 0 && n.Op() != ast.OpSqrt
		}
	}) != nil
}

func (p *prover) piecewiseOf(factors []factor) *Step { return p.piecewise(productOf(factors)) }

// reached returns r/c if n changes its case where r, which holds both points, passes a constant c. Otherwise it returns nil.
func (p *prover) reached(n *ast.Node) *ast.Node {
	if op := n.Op(); op != ast.OpMin && op != ast.OpMax && op != ast.OpIfLess || !p.paired(term.Sub(n.Arg(0), n.Arg(1))) {
		return nil
	}
	constants, rest := split(p.spread(term.Sub(n.Arg(0), n.Arg(1))), p.constant)
	c, r := sumOf(constants), negated(sumOf(rest))
	if s := p.sign(c); s.Negative() {
		return term.Div(negated(r), negated(c))
	} else if s.Positive() {
		return term.Div(r, c)
	}
	return nil
}

// falling shows that f, which goes from height to 0 as u goes from 0 to 1 and is 0
// from there on, is a kernel for a distance u in count coordinates.
func (p *prover) falling(f, u, height, count *ast.Node) *Step {
	if p.askey(f, u, count) || p.askey(p.cancelled(f), u, count) {
		return by("max(0, c - r)^p for a distance r in at most 2p - 1 coordinates (Askey)")
	}
	if profile := p.polynomial(f, u, height); profile != nil {
		if !p.atMost(count, term.Int(profile.dimensions())) {
			return nil
		}
		return by("a mixture of the volumes shared by two balls, or an integral of one, in few enough coordinates (Gneiting, Wendland)")
	}
	slope := p.partial(f, u)
	if slope != nil && p.ballSection(slope, u, count) {
		return by("the volume shared by two balls that are r apart, in few enough coordinates (Euclid's hat)")
	}
	// What ends at 0 is a kernel if -f'(u)/u is one in two more coordinates (Matheron).
	for integrals := 1; integrals <= 4 && slope != nil; integrals++ {
		f = p.cancelled(term.Div(negated(slope), u))
		if end := term.Replace(f, u, term.One); p.doubtful(term.Replace(f, u, term.Zero)) != nil || !p.defined(end) || !p.equal(end, term.Zero) {
			break
		}
		if p.askey(f, u, term.Add(count, term.Int(2*integrals))) {
			return by("an integral of Askey's function max(0, c - r)^p, in few enough coordinates (Wendland)")
		}
		slope = p.partial(f, u)
	}
	return nil
}

// askey reports whether f is c*(1 - u)^p for c >= 0, and count is at most 2p - 1.
func (p *prover) askey(f, u, count *ast.Node) bool {
	edge, power, height := term.Sub(term.One, u), term.Zero, term.One
	for base, sign := range term.Factors(f, func(n *ast.Node) bool { return term.Contains(n, u) }) {
		exponent := term.One
		if base.Op() == ast.OpPow {
			base, exponent = base.Arg(0), base.Arg(1)
		} else if base.Op() == ast.OpSqrt {
			base, exponent = base.Arg(0), half
		}
		exponent = term.Mul(term.Int(sign), exponent)
		start := term.Replace(base, u, term.Zero)
		if height = term.Mul(height, term.Pow(start, exponent)); term.Contains(base, u) {
			if !p.defined(start) || !p.equal(base, term.Mul(start, edge)) {
				return false
			}
			power = term.Add(power, exponent)
		}
	}
	return !term.Contains(power, u) && !term.Contains(height, u) && p.atMost(term.Add(count, term.One), term.Mul(term.Two, power)) &&
		p.defined(height) && p.sign(height).Nonnegative()
}

// ballSection reports whether slope is -c*(1 - u^2)^((m - 1)/2), for c >= 0 and an m of at least count.
// That is the slope of the volume shared by two balls of diameter 1 in m dimensions, u apart.
func (p *prover) ballSection(slope, u, count *ast.Node) bool {
	const most = 8
	start := term.Replace(slope, u, term.Zero)
	if !p.defined(start) || !p.sign(start).Nonpositive() {
		return false
	}
	for m := most; m > 0 && p.atMost(count, term.Int(m)); m-- {
		if p.equal(slope, term.Mul(start, term.Pow(term.Sub(term.One, square(u)), term.Ratio(m-1, 2)))) {
			return true
		}
	}
	return false
}
