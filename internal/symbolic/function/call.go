package function

import (
	"math/big"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// These answer for a function of either kind.

// Value returns op(args) in float64.
func Value(op ast.Op, args ...float64) float64 {
	if row := table[op]; row != nil {
		return row.Value(args[0])
	}
	return specials[op].value(args[0], args[len(args)-1])
}

// Definition returns the call n in more elementary terms, or nil. They
// agree wherever n is defined, but may be computed less accurately.
func Definition(n *ast.Node) *ast.Node {
	if row := table[n.Op()]; row != nil && row.Definition != nil {
		return row.Definition(n.Arg(0))
	} else if s := specials[n.Op()]; s != nil {
		return s.closed.of(n)
	}
	return nil
}

// Partial returns the derivative of the call n by its argument i, or nil if the language has no function
// for it. At a jump it is that of the piece that holds the point. Where a function with an [Order] is
// infinitely steep it is 0, since the chain rule multiplies that by what vanishes faster.
func Partial(n *ast.Node, i int) *ast.Node {
	if row := table[n.Op()]; row != nil {
		return row.Derivative(n.Arg(0))
	}
	slope, order := specials[n.Op()].partials[i].of(n), Order(n)
	if slope == nil || order == nil || i < len(n.Args())-1 {
		return slope
	}
	atZero := term.Zero
	if r, constant := term.Rational(order); !constant {
		atZero = ast.New(ast.OpIfLess, term.One, order, slope, term.Zero)
	} else if r.Cmp(big.NewRat(1, 1)) > 0 {
		return slope
	}
	return ast.New(ast.OpIfEqual, n.Arg(i), term.Zero, atZero, slope)
}

// Order returns the p for which the call n is a smooth function plus a multiple of a^p, where
// its last argument a is near 0. For a whole p, that power has a factor log a. It is nil for most functions.
func Order(n *ast.Node) *ast.Node {
	if s := specials[n.Op()]; s != nil {
		return s.order.of(n)
	}
	return nil
}

// Jumps reports whether op is a function that jumps.
func Jumps(op ast.Op) bool { return specials[op] != nil && specials[op].jump != nil }

// Rough returns what is 0 exactly where the call n is defined but not smooth: at a kink,
// a jump or a closed end of the domain. It returns nil if there is no such place, or n is no call.
func Rough(n *ast.Node) *ast.Node {
	switch row := table[n.Op()]; {
	case Jumps(n.Op()):
		return specials[n.Op()].jump.of(n)
	case Order(n) != nil:
		return n.Arg(len(n.Args()) - 1)
	case row == nil || row.Domain.Open:
		return nil
	case row.Kink:
		return n.Arg(0)
	default:
		if margins := row.Domain.Margins(n.Arg(0)); margins != nil {
			return term.Join(ast.OpMul, margins)
		}
		return nil
	}
}
