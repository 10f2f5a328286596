package algebra

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

func (w *writer) term(m mono) *ast.Node {
	if len(m.powers) == 0 {
		return ast.NewNumber(m.c)
	}
	key := "*" + m.poly().key()
	if w.written[key] == nil {
		var forms []*ast.Node
		if typed := w.typed[m.unit().poly().key()]; typed != nil {
			forms = append(forms, w.quotient(m.c, []*ast.Node{typed}, nil))
		}
		w.written[key] = w.shortest(append(forms, w.product(m), w.asTyped(m), w.turned(m), w.underOneAbs(m))...)
	}
	return w.written[key]
}

// asTyped writes m with its sums scaled as they first came: 1 + a/b, and not a + b.
func (w *writer) asTyped(m mono) *ast.Node {
	var sums []written
	for _, a := range slices.Backward(m.poly().atoms()) {
		if exp := m.exponent(a); a.typed != nil && len(exp) > 0 && !a.typed.scale.poly().is(1) {
			sums = append(sums, written{w.sum(a.typed.sum), exp})
			m = w.times(m.without(a), w.factor(w.pow(a.typed.scale.poly(), neg(exp))))
		}
	}
	if len(sums) == 0 {
		return nil
	}
	slices.Reverse(sums)
	return w.product(m, sums...)
}

// turned writes -(a - b)*c as (b - a)*c.
func (w *writer) turned(m mono) *ast.Node {
	for _, f := range m.powers {
		if k, _ := f.exp.integer(); m.c.Sign() < 0 && f.base.op == opGroup && k%2 != 0 {
			return w.product(neg(m.without(f.base).poly())[0], written{w.arranged(neg(f.base.arg)), f.exp})
		}
	}
	return nil
}

// underOneAbs writes abs(a)*abs(b) as abs(a*b), or as a*b if that is never negative.
func (w *writer) underOneAbs(m mono) *ast.Node {
	bars, rest := m.split(func(f power) bool { return f.base.op == ast.OpAbs && compare(f.exp, m.firstAbs()) == 0 })
	if len(bars.powers) < 2 {
		return nil
	}
	inside := one
	for _, f := range bars.powers {
		inside = w.mul(inside, f.base.arg)
	}
	base := w.write(inside)
	if !w.signOf(inside).Nonnegative() {
		base = ast.New(ast.OpAbs, base)
	}
	return w.product(rest, written{base, m.firstAbs()})
}

// firstAbs returns the exponent of the first abs in m.
func (m mono) firstAbs() poly { return m.powers[slices.IndexFunc(m.powers, isOp(ast.OpAbs))].exp }

// product writes m times some more powers.
func (w *writer) product(m mono, more ...written) *ast.Node {
	var all, above, below, guarded powerList
	for _, f := range m.powers {
		switch {
		case f.base == w.e:
			all = append(all, written{ast.New(ast.OpExp, w.write(f.exp)), one})
		case f.base.op == opInverse && f.exp.signs().Positive():
			guarded.add(w.atom(f.base.inner()), f.exp)
		default:
			all = append(all, written{w.atom(f.base), f.exp})
		}
	}
	all = append(all, more...)
	for _, f := range all {
		if f.exp.signs().Negative() && (f.exp.constant() != nil || len(all) > 1) {
			below.add(f.base, neg(f.exp))
		} else {
			above.add(f.base, f.exp)
		}
	}
	result := w.quotient(m.c, w.factors(above), w.factors(below))
	if surd := slices.IndexFunc(above, func(f written) bool { return f.base.Op() == ast.OpNumber && compare(f.exp, half) == 0 }); surd >= 0 {
		below.add(above[surd].base, half) // sqrt(2)/2 is 1/sqrt(2)
		result = w.shortest(result, w.quotient(mulRats(m.c, above[surd].base.Rat()), w.factors(slices.Delete(above, surd, surd+1)), w.factors(below)))
	}
	if len(guarded) > 0 {
		return ast.New(ast.OpDiv0, result, term.Join(ast.OpMul, w.factors(guarded)))
	}
	return result
}

type written struct {
	base *ast.Node
	exp  poly
}

type powerList []written

// add puts bases under one root where they share it. None is negative there, or the exponent is whole.
func (l *powerList) add(base *ast.Node, exp poly) {
	if _, isWhole := exp.integer(); !isWhole && squareOf(base) == nil {
		for i, f := range *l {
			if compare(f.exp, exp) == 0 && squareOf(f.base) == nil {
				if base.Op() == ast.OpNumber {
					base, f.base = f.base, base
				}
				(*l)[i].base = chained(f.base, base)
				return
			}
		}
	}
	*l = append(*l, written{base, exp})
}

// squareOf returns the norm or distance whose square n is, or nil.
func squareOf(n *ast.Node) *ast.Node {
	switch n.Op() {
	case ast.OpSqNorm:
		return ast.New(ast.OpNorm, n.Args()...)
	case ast.OpSqDist:
		return ast.New(ast.OpDist, n.Args()...)
	}
	return nil
}

// factors writes powers in the usual order: constants, parameters, the rest, exponentials.
func (w *writer) factors(list powerList) []*ast.Node {
	var nodes []*ast.Node
	for _, f := range list {
		plain := term.Pow(f.base, w.write(f.exp))
		if root := squareOf(f.base); root != nil {
			plain = w.shortest(plain, term.Pow(root, w.write(add(f.exp, f.exp))))
		} else if compare(f.exp, half) == 0 {
			plain = ast.New(ast.OpSqrt, f.base)
		}
		nodes = append(nodes, plain)
	}
	rank := func(n *ast.Node) int {
		switch {
		case n.Op() == ast.OpExp:
			return 4
		case n.Uses(ast.UsesX):
			return 2
		case n.Uses(ast.UsesY):
			return 3
		case n.Uses(ast.UsesParam | ast.UsesDim):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(nodes, func(a, b *ast.Node) int { return rank(a) - rank(b) })
	return nodes
}

// quotient writes c*above/below, with c as a fraction or a decimal.
func (w *writer) quotient(c *big.Rat, above, below []*ast.Node) *ast.Node {
	write := func(top, bottom *big.Rat) *ast.Node {
		return term.Div(scaled(top, above), scaled(bottom, below))
	}
	if c.IsInt() {
		return write(c, ratOne)
	}
	// A long fraction is often one over a short decimal, as for a length of 0.134.
	if inverse := new(big.Rat).Inv(c); c.Denom().BitLen() > 7 && len(above) > 0 && len(ast.NewNumber(inverse).String()) < len(ast.NewNumber(c).String()) && c.Num().BitLen() > 7 {
		if _, decimal := inverse.FloatPrec(); decimal {
			return write(big.NewRat(int64(c.Sign()), 1), inverse.Abs(inverse))
		}
	}
	return w.shortest(write(new(big.Rat).SetInt(c.Num()), new(big.Rat).SetInt(c.Denom())), write(c, ratOne))
}

func scaled(c *big.Rat, factors []*ast.Node) *ast.Node {
	product := ast.NewNumber(c)
	for _, f := range factors {
		product = chained(product, f)
	}
	return product
}
