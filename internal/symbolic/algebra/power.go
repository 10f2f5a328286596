package algebra

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
)

// pow returns p^exp.
func (r *ring) pow(p, exp poly) poly {
	exp = r.reduce(exp)
	c := exp.constant()
	switch {
	case len(exp) == 0:
		return one
	case exp.is(1):
		return p
	}
	m := r.factor(p)
	switch {
	case m.c.Sign() == 0:
		return r.powerOfZero(exp)
	case c != nil && c.IsInt():
		return r.wholePower(m, c).poly()
	case c != nil || r.signOf(m.poly()).Nonnegative():
		return r.powerOfAbs(m, exp) // a constant fraction is defined for no negative base
	}
	certain, rest := m.split(func(f power) bool { return f.base.signs().Positive() })
	certain.c, rest.c = new(big.Rat).Abs(m.c), big.NewRat(int64(m.c.Sign()), 1)
	base := rest.lone()
	if base == nil || rest.c.Sign() < 0 {
		base = r.group(rest.poly())
	}
	return r.mul(r.powerOfAbs(certain, exp), base.to(exp))
}

func (r *ring) powerOfZero(exp poly) poly {
	s := r.signOf(exp)
	r.absurd = r.absurd || s.Negative()
	if s.Nonzero() {
		return nil
	}
	return r.group(nil).to(exp)
}

func (r *ring) wholePower(m mono, k *big.Rat) mono {
	result := mono{c: r.ratPower(m.c, k)}
	for _, f := range m.powers {
		result.powers = append(result.powers, power{f.base, f.exp.scale(k)})
	}
	return r.normal(result)
}

// powerOfAbs returns abs(m)^exp, factor by factor.
func (r *ring) powerOfAbs(m mono, exp poly) poly {
	result := one
	for _, f := range append(r.primes(m.c), m.powers...) {
		result = r.mul(result, r.raise(r.magnitude(f.base), r.reduce(r.distribute(f.exp, exp))))
	}
	return result
}

// raise returns a^exp for an atom that is never negative.
func (r *ring) raise(a *atom, exp poly) poly {
	switch {
	case a == r.e:
		return r.exp(exp)
	case a.signs().Positive() && exp.has(isOp(ast.OpLog)):
		return r.exp(r.mul(exp, r.log(a.poly())))
	}
	if _, isRoot := add(exp, half).integer(); isRoot && a.fixed {
		if root := r.denested(a); root != nil {
			return r.pow(root, add(exp, exp))
		}
	}
	return r.normal(raised(a, exp)[0]).poly()
}

// denested returns the root of a constant such as 3 + 2*sqrt(2) without a root of a sum, or nil.
// With q^2 = 1 - (b/a)^2, the root of a + b is sqrt(a)*(sqrt(1 + q) + sqrt(1 - q))/sqrt(2), and likewise for a - b.
func (r *ring) denested(sum *atom) poly {
	p := sum.arg
	if sum.op == ast.OpAbs && sum.inner().op == opGroup && sum.inner().signs().Negative() {
		p = neg(sum.inner().arg)
	} else if sum.op != opGroup {
		return nil
	}
	for i := 0; i < 2 && len(p) == 2; i++ {
		a, b := p[i].poly(), p[1-i].poly()
		gap := sub(one, r.pow(r.div(b, a), whole(2))).constant()
		if gap == nil || ratRoot(gap, 2) == nil || !a.signs().Positive() || !b.signs().strict() {
			continue
		}
		q := number(ratRoot(gap, 2))
		minor := r.pow(sub(one, q), half)
		if b.signs().Negative() {
			minor = neg(minor)
		}
		return r.mul(r.pow(halve(a), half), add(r.pow(add(one, q), half), minor))
	}
	return nil
}

// magnitude returns the atom for abs(a).
func (r *ring) magnitude(a *atom) *atom {
	if r.settle(a).Nonnegative() {
		return a
	}
	return r.apply(ast.OpAbs, a.poly(), Nonnegative)
}

func (r *ring) abs(p poly) poly {
	m := r.factor(p)
	if s := r.signOf(m.poly()); s.Nonnegative() {
		return p
	} else if s.Nonpositive() {
		return neg(p)
	}
	return r.powerOfAbs(m.unit(), one).scale(new(big.Rat).Abs(m.c))
}

// primes returns abs(c) as powers of small primes, and of whatever they leave.
func (r *ring) primes(c *big.Rat) []power {
	var powers []power
	keep := func(prime *big.Int, times int) {
		if times != 0 {
			node := ast.NewNumber(new(big.Rat).SetInt(prime))
			powers = append(powers, power{r.intern("#"+prime.Text(16), &atom{op: opPrime, node: node, sign: Positive, fixed: true}), whole(times)})
		}
	}
	for i, part := range []*big.Int{c.Num(), c.Denom()} {
		const largestPrime = 1000
		n, direction := new(big.Int).Abs(part), 1-2*i
		for d := int64(2); d < largestPrime && n.BitLen() > 1; d++ {
			prime, times := big.NewInt(d), 0
			for ; new(big.Int).Rem(n, prime).Sign() == 0; times++ {
				r.spend(1 + len(n.Bits())/16)
				n.Quo(n, prime)
			}
			keep(prime, direction*times)
		}
		if n.BitLen() > 1 {
			for root := intRoot(n, 2); root != nil; root = intRoot(n, 2) {
				n, direction = root, 2*direction
			}
			keep(n, direction)
		}
	}
	return powers
}

// exp turns each term c*log(a) of p into the factor a^c.
func (r *ring) exp(p poly) poly {
	result := one
	var rest poly
	for _, m := range r.expand(p) {
		logs, cofactor := m.split(isOp(ast.OpLog))
		if log := logs.lone(); log != nil {
			result = r.mul(result, r.powerOfAbs(r.factor(log.arg), cofactor.poly()))
		} else {
			rest = append(rest, m)
		}
	}
	return r.mul(result, raised(r.e, r.reduce(rest)))
}

// log splits a product, whose factors are not 0 as it is positive.
func (r *ring) log(p poly) poly {
	m := r.factor(p)
	if m.c.Sign() == 0 {
		r.absurd = true
		return nil
	}
	var sum poly
	for _, f := range append(r.primes(m.c), m.powers...) {
		switch {
		case f.base == r.e:
			sum = add(sum, f.exp)
		case f.exp.constant() == nil && !r.settle(f.base).Nonzero(): // 0^0 has a logarithm, and 0 has none
			sum = add(sum, r.apply(ast.OpLog, r.group(r.abs(f.base.to(f.exp))).poly(), AnySign).poly())
		default:
			sum = add(sum, r.mul(f.exp, r.apply(ast.OpLog, r.magnitude(f.base).poly(), AnySign).poly()))
		}
	}
	return sum
}

// inverse returns div0(1, p), factor by factor.
func (r *ring) inverse(p poly) poly {
	m := r.factor(p)
	if m.c.Sign() == 0 {
		return nil
	}
	result := number(new(big.Rat).Inv(m.c))
	for _, f := range m.powers {
		var factor poly
		switch s := r.signOf(f.exp); {
		case r.settle(f.base).Nonzero() || s.Nonpositive():
			factor = f.base.to(neg(f.exp))
		case !s.Positive():
			factor = r.apply(opInverse, r.group(f.base.to(f.exp)).poly(), AnySign).poly()
		case f.base.op == opInverse:
			factor = f.base.inner().to(f.exp)
		default:
			factor = r.apply(opInverse, f.base.poly(), AnySign).to(f.exp)
		}
		result = r.times(result[0], factor[0]).poly()
	}
	return result
}

// extreme returns max(p, q), or min(p, q) for the direction -1.
func (r *ring) extreme(p, q poly, direction int) poly {
	return halve(add(add(p, q), r.mul(whole(direction), r.abs(sub(p, q)))))
}

func (r *ring) factorial(p poly) poly {
	p = r.reduce(p)
	k, isWhole := p.integer()
	if isWhole && k >= 0 && k < 5000 {
		r.spend(k)
		return number(new(big.Rat).SetInt(new(big.Int).MulRange(1, int64(k))))
	}
	if shift, ok := number(p.offset()).integer(); ok && shift > 0 && shift < 20 && p.constant() == nil && r.signOf(sub(p, one)).Nonnegative() {
		return r.mul(p, r.factorial(sub(p, one)))
	}
	return r.apply(ast.OpFactorial, p, Positive).poly()
}
