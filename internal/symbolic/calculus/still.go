package calculus

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// depends reports whether n may change with a variable.
func (w *workspace) depends(n, variable *ast.Node) bool {
	leaf := leafOf(variable)
	switch {
	case n.Equal(leaf):
		return true
	case !n.Uses(ast.UsesX | ast.UsesY | ast.UsesParam), n.Op() == ast.OpDim:
		return false
	case isSelection(n) && variable.Op() == ast.OpIndex && (n.Arg(0).Equal(leaf) || n.Arg(0).Equal(variable.Arg(0))):
		return !apart(n, variable)
	}
	key := [2]ast.Key{n.Key(), variable.Key()}
	found, known := w.mentions[key]
	if !known {
		found = slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return w.depends(arg, variable) })
		w.mentions[key] = found
	}
	return found
}

// still reports whether n stays 0, wherever it is 0, when the variable changes. So a length
// cannot make a distance of 0 grow, and a kink there is none by that length.
func (w *workspace) still(n, variable *ast.Node) bool {
	if !w.depends(n, variable) {
		return true
	}
	all := func(parts ...*ast.Node) bool {
		return !slices.ContainsFunc(parts, func(part *ast.Node) bool { return !w.still(part, variable) })
	}
	byShape := false
	switch op := n.Op(); op {
	case ast.OpMul, ast.OpDiv0, ast.OpVector, ast.OpConcat:
		byShape = all(n.Args()...)
	case ast.OpNeg, ast.OpDiv, ast.OpPow, ast.OpProd, ast.OpNorm, ast.OpSqNorm, ast.OpIndex, ast.OpSlice:
		byShape = all(n.Arg(0))
	case ast.OpSum:
		byShape = all(n.Arg(0)) && (w.sign(n.Arg(0)).Nonnegative() || !w.moving(n.Arg(0), variable).IsVector() && all(w.moving(n.Arg(0), variable)))
	case ast.OpAdd, ast.OpSub, ast.OpMin, ast.OpMax:
		a, b := n.Arg(0), n.Arg(1)
		if op == ast.OpSub && (a.Op() == ast.OpExp && term.Is(b, 1) && all(a.Arg(0)) || b.Op() == ast.OpExp && term.Is(a, 1) && all(b.Arg(0))) {
			return true
		}
		scale := w.moving(a, variable)
		byShape = term.Is(b, 0) && all(a) || term.Is(a, 0) && all(b) ||
			scale.Equal(w.moving(b, variable)) && all(scale) && (op == ast.OpAdd || op == ast.OpSub) ||
			op != ast.OpSub && w.sign(a).Nonnegative() && w.sign(b).Nonnegative() && all(a, b)
	default:
		if row := function.Of(op); row != nil {
			root, exact := row.Root()
			byShape = exact && root == 0 && row.Trend != function.Wave && row.Trend != 0 && all(n.Arg(0))
		} else if meaning := term.Definition(n); meaning != nil {
			byShape = all(meaning)
		}
	}
	return byShape || w.sign(n).Nonzero()
}

// moving returns the product of the factors of n that depend on the variable.
func (w *workspace) moving(n, variable *ast.Node) *ast.Node {
	product := term.One
	for factor, power := range term.Factors(n, func(*ast.Node) bool { return true }) {
		if w.depends(factor, variable) {
			product = term.Mul(product, term.Pow(factor, term.Int(power)))
		}
	}
	return product
}

// singular reports whether the textbook derivative of n has cases, or divides by what may be 0.
func singular(n *ast.Node) bool {
	return slices.Contains([]ast.Op{ast.OpPow, ast.OpSqrt, ast.OpAbs, ast.OpNorm, ast.OpProd, ast.OpMin, ast.OpMax}, n.Op())
}

// rate returns n'/n, by a scalar parameter, when the shape of n gives it with no division
// by what may be 0, and otherwise nil. So dist(x, y)/l has the rate -1/l, at distance 0 too.
func (d *differentiator) rate(n *ast.Node) *ast.Node {
	if leafOf(d.variable).IsVector() {
		return nil
	}
	rate, known := d.rates[n.Key()]
	if !known {
		if rate = d.rateByShape(n); rate == nil && !n.Uses(ast.UsesX|ast.UsesY) && !singular(n) && d.sign(n).Nonzero() {
			rate = over(d.of(n), n)
		}
		d.rates[n.Key()] = rate
	}
	return rate
}

func (d *differentiator) rateByShape(n *ast.Node) *ast.Node {
	switch {
	case d.constant(n):
		return term.Zero
	case n.Op() == ast.OpParam, d.profiles[n.Key()] != nil:
		return nil
	case n.Op() == ast.OpExp:
		return d.of(n.Arg(0))
	case term.Definition(n) != nil:
		return d.rate(term.Definition(n))
	}
	a := d.rate(n.Arg(0))
	if a == nil {
		return nil
	}
	switch op := n.Op(); {
	case op == ast.OpNeg, op == ast.OpAbs, op == ast.OpSum && !a.IsVector():
		return a
	case op == ast.OpSqrt:
		return over(a, term.Two)
	case op == ast.OpProd:
		return total(a, n.Arg(0))
	case op == ast.OpPow && d.constant(n.Arg(1)):
		return times(n.Arg(1), a)
	case !slices.Contains([]ast.Op{ast.OpMul, ast.OpDiv, ast.OpDiv0, ast.OpAdd, ast.OpSub, ast.OpMin, ast.OpMax}, op), d.rate(n.Arg(1)) == nil:
		return nil
	case op == ast.OpMul:
		return term.Add(a, d.rate(n.Arg(1)))
	case op == ast.OpDiv, op == ast.OpDiv0:
		return term.Sub(a, d.rate(n.Arg(1)))
	case a.Equal(d.rate(n.Arg(1))):
		return a
	}
	return nil
}
