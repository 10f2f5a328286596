package calculus

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A summand is the j-th term of a series, from j = 0, in the form
//
//	steady * base^(first + step*j) * ... * weight(j) * scale * rate^j * (upper)_j/(lower)_j * .../(pole + j) * ...
//
// where (a)_j is a*(a + 1)*...*(a + j - 1). So the ratio of two terms is a rational function of j.
type summand struct {
	steady         *ast.Node
	powers         []geometric
	weight         polynomial
	scale, rate    *big.Rat
	uppers, lowers []*big.Rat
	poles          []*big.Rat
	waves          []*ast.Node // further factors: sines and cosines of the index
}

type geometric struct {
	base, first *ast.Node
	step        *big.Rat
}

// A polynomial is given by its degree and its values.
type polynomial struct {
	degree int
	at     func(j *big.Rat) *big.Rat
}

func rat(top, bottom int) *big.Rat  { return big.NewRat(int64(top), int64(bottom)) }
func plus(a, b *big.Rat) *big.Rat   { return new(big.Rat).Add(a, b) }
func minus(a, b *big.Rat) *big.Rat  { return new(big.Rat).Sub(a, b) }
func mul(a, b *big.Rat) *big.Rat    { return new(big.Rat).Mul(a, b) }
func divide(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }

var unit = polynomial{0, func(*big.Rat) *big.Rat { return rat(1, 1) }}

func (p polynomial) times(q polynomial) polynomial {
	return polynomial{p.degree + q.degree, func(j *big.Rat) *big.Rat { return mul(p.at(j), q.at(j)) }}
}

// Limits on one factor of a summand, far above those of any named series.
const (
	maxDegree = 12
	maxStart  = 500
)

// A reader takes the terms of one series apart.
type reader struct {
	p           *ast.Program
	scope       *algebra.Scope
	counter, lo *ast.Node
	numeric     bool // see ForNumbers
	inside      bool // see ForFeatures
}

func (r reader) moves(n *ast.Node) bool { return term.Contains(n, r.counter) }

// at returns n in the j-th term.
func (r reader) at(n, j *ast.Node) *ast.Node { return term.SetCounter(n, r.counter, term.Add(r.lo, j)) }

// summands returns n as one summand or, failing that, as a sum of them.
func (r reader) summands(n *ast.Node) ([]summand, bool) {
	if rest, waves := r.withoutWaves(n); waves != nil {
		all, ok := r.summands(rest)
		for i := range all {
			all[i].waves = append(all[i].waves, waves...)
		}
		return all, ok
	}
	if product, ok := r.scope.Factors(n); ok {
		if s, ok := r.summand(product); ok {
			return []summand{s}, true
		}
	}
	terms, ok := r.scope.Terms(n)
	all := make([]summand, len(terms))
	for i := 0; ok && i < len(terms); i++ {
		all[i], ok = r.summand(terms[i])
	}
	return all, ok
}

func (r reader) summand(t algebra.Term) (summand, bool) {
	s := summand{steady: t.Coefficient, weight: unit, scale: rat(1, 1), rate: rat(1, 1)}
	for _, f := range t.Powers {
		times, isWhole := term.Whole(f.Exponent)
		ok := true
		switch {
		case !r.moves(f.Base) && !r.moves(f.Exponent):
			s.steady = term.Mul(s.steady, term.Pow(f.Base, f.Exponent))
		case !r.moves(f.Base):
			ok = r.addPower(&s, f)
		case !isWhole || max(times, -times) > maxDegree:
			ok = false
		case r.isWave(f.Base) && times > 0:
			s.waves = append(s.waves, slices.Repeat([]*ast.Node{f.Base}, times)...)
		case f.Base.Op() == ast.OpFactorial:
			ok = r.addFactorial(&s, f.Base.Arg(0), times)
		default:
			ok = r.addPolynomial(&s, f.Base, times)
		}
		if !ok {
			return s, false
		}
	}
	return s, true
}

func (r reader) addPower(s *summand, f algebra.Power) bool {
	next := term.SetCounter(f.Exponent, r.counter, term.Add(r.counter, term.One))
	step, first := r.scope.Tidy(term.Sub(next, f.Exponent)), r.scope.Tidy(r.at(f.Exponent, term.Zero))
	if c, ok := term.Rational(step); ok {
		s.powers = append(s.powers, geometric{f.Base, first, c})
	} else {
		s.steady = term.Mul(s.steady, term.Pow(f.Base, first))
		s.powers = append(s.powers, geometric{term.Pow(f.Base, step), term.Zero, rat(1, 1)})
	}
	return !r.moves(step)
}

// polynomial returns n as a polynomial in j with rational coefficients.
func (r reader) polynomial(n *ast.Node) (polynomial, bool) {
	lo, known := term.Whole(r.lo)
	terms, ok := r.scope.Terms(n)
	var coefficients [maxDegree + 1]*big.Rat
	degree := 0
	for _, t := range terms {
		power := 0
		for _, f := range t.Powers {
			power, _ = term.Whole(f.Exponent)
			if !f.Base.Equal(r.counter) || power < 1 || power > maxDegree {
				return unit, false
			}
		}
		coefficients[power], degree = t.Coefficient.Rat(), max(degree, power)
	}
	return polynomial{degree, func(j *big.Rat) *big.Rat {
		value := new(big.Rat)
		for _, c := range slices.Backward(coefficients[:degree+1]) {
			if value = mul(value, plus(j, rat(lo, 1))); c != nil {
				value.Add(value, c)
			}
		}
		return value
	}}, ok && known
}

// linear returns n as first + step*j.
func (r reader) linear(n *ast.Node) (first, step *big.Rat, ok bool) {
	p, ok := r.polynomial(n)
	first = p.at(rat(0, 1))
	return first, minus(p.at(rat(1, 1)), first), ok && p.degree == 1
}

func (r reader) addPolynomial(s *summand, n *ast.Node, times int) bool {
	if times > 0 {
		p, ok := r.polynomial(n)
		for range times {
			s.weight = s.weight.times(p)
		}
		return ok && s.weight.degree <= maxDegree
	}
	first, step, ok := r.linear(n)
	for ; ok && times < 0; times++ {
		s.scale, s.poles = divide(s.scale, step), append(s.poles, divide(first, step))
	}
	return ok
}

// addFactorial uses (first + step*j)! = first! * step^(step*j) * ((first + 1)/step)_j * ... * ((first + step)/step)_j.
func (r reader) addFactorial(s *summand, n *ast.Node, times int) bool {
	first, step, ok := r.linear(n)
	if !ok || !first.IsInt() || !step.IsInt() || first.Sign() < 0 || step.Sign() < 0 || first.Cmp(rat(maxStart, 1)) > 0 || step.Cmp(rat(4, 1)) > 0 {
		return false
	}
	combine, list := mul, &s.uppers
	if times < 0 {
		combine, list, times = divide, &s.lowers, -times
	}
	for range times {
		s.scale = combine(s.scale, rising(rat(1, 1), int(first.Num().Int64())))
		for i := range int(step.Num().Int64()) {
			s.rate, *list = combine(s.rate, step), append(*list, divide(plus(first, rat(i+1, 1)), step))
		}
	}
	return true
}

// rising returns (a)_count.
func rising(a *big.Rat, count int) *big.Rat {
	product := rat(1, 1)
	for i := range count {
		product.Mul(product, plus(a, rat(i, 1)))
	}
	return product
}

// decay returns the power of j that the terms follow, besides their geometric part, if they follow one.
func (s summand) decay() *big.Rat {
	power := rat(s.weight.degree-len(s.poles), 1)
	for i, upper := range s.uppers {
		power = plus(power, minus(upper, s.lowers[i]))
	}
	return power
}

// partialFractions returns summands with one pole each, if s has several and no factorials.
func (s summand) partialFractions() ([]summand, bool) {
	if len(s.poles) < 2 || len(s.uppers)+len(s.lowers) > 0 {
		return []summand{s}, true
	}
	parts := make([]summand, len(s.poles))
	for i, pole := range s.poles {
		part := s
		part.poles = []*big.Rat{pole}
		if s.weight.degree < len(s.poles) {
			part.weight, part.scale = unit, mul(s.scale, s.weight.at(new(big.Rat).Neg(pole)))
		}
		for j, other := range s.poles {
			if gap := minus(other, pole); j != i && (gap.Sign() == 0 || !gap.IsInt()) {
				return nil, false
			} else if j != i {
				part.scale = divide(part.scale, gap)
			}
		}
		parts[i] = part
	}
	return parts, true
}
