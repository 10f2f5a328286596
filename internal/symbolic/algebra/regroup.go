package algebra

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
)

// The functions here undo some of the normal form's multiplying out. Their
// results are equal to their arguments, but are for reading signs and for writing.

// regroup finds the squares in p, also across sums over coordinates: sqdist comes back this way.
func (r *ring) regroup(p poly) poly { return r.squares(r.inEachSum(p, r.squares)) }

// inEachSum puts the sums of each length in p under one, and rearranges its body.
func (r *ring) inEachSum(p poly, rearrange func(poly) poly) poly {
	var terms []mono
	for _, length := range p.lengths() {
		var body poly
		body, p = r.underOneSum(p, length)
		for _, m := range rearrange(body) {
			varying, scale := r.separate(m)
			total := length
			if len(varying.powers) > 0 {
				total = r.reduction(ast.OpSum, varying.poly(), length).poly()
			}
			terms = append(terms, r.distribute(scale.poly(), total)...)
		}
	}
	return collect(append(terms, p...))
}

// squares replaces each a^2 + 2*a*b + b^2 in p, or multiple of one, by its factors.
func (r *ring) squares(p poly) poly {
	const largest = 60 // terms, each pair of which is tried
	if len(p) < 3 || len(p) > largest {
		return p
	}
	for i, m := range p {
		r.spend(len(p) / 2)
		for _, n := range p[i+1:] {
			middle, ok := r.crossTerm(m, n)
			if !ok {
				continue
			}
			if c := p.coefficient(middle); c != nil && new(big.Rat).Abs(c).Cmp(middle.c) == 0 {
				square := collect([]mono{m, n, {c, middle.powers}})
				if factors := r.factor(square); len(square) == 3 {
					r.budget.applied |= Square
					return add(factors.poly(), r.squares(sub(p, square)))
				}
			}
		}
	}
	return p
}

// crossTerm returns 2*sqrt(m*n), to be looked for among other terms.
func (r *ring) crossTerm(m, n mono) (mono, bool) {
	if m.c.Sign() != n.c.Sign() {
		return m, false
	}
	middle := mono{c: ratRoot(mulRats(m.c, n.c), 2)}
	if middle.c == nil {
		return m, false
	}
	middle.c = addRats(middle.c, middle.c)
	for _, a := range (poly{m, n}).atoms() {
		if exp := halve(add(m.exponent(a), n.exponent(a))); len(exp) > 0 {
			middle.powers = append(middle.powers, power{a, exp})
		}
	}
	return middle, true
}

// completedSquare writes a quadratic with a numeric first coefficient as c*(t + b)^2 + rest,
// and goes on with the rest. It returns any other p as it is.
func (r *ring) completedSquare(p poly) poly {
	const largest = 12 // terms
	if len(p) < 3 || len(p) > largest || len(p[0].powers) != 1 || !p[0].powers[0].exp.is(2) {
		return p
	}
	t := p[0].powers[0].base
	base := t.poly()
	for _, m := range p[1:] {
		if m.exponent(t).is(1) {
			base = add(base, halve(m.without(t).poly()).scale(new(big.Rat).Inv(p[0].c)))
		}
	}
	rest := sub(p, r.distribute(base, base).scale(p[0].c))
	if len(rest) >= len(p) && rest.has(func(f power) bool { return f.base == t }) {
		return p
	}
	return add(r.mul(base, base).scale(p[0].c), r.completedSquare(rest))
}

// collected takes the power that most terms of p share out of those terms, and so on with the others.
func (r *ring) collected(p poly) poly {
	var best power
	most := 1
	for _, m := range p {
		for _, f := range m.powers {
			r.spend(len(p) / 2)
			sharing, _ := p.split(func(n mono) bool { return compare(n.exponent(f.base), f.exp) == 0 })
			if len(sharing) > most && len(sharing) < len(p) {
				best, most = f, len(sharing)
			}
		}
	}
	if most == 1 {
		return p
	}
	sharing, rest := p.split(func(n mono) bool { return compare(n.exponent(best.base), best.exp) == 0 })
	return add(r.factor(sharing).poly(), r.collected(rest))
}

// hyperbolic writes each factor exp(2*a) + 1 or exp(2*a) - 1 of m by cosh(a) or sinh(a), and their quotient by tanh(a).
func (r *ring) hyperbolic(m mono) mono {
	for _, f := range m.powers {
		p := f.base.arg
		if _, isWhole := f.exp.integer(); !isWhole || f.base.op != opGroup || len(p) != 2 || !p[:1].has(isOp(opE)) {
			continue
		}
		ratio := over(p[0], p[1])
		if len(ratio.powers) != 1 || len(p[1].powers) > 0 || new(big.Rat).Abs(ratio.c).Cmp(ratOne) != 0 {
			continue
		}
		angle, op := halve(ratio.powers[0].exp), ast.OpCosh
		if ratio.c.Sign() < 0 {
			op = ast.OpSinh
		}
		same := r.times(r.apply(op, angle, AnySign).poly()[0], mono{addRats(p[0].c, p[0].c), []power{{r.e, angle}}})
		m = r.times(m.without(f.base), r.wholePower(same, f.exp.constant()))
	}
	for _, f := range m.powers {
		if f.base.op == ast.OpSinh {
			if cosh := r.apply(ast.OpCosh, f.base.arg, Positive); compare(m.exponent(cosh), neg(f.exp)) == 0 {
				m = r.times(m.without(f.base).without(cosh), r.apply(ast.OpTanh, f.base.arg, AnySign).to(f.exp)[0])
			}
		}
	}
	return m
}

// rationalized moves a denominator such as 1 + sqrt(2) up.
func (r *ring) rationalized(m mono) poly {
	for _, f := range m.powers {
		if p := f.base.arg; f.base.op == opGroup && f.base.fixed && f.exp.is(-1) && len(p) == 2 {
			conjugate := sub(p[:1], p[1:])
			if norm := r.distribute(p, conjugate).constant(); norm != nil && norm.Sign() != 0 {
				return r.mul(m.without(f.base).poly(), conjugate.scale(new(big.Rat).Inv(norm)))
			}
		}
	}
	return m.poly()
}

// byPythagoras returns p in terms of the partner of each squared sin, cos, sinh or cosh.
func (r *ring) byPythagoras(p poly) []poly {
	var forms []poly
	for _, a := range p.atoms() {
		law, ok := pythagoras[a.op]
		squared, rest := p.split(func(m mono) bool { return m.exponent(a).is(2) })
		if !ok || len(squared) == 0 || len(forms) == 4 {
			continue
		}
		square := add(whole(law.constant), r.apply(law.partner, a.arg, AnySign).to(whole(2)).scale(big.NewRat(law.scale, 1)))
		for _, m := range squared {
			rest = add(rest, r.distribute(m.without(a).poly(), square))
		}
		forms = append(forms, rest)
	}
	return forms
}

// pythagoras gives the square of each function as constant + scale*partner^2.
var pythagoras = map[ast.Op]struct {
	constant int
	scale    int64
	partner  ast.Op
}{
	ast.OpSin: {1, -1, ast.OpCos}, ast.OpCos: {1, -1, ast.OpSin},
	ast.OpSinh: {-1, 1, ast.OpCosh}, ast.OpCosh: {1, 1, ast.OpSinh},
}
