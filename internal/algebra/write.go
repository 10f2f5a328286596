package algebra

import (
	"math/big"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/term"
)

// Cost is how long n looks: its characters and its operations.
func Cost(n *ast.Node) int {
	text := n.String()
	return len(text) - strings.Count(text, " ") + n.Size()
}

// A writer turns polys back into trees. It tries a few arrangements and keeps the shortest.
type writer struct {
	*ring
	written map[string]*ast.Node
	typed   map[string]*ast.Node // trees known to have these normal forms
}

func newWriter(r *ring) *writer { return &writer{r, map[string]*ast.Node{}, map[string]*ast.Node{}} }

// shortest returns the first of the shortest forms, and skips nil ones.
func (w *writer) shortest(forms ...*ast.Node) *ast.Node {
	var best *ast.Node
	least := 0
	for _, n := range forms {
		if n == nil || best != nil && n.Equal(best) {
			continue
		}
		w.spend(1 + n.Size()/4)
		if cost := Cost(n); best == nil || cost < least {
			best, least = n, cost
		}
	}
	return best
}

func (w *writer) write(p poly) *ast.Node {
	if c := p.constant(); c != nil {
		return ast.NewNumber(c)
	}
	key := p.key()
	if n := w.written[key]; n != nil {
		return n
	}
	// An arrangement may lead back to p, and then finds this.
	w.written[key] = w.plain(p)
	expanded := w.expand(p)
	factors := w.factor(expanded)
	best := w.shortest(w.typed[key], w.sum(p), w.sum(factors.poly()), w.sum(w.hyperbolic(factors).poly()))
	if len(expanded) > 1 && len(expanded) <= 4*best.Size() {
		best = w.shortest(best, w.arranged(expanded))
	} else if len(expanded) <= 1 {
		best = w.shortest(best, w.sum(expanded))
	}
	w.written[key] = best
	return best
}

// arranged writes a sum that has been multiplied out.
func (w *writer) arranged(p poly) *ast.Node {
	regrouped := w.regroup(p)
	factored := w.inEachSum(p, func(body poly) poly { return w.factor(body).poly() })
	forms := []*ast.Node{w.sum(regrouped)}
	for _, other := range []poly{p, factored, w.collected(regrouped)} {
		if compare(other, regrouped) != 0 {
			forms = append(forms, w.sum(other))
		}
	}
	return w.shortest(forms...)
}

// plain writes p term by term and atom by atom, with no search.
func (w *writer) plain(p poly) *ast.Node {
	sum := term.Zero
	for _, m := range p {
		product := ast.NewNumber(m.c)
		for _, f := range m.powers {
			w.spend(2)
			product = term.Mul(product, term.Pow(w.plainAtom(f.base), w.plain(f.exp)))
		}
		sum = term.Add(sum, product)
	}
	return sum
}

func (w *writer) plainAtom(a *atom) *ast.Node {
	switch {
	case a.node != nil:
		return a.node
	case a.op == opE:
		return ast.New(ast.OpExp, term.One)
	case a.op == opGroup:
		return w.plain(a.arg)
	case a.op == opInverse:
		return ast.New(ast.OpDiv0, term.One, w.plain(a.arg))
	}
	return ast.New(a.op, w.plain(a.arg))
}

// sum writes the terms of p, with a positive one first.
func (w *writer) sum(p poly) *ast.Node {
	if len(p) == 0 {
		return term.Zero
	}
	terms := slices.Clone(p)
	slices.SortStableFunc(terms, func(m, n mono) int { return n.c.Sign() - m.c.Sign() })
	sum := w.term(terms[0])
	for _, m := range terms[1:] {
		if m.c.Sign() < 0 {
			sum = ast.New(ast.OpSub, sum, w.term(neg(m.poly())[0]))
		} else {
			sum = joined(sum, w.term(m))
		}
	}
	return sum
}

// joined returns a + b, without brackets around b.
func joined(a, b *ast.Node) *ast.Node {
	if b.Op() == ast.OpAdd || b.Op() == ast.OpSub {
		return ast.New(b.Op(), joined(a, b.Arg(0)), b.Arg(1))
	}
	return ast.New(ast.OpAdd, a, b)
}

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
		w.written[key] = w.shortest(append(forms, w.product(m), w.asTyped(m), w.turned(m))...)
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
		return ast.New(ast.OpDiv0, result, fold(ast.OpMul, w.factors(guarded)))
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
				(*l)[i].base = term.Mul(f.base, base)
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
		case n.Uses(ast.UsesY):
			return 2 + min(1, btoi(!n.Uses(ast.UsesX)))
		case n.Uses(ast.UsesX):
			return 2
		}
		return btoi(n.Uses(ast.UsesParam | ast.UsesDim))
	}
	slices.SortStableFunc(nodes, func(a, b *ast.Node) int { return rank(a) - rank(b) })
	return nodes
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// quotient writes c*above/below, with c as a fraction or a decimal.
func (w *writer) quotient(c *big.Rat, above, below []*ast.Node) *ast.Node {
	write := func(top, bottom *big.Rat) *ast.Node {
		return term.Div(scaled(top, above), scaled(bottom, below))
	}
	if c.IsInt() {
		return write(c, ratOne)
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

// chained returns a*b, without brackets around b.
func chained(a, b *ast.Node) *ast.Node {
	if b.Op() == ast.OpMul || b.Op() == ast.OpDiv {
		return ast.New(b.Op(), chained(a, b.Arg(0)), b.Arg(1))
	}
	return term.Mul(a, b)
}

func (w *writer) atom(a *atom) *ast.Node {
	if a.node != nil {
		return a.node
	}
	key := "@" + a.poly().key()
	if w.written[key] == nil {
		w.written[key] = w.plainAtom(a)
		w.written[key] = w.shortest(w.newAtom(a), w.typed[a.poly().key()])
	}
	return w.written[key]
}

func (w *writer) newAtom(a *atom) *ast.Node {
	switch a.op {
	case opGroup:
		if a.typed != nil && a.typed.scale.poly().is(1) {
			return w.shortest(w.sum(a.typed.sum), w.arranged(a.arg))
		}
		return w.arranged(a.arg)
	case opInverse:
		return ast.New(ast.OpDiv0, term.One, w.write(a.arg))
	case ast.OpAbs:
		if a.inner().signs().Nonpositive() {
			return w.write(neg(a.arg))
		}
	case ast.OpSum:
		return w.reduction(a.arg[0])
	}
	return ast.New(a.op, w.write(a.arg))
}

// reduction writes the sum of body over the coordinates, by the name that it has.
func (w *writer) reduction(body mono) *ast.Node {
	ofDifference := func(two, single ast.Op, v *ast.Node) *ast.Node {
		if v.Op() == ast.OpSub {
			return ast.New(two, v.Args()...)
		}
		return ast.New(single, v)
	}
	root := mono{c: ratOne}
	for _, f := range body.powers {
		if k, _ := f.exp.integer(); k != 0 && k%2 == 0 {
			root.powers = append(root.powers, power{f.base, whole(k / 2)})
		}
	}
	if len(root.powers) == len(body.powers) {
		return ofDifference(ast.OpSqDist, ast.OpSqNorm, w.term(root))
	}
	switch v := w.term(body); {
	case v.Op() == ast.OpAbs && v.Arg(0).Op() == ast.OpSub:
		return ast.New(ast.OpL1Dist, v.Arg(0).Args()...)
	case v.Op() == ast.OpMul:
		return ast.New(ast.OpDot, v.Args()...)
	default:
		return ast.New(ast.OpSum, v)
	}
}
