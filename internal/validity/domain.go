package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// doubtful returns an innermost part of n that is not shown to be defined
// everywhere, or nil. Of a function of one variable it asks more: to be smooth.
func (d *deriver) doubtful(n *ast.Node) *ast.Node {
	if d.variable == nil && d.defined(n) {
		return nil
	}
	return d.doubtfulPart(n)
}

func (d *deriver) doubtfulPart(n *ast.Node) *ast.Node {
	if d.total[n.Key()] {
		return nil
	}
	if n.Op() == ast.OpSeries {
		if d.show(Definite, n, d.series) == nil {
			return n
		}
		return nil
	}
	for _, arg := range n.Args() {
		if part := d.doubtfulPart(arg); part != nil {
			return part
		}
	}
	if !d.accepts(n) {
		return n
	}
	d.total[n.Key()] = true
	return nil
}

// accepts reports whether n's operation takes every value of its arguments, which are defined.
func (d *deriver) accepts(n *ast.Node) bool {
	smooth := d.variable != nil && d.paired(n)
	inside := func(n *ast.Node) bool {
		s := d.bounded(d.plain(n))
		return s.nonnegative && (s.nonzero || !smooth)
	}
	switch n.Op() {
	case ast.OpDiv:
		return d.nonzero(n.Arg(1))
	case ast.OpLog:
		return d.bounded(d.plain(n.Arg(0))).positive()
	case ast.OpSqrt:
		return inside(n.Arg(0))
	case ast.OpAsin, ast.OpAcos:
		return inside(term.Sub(term.One, n.Arg(0))) && inside(term.Add(term.One, n.Arg(0)))
	case ast.OpPow:
		base, power := n.Arg(0), n.Arg(1)
		if smooth && d.paired(base) && d.paired(power) {
			return false // 0^0 is not a limit
		}
		return (whole(power) || inside(base)) && (d.sign(power).nonnegative || d.nonzero(base))
	case ast.OpNormalize:
		return d.definite(d.plain(n.Arg(0))) != nil || d.doubtful(term.Normalized(n.Arg(0))) == nil
	case ast.OpAbs, ast.OpMin, ast.OpMax, ast.OpDiv0:
		return !smooth
	case ast.OpFactorial:
		return whole(n.Arg(0)) && d.sign(n.Arg(0)).nonnegative
	case ast.OpDiff, ast.OpCounter:
		return false
	}
	return true
}

func (d *deriver) nonzero(n *ast.Node) bool { return d.bounded(d.plain(n)).nonzero }

// bounded is sign, helped by what definiteness says: a kernel is bounded by its diagonal.
func (d *deriver) bounded(n *ast.Node) sign {
	s := d.sign(n)
	if s.nonzero && (s.nonnegative || s.nonpositive) || d.constant(n) {
		return s
	}
	factors := d.factors(n)
	if slices.ContainsFunc(factors, func(f factor) bool { return f.base.Size() >= n.Size() }) {
		if s = s.or(d.boundedBelow(n)); s.nonnegative {
			return s
		}
		return s.or(d.boundedBelow(opposite(n)).times(negative))
	}
	product := positive
	for _, f := range factors {
		base := d.bounded(f.base)
		switch {
		case even(f.power), base.nonnegative:
			base.nonnegative, base.nonpositive = true, false
		case f.power.Op() != ast.OpNumber:
			base.nonpositive = false
		}
		product = product.times(base)
	}
	if s = s.or(product); s.positive() {
		return s
	}
	return s.or(d.boundedBelow(n))
}

func (d *deriver) boundedBelow(n *ast.Node) sign {
	floor := d.floor(n)
	if floor == nil {
		return sign{}
	}
	low := d.signByCases(floor, 4)
	return sign{nonnegative: low.nonnegative, nonzero: low.positive()}
}

// floor returns f, a formula in x, with n(x, y) >= (f(x) + f(y))/2, or nil.
func (d *deriver) floor(n *ast.Node) *ast.Node {
	if !d.paired(n) || d.distance(n) != nil {
		return d.diagonal(n)
	}
	pairs, singles := split(d.spread(n), d.paired)
	if !d.symmetric(sumOf(singles)) {
		return nil
	}
	floor := d.diagonal(sumOf(singles))
	for _, t := range pairs {
		unsigned := productOf(mapped(d.factors(t), withoutAbs))
		switch {
		case d.distance(t) != nil:
			floor = term.Add(floor, d.diagonal(t))
		case d.sign(t).nonnegative:
		case d.definite(unsigned) != nil:
			floor = term.Sub(floor, d.diagonal(unsigned))
		case d.definite(negated(unsigned)) != nil:
			floor = term.Add(floor, d.diagonal(unsigned))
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
func (d *deriver) signByCases(n *ast.Node, splits int) sign {
	s := d.sign(n)
	if s.positive() || splits == 0 {
		return s
	}
	for sub := range term.All(n) {
		if sub.Op() != ast.OpDiv0 || sub.Arg(1).IsVector() || sub.Uses(ast.UsesCounter) {
			continue
		}
		zero := d.signByCases(replaced(n, sub, term.Mul(term.Zero, sub.Arg(0))), splits-1)
		other := d.signByCases(replaced(n, sub, ast.New(ast.OpDiv, sub.Args()...)), splits-1)
		s.nonnegative = s.nonnegative || zero.nonnegative && other.nonnegative
		s.nonzero = s.nonzero || zero.nonzero && other.nonzero
		break
	}
	return s
}

func replaced(n, part, with *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if n.Equal(part) {
			return with
		}
		return n.Map(recur)
	})
}
