package algebra

import (
	"math"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
)

// An inequality says that p is at least 0, or above it. Here each product of
// atoms counts as an unknown of its own, which loses some facts and invents none.
type inequality struct {
	p      poly
	strict bool
}

func (q inequality) signs() Sign {
	if q.strict {
		return Positive
	}
	return Nonnegative
}

// inequalities states that the sign of p is within s, without the factors whose sign is plain.
func (r *ring) inequalities(p poly, s Sign) []inequality {
	m := r.factor(p)
	kept := mono{c: m.c}
	for _, f := range m.powers {
		switch exp := f.exp.constant(); {
		case f.signs().strict() && !opens(f):
			kept.c = mulRats(kept.c, big.NewRat(int64(f.signs()&Positive>>1)-1, 1))
		case exp != nil && exp.IsInt() && exp.Sign() < 0:
			kept.powers = append(kept.powers, power{f.base, neg(f.exp)})
		default:
			kept.powers = append(kept.powers, f)
		}
	}
	return bounding(r.expand(kept.poly()), s)
}

func bounding(p poly, s Sign) []inequality {
	var all []inequality
	if s.Nonnegative() {
		all = append(all, inequality{p, s.Nonzero()})
	}
	if s.Nonpositive() {
		all = append(all, inequality{neg(p), s.Nonzero()})
	}
	return all
}

func (r *ring) note(facts []inequality) {
	for _, fact := range facts {
		if !slices.ContainsFunc(r.facts, func(f inequality) bool { return f.strict == fact.strict && compare(f.p, fact.p) == 0 }) {
			r.facts = append(r.facts, fact)
		}
	}
}

// linearSign removes from s the signs of p that contradict the facts.
func (r *ring) linearSign(p poly, s Sign) Sign {
	if s.strict() || len(r.facts) == 0 && !p.has(isOp(opGroup)) {
		return s
	}
	for _, each := range []Sign{Negative, Zero, Positive} {
		if s&each != 0 && s != each && !r.feasible(r.inequalities(p, each)...) {
			s &^= each
		}
	}
	return s
}

// feasible reports false only if the inequalities contradict the facts. It
// eliminates one unknown after another, after Fourier and Motzkin.
func (r *ring) feasible(system ...inequality) bool {
	const largest = 100 // inequalities, which may square with each unknown
	system, unknowns := r.withFacts(system)
	for len(unknowns) > 0 {
		next := r.cheapest(system, unknowns)
		unknown := unknowns[next]
		unknowns = slices.Delete(unknowns, next, next+1)
		var rest, above, below []inequality
		for _, row := range system {
			switch c := row.p.coefficient(unknown); {
			case c == nil:
				rest = append(rest, row)
			case c.Sign() > 0:
				above = append(above, inequality{row.p.scale(new(big.Rat).Inv(c)), row.strict})
			default:
				below = append(below, inequality{neg(row.p.scale(new(big.Rat).Inv(c))), row.strict})
			}
		}
		if len(rest)+len(above)*len(below) <= largest {
			for _, a := range above {
				for _, b := range below {
					r.spend(len(a.p) + len(b.p))
					rest = append(rest, inequality{add(a.p, b.p), a.strict || b.strict})
				}
			}
		}
		r.spend(1 + len(system)/4)
		system = rest
	}
	return !slices.ContainsFunc(system, func(row inequality) bool {
		c := row.p.constant()
		return c != nil && (c.Sign() < 0 || c.Sign() == 0 && row.strict)
	})
}

// cheapest returns the place of the unknown whose elimination adds the fewest inequalities.
// In a small system the order does not matter.
func (r *ring) cheapest(system []inequality, unknowns []mono) int {
	const small = 12 // inequalities
	best, least := len(unknowns)-1, math.MaxInt
	if len(system) <= small {
		return best
	}
	r.spend(len(system) * len(unknowns) / 16)
	for i, unknown := range slices.Backward(unknowns) {
		above, below := 0, 0
		for _, row := range system {
			if c := row.p.coefficient(unknown); c != nil && c.Sign() > 0 {
				above++
			} else if c != nil {
				below++
			}
		}
		if added := above*below - above - below; added < least {
			best, least = i, added
		}
	}
	return best
}

func (p poly) coefficient(like mono) *big.Rat {
	if i, found := slices.BinarySearchFunc(p, like, func(m, like mono) int { return compareTerms(like, m) }); found {
		return p[i].c
	}
	return nil
}

// withFacts adds what bears on the unknowns of a system, and lists those.
func (r *ring) withFacts(system []inequality) ([]inequality, []mono) {
	const most = 24 // unknowns
	var unknowns []mono
	unused := slices.Clone(r.facts)
	for i := 0; i < len(system); i++ {
		for _, m := range system[i].p {
			if len(m.powers) == 0 || slices.ContainsFunc(unknowns, func(n mono) bool { return compareTerms(m, n) == 0 }) {
				continue
			}
			if len(unknowns) == most {
				return system, unknowns
			}
			r.spend(1 + len(unused)/4)
			unknowns = append(unknowns, m.unit())
			system = append(system, r.evident(m.unit())...)
			unused = slices.DeleteFunc(unused, func(fact inequality) bool {
				bears := fact.p.coefficient(m) != nil
				if bears {
					system = append(system, fact)
				}
				return bears
			})
		}
	}
	return system, unknowns
}

// evident returns what the form of m says about its size.
func (r *ring) evident(m mono) []inequality {
	p := m.poly()
	facts := append(bounding(p, m.signs()), r.cauchySchwarz(m)...)
	switch a := m.lone(); {
	case a == nil:
	case a.op == ast.OpAbs:
		inner := r.expand(a.arg)
		facts = append(facts, inequality{p: add(p, inner)}, inequality{p: sub(p, inner)})
	case a.op != opE && function.Of(a.op) != nil:
		span, unit := function.Of(a.op).Range, one
		if span.InPi {
			unit = r.pi()
		}
		if !math.IsInf(span.Lo, 0) {
			facts = append(facts, inequality{sub(p, r.mul(float(span.Lo), unit)), span.Open})
		}
		if !math.IsInf(span.Hi, 0) {
			facts = append(facts, inequality{sub(r.mul(float(span.Hi), unit), p), span.Open})
		}
	case a.op == ast.OpFactorial, a.op == opLeaf && a.node.Op() == ast.OpDim:
		facts = append(facts, inequality{p: sub(p, one)})
	}
	return facts
}

// cauchySchwarz bounds sum(u*v), or its square, if the ring has met sum(u^2) and sum(v^2).
func (r *ring) cauchySchwarz(m mono) []inequality {
	if len(m.powers) != 1 || m.powers[0].base.op != ast.OpSum {
		return nil
	}
	f := m.powers[0]
	if len(f.base.arg) != 1 || len(f.base.arg[0].powers) != 2 || f.base.arg[0].c.Cmp(ratOne) != 0 {
		return nil
	}
	var squares [2]*atom
	for i, side := range f.base.arg[0].powers {
		if squares[i] = r.interned[keyOf(ast.OpSum, side.base.to(add(side.exp, side.exp)))]; squares[i] == nil {
			return nil
		}
	}
	both := func(exp poly) poly { return r.times(squares[0].to(exp)[0], squares[1].to(exp)[0]).poly() }
	switch p := m.poly(); {
	case f.exp.is(2):
		return []inequality{{p: sub(both(one), p)}}
	case f.exp.is(1):
		mean := halve(add(squares[0].poly(), squares[1].poly()))
		return []inequality{{p: sub(both(half), p)}, {p: add(both(half), p)}, {p: sub(mean, both(half))}}
	}
	return nil
}
