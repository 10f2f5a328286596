package validity

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// This file holds every question that is put to the algebra.

// ask charges the budget for a question, of which no one may use it all.
func ask[T any](p *prover, question func(*algebra.Scope) T) T {
	scope := algebra.Within(p.budget.Share(questionBudget), p.program, p.dim)
	if v := p.variable; v != nil && v.radius != nil {
		scope.Assume(term.Sub(v.radius, v.node), true)
		scope.Assume(term.Add(v.radius, v.node), true)
	}
	for _, c := range p.assumed {
		scope.Assume(c.Value, c.Sign.Positive())
	}
	defer p.budget.Spend(10)
	return question(scope)
}

func (p *prover) sign(n *ast.Node) algebra.Sign {
	if n.Op() == ast.OpNumber {
		return algebra.SignOfRat(n.Rat())
	}
	known, asked := p.signs[n.Key()]
	if !asked {
		known = ask(p, func(s *algebra.Scope) algebra.Sign { return s.SignOf(n) })
		p.signs[n.Key()] = known
	}
	return known
}

func (p *prover) atMost(a, b *ast.Node) bool { return p.sign(term.Sub(b, a)).Nonnegative() }

func (p *prover) defined(n *ast.Node) bool {
	return n.Op() == ast.OpNumber || ask(p, func(s *algebra.Scope) bool { return s.Defined(n) })
}

func (p *prover) equal(a, b *ast.Node) bool {
	return a.Equal(b) || !p.differ(a, b) && ask(p, func(s *algebra.Scope) bool { return s.Equal(a, b) })
}

func (p *prover) symmetric(n *ast.Node) bool { return p.equal(n, term.Swapped(n)) }

func (p *prover) tidy(n *ast.Node) *ast.Node {
	return ask(p, func(s *algebra.Scope) *ast.Node { return s.Tidy(n) })
}

// multipliedOut returns the terms of n, each defined everywhere, or nil.
func (p *prover) multipliedOut(n *ast.Node) []*ast.Node {
	const most = 200
	if n.IsVector() {
		return nil
	}
	return ask(p, func(s *algebra.Scope) []*ast.Node {
		terms, ok := s.Terms(n)
		if !ok || len(terms) > most {
			return nil
		}
		return append(mapped(terms, algebra.Term.Node), term.Zero)
	})
}

// cancelled returns n with common factors cancelled, and often nothing else done.
func (p *prover) cancelled(n *ast.Node) *ast.Node {
	if n.IsVector() {
		return p.tidy(n)
	}
	return ask(p, func(s *algebra.Scope) *ast.Node {
		if t, ok := s.Factors(n); ok {
			return t.Node()
		}
		return n
	})
}

// quotient returns a q that is defined everywhere, passes the test and has a = q*b, or nil.
func (p *prover) quotient(a, b *ast.Node, test func(*ast.Node) bool) *ast.Node {
	if a.Equal(b) {
		return term.One
	}
	// The algebra may assume that b is not 0 as it divides, so its answer is only a guess.
	guesses := []*ast.Node{ast.New(ast.OpDiv, a, b)}
	if guesses[0].IsVector() {
		guesses = []*ast.Node{ast.New(ast.OpIndex, guesses[0], term.Zero), guesses[0]}
	}
	for _, guess := range guesses {
		if q := p.cancelled(guess); test(q) && p.defined(q) && p.equal(a, term.Mul(q, b)) {
			return q
		}
	}
	return nil
}

func (p *prover) divides(b, a *ast.Node) bool {
	return p.quotient(a, b, func(*ast.Node) bool { return true }) != nil
}

// ratio returns the constant c with a = c*b, or nil.
func (p *prover) ratio(a, b *ast.Node) *ast.Node {
	if p.varies(term.Div(a, b)) {
		return nil
	}
	return p.quotient(a, b, p.constant)
}

// derivative returns that of f by a parameter, or nil if f is larger than that.
func (p *prover) derivative(f, param *ast.Node, largest int) *ast.Node {
	if f.Size() > largest || !p.afford(f) {
		return nil
	}
	slope, _, err := calculus.Resolve(p.program, ast.New(ast.OpDiff, f, param))
	if err != nil {
		return nil
	}
	return slope
}

// partial returns the derivative of f by a parameter, if it is defined and continuous under what is assumed, or nil.
func (p *prover) partial(f, param *ast.Node) *ast.Node {
	if f = p.derivative(f, param, 600); f != nil {
		f = p.decided(f)
	}
	if f == nil || !p.defined(f) {
		return nil
	}
	return p.tidy(f)
}

func (p *prover) atDim(n *ast.Node) *ast.Node {
	if written, err := shape.AtDim(p.program, n, p.dim); err == nil {
		return written
	}
	return n
}
