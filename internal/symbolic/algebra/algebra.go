// Package algebra decides equality, signs and definedness exactly, on a normal
// form, and writes expressions as a person would.
//
// The normal form is a sum of products of powers. Its atoms are parameters,
// coordinates, sums over coordinates, sums in brackets, primes under roots, and
// functions of normal forms. Every law may widen where an expression is defined
// and never narrows it. Every answer holds in each dimension that the expressions
// allow, for all parameters that the program allows; bound values are not read.
//
// Diff and infinite series are opaque here: package calculus works them out first.
package algebra

import (
	"context"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// maxSize is the largest tree that is worth starting on.
const maxSize = 50_000

// A Scope is where a question is asked. Its methods share one budget, and when
// that runs out they fall back to "not proved", "unknown" or the tree as it was.
type Scope struct {
	program *ast.Program
	dim     int
	given   []Condition
	budget  *effort
}

// NewScope returns a scope with the budget for a user's question. Points have
// dim columns, or any number if it is 0.
func NewScope(ctx context.Context, p *ast.Program, dim int) *Scope {
	return Within(budget.New(ctx, fullBudget), p, dim)
}

// Within is NewScope on the caller's budget, in units of about a microsecond.
func Within(b budget.Budget, p *ast.Program, dim int) *Scope {
	return &Scope{program: p, dim: dim, budget: &effort{Budget: b}}
}

func quick(p *ast.Program) *Scope { return Within(budget.New(context.Background(), quickBudget), p, 0) }

// Equal reports whether a and b are proved equal wherever both are defined.
func Equal(p *ast.Program, a, b *ast.Node) bool { return quick(p).Equal(a, b) }

// Replaces reports whether a is proved to be defined, and equal to b, wherever b is defined.
func Replaces(p *ast.Program, a, b *ast.Node) bool { return Equal(p, a, b) && quick(p).Covers(a, b) }

// Tidy returns n as a person would write it. The result is defined wherever n is, and no longer.
func Tidy(p *ast.Program, n *ast.Node) *ast.Node { return quick(p).Tidy(n) }

// SignOf returns the signs that the elements of n may have where it is defined.
func SignOf(p *ast.Program, n *ast.Node) Sign { return quick(p).SignOf(n) }

// Assume narrows the scope to where each element of n is above 0 or, unless strict, equal to it.
func (s *Scope) Assume(n *ast.Node, strict bool) {
	sign := Nonnegative
	if strict {
		sign = Positive
	}
	s.given = append(s.given, Condition{n, sign})
}

// Exhausted reports whether some question was cut short by the budget.
func (s *Scope) Exhausted() bool { return s.budget.cut }

func (s *Scope) shapes(nodes ...*ast.Node) *shape.System {
	if slices.ContainsFunc(nodes, func(n *ast.Node) bool { return n.Size() > maxSize }) {
		s.budget.cut = true
		return nil
	}
	shapes, err := shape.Of(s.program, s.dim, nodes...)
	if err != nil {
		return nil
	}
	return shapes
}

// in runs work in a new ring, where the nodes are defined. It reports false if the budget ran out.
func (s *Scope) in(shapes *shape.System, m mode, nodes []*ast.Node, work func(*ring) bool) (answer bool) {
	s.budget.try(func() {
		r := newRing(s.program, shapes, m, s.budget)
		r.leaf(term.X, r.declaredSign(term.X)) // so that x is written before y
		r.enter(nodes, s.given)
		answer = work(r)
	})
	return answer
}

// modes returns the ways of reading that may help with the nodes, cheapest first.
func modes(shapes *shape.System, nodes ...*ast.Node) []mode {
	_, selects := shapes.Dim()
	angles := false
	for _, root := range nodes {
		for n := range term.All(root) {
			op := n.Op()
			selects = selects || op == ast.OpIndex || op == ast.OpSlice || op == ast.OpVector || op == ast.OpConcat
			angles = angles || op == ast.OpSin || op == ast.OpCos || isHyperbolic(op)
		}
	}
	return slices.DeleteFunc([]mode{0, byAngle, byCoordinate, byAngle | byCoordinate}, func(m mode) bool {
		return m&byAngle != 0 && !angles || m&byCoordinate != 0 && !selects
	})
}

// always reports whether, in some mode, test passes for all the lengths that the nodes allow.
func (s *Scope) always(nodes, defined []*ast.Node, test func(*ring) bool) bool {
	shapes := s.shapes(nodes...)
	return shapes != nil && slices.ContainsFunc(modes(shapes, nodes...), func(m mode) bool {
		cases := []*shape.System{shapes}
		if m&byCoordinate != 0 {
			cases = shapes.Cases()
		}
		return !slices.ContainsFunc(cases, func(c *shape.System) bool { return !s.in(c, m, defined, test) })
	})
}

// Equal reports whether a and b are proved equal wherever both are defined.
func (s *Scope) Equal(a, b *ast.Node) bool {
	_, proved := s.Prove(a, b)
	return proved
}

// Prove is Equal, and also says in a few words how the proof went. It does not
// check that the sides are defined anywhere.
func (s *Scope) Prove(a, b *ast.Node) (how string, proved bool) {
	if a.Equal(b) {
		return "both sides are the same", true
	}
	difference := ast.New(ast.OpSub, a, b)
	if how, proved = s.vanishes(difference); proved {
		return how, true
	} else if term.Branches(difference) && s.byBranches(difference, 0) {
		return "take each case of the conditions", true
	} else if turned := reversed(difference); turned != nil && len(s.given) == 0 {
		return s.Prove(turned, term.Zero)
	}
	return "", false
}

func (s *Scope) vanishes(difference *ast.Node) (how string, proved bool) {
	nodes := []*ast.Node{difference}
	proved = s.always(nodes, nodes, func(r *ring) bool {
		return !slices.ContainsFunc(r.read(difference).runs, func(part run) bool {
			tactic, ok := r.vanishes(part.element, 0)
			if how = tactic; how == "" {
				how = methods[r.mode]
			}
			return !ok
		})
	})
	return how, proved
}

var methods = map[mode]string{
	0:                      "multiply out and compare",
	byAngle:                "apply the addition formulas and compare",
	byCoordinate:           "write out the coordinates and compare",
	byAngle | byCoordinate: "write out the coordinates, apply the addition formulas and compare",
}

// SignOf returns the signs that the elements of n may have where it is defined.
func (s *Scope) SignOf(n *ast.Node) Sign {
	result, nodes := AnySign, []*ast.Node{n}
	shapes := s.shapes(n)
	if shapes == nil {
		return result
	}
	for _, m := range modes(shapes, n) {
		s.in(shapes, m, nodes, func(r *ring) bool {
			if sign := r.signOfAll(n); !r.absurd && sign&result != 0 {
				result &= sign
			}
			return true
		})
		if result.strict() {
			break
		}
	}
	return result
}

// Defined reports whether n is proved to be defined in all of the scope.
func (s *Scope) Defined(n *ast.Node) bool {
	return s.always([]*ast.Node{n}, nil, func(r *ring) bool { return r.defined(n) })
}

// Covers reports whether n is proved to be defined wherever other is.
func (s *Scope) Covers(n, other *ast.Node) bool {
	wide, narrow := s.shapes(other), s.shapes(n, other)
	return wide != nil && narrow != nil && wide.Same(narrow) &&
		s.always([]*ast.Node{n, other}, []*ast.Node{other}, func(r *ring) bool { return r.defined(n) })
}

// Identical is Equal by the normal form alone, which is quick to fail.
func (s *Scope) Identical(a, b *ast.Node) bool {
	difference := ast.New(ast.OpSub, a, b)
	nodes := []*ast.Node{difference}
	return s.always(nodes, nodes, func(r *ring) bool {
		return !slices.ContainsFunc(r.read(difference).runs, func(part run) bool { return len(r.together(part.element)) > 0 })
	})
}

// Limit sets how much more work the scope may do, in units of about a microsecond.
func (s *Scope) Limit(work int) { s.budget.Budget = s.budget.Share(work) }

// Left returns how much more work the scope may do.
func (s *Scope) Left() int { return s.budget.Left() }
