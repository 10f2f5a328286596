package validity

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// This file holds every question that is put to the algebra.

// ask charges the budget for a question, of which no one may use it all.
func ask[T any](d *deriver, question func(*algebra.Scope) T) T {
	allowed := max(0, min(*d.budget, questionBudget))
	scope := algebra.NewScope(d.ctx, d.program, d.dim)
	scope.Limit(allowed)
	if v := d.variable; v != nil && v.radius != nil {
		scope.Assume(term.Sub(v.radius, v.node), true)
		scope.Assume(term.Add(v.radius, v.node), true)
	}
	answer := question(scope)
	*d.budget -= 10 + allowed - scope.Left()
	return answer
}

// A sign is what is known of every value of an expression.
type sign struct{ nonnegative, nonpositive, nonzero bool }

func (s sign) positive() bool { return s.nonnegative && s.nonzero }

var (
	positive = sign{nonnegative: true, nonzero: true}
	negative = sign{nonpositive: true, nonzero: true}
)

// or joins what two arguments found of one expression.
func (s sign) or(t sign) sign {
	return sign{s.nonnegative || t.nonnegative, s.nonpositive || t.nonpositive, s.nonzero || t.nonzero}
}

func (s sign) times(t sign) sign {
	return sign{
		nonnegative: s.nonnegative && t.nonnegative || s.nonpositive && t.nonpositive,
		nonpositive: s.nonnegative && t.nonpositive || s.nonpositive && t.nonnegative,
		nonzero:     s.nonzero && t.nonzero,
	}
}

func (d *deriver) sign(n *ast.Node) sign {
	if n.Op() == ast.OpNumber {
		s := n.Rat().Sign()
		return sign{s >= 0, s <= 0, s != 0}
	}
	known, asked := d.signs[n.Key()]
	if !asked {
		s := ask(d, func(s *algebra.Scope) algebra.Sign { return s.SignOf(n) })
		known = sign{s.Nonnegative(), s.Nonpositive(), s.Nonzero()}
		d.signs[n.Key()] = known
	}
	return known
}

func (d *deriver) atMost(a, b *ast.Node) bool { return d.sign(term.Sub(b, a)).nonnegative }

func (d *deriver) defined(n *ast.Node) bool {
	return n.Op() == ast.OpNumber || ask(d, func(s *algebra.Scope) bool { return s.Defined(n) })
}

func (d *deriver) equal(a, b *ast.Node) bool {
	return a.Equal(b) || !d.differ(a, b) && ask(d, func(s *algebra.Scope) bool { return s.Equal(a, b) })
}

func (d *deriver) symmetric(n *ast.Node) bool { return d.equal(n, swapped(n)) }

func (d *deriver) tidy(n *ast.Node) *ast.Node {
	return ask(d, func(s *algebra.Scope) *ast.Node { return s.Tidy(n) })
}

// multipliedOut returns the terms of n, each defined everywhere, or nil.
func (d *deriver) multipliedOut(n *ast.Node) []*ast.Node {
	const most = 200
	if n.IsVector() {
		return nil
	}
	return ask(d, func(s *algebra.Scope) []*ast.Node {
		terms, ok := s.Terms(n)
		if !ok || len(terms) > most {
			return nil
		}
		return append(mapped(terms, written), term.Zero)
	})
}

func written(t algebra.Term) *ast.Node {
	product := t.Coefficient
	for _, p := range t.Powers {
		product = term.Mul(product, term.Pow(p.Base, p.Exponent))
	}
	return product
}

// cancelled returns n with common factors cancelled, and often nothing else done.
func (d *deriver) cancelled(n *ast.Node) *ast.Node {
	if n.IsVector() {
		return d.tidy(n)
	}
	return ask(d, func(s *algebra.Scope) *ast.Node {
		if t, ok := s.Factors(n); ok {
			return written(t)
		}
		return n
	})
}

// quotient returns a q that is defined everywhere, passes the test and has a = q*b, or nil.
func (d *deriver) quotient(a, b *ast.Node, test func(*ast.Node) bool) *ast.Node {
	if a.Equal(b) {
		return term.One
	}
	// The algebra may assume that b is not 0 as it divides, so its answer is only a guess.
	guesses := []*ast.Node{ast.New(ast.OpDiv, a, b)}
	if guesses[0].IsVector() {
		guesses = []*ast.Node{ast.New(ast.OpIndex, guesses[0], term.Zero), guesses[0]}
	}
	for _, guess := range guesses {
		if q := d.cancelled(guess); test(q) && d.defined(q) && d.equal(a, term.Mul(q, b)) {
			return q
		}
	}
	return nil
}

func (d *deriver) divides(b, a *ast.Node) bool {
	return d.quotient(a, b, func(*ast.Node) bool { return true }) != nil
}

// ratio returns the constant c with a = c*b, or nil.
func (d *deriver) ratio(a, b *ast.Node) *ast.Node {
	if d.varies(term.Div(a, b)) {
		return nil
	}
	return d.quotient(a, b, d.constant)
}

func (d *deriver) atDim(n *ast.Node) *ast.Node {
	if written, err := algebra.AtDim(d.program, n, d.dim); err == nil {
		return written
	}
	return n
}
