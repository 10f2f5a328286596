package calculus

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A differentiator takes derivatives by one scalar. Inside it, the derivative of a
// vector may be a scalar, which stands for every element.
type differentiator struct {
	p     *ast.Program
	by    *ast.Node
	of    func(*ast.Node) *ast.Node
	rates map[ast.Key]*ast.Node
	err   error

	// At a kink, the mean of the two slopes is right if what lies outside and inside it is
	// smooth. With one kink inside another, only the slope to one side obeys the chain rule.
	oneSided bool

	// The result will be computed with, and neither reasoned about nor differentiated again.
	numeric bool
}

// derivative returns the derivative of n, which holds no diff and no infinite series.
func derivative(p *ast.Program, n, by *ast.Node, numeric bool) (*ast.Node, error) {
	d := &differentiator{p: p, by: by, numeric: numeric, rates: map[ast.Key]*ast.Node{}}
	result := term.Transform(n, func(part *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if d.of == nil {
			d.of = recur
			d.oneSided = d.hasKink(n, func(kink *ast.Node) bool { return d.hasKink(kink, func(inner *ast.Node) bool { return inner != kink }) })
		}
		return d.rule(part)
	})
	if d.err == nil && result.Size() > term.MaxSize {
		d.err = term.Errorf(p, n, "this derivative is over the limit of %d operations", term.MaxSize)
	}
	return shaped(algebra.Tidy(p, result), n), d.err
}

func (d *differentiator) constant(n *ast.Node) bool {
	return !n.Uses(ast.UsesParam) || !term.Contains(n, d.by)
}

// hasKink reports whether some part of n that may have a kink passes the test.
func (d *differentiator) hasKink(n *ast.Node, test func(*ast.Node) bool) bool {
	kinks := []ast.Op{ast.OpAbs, ast.OpMin, ast.OpMax, ast.OpNorm, ast.OpDist, ast.OpL1Dist}
	for part := range term.All(n) {
		if slices.Contains(kinks, part.Op()) && !d.constant(part) && test(part) {
			return true
		}
	}
	return false
}

// atKink returns what the slope to the right adds to the mean slope of size(a), where that is 0.
func (d *differentiator) atKink(size ast.Op, a *ast.Node) *ast.Node {
	if !d.oneSided {
		return term.Zero
	}
	return term.Mul(isZero(ast.New(size, a)), ast.New(size, shaped(d.of(a), a)))
}

func (d *differentiator) rule(n *ast.Node) *ast.Node {
	switch {
	case n.Equal(d.by):
		return term.One
	case n.Op() == ast.OpDim, n.Op() == ast.OpParam, !n.Uses(ast.UsesParam):
		return term.Zero
	}
	a := n.Arg(0)
	if singular(n) {
		if rate := d.rate(n); rate != nil {
			return times(rate, n)
		}
		return d.singular(n)
	}
	switch n.Op() {
	case ast.OpNeg:
		return times(d.of(a), term.Int(-1))
	case ast.OpIfLess, ast.OpIfEqual:
		return ast.New(n.Op(), a, n.Arg(1), d.of(n.Arg(2)), d.of(n.Arg(3))).At(n.Pos())
	case ast.OpAdd:
		return term.Add(d.of(a), d.of(n.Arg(1)))
	case ast.OpSub:
		return term.Sub(d.of(a), d.of(n.Arg(1)))
	case ast.OpMul:
		return term.Add(times(d.of(a), n.Arg(1)), times(a, d.of(n.Arg(1))))
	case ast.OpDiv, ast.OpDiv0:
		return d.quotient(n.Op(), a, n.Arg(1))
	case ast.OpLog:
		if rate := d.rate(a); rate != nil {
			return rate
		}
	case ast.OpMin, ast.OpMax:
		return d.extreme(n)
	case ast.OpSum:
		return total(d.of(a), a)
	case ast.OpVector, ast.OpConcat:
		return n.Map(func(item *ast.Node) *ast.Node { return shaped(d.of(item), item) })
	case ast.OpIndex, ast.OpSlice:
		if !d.of(a).IsVector() {
			return d.of(a)
		}
		return ast.New(n.Op(), append([]*ast.Node{d.of(a)}, n.Args()[1:]...)...).At(n.Pos())
	case ast.OpNormalize:
		return d.of(term.Normalized(a))
	case ast.OpFactorial, ast.OpSeries:
		return d.discrete(n)
	}
	if function.Of(n.Op()) != nil {
		return d.chain(n.Op(), a)
	}
	return d.of(term.Definition(n))
}

// chain applies the chain rule to a function of the table.
func (d *differentiator) chain(op ast.Op, a *ast.Node) *ast.Node {
	row := function.Of(op)
	slope, da := row.Derivative(a), d.of(a)
	switch {
	case row.Kink:
		return term.Add(times(slope, da), d.atKink(op, a))
	case slope.Op() != ast.OpDiv:
		return times(da, slope)
	case op == ast.OpSqrt && d.flat(a):
		return over(ast.OpDiv0, times(da, slope.Arg(0)), slope.Arg(1))
	}
	quotient := over(ast.OpDiv, times(da, slope.Arg(0)), slope.Arg(1))
	if row.Domain.Open || d.nonzero(slope.Arg(1)) {
		return quotient
	}
	return d.unlessStill(da, quotient)
}

// flat reports whether a has the slope 0 where it is 0, as what is never negative does. The
// exceptions, a tie in min or max and a parameter at the end of its range, are left to unlessStill.
func (d *differentiator) flat(a *ast.Node) bool {
	param, _ := d.p.Param(d.by.Name())
	isTie := func(kink *ast.Node) bool { return kink.Op() == ast.OpMin || kink.Op() == ast.OpMax }
	return algebra.SignOf(d.p, a).Nonnegative() && !(d.numeric && (param.Sign == ast.Nonnegative || d.hasKink(a, isTie)))
}

// unlessStill returns da times a slope that may be infinite, and for numbers 0 where da is.
func (d *differentiator) unlessStill(da, product *ast.Node) *ast.Node {
	if !d.numeric || d.nonzero(da) || term.Is(da, 0) {
		return product
	}
	return ast.New(ast.OpIfEqual, da, term.Zero, term.Zero, product)
}

func square(a *ast.Node) *ast.Node { return term.Pow(a, term.Two) }

func (d *differentiator) quotient(op ast.Op, a, b *ast.Node) *ast.Node {
	return term.Sub(over(op, d.of(a), b), over(op, times(a, d.of(b)), square(b)))
}

// rate returns n'/n when the shape of n gives it with no division by what may
// be 0, and otherwise nil. So dist(x, y)/l has the rate -1/l, at distance 0 too.
func (d *differentiator) rate(n *ast.Node) *ast.Node {
	rate, known := d.rates[n.Key()]
	if !known {
		if rate = d.rateByShape(n); rate == nil && !n.Uses(ast.UsesX|ast.UsesY) && !singular(n) && d.nonzero(n) {
			rate = over(ast.OpDiv, d.of(n), n)
		}
		d.rates[n.Key()] = rate
	}
	return rate
}

func singular(n *ast.Node) bool {
	return slices.Contains([]ast.Op{ast.OpPow, ast.OpSqrt, ast.OpAbs, ast.OpNorm, ast.OpProd}, n.Op())
}

func (d *differentiator) rateByShape(n *ast.Node) *ast.Node {
	switch {
	case d.constant(n):
		return term.Zero
	case n.Op() == ast.OpParam:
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
		return over(ast.OpDiv, a, term.Two)
	case op == ast.OpProd:
		return total(a, n.Arg(0))
	case op == ast.OpPow && d.constant(n.Arg(1)):
		return times(n.Arg(1), a)
	case !op.ByElement() || op == ast.OpPow || !op.Takes(2) || d.rate(n.Arg(1)) == nil:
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

// singular differentiates the functions whose textbook derivative divides by something that may be 0.
func (d *differentiator) singular(n *ast.Node) *ast.Node {
	a, da := n.Arg(0), d.of(n.Arg(0))
	switch n.Op() {
	case ast.OpAbs, ast.OpSqrt:
		return d.chain(n.Op(), a)
	case ast.OpNorm:
		return term.Add(over(ast.OpDiv0, total(times(a, da), a), n), d.atKink(ast.OpNorm, a))
	case ast.OpProd:
		return d.product(n)
	}
	b := n.Arg(1)
	var byBase *ast.Node
	textbook := times(term.Mul(b, term.Pow(a, term.Sub(b, term.One))), da)
	if power, ok := term.Rational(b); d.rate(a) != nil {
		byBase = times(term.Mul(b, d.rate(a)), n)
	} else if ok && power.Num().Cmp(power.Denom()) >= 0 || d.nonzero(a) {
		byBase = textbook
	} else if d.flat(a) {
		byBase = over(ast.OpDiv0, times(term.Mul(b, n), da), a)
	} else {
		byBase = d.unlessStill(da, textbook)
	}
	if !d.nonzero(a) {
		a = oneFor0(a)
	}
	return term.Add(byBase, times(term.Mul(n, ast.New(ast.OpLog, a)), d.of(b)))
}

func (d *differentiator) nonzero(n *ast.Node) bool { return algebra.SignOf(d.p, n).Nonzero() }

// product differentiates prod(v). Where just one element is 0, only its term is left.
func (d *differentiator) product(n *ast.Node) *ast.Node {
	v, dv := n.Arg(0), d.of(n.Arg(0))
	if d.nonzero(v) {
		return times(n, total(over(ast.OpDiv, dv, v), v))
	}
	zeros := isZero(v)
	atMostOne := ast.New(ast.OpMax, term.Zero, term.Sub(term.Two, total(zeros, v)))
	others := term.Mul(ast.New(ast.OpProd, oneFor0(v)), atMostOne)
	return term.Add(times(n, total(over(ast.OpDiv0, dv, v), v)), times(others, total(times(zeros, dv), v)))
}

// extreme uses max(a, b) = (a + b + abs(a - b))/2.
func (d *differentiator) extreme(n *ast.Node) *ast.Node {
	a, b := n.Arg(0), n.Arg(1)
	combine := term.Add
	if n.Op() == ast.OpMin {
		combine = term.Sub
	}
	gap := d.singular(ast.New(ast.OpAbs, term.Sub(a, b)))
	return over(ast.OpDiv, combine(term.Add(d.of(a), d.of(b)), gap), term.Two)
}

func (d *differentiator) discrete(n *ast.Node) *ast.Node {
	wholes := n.Args()
	if n.Op() == ast.OpSeries {
		wholes = wholes[2:]
	}
	for _, whole := range wholes {
		if !d.constant(whole) && d.err == nil {
			d.err = term.Errorf(d.p, n, "there is no derivative by %v, since %v needs it whole", d.by, n.Op())
		}
	}
	if n.Op() == ast.OpFactorial || term.Is(d.of(n.Arg(0)), 0) {
		return term.Zero
	}
	return ast.New(ast.OpSeries, d.of(n.Arg(0)), n.Arg(1), n.Arg(2), n.Arg(3)).At(n.Pos())
}

func times(a, b *ast.Node) *ast.Node {
	if term.Is(a, 0) || term.Is(b, 0) {
		return term.Zero
	}
	return term.Mul(a, b)
}

func over(division ast.Op, a, b *ast.Node) *ast.Node {
	if term.Is(a, 0) {
		return a
	}
	return ast.New(division, a, b)
}

// total sums a over the elements of like.
func total(a, like *ast.Node) *ast.Node {
	switch {
	case a.IsVector():
		return ast.New(ast.OpSum, a)
	case like.IsVector():
		return times(ast.New(ast.OpDim, like), a)
	}
	return a
}

// shaped broadcasts a to the length of like.
func shaped(a, like *ast.Node) *ast.Node {
	if a.IsVector() || !like.IsVector() {
		return a
	}
	return term.Add(a, ast.New(ast.OpMul, term.Zero, like))
}

func isZero(a *ast.Node) *ast.Node { return term.Sub(term.One, ast.New(ast.OpDiv0, a, a)) }

// oneFor0 adds a last, so that no digit of it is lost.
func oneFor0(a *ast.Node) *ast.Node { return term.Add(isZero(a), a) }
