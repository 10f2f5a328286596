package calculus

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A differentiator applies the textbook rules once. By a scalar parameter it works
// from the leaves up. By a point or an element it does so for scalars, whose
// derivative by a point is a vector, and leaves vectors to pull.
type differentiator struct {
	*workspace
	variable *ast.Node // a scalar parameter, an element of a point or parameter, or a whole one
	input    *ast.Node // if set, the derivative is by this operand of a formula by element
	side     *ast.Node // if set, 1 or -1: the derivative is one-sided, in that direction

	done, rates map[ast.Key]*ast.Node
}

func (w *workspace) by(variable *ast.Node) *differentiator {
	return &differentiator{workspace: w, variable: variable, done: map[ast.Key]*ast.Node{}, rates: map[ast.Key]*ast.Node{}}
}

// leafOf returns the point or parameter that a variable is, or is an element of.
func leafOf(variable *ast.Node) *ast.Node {
	for isSelection(variable) {
		variable = variable.Arg(0)
	}
	return variable
}

// flattened returns an entry of a matrix as an element of the vector of all its entries.
func flattened(element *ast.Node) *ast.Node {
	row, column := element.Arg(0), element.Arg(1)
	if row.Op() != ast.OpSlice {
		return element
	}
	start := row.Arg(1)
	if j, whole := term.Whole(column); whole && j < 0 {
		start = row.Arg(2)
	}
	return ast.New(ast.OpIndex, row.Arg(0), term.Add(start, column))
}

func (d *differentiator) constant(n *ast.Node) bool { return !d.depends(n, d.variable) }

// forward reports whether of takes vectors too.
func (d *differentiator) forward() bool { return d.side != nil || !leafOf(d.variable).IsVector() }

func (d *differentiator) of(n *ast.Node) *ast.Node {
	slope, known := d.done[n.Key()]
	if !known {
		slope = d.rule(n)
		d.done[n.Key()] = slope
	}
	return slope
}

func (d *differentiator) rule(n *ast.Node) *ast.Node {
	switch {
	case d.constant(n):
		return term.Zero
	case d.input != nil && n.Equal(d.input):
		return term.One
	case d.input != nil && !spreads(n):
		return term.Zero
	case n.Equal(d.variable) && d.side != nil:
		return d.side
	case n.Equal(d.variable):
		return term.One
	case d.variable.Op() == ast.OpIndex && n.Equal(d.variable.Arg(0)):
		return d.pad(d.side, d.variable)
	case n.Equal(leafOf(d.variable)):
		return d.pad(d.side, flattened(d.variable))
	case d.profiles[n.Key()] != nil:
		return d.alongProfile(d.profiles[n.Key()])
	}
	if singular(n) {
		if rate := d.rate(n); rate != nil {
			return times(rate, n)
		}
	}
	if d.side != nil && !d.fixed[n.Key()] {
		if merged := d.merged(n); merged != nil {
			return d.of(merged)
		}
		return d.oneSided(n, d.usual(n))
	}
	return d.usual(n)
}

// usual returns the derivative of n away from its own kinks and ends.
func (d *differentiator) usual(n *ast.Node) *ast.Node {
	a := n.Arg(0)
	switch op := n.Op(); op {
	case ast.OpNeg:
		return times(d.of(a), term.Int(-1))
	case ast.OpIfLess, ast.OpIfEqual:
		return choose(op, a, n.Arg(1), d.of(n.Arg(2)), d.of(n.Arg(3)))
	case ast.OpAdd:
		return term.Add(d.of(a), d.of(n.Arg(1)))
	case ast.OpSub:
		return term.Sub(d.of(a), d.of(n.Arg(1)))
	case ast.OpMul:
		return term.Add(times(d.of(a), n.Arg(1)), times(a, d.of(n.Arg(1))))
	case ast.OpDiv, ast.OpDiv0:
		return d.quotient(op, a, n.Arg(1))
	case ast.OpPow:
		return d.power(n)
	case ast.OpLog:
		if rate := d.rate(a); rate != nil {
			return rate
		}
	case ast.OpMin, ast.OpMax:
		return d.extreme(n)
	case ast.OpNorm:
		return d.zeroWhileStill(n, over(d.weighted(a, a), n))
	case ast.OpSum:
		return d.weighted(a, term.One)
	case ast.OpProd:
		if d.fixed[n.Key()] || d.sign(a).Nonzero() {
			return times(n, d.weighted(a, term.Div(term.One, a)))
		}
		return d.of(d.splitProduct(a))
	case ast.OpVector, ast.OpConcat:
		return n.Map(func(item *ast.Node) *ast.Node { return shaped(d.of(item), item) })
	case ast.OpIndex, ast.OpSlice:
		return d.selection(n)
	case ast.OpFactorial, ast.OpSeries:
		return d.discrete(n, d.of)
	}
	if row := function.Of(n.Op()); row != nil {
		return d.chain(n, row)
	} else if function.IsSpecial(n.Op()) {
		return d.special(n)
	} else if meaning := term.Definition(n); meaning != nil {
		return d.of(meaning)
	}
	return d.fail(n, "no derivative of %v is known", n.Op())
}

// weighted returns the sum over the elements of v of weight times the derivative.
func (d *differentiator) weighted(v, weight *ast.Node) *ast.Node {
	switch {
	case !v.IsVector():
		return times(weight, d.of(v))
	case d.forward():
		return total(times(weight, d.of(v)), v)
	}
	return d.pull(v, weight)
}

// chain applies the chain rule to a function of the table.
func (d *differentiator) chain(n *ast.Node, row *function.Row) *ast.Node {
	a := n.Arg(0)
	slope := row.Derivative(a)
	if row.Kink {
		slope = term.Div(a, n) // which is undefined at the kink
	}
	if slope.Op() != ast.OpDiv {
		return times(d.of(a), slope)
	}
	return d.zeroWhileStill(n, over(times(d.of(a), slope.Arg(0)), slope.Arg(1)))
}

// special applies it to a function with poles, jumps or two arguments.
func (d *differentiator) special(n *ast.Node) *ast.Node {
	sum := term.Zero
	for i, arg := range n.Args() {
		if inner := d.of(arg); !term.Is(inner, 0) {
			slope := function.Partial(n, i)
			if slope == nil {
				return d.fail(n, "this derivative needs that of %v by its argument %d, for which the language has no function", n.Op(), i+1)
			}
			sum = term.Add(sum, times(slope, inner))
		}
	}
	return sum
}

// zeroWhileStill mends the slope of n at a kink or an end that the variable cannot move n off.
func (d *differentiator) zeroWhileStill(n, slope *ast.Node) *ast.Node {
	if at, rough := d.placeOf(n); rough && d.still(at.zero, d.variable) {
		return ifZero(at.zero, term.Zero, slope)
	}
	return slope
}

func (d *differentiator) quotient(op ast.Op, a, b *ast.Node) *ast.Node {
	divide := func(a, b *ast.Node) *ast.Node {
		if op == ast.OpDiv || term.Is(a, 0) {
			return over(a, b)
		}
		return ast.New(op, a, b)
	}
	return term.Sub(divide(d.of(a), b), divide(times(a, d.of(b)), square(b)))
}

func (d *differentiator) power(n *ast.Node) *ast.Node {
	a, b := n.Arg(0), n.Arg(1)
	var byBase *ast.Node
	if rate := d.rate(a); rate != nil {
		byBase = times(times(b, rate), n)
	} else if byBase = times(times(b, term.Pow(d.lowered(a, b), term.Sub(b, term.One))), d.of(a)); !d.sign(term.Sub(b, term.One)).Nonnegative() {
		byBase = d.zeroWhileStill(n, byBase)
	}
	if term.Is(d.of(b), 0) {
		return byBase
	} else if !d.sign(a).Nonzero() {
		a = oneFor0(a)
	}
	return term.Add(byBase, times(term.Mul(n, ast.New(ast.OpLog, a)), d.of(b)))
}

// lowered returns the base for the derivative of a^b. Where b may be 0, as a
// degree of 1 is after one derivative, that must not become 0*0^-1 for numbers.
func (d *differentiator) lowered(a, b *ast.Node) *ast.Node {
	if !d.numeric || !b.Uses(ast.UsesParam|ast.UsesCounter) || d.sign(a).Nonzero() || d.sign(b).Nonzero() {
		return a
	}
	return ifZero(b, oneFor0(a), a)
}

// extreme takes the slope of the operand that wins. For proofs it uses max(a, b) = (a + b + abs(a - b))/2.
func (d *differentiator) extreme(n *ast.Node) *ast.Node {
	a, b := n.Arg(0), n.Arg(1)
	da, db := d.of(a), d.of(b)
	if n.Op() == ast.OpMin {
		da, db = db, da
	}
	gap := term.Sub(a, b)
	if d.numeric || d.still(gap, d.variable) {
		return ifLess(a, b, db, da)
	}
	return over(term.Add(term.Add(da, db), over(times(gap, term.Sub(da, db)), abs(gap))), term.Two)
}

// discrete takes the derivative of each term of a series. Its ends, like a factorial, must not move.
func (d *differentiator) discrete(n *ast.Node, of func(*ast.Node) *ast.Node) *ast.Node {
	wholes := n.Args()
	if n.Op() == ast.OpSeries {
		wholes = wholes[2:]
	}
	for _, whole := range wholes {
		if !d.constant(whole) {
			return d.fail(n, "there is no derivative by %v, since %v needs it whole", d.variable, n.Op())
		}
	}
	if term.Contains(d.variable, n.Arg(1)) {
		return d.fail(n, "the index %v of this series also stands in %v; give one of them another name", n.Arg(1), d.variable)
	}
	return summed(n, of(n.Arg(0)))
}

// summed returns a series like the one given, of other terms.
func summed(series, terms *ast.Node) *ast.Node {
	if term.Is(terms, 0) {
		return terms
	}
	return ast.New(ast.OpSeries, terms, series.Arg(1), series.Arg(2), series.Arg(3)).At(series.Pos())
}

// splitProduct writes prod(v) so that no derivative divides by 0 or, for numbers, by
// one of a few small elements. Their product comes from their power sums, by Newton's
// identities. Where more elements are 0 than the order, every derivative is 0.
func (w *workspace) splitProduct(v *ast.Node) *ast.Node {
	fix := func(n *ast.Node) *ast.Node { w.fixed[n.Key()] = true; return n }
	pick := func(small, other *ast.Node) *ast.Node { return fix(ifZero(v, small, other)) }
	if w.numeric && w.order > 1 {
		limit := term.Ratio(1, 64)
		few := ast.New(ast.OpSum, ifLess(abs(v), limit, term.One, term.Zero))
		limit = ifLess(term.Int(w.order), few, term.Zero, limit)
		pick = func(small, other *ast.Node) *ast.Node { return fix(ifLess(limit, abs(v), other, small)) }
	}
	count := ast.New(ast.OpSum, pick(term.One, term.Zero))
	products := []*ast.Node{term.One} // of so many small elements
	for k := 1; k <= w.order; k++ {
		next := term.Zero
		for i := 1; i <= k; i++ {
			powerSum := ast.New(ast.OpSum, pick(term.Pow(v, term.Int(i)), term.Zero))
			next = term.Add(next, term.Mul(term.Ratio(i%2*2-1, k), term.Mul(products[k-i], powerSum)))
		}
		products = append(products, next)
	}
	small := term.Zero
	for k := w.order; k >= 0; k-- {
		small = fix(ast.New(ast.OpIfEqual, count, term.Int(k), products[k], small))
	}
	return term.Mul(fix(ast.New(ast.OpProd, pick(term.One, v))), small)
}
