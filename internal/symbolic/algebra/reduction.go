package algebra

import "github.com/kexpr/kexpr/ast"

// A run is a stretch of a vector whose elements all have one formula. The atoms
// in it that vary are vectors of just that length.
type run struct{ element, length poly }

func (r *ring) reduction(op ast.Op, body, length poly) *atom {
	a := r.intern(keyOf(op, body), &atom{op: op, arg: body, length: length, sign: AnySign})
	if s := body.signs(); !r.local {
		if op == ast.OpSum {
			a.sign &= s | s.plus(s)
		} else {
			a.sign &= s | s.Times(s) | s.Times(s).Times(s)
		}
	}
	return a
}

// sum is linear: it leaves only sums of products of what varies.
func (r *ring) sum(v run) poly {
	if !v.element.has(varies) {
		return r.mul(v.element, v.length)
	}
	var terms []mono
	for _, m := range r.expand(v.element) {
		terms = append(terms, r.sumOfTerm(m, v.length)...)
	}
	total := collect(terms)
	if s := r.signOf(v.element); len(total) > 1 && s.oneSided() {
		r.assume(total, s)
		return r.factor(total).poly()
	}
	return total
}

func (r *ring) sumOfTerm(m mono, length poly) poly {
	body, scale := r.separate(m)
	switch a := body.lone(); {
	case len(body.powers) == 0:
		return r.distribute(scale.poly(), length)
	case a != nil && a.op == ast.OpLog:
		return r.distribute(scale.poly(), r.log(r.prod(run{a.arg, length})))
	}
	return r.times(scale, r.reduction(ast.OpSum, body.poly(), length).poly()[0]).poly()
}

// separate returns the part of m that varies, and the rest.
func (r *ring) separate(m mono) (body, scale mono) {
	body.c, scale.c = ratOne, m.c
	for _, f := range m.powers {
		varying, steady := f.exp.split(func(m mono) bool { return m.has(varies) })
		if f.base.varies || len(varying) > 0 && !f.base.signs().Positive() {
			varying, steady = f.exp, nil
		}
		if len(varying) > 0 {
			body.powers = append(body.powers, power{f.base, varying})
		}
		if len(steady) > 0 {
			scale.powers = append(scale.powers, power{f.base, steady})
		}
	}
	return body, scale
}

// prod goes factor by factor.
func (r *ring) prod(v run) poly {
	if !v.element.has(varies) {
		return r.pow(v.element, v.length)
	}
	m := r.factor(v.element)
	result := r.pow(number(m.c), v.length)
	for _, f := range m.powers {
		result = r.mul(result, r.prodOfPower(f, v.length))
	}
	return result
}

func (r *ring) prodOfPower(f power, length poly) poly {
	a := f.base
	switch {
	case !varies(f):
		return r.pow(a.to(f.exp), length)
	case !a.varies && a.signs().Positive():
		return r.pow(a.poly(), r.sum(run{f.exp, length}))
	case f.exp.has(varies):
		return r.reduction(ast.OpProd, r.group(a.to(f.exp)).poly(), length).poly()
	case a.op == ast.OpAbs:
		return r.pow(r.abs(r.prod(run{a.arg, length})), f.exp)
	case a.op == opInverse:
		return r.pow(r.inverse(r.prod(run{a.arg, length})), f.exp)
	}
	return r.reduction(ast.OpProd, a.poly(), length).to(f.exp)
}

// underOneSum writes the terms of p that have one sum over vectors of the given
// length as the body of a single sum. It returns the other terms too.
func (r *ring) underOneSum(p, length poly) (body, rest poly) {
	var terms []mono
	for _, m := range p {
		sums, scale := m.split(func(f power) bool { return f.base.op == ast.OpSum && compare(f.base.length, length) == 0 })
		if a := sums.lone(); a != nil && !m.has(varies) {
			terms = append(terms, r.distribute(scale.poly(), a.arg)...)
		} else {
			rest = append(rest, m)
		}
	}
	return collect(terms), rest
}

// lengths returns the distinct lengths of the sums in p.
func (p poly) lengths() []poly {
	var lengths []poly
	seen := map[string]bool{}
	for _, a := range p.atoms() {
		if key := a.length.key(); a.op == ast.OpSum && !seen[key] {
			seen[key], lengths = true, append(lengths, a.length)
		}
	}
	return lengths
}
