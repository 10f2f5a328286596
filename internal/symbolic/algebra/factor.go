package algebra

import (
	"math/big"
	"slices"
)

// A typedSum is a sum as it first came: scale times a group, with scale positive.
type typedSum struct {
	sum   poly
	scale mono
}

// factor returns p as one term, whose sums are in brackets. Equal sums get the same atom.
func (r *ring) factor(p poly) mono {
	switch {
	case len(p) == 0:
		return mono{c: new(big.Rat)}
	case len(p) == 1 && !r.bareWave(p[0]):
		return p[0]
	}
	r.spend(len(p))
	key := p.key()
	m, known := r.factored[key]
	if !known {
		m = r.factorExpanded(r.together(p))
		r.factored[key] = m
		r.mark(m, p.signs())
		rememberShape(m, p)
	}
	return m
}

func rememberShape(m mono, p poly) {
	group, scale := m.split(func(f power) bool { return f.base.op == opGroup && f.exp.is(1) })
	if a := group.lone(); a != nil && a.typed == nil && !scale.has(func(f power) bool { return !f.base.signs().Positive() || f.base.id > a.id }) {
		if scale.c.Sign() < 0 {
			p, scale = neg(p), neg(poly{scale})[0]
		}
		if !p.has(func(f power) bool { return f.base.id >= a.id }) {
			a.typed = &typedSum{p, scale}
		}
	}
}

// bareWave reports whether m has a sine or cosine that must go in brackets, for
// a product of two is only turned into a sum when brackets are multiplied out.
func (r *ring) bareWave(m mono) bool { return r.mode&byAngle != 0 && m.has(isWave) }

func (r *ring) factorExpanded(p poly) mono {
	if len(p) == 0 || len(p) == 1 && !r.bareWave(p[0]) {
		return r.factor(p)
	}
	content, rest := r.content(p)
	if len(content.powers) > 0 && rest.has(opens) {
		rest = r.expand(rest)
	}
	if rest.constant() != nil {
		return r.times(content, r.factor(rest))
	}
	return r.times(content, r.factorPrimitive(rest))
}

// factorPrimitive finds the factors that matter for cancelling and for roots: sums
// seen before, whole powers, and factors that lack one of the atoms.
func (r *ring) factorPrimitive(p poly) mono {
	const largest = 300 // terms; beyond, the search costs more than it gives
	if len(p) > 1 && len(p) <= largest {
		for _, k := range []int{2, 3, 5, 7} {
			if root := r.root(p, k); root != nil {
				return r.wholePower(r.factorExpanded(root), big.NewRat(int64(k), 1))
			}
		}
		for _, divisor := range r.divisors(p) {
			if quotient := r.quotient(p, divisor); quotient != nil {
				return r.times(r.factorExpanded(divisor), r.factorExpanded(quotient))
			}
		}
	}
	return r.group(p).poly()[0]
}

func (r *ring) group(p poly) *atom { return r.apply(opGroup, p, p.signs()) }

// divisors returns sums that may divide p, each in fewer atoms or of a lower degree.
func (r *ring) divisors(p poly) []poly {
	var divisors []poly
	atoms, degree := p.atoms(), p.degree()
	if degree < 2 && !p.has(isOp(opE)) {
		return nil
	}
	if linear := quadraticFactor(p); linear != nil {
		divisors = append(divisors, linear)
	}
	r.spend(len(r.atoms) / 8)
	for _, a := range r.atoms {
		if a.op == opGroup && len(a.arg) > 1 && a.arg.has(moves) && a.arg.degree() <= degree &&
			!a.arg.has(func(f power) bool { return !slices.Contains(atoms, f.base) }) {
			divisors = append(divisors, a.arg)
		}
	}
	if i := slices.IndexFunc(atoms, func(a *atom) bool { return !a.fixed }); i >= 0 {
		var coefficient []mono
		for _, m := range p {
			if compare(m.exponent(atoms[i]), p[0].exponent(atoms[i])) == 0 {
				coefficient = append(coefficient, m.without(atoms[i]))
			}
		}
		if len(coefficient) > 1 && 2*len(coefficient) <= len(p) {
			_, primitive := r.content(collect(coefficient))
			divisors = append(divisors, primitive)
		}
	}
	return divisors
}

// quadraticFactor returns a factor of a*u^2 + b*u*v + c*v^2, if it has rational roots, and otherwise nil.
func quadraticFactor(p poly) poly {
	first, last := p[0], p[len(p)-1]
	odd := func(f power) bool { k, isWhole := f.exp.integer(); return !isWhole || k%2 != 0 }
	if len(p) > 3 || first.has(odd) || last.has(odd) {
		return nil
	}
	b := new(big.Rat)
	if len(p) == 3 {
		b = p[1].c
	}
	root := ratRoot(addRats(mulRats(b, b), mulRats(big.NewRat(-4, 1), mulRats(first.c, last.c))), 2)
	u, _ := monoRoot(first.unit(), 2)
	v, _ := monoRoot(last.unit(), 2)
	if root == nil {
		return nil
	}
	return add(u.poly().scale(addRats(first.c, first.c)), v.poly().scale(addRats(b, root)))
}

// content returns what the terms of p have in common, and what is left. That has
// whole coefficients without a common divisor, the first of them positive.
func (r *ring) content(p poly) (mono, poly) {
	common := mono{c: ratOne}
	for _, a := range p.atoms() {
		if exp := r.commonExponent(p, a); len(exp) > 0 {
			common.powers = append(common.powers, power{a, exp})
		}
	}
	rest := p
	if len(common.powers) > 0 {
		terms := make([]mono, len(p))
		for i, m := range p {
			terms[i] = r.normal(over(m, common))
		}
		if rest = collect(terms); len(rest) == 0 {
			return common, nil
		}
	}
	top, bottom := new(big.Int), big.NewInt(1)
	for _, m := range rest {
		r.spend(1 + words(m.c)*words(m.c)/16)
		top.GCD(nil, nil, top, m.c.Num())
		bottom.Mul(bottom, new(big.Int).Quo(m.c.Denom(), new(big.Int).GCD(nil, nil, bottom, m.c.Denom())))
	}
	if rest[0].c.Sign() < 0 {
		top.Neg(top)
	}
	common.c = new(big.Rat).SetFrac(top, bottom)
	return common, rest.scale(new(big.Rat).Inv(common.c))
}

// commonExponent returns the power of a that can be taken out of p and leave it defined.
func (r *ring) commonExponent(p poly, a *atom) poly {
	r.spend(len(p) / 4)
	if r.bareWave(a.poly()[0]) {
		return nil
	}
	if a.op == opPrime { // its exponents wrap around, so none is least
		plain := func(m mono) mono { _, rest := m.split(isOp(opPrime)); return rest }
		return slices.MaxFunc(p, func(m, n mono) int { return compareTerms(plain(m), plain(n)) }).exponent(a)
	}
	least := p[0].exponent(a)
	for _, m := range p[1:] {
		exp := m.exponent(a)
		if !a.signs().Positive() && (exp.constant() == nil || least.constant() == nil) && sub(exp, least).constant() == nil {
			return nil
		}
		if compare(exp, least) < 0 {
			least = exp
		}
	}
	return least
}

// over subtracts the exponents of n from those of m. The result may be undefined where m and n are not.
func over(m, n mono) mono {
	result := mono{c: m.c}
	if n.c != ratOne {
		result.c = new(big.Rat).Quo(m.c, n.c)
	}
	for _, a := range (poly{m, n}).atoms() {
		if exp := sub(m.exponent(a), n.exponent(a)); len(exp) > 0 {
			result.powers = append(result.powers, power{a, exp})
		}
	}
	return result
}

// harmless reports whether m is defined wherever its atoms are.
func harmless(m mono) bool {
	return !m.has(func(f power) bool {
		s, exp := f.base.signs(), f.exp.constant()
		return !s.Positive() && (exp == nil || exp.Sign() < 0 || !exp.IsInt() && !s.Nonnegative())
	})
}

// polynomial reports whether m can be a term of a factor of a sum without content.
func polynomial(m mono) bool {
	return harmless(m) && !m.has(func(f power) bool { return f.base.op != opPrime && f.exp[0].c.Sign() < 0 })
}

// quotient returns p/divisor if that is a sum of several terms, and otherwise nil.
func (r *ring) quotient(p, divisor poly) poly {
	r.spend(2)
	if len(divisor) < 2 || !polynomial(over(p[len(p)-1], divisor[len(divisor)-1])) {
		return nil
	}
	var quotient poly
	for steps := 2*len(p) + 8; len(p) > 0; steps-- {
		m := over(p[0], divisor[0])
		if steps == 0 || !polynomial(m) || r.bareWave(m) {
			return nil
		}
		next := r.normal(m).poly()
		quotient, p = add(quotient, next), sub(p, r.distribute(next, divisor))
	}
	if len(quotient) < 2 || !quotient.has(moves) {
		return nil
	}
	return quotient
}

// root returns the sum whose k-th power is p, or nil. It finds a term at a time, as by hand.
func (r *ring) root(p poly, k int) poly {
	if len(p) <= k || !p.has(moves) || r.mode&byAngle != 0 && p.has(isWave) {
		return nil
	}
	first, ok := monoRoot(p[0], k)
	if _, lastOK := monoRoot(p[len(p)-1].unit(), k); !ok || !lastOK {
		return nil
	}
	slope := r.wholePower(first, big.NewRat(int64(k-1), 1)).poly().scale(big.NewRat(int64(k), 1))[0]
	for root := first.poly(); len(root) <= len(p)/2+1; {
		product := root
		for range k - 1 {
			product = r.distribute(product, root)
		}
		rest := sub(p, product)
		if len(rest) == 0 {
			return root
		}
		next := over(rest[0], slope)
		if !polynomial(next) || compareTerms(next, root[len(root)-1]) >= 0 {
			break
		}
		root = add(root, r.normal(next).poly())
	}
	return nil
}

func monoRoot(m mono, k int) (mono, bool) {
	root := mono{c: ratRoot(m.c, k)}
	for _, f := range m.powers {
		exp := f.exp.scale(big.NewRat(1, int64(k)))
		if c := exp.constant(); c != nil && !c.IsInt() && (k > 2 || f.base.op == opPrime) {
			return root, false
		}
		root.powers = append(root.powers, power{f.base, exp})
	}
	return root, root.c != nil && harmless(root)
}

// ratRoot returns the positive k-th root of c if it is rational, and otherwise nil.
func ratRoot(c *big.Rat, k int) *big.Rat {
	if c.Sign() <= 0 {
		return nil
	}
	top, bottom := intRoot(c.Num(), k), intRoot(c.Denom(), k)
	if top == nil || bottom == nil {
		return nil
	}
	return new(big.Rat).SetFrac(top, bottom)
}

func intRoot(n *big.Int, k int) *big.Int {
	if n.BitLen() > 512 {
		return nil
	}
	root, exp := new(big.Int), big.NewInt(int64(k))
	for bit := n.BitLen() / k; bit >= 0; bit-- {
		if new(big.Int).Exp(root.SetBit(root, bit, 1), exp, nil).Cmp(n) > 0 {
			root.SetBit(root, bit, 0)
		}
	}
	if new(big.Int).Exp(root, exp, nil).Cmp(n) != 0 {
		return nil
	}
	return root
}
