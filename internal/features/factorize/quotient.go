package factorize

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

func (s *factorizer) divide(n *ast.Node, top, bottom value) value {
	by := s.single(n, bottom)
	if cancelled := s.cancelling(n, top, by); cancelled != nil {
		return cancelled
	}
	over := func(a, b *ast.Node) *ast.Node {
		switch {
		case n.Op() == ast.OpDiv || b.Op() == ast.OpNumber && !term.Is(b, 0):
			return term.Div(a, b).At(n.Pos())
		case !powerseries.Varies(b):
			return term.Mul(a, ast.New(ast.OpDiv0, term.One, b))
		case algebra.SignOf(s.Program, n.Arg(1)).Positive():
			return term.Div(a, b).At(n.Pos())
		}
		return ast.New(ast.OpDiv0, a, b).At(n.Pos())
	}
	if by.varies() && len(top) == 1 {
		top, by = value{s.withColumnsInCore(top[0])}, s.withColumnsInCore(by)
	}
	quotient := make(value, len(top))
	for i, t := range top {
		quotient[i] = product{over(t.left, by.left), over(t.right, by.right), over(t.core, by.core)}
	}
	return quotient
}

// cancelling returns top/by with the divisor in the core, if it cancels there as in (exp(s) - 1)/s,
// and otherwise nil. Left in the sides, it would raise every degree and leave a hole where it is 0.
func (s *factorizer) cancelling(n *ast.Node, top value, by product) value {
	endless := func(t product) bool { return powerseries.Degree(t.core) == powerseries.Endless }
	if by.bare() || !by.left.Equal(by.right) || !slices.ContainsFunc(top, endless) {
		return nil
	}
	if _, known := s.knownLift(by.left); !known && !IsMonomial(by.left) && !s.joinsCoordinates(by) {
		return nil
	}
	if len(top) > 1 {
		top = s.sum(s.asCoordinates(top))
	}
	if len(top) != 1 {
		return nil
	}
	t := top[0]
	t.core = ast.New(n.Op(), t.core, s.inner(n, value{by})).At(n.Pos())
	if _, err := powerseries.New(powerseries.Numbers{}, 0, s.budget).Terms(s.WithSampleParams(s.part(t).Core)); err != nil {
		return nil
	}
	return value{t}
}
