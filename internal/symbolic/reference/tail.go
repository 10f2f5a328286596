package reference

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A tail bounds one element of the terms of a series, from the next index N on.
// It reads only their sizes, and knows no closed form.
type tail struct {
	*partialSum
	element int
	nudged  bool // the terms depend on a nudge
}

// A growth is the sequence size * ratio^(n - N) * (n/N)^degree * (the product of m/N for N <= m < n)^factorials.
type growth struct{ size, ratio, degree, factorials number }

// An envelope bounds the absolute value of a sequence, and certifies that it is defined.
type envelope struct {
	lower, upper growth
	sign         int // of every term, or 0 if that is not known
}

func (g growth) times(h growth) growth {
	return growth{g.size.times(h.size), g.ratio.times(h.ratio), g.degree.plus(h.degree), g.factorials.plus(h.factorials)}
}

func (g growth) to(p number) growth {
	return growth{g.size.to(p), g.ratio.to(p), g.degree.times(p), g.factorials.times(p)}
}

func (a number) low() float64  { return a.ball.Interval().Lo }
func (a number) high() float64 { return a.ball.Interval().Hi }

// sum bounds the sum of the sequence from N on.
func (g growth) sum(N int) float64 {
	if g.size == zero {
		return 0
	} else if _, failed := failure(g.size, g.ratio, g.degree, g.factorials); failed || g.factorials.high() > 0 {
		return inf
	}
	n, bound := float(float64(N)), inf
	if ratio := g.ratio.times(one.plus(one.over(n)).to(float(max(0, g.degree.high())))); ratio.high() < 1 {
		bound = g.size.over(one.minus(ratio)).high()
	}
	if g.ratio.high() <= 1 && g.degree.high() < -1 { // by the integral
		bound = math.Min(bound, g.size.times(one.minus(n.over(g.degree.plus(one)))).high())
	}
	return bound
}

// diverges reports whether the terms fail to approach 0, or are of one sign and at least as large as c/n.
func (e envelope) diverges() bool {
	g := e.lower
	if !(g.size.low() > 0 && g.ratio.low() > 0 && g.factorials.low() >= 0 && g.degree.defined()) {
		return false
	}
	return g.factorials.low() > 0 || g.ratio.low() > 1 ||
		g.ratio.low() == 1 && (g.degree.low() >= 0 || g.degree.low() >= -1 && e.sign != 0)
}

// sizes returns the least and the greatest absolute value in a ball.
func sizes(b Ball) (least, greatest number) {
	size := Ball{math.Abs(b.Mid), b.Rad}.Interval()
	return float(max(0, size.Lo)), float(size.Hi)
}

// geometric is the envelope of first * ratio^(n - N).
func geometric(first, ratio Ball) (envelope, bool) {
	var e envelope
	e.lower.size, e.upper.size = sizes(first)
	e.lower.ratio, e.upper.ratio = sizes(ratio)
	if first.excludes0() && ratio.Mid > ratio.Rad {
		e.sign = int(math.Copysign(1, first.Mid))
	}
	return e, first.Defined() && ratio.Defined()
}

func (e envelope) times(o envelope) envelope {
	return envelope{e.lower.times(o.lower), e.upper.times(o.upper), e.sign * o.sign}
}

func (e envelope) to(p number) (envelope, bool) {
	whole := p == float(math.Floor(p.ball.Mid))
	result := envelope{e.lower.to(p), e.upper.to(p), e.sign}
	if whole && math.Mod(p.ball.Mid, 2) == 0 {
		result.sign *= result.sign
	}
	if p.high() < 0 {
		result.lower, result.upper = result.upper, result.lower
		return result, (whole || e.sign > 0) && e.lower.size.low() > 0 && e.lower.ratio.low() > 0
	}
	return result, p.low() > 0 && (whole || e.sign > 0)
}

// plus keeps a lower bound only for real terms: those of one sign, or those of which one outgrows the other.
func (e envelope) plus(o envelope, real bool) envelope {
	if e.upper.size == zero {
		return o
	} else if o.upper.size == zero {
		return e
	}
	most := func(a, b number) number { return number{ball: guarded2(maximum, a.ball, b.ball)} }
	sum := envelope{growth{ratio: one}, growth{
		e.upper.size.plus(o.upper.size), most(e.upper.ratio, o.upper.ratio),
		most(e.upper.degree, o.upper.degree), most(e.upper.factorials, o.upper.factorials),
	}, 0}
	if o.lower.size.low() > e.lower.size.low() {
		e, o = o, e
	}
	switch {
	case !real:
	case e.sign != 0 && e.sign == o.sign:
		sum.lower, sum.sign = e.lower, e.sign
	case e.lower.outgrows(o.upper):
		sum.lower, sum.sign = e.lower, e.sign
		sum.lower.size = e.lower.size.minus(o.upper.size)
	}
	return sum
}

// outgrows reports whether g starts above h, and h never gains on it.
func (g growth) outgrows(h growth) bool {
	return g.size.low() > h.size.high() && g.ratio.low() >= h.ratio.high() && g.degree.low() >= h.degree.high() && g.factorials.low() >= h.factorials.high()
}

func (t *tail) varies(n *ast.Node) bool {
	return n.Uses(ast.UsesCounter) && term.Contains(n, ast.NewCounter(t.counter))
}

// at returns the element of n at the index N.
func (t *tail) at(n *ast.Node) number {
	values, err := t.eval(n)
	if err != nil {
		return unknown
	}
	value := element(values, t.element)
	t.nudged = t.nudged || value.jet != nil
	return value
}

// step returns what n gains from each index to the next, if that is always the same, and otherwise doubt.
func (t *tail) step(n *ast.Node) number {
	switch op := n.Op(); {
	case !t.varies(n):
		return zero
	case op == ast.OpCounter:
		return one
	case op == ast.OpNeg:
		return t.step(n.Arg(0)).negated()
	case op == ast.OpAdd, op == ast.OpSub:
		return byElement(op, []number{t.step(n.Arg(0)), t.step(n.Arg(1))}, false)
	case (op == ast.OpMul || op == ast.OpDiv) && !t.varies(n.Arg(1)):
		return byElement(op, []number{t.step(n.Arg(0)), t.at(n.Arg(1))}, false)
	case op == ast.OpMul && !t.varies(n.Arg(0)):
		return t.at(n.Arg(0)).times(t.step(n.Arg(1)))
	}
	return unknown
}

// linear is the envelope of first + step*(n - N), which is n/N times a value between first and step*N.
func (t *tail) linear(first, step Ball) (envelope, bool) {
	far := guarded2(mul, step, Ball{Mid: float64(t.next())})
	e, ok := geometric(first, Ball{Mid: 1})
	f, farOK := geometric(far, Ball{Mid: 1})
	e.upper.size, e.upper.degree = float(max(e.upper.size.high(), f.upper.size.high())), one
	e.lower.size, e.lower.degree = float(min(e.lower.size.low(), f.lower.size.low())), one
	if e.sign != f.sign || e.sign == 0 {
		e.lower.size, e.sign = zero, 0
	}
	return e, ok && farOK
}

func (t *tail) envelope(n *ast.Node) (envelope, bool) {
	if !t.steps.Spend(4) {
		return envelope{}, false
	} else if !t.varies(n) {
		return geometric(t.at(n).disc(), Ball{Mid: 1})
	} else if step := t.step(n); step.defined() {
		return t.linear(t.at(n).disc(), step.disc())
	} else if meaning := term.Definition(n); meaning != nil {
		return t.envelope(meaning)
	}
	switch op := n.Op(); op {
	case ast.OpNeg:
		e, ok := t.envelope(n.Arg(0))
		e.sign = -e.sign
		return e, ok
	case ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpDiv:
		return t.arithmetic(op, n.Arg(0), n.Arg(1))
	case ast.OpSqrt:
		return t.power(n.Arg(0), float(0.5))
	case ast.OpPow:
		if !t.varies(n.Arg(1)) {
			return t.power(n.Arg(0), t.at(n.Arg(1)))
		}
		base, first, step := t.at(n.Arg(0)), t.at(n.Arg(1)), t.step(n.Arg(1))
		if t.varies(n.Arg(0)) || innermost(first, step) != nil || base == zero && !(step.low() > 0) {
			return envelope{}, false
		}
		return geometric(guarded2(pow, base.disc(), first.ball), guarded2(pow, base.disc(), step.ball))
	case ast.OpExp:
		return geometric(guarded(op, t.at(n.Arg(0)).disc(), false), guarded(op, t.step(n.Arg(0)).disc(), false))
	case ast.OpSin, ast.OpCos: // the radius of a disc bounds the imaginary part
		first, step := t.at(n.Arg(0)), t.step(n.Arg(0))
		if innermost(first, step) != nil {
			e, ok := geometric(guarded(ast.OpExp, Ball{Mid: first.disc().Rad}, false), guarded(ast.OpExp, Ball{Mid: step.disc().Rad}, false))
			return envelope{growth{ratio: one}, e.upper, 0}, ok
		}
		_, ok := t.envelope(n.Arg(0))
		return envelope{growth{ratio: one}, growth{size: one, ratio: one}, 0}, ok && (step.defined() || len(t.nudges) == 0)
	case ast.OpFactorial:
		return t.factorial(t.at(n.Arg(0)), t.step(n.Arg(0)))
	case ast.OpSum:
		return t.total(n.Arg(0))
	}
	return envelope{}, false
}

func (t *tail) arithmetic(op ast.Op, m, n *ast.Node) (envelope, bool) {
	a, okA := t.envelope(m)
	b, okB := t.envelope(n)
	switch {
	case !okA || !okB:
		return envelope{}, false
	case op == ast.OpDiv:
		b, okB = b.to(float(-1))
		fallthrough
	case op == ast.OpMul:
		return a.times(b), okB
	case op == ast.OpSub:
		b.sign = -b.sign
	}
	return a.plus(b, !t.nudged), true
}

func (t *tail) power(base *ast.Node, p number) (envelope, bool) {
	e, ok := t.envelope(base)
	if !ok || p.jet != nil || !p.defined() {
		return e, false
	}
	return e.to(p)
}

// factorial is the envelope of (first + step*(n - N))!, whose ratio is a product of step linear factors.
func (t *tail) factorial(first, step number) (envelope, bool) {
	count := step.ball.Mid
	if first.jet != nil || step != float(math.Floor(count)) || count < 1 || count > 8 {
		return envelope{}, false
	}
	e, ok := geometric(first.apply(ast.OpFactorial).ball, Ball{Mid: 1})
	for i := 1.0; i <= count; i++ {
		factor, _ := t.linear(first.plus(float(i)).ball, step.ball)
		e.lower = e.lower.times(growth{size: one, ratio: factor.lower.size, factorials: one})
		e.upper = e.upper.times(growth{size: one, ratio: factor.upper.size, factorials: one})
	}
	return e, ok
}

// total is the envelope of the sum of the elements of v.
func (t *tail) total(v *ast.Node) (sum envelope, ok bool) {
	values, err := t.eval(v)
	defer func(outer int) { t.element = outer }(t.element)
	for t.element = range values {
		e, ok := t.envelope(v)
		if !ok {
			return e, false
		}
		sum = sum.plus(e, !t.nudged)
	}
	return sum, err == nil
}
