package calculus

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Partial returns the derivative of a call of a special function by its argument i, or nil if
// the language has none. As for a profile, 0 stands in for an infinite slope at the argument 0.
func Partial(call *ast.Node, i int) *ast.Node {
	special, args := function.SpecialOf(call.Op()), call.Args()
	slope := special.Partial(i, args...)
	if slope == nil || special.Order == nil || i < len(args)-1 {
		return slope
	}
	order := special.Order(args...)
	if r, constant := term.Rational(order); constant && r.Cmp(rat(1, 1)) > 0 {
		return slope
	} else if constant {
		return ifZero(args[i], term.Zero, slope)
	}
	return ifZero(args[i], ifLess(term.One, order, slope, term.Zero), slope)
}

func (d *differentiator) special(n *ast.Node) *ast.Node {
	sum := term.Zero
	for i, arg := range n.Args() {
		if inner := d.of(arg); !term.Is(inner, 0) {
			slope := Partial(n, i)
			if slope == nil {
				return d.fail(n, "this derivative needs that of %v by its argument %d, for which the language has no function", n.Op(), i+1)
			}
			sum = term.Add(sum, times(slope, inner))
		}
	}
	return sum
}

// orderOfCall returns the power of its last argument that a function such as Matérn's holds at 0, or nil.
func orderOfCall(n *ast.Node) *ast.Node {
	if special := function.SpecialOf(n.Op()); special != nil && special.Order != nil {
		return special.Order(n.Args()...)
	}
	return nil
}

func jumps(n *ast.Node) bool {
	special := function.SpecialOf(n.Op())
	return special != nil && special.Jump != nil
}

// shortfall returns what is 1 if the order of a call is too low for a derivative at its place, and otherwise 0.
func (w *workspace) shortfall(at place, variables []*ast.Node) *ast.Node {
	order := orderOfCall(at.node)
	if order == nil {
		return term.One
	}
	for i, variable := range variables { // the slope by the order is no profile, so it bears only one more
		if w.depends(order, variable) && w.crossings(at.zero, variables[:i]) > 1 {
			return term.One
		}
	}
	needed := term.Int(w.crossings(at.zero, variables))
	if w.flat(at.zero, variables) {
		needed = term.Div(needed, term.Two)
	}
	switch spare := w.sign(term.Sub(order, needed)); {
	case spare.Positive():
		return term.Zero
	case spare.Nonpositive():
		return term.One
	}
	return ifLess(needed, order, term.Zero, term.One)
}
