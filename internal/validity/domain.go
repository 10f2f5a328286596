package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// doubtful returns an innermost part of n that is not shown to be defined
// everywhere, or nil. Of a function of one variable it asks more: to be smooth.
func (p *prover) doubtful(n *ast.Node) *ast.Node {
	if p.variable == nil && !term.Branches(n) && p.defined(n) {
		return nil
	}
	return p.doubtfulPart(n)
}

func (p *prover) doubtfulPart(n *ast.Node) *ast.Node {
	if p.total[n.Key()] {
		return nil
	}
	if n.Op() == ast.OpSeries {
		if p.show(Definite, n, p.series) == nil {
			return n
		}
		return nil
	}
	for i, arg := range n.Args() {
		part := p.doubtfulPart(arg)
		if part != nil && i >= 2 && function.IsConditional(n.Op()) && p.variable == nil && p.definedWhereTaken(n) {
			break
		} else if part != nil {
			return part
		}
	}
	if !p.accepts(n) {
		return n
	}
	p.total[n.Key()] = true
	return nil
}

// definedWhereTaken shows that of the branches of a conditional. The rules must ask before they use a part of one.
func (p *prover) definedWhereTaken(n *ast.Node) bool {
	return !holdsDerivative(n) && !n.Uses(ast.UsesCounter) && p.defined(n)
}

// accepts reports whether n's operation takes every value of its arguments, which are defined.
func (p *prover) accepts(n *ast.Node) bool {
	smooth := p.variable != nil && p.paired(n)
	inside := func(room *ast.Node, open bool) bool {
		s := p.bounded(p.plain(room))
		return s.Nonnegative() && (s.Nonzero() || !smooth && !open)
	}
	if n.Op() == ast.OpAsin && n.Arg(0).Op() == ast.OpSqrt && p.haversine(n.Arg(0).Arg(0)) {
		return true
	}
	if row := function.Of(n.Op()); row != nil {
		outside := func(margin *ast.Node) bool { return !inside(margin, row.Domain.Open) }
		return !(smooth && row.Kink) && !slices.ContainsFunc(row.Domain.Margins(n.Arg(0)), outside)
	}
	if function.IsSpecial(n.Op()) {
		return !smooth && !slices.ContainsFunc(algebra.Needs(n), func(c algebra.Condition) bool { return p.bounded(p.plain(c.Value))&^c.Sign != 0 })
	}
	switch n.Op() {
	case ast.OpDiv:
		return p.nonzero(n.Arg(1))
	case ast.OpPow:
		base, power := n.Arg(0), n.Arg(1)
		if smooth && p.paired(base) && p.paired(power) {
			return false // 0^0 is not a limit
		}
		return (whole(power) || inside(base, false)) && (p.sign(power).Nonnegative() || p.nonzero(base))
	case ast.OpNormalize:
		return p.definite(p.plain(n.Arg(0))) != nil || p.doubtful(term.Normalized(n.Arg(0))) == nil
	case ast.OpMin, ast.OpMax, ast.OpDiv0, ast.OpIfLess, ast.OpIfEqual:
		return !smooth
	case ast.OpFactorial:
		return whole(n.Arg(0)) && p.sign(n.Arg(0)).Nonnegative()
	case ast.OpDiff, ast.OpGrad, ast.OpDivergence, ast.OpCounter:
		return false
	}
	return true
}

func (p *prover) nonzero(n *ast.Node) bool { return p.bounded(p.plain(n)).Nonzero() }

// bounded is sign, helped by what definiteness says: a kernel is bounded by its diagonal.
func (p *prover) bounded(n *ast.Node) algebra.Sign {
	s := p.sign(n)
	if s.Positive() || s.Negative() || p.constant(n) {
		return s
	}
	factors := p.factors(n)
	if slices.ContainsFunc(factors, func(f factor) bool { return f.base.Size() >= n.Size() }) {
		if s &= p.boundedBelow(n); s.Nonnegative() {
			return s
		}
		return s & p.boundedBelow(opposite(n)).Times(algebra.Negative)
	}
	product := algebra.Positive
	for _, f := range factors {
		base := p.bounded(f.base)
		switch {
		case even(f.power), base.Nonnegative():
			base = algebra.Positive | base&algebra.Zero
		case f.power.Op() != ast.OpNumber:
			base |= algebra.Positive
		}
		product = product.Times(base)
	}
	if s &= product; s.Positive() {
		return s
	}
	return s & p.boundedBelow(n)
}

func (p *prover) boundedBelow(n *ast.Node) algebra.Sign {
	if floor := p.floor(n); floor != nil {
		if low := p.signByCases(floor, 4); low.Nonnegative() {
			return low | algebra.Positive
		}
	}
	return algebra.AnySign
}

// floor returns f, a formula in x, with n(x, y) >= (f(x) + f(y))/2, or nil.
func (p *prover) floor(n *ast.Node) *ast.Node {
	if !p.paired(n) || p.distance(n) != nil {
		return p.diagonal(n)
	}
	pairs, singles := split(p.spread(n), p.paired)
	if !p.symmetric(sumOf(singles)) {
		return nil
	}
	floor := p.diagonal(sumOf(singles))
	for _, t := range pairs {
		unsigned := productOf(mapped(p.factors(t), withoutAbs))
		switch {
		case p.distance(t) != nil:
			floor = term.Add(floor, p.diagonal(t))
		case p.sign(t).Nonnegative():
		case p.definite(unsigned) != nil:
			floor = term.Sub(floor, p.diagonal(unsigned))
		case p.definite(negated(unsigned)) != nil:
			floor = term.Add(floor, p.diagonal(unsigned))
		default:
			return nil
		}
	}
	return floor
}

func withoutAbs(f factor) factor {
	if f.base.Op() == ast.OpAbs && whole(f.power) {
		f.base = f.base.Arg(0)
	}
	return f
}

// signByCases reads each div0 with a scalar divisor both ways, up to so many of them.
func (p *prover) signByCases(n *ast.Node, splits int) algebra.Sign {
	s := p.sign(n)
	if s.Positive() || splits == 0 {
		return s
	}
	sub := term.Find(n, func(sub *ast.Node) bool {
		return sub.Op() == ast.OpDiv0 && !sub.Arg(1).IsVector() && !sub.Uses(ast.UsesCounter)
	})
	if sub != nil {
		zero := p.signByCases(term.Replace(n, sub, term.Mul(term.Zero, sub.Arg(0))), splits-1)
		other := p.signByCases(term.Replace(n, sub, ast.New(ast.OpDiv, sub.Args()...)), splits-1)
		s &= zero | other
	}
	return s
}
