package stabilize

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Series writes out a finite series whose ends are numbers. A power series gets
// Horner's form, in which neither s^n nor n! is ever formed.
func Series(p *ast.Program, series *ast.Node) (*ast.Node, error) {
	terms, err := term.Terms(p, series)
	if err != nil {
		return nil, err
	}
	if len(terms) == 0 {
		if !series.IsVector() {
			return term.Zero, nil
		}
		// Any term has the right length, and div0(..., 0) is 0 whatever it holds.
		return ast.New(ast.OpDiv0, term.SetCounter(series.Arg(0), series.Arg(1), series.Arg(2)), term.Zero), nil
	}
	if nested, ok := horner(series, len(terms)); ok {
		return nested, nil
	}
	return term.Join(ast.OpAdd, terms), nil
}

// A geometric term is first*step^(n - lo)*weight(n), where weight holds only numbers and n.
type geometric struct {
	counter, lo         *ast.Node
	first, step, weight *ast.Node
}

func (g *geometric) at(n *ast.Node, offset int) *ast.Node {
	return term.Folded(term.SetCounter(n, g.counter, term.Add(g.lo, term.Int(offset))))
}

// absorb multiplies the term by n, and reports whether it is still geometric.
func (g *geometric) absorb(n *ast.Node) bool {
	varies := func(n *ast.Node) bool { return term.Contains(n, g.counter) }
	for f, power := range term.Factors(n, varies) {
		join := term.Mul
		if power < 0 {
			join = term.Div
		}
		switch {
		case !varies(f):
			g.first = join(g.first, f)
		case f.Op() == ast.OpPow && !varies(f.Arg(0)) && term.Linear(f.Arg(1)):
			start := g.at(f.Arg(1), 0)
			slope, whole := term.Whole(term.Sub(g.at(f.Arg(1), 1), start))
			if !whole || slope < 0 {
				return false
			}
			g.first, g.step = join(g.first, term.Pow(f.Arg(0), start)), join(g.step, term.Pow(f.Arg(0), term.Int(slope)))
		default:
			g.weight = join(g.weight, f)
		}
	}
	return true
}

// horner returns t₀*(1 + r₁*(1 + r₂*(...))), where each r is the ratio of two terms.
func horner(series *ast.Node, count int) (*ast.Node, bool) {
	g := geometric{series.Arg(1), series.Arg(2), term.One, term.One, term.One}
	if count < 2 || !g.absorb(series.Arg(0)) || term.Is(g.step, 1) {
		return nil, false
	}
	weights := make([]*big.Rat, count)
	for i := range weights {
		var ok bool
		if weights[i], ok = term.Rational(g.at(g.weight, i)); !ok || weights[i].Sign() == 0 {
			return nil, false
		}
	}
	nested := term.One
	for i := range slices.Backward(weights[1:]) {
		ratio := ast.NewNumber(new(big.Rat).Quo(weights[i+1], weights[i]))
		nested = term.Add(term.One, term.Mul(term.Mul(ratio, g.step), nested))
	}
	return term.Mul(term.Mul(ast.NewNumber(weights[0]), g.first), nested), true
}
