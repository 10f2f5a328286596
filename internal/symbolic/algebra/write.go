package algebra

import (
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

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
	best := w.shortest(w.typed[key], w.sum(p))
	for _, form := range []poly{factors.poly(), w.hyperbolic(factors).poly(), w.rationalized(factors)} {
		best = w.shortest(best, w.sum(form))
	}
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
	forms := []*ast.Node{w.sum(regrouped), w.asExtreme(p), w.underOneLog(p), w.commonFactorOut(regrouped)}
	for _, other := range append([]poly{p, factored, w.collected(regrouped)}, w.byPythagoras(p)...) {
		if compare(other, regrouped) != 0 {
			forms = append(forms, w.sum(other))
		}
	}
	return w.shortest(forms...)
}

// commonFactorOut writes d/a + d/b as (1/a + 1/b)*d, where factoring would also bring the sum over one denominator.
func (w *writer) commonFactorOut(p poly) *ast.Node {
	if len(p) < 2 {
		return nil
	}
	common, _ := p[0].split(func(f power) bool {
		return !slices.ContainsFunc(p, func(m mono) bool { return compare(m.exponent(f.base), f.exp) != 0 })
	})
	if common.c = p[0].c; len(common.powers) == 0 {
		return nil
	}
	rest := make([]mono, len(p))
	for i, m := range p {
		rest[i] = over(m, common)
	}
	return w.product(common, written{w.sum(collect(rest)), one})
}

// asExtreme writes (a + b + abs(a - b))/2 as max(a, b), and likewise min.
func (w *writer) asExtreme(p poly) *ast.Node {
	bars, rest := p.split(func(m mono) bool { return m.has(isOp(ast.OpAbs)) })
	if len(bars) != 1 || bars[0].lone() == nil || len(rest) == 0 {
		return nil
	}
	gap, op := w.expand(bars[0].lone().arg).scale(new(big.Rat).Abs(bars[0].c)), ast.OpMax
	if bars[0].c.Sign() < 0 {
		op = ast.OpMin
	}
	return ast.New(op, w.write(add(rest, gap)), w.write(sub(rest, gap)))
}

// underOneLog writes log(a) - 2*log(b) as log(a/b^2).
func (w *writer) underOneLog(p poly) *ast.Node {
	logs, rest := p.split(func(m mono) bool {
		return m.lone() != nil && m.lone().op == ast.OpLog && m.c.IsInt() && m.c.Num().BitLen() < 5
	})
	if len(logs) < 2 {
		return nil
	}
	return joined(w.sum(rest), ast.New(ast.OpLog, w.write(w.exp(logs))))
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
	if !slices.ContainsFunc(p, func(m mono) bool { return len(m.powers) != 1 || !m.powers[0].exp.signs().Negative() }) {
		p = slices.Clone(p)
		slices.Reverse(p) // 1/a + 1/b
	}
	first := max(0, slices.IndexFunc(p, func(m mono) bool { return m.c.Sign() > 0 }))
	sum := w.term(p[first])
	for _, m := range slices.Concat(p[:first], p[first+1:]) {
		if m.c.Sign() < 0 {
			sum = ast.New(ast.OpSub, sum, w.term(neg(m.poly())[0]))
		} else {
			sum = joined(sum, w.term(m))
		}
	}
	return sum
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
		return w.counted(w.reduction(a.arg[0]), ast.OpMul, a.length)
	case ast.OpProd:
		return w.counted(ast.New(a.op, w.write(a.arg)), ast.OpPow, a.length)
	}
	return ast.New(a.op, w.write(a.arg))
}

// counted repeats a reduction whose elements came out as one scalar, as sin(x)^2 + cos(x)^2 does.
func (w *writer) counted(reduction *ast.Node, repeat ast.Op, length poly) *ast.Node {
	if slices.ContainsFunc(reduction.Args(), (*ast.Node).IsVector) {
		return reduction
	}
	return ast.New(repeat, reduction, w.write(length))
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
