package validity

import (
	"github.com/kexpr/kexpr/ast"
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
	squared := productOf(p.factors(square(r)))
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
	if near == nil || far == nil || inside.doubtful(near) != nil {
		return nil
	}
	at := func(f *ast.Node, value int) *ast.Node { return term.Replace(f, u, term.Int(value)) }
	sill := at(f, 1)
	height := term.Sub(at(near, 0), sill)
	if !p.defined(height) || !p.defined(at(near, 1)) || !p.defined(at(f, 0)) || !outside.equal(far, sill) || !p.equal(at(near, 1), sill) ||
		!p.sign(sill).Nonnegative() || !p.sign(height).Nonnegative() || !p.atMost(at(near, 0), at(f, 0)) {
		return nil
	}
	return inside.falling(term.Sub(near, sill), u, p.tidy(height), count)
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
	if profile := p.polynomial(f, u, height); profile != nil {
		if !p.atMost(count, term.Int(profile.dimensions())) {
			return nil
		}
		return by("a mixture of the volumes shared by two balls, or an integral of one, in few enough coordinates (Gneiting, Wendland)")
	}
	slope := p.partial(f, u)
	if slope == nil {
		return nil
	}
	start := term.Replace(slope, u, term.Zero)
	if !p.defined(start) {
		return nil
	}
	if power := p.ratio(negated(start), height); power != nil && p.atMost(term.Add(count, term.One), term.Mul(term.Two, power)) &&
		p.equal(f, term.Mul(height, term.Pow(term.Sub(term.One, u), power))) {
		return by(askeyRule)
	}
	if p.sign(start).Nonpositive() && p.ballSection(slope, u, count) {
		return by(hatRule)
	}
	return nil
}

const (
	askeyRule = "max(0, c - r)^p for a distance r in at most 2p - 1 coordinates (Askey)"
	hatRule   = "the volume shared by two balls that are r apart, in few enough coordinates (Euclid's hat)"
)

// ballSection reports whether slope is a multiple of (1 - u^2)^((m - 1)/2), for an m of at least count.
// That is the slope of the volume shared by two balls of diameter 1 in m dimensions, u apart.
func (p *prover) ballSection(slope, u, count *ast.Node) bool {
	const most = 8
	for m := most; m > 0 && p.atMost(count, term.Int(m)); m-- {
		if p.equal(slope, term.Mul(term.Replace(slope, u, term.Zero), term.Pow(term.Sub(term.One, square(u)), term.Ratio(m-1, 2)))) {
			return true
		}
	}
	return false
}

// polynomial returns f/scale as a polynomial in u with rational coefficients, or nil.
func (p *prover) polynomial(f, u, scale *ast.Node) laurent {
	const highest = 80
	coefficients := map[int]*ast.Node{}
	for _, t := range p.multipliedOut(f) {
		degree, weight := 0, term.One
		for base, power := range term.Factors(t, func(*ast.Node) bool { return true }) {
			k, whole := 1, base.Equal(u)
			if base.Op() == ast.OpPow && base.Arg(0).Equal(u) {
				k, whole = term.Whole(base.Arg(1))
			}
			switch {
			case whole:
				degree += k * power
			case term.Contains(base, u):
				return nil
			default:
				weight = term.Mul(weight, term.Pow(base, term.Int(power)))
			}
		}
		if degree < 0 || degree > highest {
			return nil
		}
		if sum := coefficients[degree]; sum != nil {
			weight = term.Add(sum, weight)
		}
		coefficients[degree] = weight
	}
	var result laurent
	for degree := range highest + 1 {
		if coefficients[degree] == nil {
			continue
		}
		c := term.Folded(term.Div(coefficients[degree], scale))
		if c.Op() != ast.OpNumber {
			if c = p.ratio(coefficients[degree], scale); c == nil || c.Op() != ast.OpNumber {
				return nil
			}
		}
		result = result.with(degree, c.Rat())
	}
	return result
}
