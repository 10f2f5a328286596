package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

const (
	productRule  = "a product of kernels"
	scaledKernel = "a kernel times a constant that is not negative"
)

// product reads n as f(x)*f(y) times factors that hold both points. Each of those
// must be a kernel, alone or with the help of others.
func (p *prover) product(n *ast.Node) *Step {
	pairs, singles := split(p.factors(n), func(f factor) bool { return p.paired(f.base) })
	if len(pairs) == 1 && len(singles) == 0 {
		return p.power(pairs[0])
	}
	weight := productOf(singles)
	flipped := !p.rankOne(singles)
	if flipped && !p.rankOne(append(singles, factor{minusOne, term.One})) {
		return nil
	}
	if slices.ContainsFunc(pairs, func(f factor) bool { return p.factor(f) == nil }) {
		if step := p.asTyped(n); step != nil {
			return step
		}
	}
	premises, flips := p.factorsInGroups(pairs)
	switch {
	case premises == nil && pairs != nil, flipped != flips:
		return nil
	case len(premises) > 1:
		return by(productRule+weightNote(p.constant(weight)), premises...)
	case len(premises) == 0:
		return by("f(x)*f(y), the inner product of a single feature")
	case term.Is(weight, 1):
		return premises[0]
	case p.constant(weight):
		return by(scaledKernel, premises...)
	}
	return by("f(x)*k*f(y) for a kernel k", premises...)
}

func weightNote(constant bool) string {
	if constant {
		return ""
	}
	return ", times f(x)*f(y)"
}

// rankOne reports whether factors, none of which holds both points, make f(x)*f(y).
// A product g(x)*h(y) does if it is symmetric and not negative where x is y.
func (p *prover) rankOne(factors []factor) bool {
	constants, rest := split(factors, func(f factor) bool { return p.constant(f.base) })
	left, right := split(rest, func(f factor) bool { return p.points(f.base) == ast.UsesX })
	if sorted(left).Equal(sorted(mapped(right, factor.swapped))) {
		return p.sign(productOf(constants)).Nonnegative()
	}
	all := productOf(factors)
	return p.symmetric(all) && p.sign(p.diagonal(all)).Nonnegative()
}

func (f factor) swapped() factor { return factor{term.Swapped(f.base), f.power} }

// sorted returns the product of the factors in an order that depends only on what they are.
func sorted(factors []factor) *ast.Node {
	return productOf(slices.SortedFunc(slices.Values(factors), func(f, g factor) int {
		a, b := f.node().Key(), g.node().Key()
		return slices.Compare(a[:], b[:])
	}))
}

// factorsInGroups shows that the product of the factors is a kernel, or minus one if flips is set.
func (p *prover) factorsInGroups(factors []factor) (premises []*Step, flips bool) {
	var good, bad []factor
	for _, f := range factors {
		turned := factor{opposite(f.base), f.power}
		switch {
		case p.factor(f) != nil:
			good = append(good, f)
		case f.power.Op() == ast.OpNumber && whole(f.power) && f.base.Op() != ast.OpExp && p.factor(turned) != nil:
			good, flips = append(good, turned), flips == even(f.power)
		default:
			bad = append(bad, f)
		}
	}
	for len(bad) > 0 {
		step, used := p.helped(bad[0], slices.Concat(bad[1:], good))
		if step == nil {
			return nil, false
		}
		premises, bad = append(premises, step), bad[1:]
		for _, f := range used {
			if i := slices.Index(bad, f); i >= 0 {
				bad = slices.Delete(bad, i, i+1)
			} else {
				i = slices.Index(good, f)
				good = slices.Delete(good, i, i+1)
			}
		}
	}
	return append(premises, mapped(good, p.factor)...), flips
}

// helped shows that f times some of the others is a kernel, and returns those others.
func (p *prover) helped(f factor, others []factor) (*Step, []factor) {
	exponentials, _ := split(others, func(g factor) bool { return g.base.Op() == ast.OpExp })
	var groups [][]factor
	for _, g := range others {
		groups = append(groups, []factor{g})
	}
	if len(exponentials) > 1 && len(exponentials) < len(others) {
		groups = append(groups, exponentials)
	}
	if len(others) > 1 {
		groups = append(groups, others)
	}
	for _, group := range groups {
		all := append([]factor{f}, group...)
		n := productOf(all)
		if !p.plausible(Definite, n) {
			continue
		}
		for _, try := range []func([]factor) *Step{p.oneExponential, p.oneProduct, p.onePower, p.varyingWidth, p.hat, p.damped, p.piecewiseOf, p.profileOf} {
			if step := try(all); step != nil {
				return about(n, step), group
			}
		}
	}
	return nil, nil
}

func about(n *ast.Node, step *Step) *Step {
	return &Step{Claim: Definite, Rule: step.Rule, Node: n, Form: n, premises: step.premises}
}

func (p *prover) profileOf(factors []factor) *Step { return p.definiteProfile(productOf(factors)) }

func (p *prover) factor(f factor) *Step { return p.definite(f.node()) }

// oneExponential is Schoenberg's theorem: exp(-t) is a kernel if t is a distance.
func (p *prover) oneExponential(factors []factor) *Step {
	if slices.ContainsFunc(factors, func(f factor) bool { return f.base.Op() != ast.OpExp }) {
		return nil
	}
	exponent := sumOf(mapped(factors, func(f factor) *ast.Node { return f.base.Arg(0) }))
	if step := byEach("the exponential of minus a distance (Schoenberg)", p.distance, negated(exponent)); step != nil {
		if premise := p.steps[goal{Definite, exponent.Key()}]; premise != nil {
			return by(powerSeries, premise)
		}
		return step
	}
	return nil
}

// power has the rules for a single factor.
func (p *prover) power(f factor) *Step {
	switch s := p.sign(f.power); {
	case f.base.Op() == ast.OpExp:
		return p.oneExponential([]factor{f})
	case term.Is(f.power, 1):
		return p.definite(f.base)
	case f.base.Op() == ast.OpProd && !p.natural(f.power):
		return p.oneProduct([]factor{f})
	case p.natural(f.power) && p.definite(f.base) != nil:
		return byEach(wholePower, p.definite, f.base)
	case even(f.power) && s.Nonnegative():
		return byEach(wholePower, p.definite, opposite(p.unsigned(f.base)))
	case f.base.Op() == ast.OpMin && s.Nonnegative() && p.ordered(f.base) && p.sign(f.base).Nonnegative():
		return by("a power of min(f(x), f(y)) for an f that is not negative")
	case f.base.Op() == ast.OpCosh && s.Nonpositive():
		return byEach("a negative power of cosh(r), where r^2 is a distance", p.distance, square(f.base.Arg(0)))
	case s.Nonpositive() && p.distance(f.base) != nil && p.bounded(f.base).Positive():
		return byEach("a negative power of a positive distance (Schoenberg)", p.distance, f.base)
	}
	return nil
}

// guardedQuotient shows div0(k, t) for a kernel k and a distance t >= 0. Where
// t(x, x) > 0 for both points it is k/t, and k must be 0 at all other points.
func (p *prover) guardedQuotient(n *ast.Node) *Step {
	guards, rest := split(p.factors(n), func(f factor) bool { return f.base.Op() == ast.OpDiv0 && p.paired(f.base) })
	if len(guards) != 1 || !term.Is(guards[0].power, 1) {
		return nil
	}
	k, t := productOf(rest), guards[0].base.Arg(1)
	if p.distance(t) == nil || !p.bounded(t).Nonnegative() || p.definite(k) == nil {
		return nil
	}
	// A power of k has the same zeros, and may divide where k does not.
	top, bottom := p.diagonal(k), p.diagonal(t)
	if !p.divides(bottom, top) && !p.divides(bottom, square(top)) {
		return nil
	}
	return by("a kernel over a distance that is 0 only where the kernel is", p.definite(k), p.distance(t))
}
