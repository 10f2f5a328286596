package algebra

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
)

// An inequality says that p is at least 0, or above it. Here each product of
// atoms counts as an unknown of its own, which loses some facts and invents none.
type inequality struct {
	p      poly
	strict bool
}

func (q inequality) signs() Sign {
	if q.strict {
		return positive
	}
	return nonnegative
}

// inequalities states that the sign of p is within s, without the factors whose sign is plain.
func (r *ring) inequalities(p poly, s Sign) []inequality {
	m := r.factor(p)
	kept := mono{c: m.c}
	for _, f := range m.powers {
		switch exp := f.exp.constant(); {
		case f.signs().strict() && !opens(f):
			kept.c = mulRats(kept.c, big.NewRat(int64(f.signs()&positive>>1)-1, 1))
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
	for _, each := range []Sign{negative, zero, positive} {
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
	for _, unknown := range slices.Backward(unknowns) {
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
	facts := bounding(p, m.signs())
	switch a := m.lone(); {
	case a == nil:
	case a.op == ast.OpAbs:
		inner := r.expand(a.arg)
		facts = append(facts, inequality{p: add(p, inner)}, inequality{p: sub(p, inner)})
	case a.op == ast.OpSin || a.op == ast.OpCos || a.op == ast.OpTanh:
		facts = append(facts, inequality{add(one, p), a.op == ast.OpTanh}, inequality{sub(one, p), a.op == ast.OpTanh})
	case a.op == ast.OpCosh, a.op == ast.OpFactorial, a.op == opLeaf && a.node.Op() == ast.OpDim:
		facts = append(facts, inequality{p: sub(p, one)})
	}
	return facts
}
