package algebra

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Tidy returns n as a person would write it. The result is defined wherever n is, and no longer.
func (s *Scope) Tidy(n *ast.Node) *ast.Node {
	shapes := s.shapes(n)
	if shapes == nil {
		return n
	}
	for _, m := range modes(shapes, n) {
		if length, _ := shapes.Dim(); m&byCoordinate != 0 && length > 8 {
			break
		}
		s.in(shapes, m|forWriting, []*ast.Node{n}, func(r *ring) bool {
			if tidied := s.tidyIn(r, n); !r.absurd && Cost(tidied) < Cost(n) {
				n = tidied
			}
			return true
		})
	}
	return n
}

// tidyIn goes from the leaves up, and at each node keeps the shorter of its own
// shape and its normal form.
func (s *Scope) tidyIn(r *ring, n *ast.Node) *ast.Node {
	w := newWriter(r)
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		best := n
		switch {
		case n.Op() == ast.OpNormalize && r.mode == forWriting:
			inner := Scope{program: s.program, dim: s.dim, budget: s.budget}
			best = n.Map(inner.Tidy)
			r.budget.try(func() { w.remember(n.Arg(0), best.Arg(0)) })
		case !opaque(n):
			best = n.Map(recur)
		}
		if len(n.Args()) > 0 {
			r.budget.try(func() {
				best = w.shortest(n, best, Neat(best), w.node(n)).At(n.Pos())
				w.remember(n, best)
			})
		}
		return best
	})
}

// node writes the normal form of n, or returns nil for a vector that has no one formula.
func (w *writer) node(n *ast.Node) *ast.Node {
	runs := w.read(n).runs
	if len(runs) > 1 {
		return nil
	}
	if written := w.write(runs[0].element); written.IsVector() == n.IsVector() {
		return written
	}
	return nil
}

// remember lets later formulas use the best way found to write n.
func (w *writer) remember(n, best *ast.Node) {
	runs := w.read(n).runs
	if p := runs[0].element; len(runs) == 1 && p.has(varies) == n.IsVector() && !(n.IsVector() && opaque(n)) {
		for _, form := range []poly{p, w.expand(p), w.factor(p).poly()} {
			if form.has(varies) == n.IsVector() {
				w.typed[form.key()] = w.shortest(w.typed[form.key()], best)
				delete(w.written, form.key())
			}
		}
	}
}

// Rewrite puts the normal form, written out, in place of the outermost parts of n that pass the test.
func (s *Scope) Rewrite(n *ast.Node, test func(*ast.Node) bool) *ast.Node {
	shapes, result := s.shapes(n), n
	if shapes == nil {
		return n
	}
	s.in(shapes, forWriting, []*ast.Node{n}, func(r *ring) bool {
		w := newWriter(r)
		rewritten := term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
			if test(n) {
				if written := w.node(n); written != nil {
					return written
				}
			}
			if opaque(n) {
				return n
			}
			if mapped := n.Map(recur); !mapped.Equal(n) {
				return Neat(mapped)
			}
			return n
		})
		if !r.absurd {
			result = rewritten
		}
		return true
	})
	return result
}

// A Term is a rational times powers.
type Term struct {
	Coefficient *ast.Node
	Powers      []Power
}

// A Power is one factor of a term. The base of an exponential is exp(1).
type Power struct{ Base, Exponent *ast.Node }

// Node returns the product as a tree.
func (t Term) Node() *ast.Node {
	n := t.Coefficient
	for _, p := range t.Powers {
		n = term.Mul(n, term.Pow(p.Base, p.Exponent))
	}
	return n
}

// Terms returns the normal form of the scalar n, multiplied out. Each power is
// defined wherever n is. It reports false when that is over the budget.
func (s *Scope) Terms(n *ast.Node) ([]Term, bool) {
	return s.terms(n, (*ring).expand)
}

// Factors returns the scalar n as one term, whose bases may be sums.
func (s *Scope) Factors(n *ast.Node) (Term, bool) {
	terms, ok := s.terms(n, func(r *ring, p poly) poly { return r.factor(r.expand(p)).poly() })
	if len(terms) == 0 {
		return Term{Coefficient: term.Zero}, ok
	}
	return terms[0], ok
}

func (s *Scope) terms(n *ast.Node, arrange func(*ring, poly) poly) (terms []Term, ok bool) {
	shapes := s.shapes(n)
	ok = shapes != nil && s.in(shapes, 0, []*ast.Node{n}, func(r *ring) bool {
		w, v := newWriter(r), r.read(n)
		for _, m := range arrange(r, v.runs[0].element) {
			t := Term{Coefficient: ast.NewNumber(m.c)}
			for _, f := range m.powers {
				base := w.plainAtom(r.e)
				if f.base != r.e {
					base = w.atom(f.base)
				}
				t.Powers = append(t.Powers, Power{base, w.write(f.exp)})
			}
			terms = append(terms, t)
		}
		return len(v.runs) == 1 && !r.absurd
	})
	return terms, ok
}

// Free returns n written without the points, if its normal form has none, and otherwise nil.
// A vector may come back as the scalar that all of its elements are.
func (s *Scope) Free(n *ast.Node) (free *ast.Node) {
	nodes := []*ast.Node{n}
	if shapes := s.shapes(n); shapes != nil {
		for _, m := range modes(shapes, n) {
			if s.in(shapes, m, nodes, func(r *ring) bool {
				runs := r.read(n).runs
				if p := r.factor(r.expand(runs[0].element)).poly(); len(runs) == 1 && !r.absurd && !p.has(mentionsPoint) {
					free = newWriter(r).write(p)
				}
				return free != nil
			}) {
				break
			}
		}
	}
	return free
}

func mentionsPoint(f power) bool {
	return f.base.node != nil && f.base.node.Uses(ast.UsesX|ast.UsesY) || f.base.arg.has(mentionsPoint) || f.exp.has(mentionsPoint)
}
