package calculus

import (
	"context"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

const knownFamilies = "the ratio of its terms must be that of a geometric, exponential, logarithmic, binomial, " +
	"trigonometric or hyperbolic series that converges; to compute it anyway, give it a finite end"

// sumOf returns the sum of an infinite series.
func sumOf(p *ast.Program, series *ast.Node, numeric, inside bool) (sum, error) {
	lo := term.Folded(term.SetParams(p, series.Arg(2)))
	if r := lo.Rat(); r != nil && !r.IsInt() {
		return sum{}, term.Errorf(p, series, "a series starts at a whole number, not at %v", lo)
	}
	r := reader{p, algebra.NewScope(context.Background(), p, 0), series.Arg(1), lo, numeric, inside}
	if !r.termsDefined(series.Arg(0)) {
		return sum{}, fault(p, series, ErrNoClosedForm, "some of its terms may be undefined")
	}
	s, ok := r.telescoped(series.Arg(0))
	if !ok {
		s, ok = r.sum(r.withExponentials(series.Arg(0)))
	}
	if !ok {
		return sum{}, fault(p, series, ErrNoClosedForm, knownFamilies)
	}
	for i := range s.conditions {
		s.conditions[i].Series = series
	}
	if !numeric {
		s.value = algebra.Tidy(p, s.value)
	}
	s.value = shaped(s.value, r.at(series.Arg(0), term.Zero))
	return s, nil
}

// termsDefined reports whether no term is undefined for its index alone, as (n - 2)/(n - 2) is at 2.
func (r reader) termsDefined(n *ast.Node) bool {
	from := func(j int) *algebra.Scope {
		scope := algebra.NewScope(context.Background(), r.p, 0)
		scope.Assume(term.Sub(r.counter, term.Add(r.lo, term.Int(j))), false)
		return scope
	}
	return !slices.ContainsFunc(from(0).Conditions(n), func(c algebra.Condition) bool {
		switch {
		case !r.moves(c.Value):
			return false
		case c.Sign.Nonnegative():
			return true
		case c.Value.Uses(ast.UsesX | ast.UsesY | ast.UsesParam | ast.UsesDim):
			return false
		}
		const tried = 50
		for j := range tried {
			if value, ok := term.Rational(r.at(c.Value, term.Int(j))); ok && value.Sign() == 0 {
				return true
			}
		}
		return !from(tried).SignOf(c.Value).Nonzero()
	})
}

// withExponentials writes out each cosh and sinh of the index, which makes their terms geometric.
func (r reader) withExponentials(n *ast.Node) *ast.Node {
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() != ast.OpCosh && n.Op() != ast.OpSinh || !r.moves(n) {
			return n
		}
		up, down := ast.New(ast.OpExp, n.Arg(0)), ast.New(ast.OpExp, term.Neg(n.Arg(0)))
		if n.Op() == ast.OpSinh {
			down = term.Neg(down)
		}
		return term.Div(term.Add(up, down), term.Two)
	})
}

// byElement sums scale*sum(v) as the sum over the elements of the series of scale*v.
func (r reader) byElement(n *ast.Node) (sum, bool) {
	product, _ := r.scope.Factors(n)
	inside, opened := product.Coefficient, 0
	for _, f := range product.Powers {
		for term.Definition(f.Base) != nil && r.moves(f.Base) {
			f.Base = term.Definition(f.Base)
		}
		if f.Base.Op() == ast.OpSum && r.moves(f.Base) && term.Is(f.Exponent, 1) {
			f.Base, opened = f.Base.Arg(0), opened+1
		}
		inside = term.Mul(inside, term.Pow(f.Base, f.Exponent))
	}
	if opened != 1 || n.IsVector() {
		return sum{}, false
	}
	s, ok := r.sum(inside)
	if ok { // elements that diverge may cancel, unless all have one sign
		sign := r.scope.SignOf(inside)
		s.value, s.partial = total(s.value, r.at(inside, term.Zero)), s.partial || len(s.conditions) > 0 && !sign.Nonnegative() && !sign.Nonpositive() && !r.isPower(inside)
	}
	return s, ok
}

// isPower reports whether the elements of n differ only in a base that is raised to the index.
// Equal ones then add up, and others cannot cancel in every term.
func (r reader) isPower(n *ast.Node) bool {
	parts, ok := r.summands(n)
	if !ok || len(parts) != 1 || len(parts[0].waves) > 0 || parts[0].steady.IsVector() {
		return false
	}
	whole := func(n *ast.Node, step *big.Rat) bool {
		first, ok := term.Rational(n)
		return ok && divide(first, step).IsInt()
	}
	moving := slices.DeleteFunc(slices.Clone(parts[0].powers), func(f geometric) bool { return !f.base.IsVector() })
	return !slices.ContainsFunc(moving, func(f geometric) bool {
		return !whole(f.first, f.step) || !f.first.Equal(moving[0].first) || f.step.Cmp(moving[0].step) != 0
	})
}

// sum adds up n from r.lo. A series may join its family only after a few terms,
// as 1/(2*n - 1) does, so if need be it adds those by themselves.
func (r reader) sum(n *ast.Node) (sum, bool) {
	const mostByThemselves = 6
	head := term.Zero
	for j := range mostByThemselves {
		summands, ok := r.summands(n)
		if !ok && j == 0 {
			return r.byElement(n)
		} else if !ok {
			break
		}
		if tail, ok := r.sumAll(summands); ok {
			tail.value = term.Add(head, tail.value)
			return tail, true
		}
		head, r.lo = term.Add(head, r.at(n, term.Zero)), term.Add(r.lo, term.One)
	}
	return sum{}, false
}

func (r reader) sumOne(s summand) (sum, bool) {
	if len(s.waves) > 0 {
		return r.sumWaves(s)
	}
	atEnd := len(s.uppers) == len(s.lowers) && s.decay().Cmp(rat(-1, 1)) < 0
	parts, ok := s.partialFractions()
	if !ok {
		return sum{}, false
	}
	total := term.Zero
	for _, part := range parts {
		value, ok := r.sumPart(part, atEnd)
		if !ok {
			return sum{}, false
		}
		total = term.Add(total, value)
	}
	return r.unlessZero(sum{value: total, conditions: r.convergence(s)}, s.steady), true
}

// sumPart scales the tail of a family so that its first term is that of s.
func (r reader) sumPart(s summand, atEnd bool) (*ast.Node, bool) {
	for _, pole := range s.poles { // 1/(p + j) is (p)_j/(p + 1)_j/p
		if pole.IsInt() && pole.Sign() <= 0 {
			return nil, false
		}
		s.scale = divide(s.scale, pole)
		s.uppers, s.lowers = append(slices.Clip(s.uppers), pole), append(slices.Clip(s.lowers), plus(pole, rat(1, 1)))
	}
	m, ok := bestMatch(s, atEnd)
	if !ok || atEnd && m.weight.degree > 0 {
		return nil, false
	}
	alternate := false
	if m.stride == 2 {
		if alternate, ok = r.takeSignsOut(&s); !ok {
			return nil, false
		}
	}
	root := term.Pow(ast.NewNumber(divide(s.rate, m.rate)), term.Ratio(1, m.stride))
	order := m.stride*m.shift + m.offset // the tail starts at w^order
	c := m.coefficients(m.shift+1, alternate)[m.shift]

	w, first, lead, cancels := root, term.Mul(ast.NewNumber(s.scale), s.steady), term.Pow(root, term.Int(-order)), true
	lead = term.Mul(first, lead)
	for _, f := range s.powers {
		step := ast.NewNumber(divide(f.step, rat(m.stride, 1)))
		left := r.scope.Tidy(term.Sub(f.first, term.Mul(term.Int(order), step)))
		w, first, lead = term.Mul(w, term.Pow(f.base, step)), term.Mul(first, term.Pow(f.base, f.first)), term.Mul(lead, term.Pow(f.base, left))
		cancels = cancels && (order == 0 || r.scope.SignOf(left).Nonnegative() || r.scope.SignOf(f.base).Nonzero())
	}
	w = r.scope.Tidy(w)
	tail := term.Div(m.tail(w, alternate), ast.NewNumber(c))
	value := term.Mul(lead, tail)
	if !cancels { // As (exp(w) - 1)/w does, it divides by what may be 0. There the series is its first term.
		value = term.Mul(first, ifZero(w, ast.NewNumber(s.weight.at(new(big.Rat))), term.Div(tail, term.Pow(w, term.Int(order)))))
	}
	if !r.numeric {
		return value, true
	}
	if value = r.scope.Tidy(value); m.losesDigits() || !cancels {
		reach, terms := m.nearZero(w, alternate)
		value = ifLess(abs(w), reach, term.Mul(r.scope.Tidy(first), terms), value)
	}
	return value, true
}

// takeSignsOut makes the ratio of terms a square, and reports whether they then alternate.
func (r reader) takeSignsOut(s *summand) (alternate, ok bool) {
	s.powers = slices.Clone(s.powers)
	for i, f := range s.powers {
		sign := r.scope.SignOf(f.base)
		if sign.Nonnegative() || divide(f.step, rat(2, 1)).IsInt() {
			continue
		}
		if _, isWhole := term.Whole(f.first); !isWhole || !sign.Nonpositive() || !f.step.IsInt() {
			return false, false
		}
		s.powers[i].base, s.steady, alternate = term.Neg(f.base), term.Mul(s.steady, term.Pow(term.Int(-1), f.first)), !alternate
	}
	return alternate, true
}
