package algebra

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
)

// A tactic tries to show that p is 0, by asking the same of something simpler.
type tactic struct {
	name string
	try  func(r *ring, p poly, depth int) bool
}

var tactics []tactic

func init() {
	tactics = []tactic{
		{"use the conditions under which both sides are defined", (*ring).byFacts},
		{"compare squares or logarithms", (*ring).byProxy},
		{"take the sine of the difference, which is less than pi", (*ring).bySine},
		{"compare the sums term by term", (*ring).byElements},
		{"compare the products factor by factor", (*ring).byFactors},
		{"take each case of abs, min, max and div0", (*ring).byCases},
		{"compare the arguments of equal functions", (*ring).byCongruence},
	}
}

const maxDepth = 10

// vanishes proves that p is 0. It names the tactic that it began with, if it needed one.
func (r *ring) vanishes(p poly, depth int) (how string, proved bool) {
	if p = r.together(p); len(p) == 0 || r.absurd {
		return "", true
	}
	if depth == maxDepth || r.factor(p).signs().Nonzero() && depth == 0 {
		return "", false
	}
	for _, t := range tactics {
		if t.try(r, p, depth+1) {
			return t.name, true
		}
	}
	return "", false
}

func (r *ring) isZero(p poly, depth int) bool {
	_, proved := r.vanishes(p, depth)
	return proved
}

// anyFactor reports whether a sum that divides p passes the test.
func (r *ring) anyFactor(p poly, test func(*atom) bool) bool {
	return r.factor(p).has(func(f power) bool { return f.exp.signs().Positive() && !f.base.signs().Nonzero() && test(f.base) })
}

func (r *ring) byFacts(p poly, _ int) bool { return r.signOf(p).Zero() || r.absurd }

func (r *ring) byProxy(p poly, depth int) bool {
	return r.anyFactor(p, func(a *atom) bool {
		proxy, ok := r.proxy(a)
		return ok && r.isZero(proxy, depth)
	})
}

// bySine shows that a constant sum of inverse circular functions is 0.
func (r *ring) bySine(p poly, depth int) bool {
	if p.has(moves) || !slices.ContainsFunc(p, isArc) {
		return false
	}
	return r.signOf(sub(r.pi(), p)).Positive() && r.signOf(add(r.pi(), p)).Positive() && r.isZero(r.sin(p), depth)
}

// byElements shows that a sum over coordinates has only terms that are 0.
func (r *ring) byElements(p poly, depth int) bool {
	return !r.local && r.anyFactor(p, func(a *atom) bool {
		sum := r.expand(a.poly())
		return !a.varies && slices.ContainsFunc(sum.lengths(), func(length poly) bool {
			body, rest := r.underOneSum(sum, length)
			return len(body) > 0 && r.isZero(add(r.mul(body, length), rest), depth)
		})
	})
}

// byFactors shows that two products over coordinates cancel, as their factors are equal.
func (r *ring) byFactors(p poly, depth int) bool {
	products := slices.DeleteFunc(p.atoms(), func(a *atom) bool { return a.op != ast.OpProd })
	if len(p) != 2 || len(products) == 0 || r.local || p.has(varies) {
		return false
	}
	length := products[0].length
	var bodies, scales [2]poly
	for i, m := range p {
		bodies[i], scales[i] = one, number(m.c)
		for _, f := range m.powers {
			k, _ := f.exp.integer()
			switch {
			case f.base.op == ast.OpProd && k > 0 && compare(f.base.length, length) == 0:
				bodies[i] = r.mul(bodies[i], r.pow(f.base.arg, f.exp))
			case f.base.op == opPrime && r.div(f.exp, length).constant() != nil:
				bodies[i] = r.mul(bodies[i], r.pow(f.base.poly(), r.div(f.exp, length)))
			default:
				scales[i] = r.mul(scales[i], f.base.to(f.exp))
			}
		}
	}
	return r.isZero(add(scales[0], scales[1]), depth) && r.isZero(sub(bodies[0], bodies[1]), depth)
}

// byCases splits on the innermost value whose sign decides an abs or a div0.
func (r *ring) byCases(p poly, depth int) bool {
	atoms := r.nested(p)
	undecided := func(a *atom) bool {
		return a.op == ast.OpAbs && !r.settle(a.inner()).oneSided() ||
			a.op == opInverse && !r.settle(a).Nonzero() && !a.signs().Zero()
	}
	i := slices.IndexFunc(atoms, func(a *atom) bool { return !a.varies && undecided(a) })
	if i < 0 {
		if i = slices.IndexFunc(atoms, undecided); i < 0 {
			return false
		}
	}
	cases := []Sign{Negative, Nonnegative}
	if atoms[i].op == opInverse {
		cases = []Sign{Nonzero, Zero}
	}
	return !slices.ContainsFunc(cases, func(s Sign) bool {
		return !r.suppose(atoms[i].inner(), s, func() bool { return r.isZero(r.rebuild(p), depth) })
	})
}

// nested returns the atoms of p at any depth, oldest first, but not those that a sum or product runs over.
func (r *ring) nested(p poly) []*atom {
	var atoms []*atom
	seen := map[*atom]bool{}
	var visit func(p poly, reduced bool)
	visit = func(p poly, reduced bool) {
		for _, m := range p {
			for _, f := range m.powers {
				visit(f.exp, reduced)
				a := f.base
				if r.spend(1); reduced && a.varies {
					visit(a.arg, true)
				} else if !seen[a] {
					seen[a], atoms = true, append(atoms, a)
					if !a.reduces() || !r.local {
						visit(a.arg, a.reduces())
					}
				}
			}
		}
	}
	visit(p, false)
	slices.SortFunc(atoms, func(a, b *atom) int { return a.id - b.id })
	return atoms
}

// byCongruence finds two atoms that apply one function to equal arguments, and merges them.
func (r *ring) byCongruence(p poly, depth int) bool {
	const most = 12 // atoms, each pair of which costs a proof
	atoms := slices.DeleteFunc(r.nested(p), func(a *atom) bool { return len(a.arg) == 0 || a.varies || r.aliases[a] != nil })
	if len(atoms) > most || depth > 2 || r.local {
		return false
	}
	for i, a := range atoms {
		for _, b := range atoms[:i] {
			if a.op == b.op && compare(a.length, b.length) == 0 && r.isZero(sub(a.arg, b.arg), depth+2) {
				r.aliases[a] = b.poly()
				r.forget()
				return r.isZero(r.rebuild(p), depth-1)
			}
		}
	}
	return false
}

// rebuild works p out again with all that is known now.
func (r *ring) rebuild(p poly) poly {
	done := map[*atom]poly{}
	var again func(p poly) poly
	again = func(p poly) poly {
		var terms []mono
		for _, m := range p {
			product := number(m.c)
			for _, f := range m.powers {
				base, known := done[f.base]
				if !known {
					base = r.rebuildAtom(f.base, again)
					done[f.base] = base
				}
				product = r.mul(product, r.pow(base, again(f.exp)))
			}
			terms = append(terms, product...)
		}
		return collect(terms)
	}
	return again(p)
}

func (r *ring) rebuildAtom(a *atom, again func(poly) poly) poly {
	switch {
	case a.signs().Zero():
		return nil
	case r.aliases[a] != nil:
		return again(r.aliases[a])
	case a.op == opLeaf, a.op == opE, a.op == opPrime, a.reduces() && r.local:
		return a.poly()
	case a.op == opGroup:
		m := r.factor(again(a.arg))
		r.mark(m, a.sign)
		return m.poly()
	case a.op == opInverse:
		return r.inverse(again(a.arg))
	case a.op == ast.OpSum:
		return r.sum(run{again(a.arg), a.length})
	case a.op == ast.OpProd:
		return r.prod(run{again(a.arg), a.length})
	}
	return r.unary(a.op, again(a.arg))
}
