package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// distance shows that n is conditionally negative definite, or returns nil.
func (p *prover) distance(n *ast.Node) *Step {
	return p.show(Distance, n, p.distanceSum, p.distanceOperation, p.onSphere, p.distanceProduct, p.minusKernel,
		p.chiSquared, p.chord, p.distanceProfile, p.distanceMultipliedOut, p.distanceRewritten)
}

// distanceSum shows the terms one by one. Terms in a single point add nothing
// to c'Kc when c sums to 0, so they need only be symmetric.
func (p *prover) distanceSum(n *ast.Node) *Step {
	pairs, singles := split(summands(n), p.paired)
	if slices.ContainsFunc(pairs, func(t *ast.Node) bool { return len(p.spread(t)) > 1 && p.distance(t) == nil }) {
		pairs, singles = split(p.spread(n), p.paired)
	}
	if len(pairs) == 1 && singles == nil || !p.symmetric(sumOf(singles)) {
		return nil
	}
	switch {
	case pairs == nil:
		return by("f(x) + f(y)")
	case singles == nil:
		return byEach("a sum of distances", p.distance, pairs...)
	case p.constant(sumOf(singles)):
		return byEach("a distance plus a constant", p.distance, sumOf(pairs))
	}
	return byEach("a distance plus f(x) + f(y)", p.distance, sumOf(pairs))
}

// distanceOperation has the rules that belong to one operation.
func (p *prover) distanceOperation(n *ast.Node) *Step {
	const squared = "the squared length of a difference f(x) - f(y)"
	if !p.paired(n) {
		return nil
	}
	switch n.Op() {
	case ast.OpParam:
		if p.variable.claim == Distance {
			return by("the variable")
		}
	case ast.OpSqDist, ast.OpSqNorm:
		if p.difference(inside(n)) {
			return by(squared)
		}
	case ast.OpDot:
		if u, v, ok := p.metric(n); ok && u.Equal(v) && p.difference(u) {
			return by(squared + ", in the metric of a positive semi-definite matrix")
		}
	case ast.OpL1Dist:
		if p.difference(inside(n)) {
			return by("the L1 length of a difference f(x) - f(y)")
		}
	case ast.OpPow:
		switch base := n.Arg(0); {
		case !term.Is(n.Arg(1), 2):
		case p.difference(base):
			return by(squared)
		case p.halfChord(base):
			return by(chordRule)
		case base.Op() == ast.OpSin && p.difference(p.unsigned(base.Arg(0))):
			return by("the squared sine of a difference f(x) - f(y)")
		}
	case ast.OpMax:
		if p.ordered(n) {
			return by("max(f(x), f(y))")
		}
	case ast.OpDiv0:
		if p.apart(n) {
			return by("0 where a distance is 0, and otherwise 1")
		}
	case ast.OpIfEqual, ast.OpIfLess:
		return p.distanceCases(n)
	case ast.OpLog1p:
		return p.logarithm(term.Add(term.One, n.Arg(0)))
	case ast.OpLog:
		return p.logarithm(n.Arg(0))
	}
	return byCoordinate(n, p.distance)
}

// inside returns the vector of which n is a length.
func inside(n *ast.Node) *ast.Node {
	if args := n.Args(); len(args) == 2 {
		return ast.New(ast.OpSub, args...)
	}
	return n.Arg(0)
}

func (p *prover) logarithm(n *ast.Node) *Step {
	if n.Op() == ast.OpCosh {
		return byEach("log(cosh(r)), where r^2 is a distance", p.distance, square(n.Arg(0)))
	}
	if step := byEach("the logarithm of a positive distance", p.distance, n); step != nil {
		return step
	}
	factors := p.factors(n)
	if slices.ContainsFunc(factors, func(f factor) bool { return !p.bounded(f.base).Positive() }) {
		return nil
	}
	return p.distance(p.plain(sumOf(mapped(factors, func(f factor) *ast.Node { return term.Mul(f.power, ast.New(ast.OpLog, f.base)) }))))
}

// distanceProduct has scalings, and powers up to 1.
func (p *prover) distanceProduct(n *ast.Node) *Step {
	scale, rest := p.scaled(n)
	if len(rest) != 1 {
		return nil
	}
	f := p.ofSquare(rest[0])
	switch {
	case f.base.Op() == ast.OpMin && term.Is(f.power, 1) && p.sign(scale).Nonpositive() && p.ordered(f.base):
		return by("minus min(f(x), f(y))")
	case !p.sign(scale).Nonnegative():
		return nil
	case !term.Is(scale, 1):
		return byEach("a distance times a constant that is not negative", p.distance, rest[0].node())
	case term.Is(f.power, 1):
		return p.distance(f.base)
	case p.sign(f.power).Nonnegative() && p.atMost(f.power, term.One) && p.distance(f.base) != nil && p.bounded(f.base).Nonnegative():
		return byEach("a power, from 0 to 1, of a distance that is not negative", p.distance, f.base)
	}
	return nil
}

// ofSquare writes |t|^p and even powers of t as powers of t^2.
func (p *prover) ofSquare(f factor) factor {
	switch {
	case f.base.Op() == ast.OpAbs:
		return factor{square(f.base.Arg(0)), term.Mul(f.power, half)}
	case even(f.power):
		return factor{square(f.base), term.Mul(f.power, half)}
	}
	return f
}

func (p *prover) minusKernel(n *ast.Node) *Step {
	if !p.paired(n) {
		return nil
	}
	return byEach("minus a kernel", p.definite, opposite(n))
}

// chiSquared shows (a - b)^2/(a + b) for a = f(x) and b = f(y), not negative.
// It is a + b - 4ab/(a + b), also with div0, and ab/(a + b) is a kernel.
func (p *prover) chiSquared(n *ast.Node) *Step {
	scale, rest := p.scaled(n)
	below, above := split(rest, func(f factor) bool {
		return term.Is(f.power, -1) || f.base.Op() == ast.OpDiv0 && term.Is(f.power, 1)
	})
	if len(below) != 1 || len(above) == 0 || !p.sign(scale).Nonnegative() {
		return nil
	}
	total := below[0].base
	if term.Is(below[0].power, 1) {
		total = total.Arg(1)
	}
	if !p.additive(total) || !p.symmetric(total) || !p.sign(total).Nonnegative() {
		return nil
	}
	twice := p.diagonal(total)
	if c := p.ratio(productOf(above), square(term.Sub(twice, term.Swapped(twice)))); c == nil || !p.sign(c).Nonnegative() {
		return nil
	}
	return by("(a - b)^2/(a + b), which is a + b minus a kernel, for a = f(x) and b = f(y) not negative")
}

// difference reports whether n is f(x) - f(y).
func (p *prover) difference(n *ast.Node) bool {
	if n.Op() == ast.OpSub && !p.paired(n.Arg(0)) && n.Arg(1).Equal(term.Swapped(n.Arg(0))) {
		return true
	}
	return p.additive(n) && p.equal(p.diagonal(n), term.Mul(term.Zero, n))
}

// additive reports whether n is f(x) + g(y).
func (p *prover) additive(n *ast.Node) bool {
	if !p.paired(n) {
		return true
	}
	switch n.Op() {
	case ast.OpAdd, ast.OpSub, ast.OpNeg, ast.OpSum, ast.OpVector, ast.OpConcat, ast.OpIndex, ast.OpSlice:
		return !slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return !p.additive(arg) })
	case ast.OpMul, ast.OpDot:
		return p.constant(n.Arg(0)) && p.additive(n.Arg(1)) || p.constant(n.Arg(1)) && p.additive(n.Arg(0))
	case ast.OpDiv, ast.OpDiv0:
		return p.constant(n.Arg(1)) && p.additive(n.Arg(0))
	}
	return false
}

// unsigned returns n or, for the sake of an even function, a t with |t| = |n| and no abs.
func (p *prover) unsigned(n *ast.Node) *ast.Node {
	return productOf(mapped(p.factors(n), func(f factor) factor {
		if f.power.Equal(half) && term.Definition(f.base) != nil && f.base.Op() != ast.OpDot && f.base.Op() != ast.OpL1Dist && p.single(inside(f.base)) {
			return factor{ast.New(ast.OpSum, inside(f.base)), term.One}
		}
		if term.Is(f.power, 1) && f.base.Op() == ast.OpL1Dist && p.single(inside(f.base)) {
			return factor{ast.New(ast.OpSum, inside(f.base)), term.One}
		}
		return withoutAbs(f)
	}))
}

// single reports whether v has one element.
func (p *prover) single(v *ast.Node) bool {
	return !v.IsVector() || p.atMost(ast.New(ast.OpDim, v), term.One)
}
