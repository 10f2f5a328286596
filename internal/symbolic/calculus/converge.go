package calculus

import (
	"context"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A sum is the value of a series where its conditions hold.
type sum struct {
	value      *ast.Node
	conditions []Condition
	partial    bool        // the series may converge elsewhere too, as its divergent parts may cancel
	singular   []*ast.Node // for each part that may diverge; see reader.singular
}

// ratio returns what the ratio of two terms tends to, unless they hold factorials that do not balance.
func (r reader) ratio(s summand) *ast.Node {
	ratio := ast.NewNumber(s.rate)
	for _, f := range s.powers {
		ratio = term.Mul(ratio, term.Pow(f.base, ast.NewNumber(f.step)))
	}
	return r.scope.Tidy(ratio)
}

// first returns the first term, but for its weight, poles and waves.
func (s summand) first() *ast.Node {
	first := term.Mul(ast.NewNumber(s.scale), s.steady)
	for _, f := range s.powers {
		first = term.Mul(first, term.Pow(f.base, f.first))
	}
	return first
}

// convergence is by the ratio test, and at the ends of the range by how fast the
// terms fall. It leaves out the conditions that always hold.
func (r reader) convergence(s summand) []Condition {
	if len(s.uppers) != len(s.lowers) {
		return nil
	}
	ratio, falls := r.ratio(s), s.decay().Sign() < 0
	conditions := []Condition{newCondition(ast.OpSub, r.scope.Tidy(abs(ratio)), !falls)}
	if falls && s.decay().Cmp(rat(-1, 1)) >= 0 {
		conditions = []Condition{newCondition(ast.OpSub, ratio, true), newCondition(ast.OpAdd, ratio, false)}
	}
	return slices.DeleteFunc(conditions, func(c Condition) bool { return c.always(r.p) })
}

// signWhereFails returns the signs that n may have where a condition fails.
func (r reader) signWhereFails(c Condition, n *ast.Node) algebra.Sign {
	scope := algebra.NewScope(context.Background(), r.p, 0)
	if !c.margin.IsVector() {
		scope.Assume(term.Neg(c.margin), !c.Strict)
	}
	return scope.SignOf(n)
}

// unlessZero waives the conditions of a sum where a factor of all its terms is 0.
func (r reader) unlessZero(s sum, factor *ast.Node) sum {
	waived := false
	for i, c := range s.conditions {
		sign, zeros := r.signWhereFails(c, factor), []*ast.Node{factor}
		if sign.Nonzero() {
			continue
		} else if sign.Zero() { // so the series converges everywhere
			zeros = nil
		}
		s.conditions[i], waived = c.waived(ifZero(factor, term.One, c.Value), fmt.Sprintf("%v == 0", factor), zeros...), true
	}
	if waived {
		s.value = ifZero(factor, term.Zero, r.scope.Tidy(s.value))
	}
	return s
}

// telescoped sums a(n) - a(n + 1), if a falls as a power of the index does. Each half may diverge.
func (r reader) telescoped(n *ast.Node) (sum, bool) {
	if n.Op() != ast.OpSub || !r.scope.Identical(term.SetCounter(n.Arg(0), r.counter, term.Add(r.counter, term.One)), n.Arg(1)) {
		return sum{}, false
	}
	halves, ok := r.summands(n.Arg(0))
	if !ok || len(halves) != 1 {
		return sum{}, false
	}
	a := halves[0]
	if len(a.waves) > 0 || len(a.uppers) != len(a.lowers) || a.decay().Sign() >= 0 {
		return sum{}, false
	}
	s := sum{value: r.at(n.Arg(0), term.Zero)}
	if c := newCondition(ast.OpSub, r.scope.Tidy(abs(r.ratio(a))), false); !c.always(r.p) {
		s.conditions = []Condition{c}
	}
	return r.unlessZero(s, a.steady), true
}
