package algebra

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// maxTerms bounds one multiplying out. A larger power of a sum stays in its brackets.
const maxTerms = 4000

// mul returns p*q. Sums stay in brackets, which keeps their signs and roots in sight.
func (r *ring) mul(p, q poly) poly {
	if c := p.constant(); c != nil {
		return q.scale(c)
	}
	if c := q.constant(); c != nil {
		return p.scale(c)
	}
	return r.times(r.factor(p), r.factor(q)).poly()
}

func (r *ring) div(p, q poly) poly { return r.mul(p, r.pow(q, negated)) }

func (m mono) poly() poly {
	if m.c.Sign() == 0 {
		return nil
	}
	return poly{m}
}

func (r *ring) times(m, n mono) mono {
	r.spend(1 + (len(m.powers)+len(n.powers))/4 + words(m.c)*words(n.c)/8)
	c := mulRats(m.c, n.c)
	if !term.Fits(c) {
		giveUp()
	}
	a, b := m.powers, n.powers
	powers := make([]power, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].base.id < b[0].base.id:
			powers, a = append(powers, a[0]), a[1:]
		case a[0].base.id > b[0].base.id:
			powers, b = append(powers, b[0]), b[1:]
		default:
			if exp := r.addExponents(a[0].exp, b[0].exp); len(exp) > 0 {
				powers = append(powers, power{a[0].base, exp})
			}
			a, b = a[1:], b[1:]
		}
	}
	return r.normal(mono{c, append(append(powers, a...), b...)})
}

func words(c *big.Rat) int {
	if c.IsInt() {
		return len(c.Num().Bits())
	}
	return 2 * (len(c.Num().Bits()) + len(c.Denom().Bits()))
}

func (r *ring) addExponents(p, q poly) poly {
	r.spend((len(p) + len(q)) / 4)
	sum := add(p, q)
	if len(sum) > 1 && sum.has(isOp(opGroup, ast.OpAbs)) {
		return r.reduce(sum)
	}
	return sum
}

// normal applies the laws that tie a power to its coefficient or to another power.
func (r *ring) normal(m mono) mono {
	for _, f := range m.powers {
		var replacement poly
		switch f.base.op {
		case opPrime:
			replacement = r.wholePartOut(f)
		case ast.OpAbs:
			replacement = r.absOut(f)
		case opGroup:
			replacement = evenPartOut(f)
		case opInverse:
			if paired, ok := r.cancelInverse(m, f); ok {
				return paired
			}
		}
		if replacement != nil {
			return r.times(m.without(f.base), replacement[0])
		}
	}
	return m
}

// wholePartOut writes 2^(5/2) as 4*2^(1/2). It returns nil if there is no whole part.
func (r *ring) wholePartOut(f power) poly {
	offset := f.exp.offset()
	if offset.Sign() >= 0 && offset.Num().Cmp(offset.Denom()) < 0 || offset.Sign() == 0 {
		return nil
	}
	k := term.Floor(offset)
	return raised(f.base, sub(f.exp, number(k))).scale(r.ratPower(f.base.node.Rat(), k))
}

// evenPartOut drops the even multiples of a length from the exponent of -1. It returns nil if there are none.
func evenPartOut(f power) poly {
	if !f.base.arg.is(-1) {
		return nil
	}
	even, rest := f.exp.split(func(m mono) bool { return len(m.powers) > 0 && isWhole(halve(m.poly())) })
	if len(even) == 0 {
		return nil
	}
	return raised(f.base, rest)
}

// absOut drops the bars from a power of abs(a), if the exponent or the sign of a allows.
func (r *ring) absOut(f power) poly {
	a := f.base.inner()
	k, isWhole := f.exp.integer()
	switch {
	case a.signs().Nonnegative(), isWhole && k%2 == 0:
		return a.to(f.exp)
	case a.signs().Nonpositive() && isWhole:
		return neg(a.to(f.exp))
	}
	return nil
}

// cancelInverse multiplies a power of div0(1, a) by the power of a beside it. All
// that is left of equal powers is div0(a, a), which is 1 or 0.
func (r *ring) cancelInverse(m mono, f power) (mono, bool) {
	a := f.base.inner()
	up, down := m.exponent(a).constant(), f.exp.constant()
	var pair poly
	switch {
	case a.signs().Nonzero() || up != nil && up.Sign() < 0 || down != nil && down.Sign() < 0:
		pair = raised(a, sub(m.exponent(a), f.exp))
	case up == nil || down == nil || up.Sign() == 0:
		return m, false
	case up.Cmp(down) > 0:
		pair = a.to(sub(number(up), f.exp))
	case up.Cmp(down) < 0:
		pair = f.base.to(sub(f.exp, number(up)))
	case f.exp.is(1):
		return m, false
	default:
		pair = poly{{ratOne, []power{{a, one}, {f.base, one}}}}
	}
	return r.times(m.without(a).without(f.base), pair[0]), true
}

// raised returns a^exp as it stands, or 1.
func raised(a *atom, exp poly) poly {
	if len(exp) == 0 {
		return one
	}
	return a.to(exp)
}

func (r *ring) ratPower(c, k *big.Rat) *big.Rat {
	if c.Cmp(ratOne) == 0 {
		return ratOne
	}
	value, ok := term.Rational(ast.New(ast.OpPow, ast.NewNumber(c), ast.NewNumber(k)))
	if !ok {
		giveUp()
	}
	r.spend(2 + words(value)*words(value)/16)
	return value
}

// distribute returns p*q term by term.
func (r *ring) distribute(p, q poly) poly {
	terms := make([]mono, 0, min(len(p)*len(q), maxTerms))
	for _, m := range p {
		for _, n := range q {
			if r.mode&byAngle != 0 && m.has(isWave) && n.has(isWave) {
				terms = append(terms, r.productToSum(m, n)...)
			} else {
				terms = append(terms, r.times(m, n))
			}
		}
	}
	r.spend(len(terms))
	return collect(terms)
}

// expand multiplies out each sum that has a whole positive exponent.
func (r *ring) expand(p poly) poly {
	if !p.has(opens) {
		return p
	}
	var terms []mono
	for _, m := range p {
		groups, rest := m.split(opens)
		if len(groups.powers) == 0 || r.tooLarge(groups) {
			terms = append(terms, m)
			continue
		}
		product := poly{rest}
		for _, f := range groups.powers {
			for k, _ := f.exp.integer(); k > 0; k-- {
				product = r.distribute(product, f.base.arg)
			}
		}
		terms = append(terms, r.expand(product)...)
	}
	return collect(terms)
}

func opens(f power) bool {
	if f.base.op != opGroup {
		return false
	}
	k, ok := f.exp.integer()
	return ok && k > 0
}

// tooLarge estimates the terms of a product of sums in two ways: by the choices
// from each sum, and by the monomials of that degree in the atoms.
func (r *ring) tooLarge(groups mono) bool {
	choices, degree := 1.0, 0
	var all poly
	for _, f := range groups.powers {
		k, _ := f.exp.integer()
		if k > maxTerms/20 {
			r.budget.cut = true
			return true
		}
		choices *= multisets(len(f.base.arg), k)
		degree += k * f.base.arg.degree()
		all = append(all, f.base.arg...)
	}
	limit := float64(maxTerms)
	if r.mode&forWriting != 0 {
		limit /= 20
	}
	large := choices > limit && multisets(degree+1, len(all.atoms())) > limit
	r.budget.cut = r.budget.cut || large
	return large
}

// multisets counts the ways to choose k of n things with repeats.
func multisets(n, k int) float64 {
	count := 1.0
	for i := 1; i <= k; i++ {
		count *= float64(n+i-1) / float64(i)
	}
	return count
}

// degree counts an exponent that is not whole as 1.
func (p poly) degree() int {
	most := 0
	for _, m := range p {
		degree := 0
		for _, f := range m.powers {
			k, _ := f.exp.integer()
			degree += max(1, k, -k)
		}
		most = max(most, degree)
	}
	return most
}

// together puts p over a common denominator and multiplies the rest out, so that
// the result is empty if p is 0 as a rational function. It divides by nothing.
func (r *ring) together(p poly) poly {
	p = r.expand(p)
	for below := len(r.atoms); ; {
		atoms := p.atoms()
		last := len(atoms) - 1
		for last >= 0 && (atoms[last].id >= below || atoms[last].period() == nil) {
			last--
		}
		if last < 0 {
			return p
		}
		p, below = r.lowestPowers(p, atoms[last]), atoms[last].id
	}
}

// period returns the least power of a that can be written in older atoms, or nil.
func (a *atom) period() *big.Rat {
	switch {
	case a.op == opGroup, a.op == ast.OpAbs && a.inner().signs().oneSided():
		return ratOne
	case a.op == ast.OpAbs:
		return big.NewRat(2, 1)
	}
	return nil
}

// lowestPowers leaves, of the exponents of a that differ by whole periods, only the lowest.
func (r *ring) lowestPowers(p poly, a *atom) poly {
	perPeriod := new(big.Rat).Inv(a.period())
	above := func(exp, low poly) (int, bool) { return sub(exp, low).scale(perPeriod).integer() }
	var lows []poly
	class := func(exp poly) int {
		r.spend(len(lows))
		return slices.IndexFunc(lows, func(low poly) bool { _, ok := above(exp, low); return ok })
	}
	for _, m := range p {
		exp := m.exponent(a)
		if i := class(exp); i < 0 {
			lows = append(lows, exp)
		} else if k, _ := above(exp, lows[i]); k < 0 {
			lows[i] = exp
		}
	}
	var terms []mono
	for _, m := range p {
		exp := m.exponent(a)
		low := lows[class(exp)]
		if compare(exp, low) == 0 {
			terms = append(terms, m)
			continue
		}
		excess := r.expand(r.times(m.without(a), a.to(sub(exp, low))[0]).poly())
		terms = append(terms, r.distribute(excess, raised(a, low))...)
	}
	return r.expand(collect(terms))
}

// reduce returns the form of p that serves as an argument or exponent: multiplied
// out, and in lowest terms as far as factor can tell.
func (r *ring) reduce(p poly) poly {
	if p = r.expand(p); len(p) > 1 && p.has(isOp(opGroup, ast.OpAbs)) {
		return r.expand(r.factor(p).poly())
	}
	return p
}
