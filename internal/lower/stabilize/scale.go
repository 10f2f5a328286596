package stabilize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A wide number is rest*exp(power), which may be far out of range while neither part is.
type wide struct{ rest, power *ast.Node }

func (w wide) plain() bool { return term.Is(w.power, 0) }

func (w wide) value() *ast.Node {
	if w.plain() {
		return w.rest
	}
	return ast.New(ast.OpMul, w.rest, exp(w.power))
}

func exp(n *ast.Node) *ast.Node { return ast.New(ast.OpExp, n) }
func abs(n *ast.Node) *ast.Node { return ast.New(ast.OpAbs, n) }

// A widener carries the scale of sums of exponentials apart from their digits.
type widener struct {
	p     *ast.Program
	known map[ast.Key]wide
}

// carry rewrites an operation that may bring such a sum back into range.
func (c widener) carry(n *ast.Node) *ast.Node {
	const largest = 400 // the rewritten tree holds each power several times
	if len(n.Args()) == 0 || !n.Uses(points) || n.Size() > largest {
		return n
	}
	first, last := n.Arg(0), n.Args()[len(n.Args())-1]
	switch n.Op() {
	case ast.OpMul:
		if rest, power := peel(n); !term.Is(power, 0) && c.hidesScale(rest) && c.grows(rest) {
			return c.distribute(rest, power).At(n.Pos())
		}
	case ast.OpDiv, ast.OpDiv0:
		if c.hidesScale(last) && first.Uses(points) {
			return c.widen(n).value().At(n.Pos())
		}
	case ast.OpSqrt, ast.OpPow:
		if _, whole := term.Whole(last); c.hidesScale(first) && !whole {
			return c.widen(n).value().At(n.Pos())
		}
	case ast.OpLog1p:
		if log := function.Definition(n); !c.widen(log.Arg(0)).plain() {
			return c.log(log).At(n.Pos())
		}
	case ast.OpLog:
		if !c.widen(first).plain() {
			return c.log(n).At(n.Pos())
		}
	}
	return n
}

// hidesScale reports whether n has a scale that mergeExponentials cannot see.
func (c widener) hidesScale(n *ast.Node) bool {
	rest, _ := peel(n)
	return !c.widen(rest).plain()
}

func (c widener) grows(n *ast.Node) bool {
	return overflowCounter{c.p, map[ast.Key]int{}}.count(n) > 0
}

// distribute returns n*exp(power) with the exponents merged term by term, where they may cancel exactly.
func (c widener) distribute(n, power *ast.Node) *ast.Node {
	if isSum(n) {
		n = withoutCancelling(c.p, n)
	}
	switch op := n.Op(); {
	case op == ast.OpMul && c.widen(n.Arg(0)).plain():
		return term.Mul(n.Arg(0), c.distribute(n.Arg(1), power))
	case op == ast.OpAdd:
		return ast.New(op, c.distribute(n.Arg(0), power), c.distribute(n.Arg(1), power))
	case op == ast.OpCosh || op == ast.OpSinh:
		parts := hyperbolic(n)
		return term.Mul(parts.factor, term.Add(c.distribute(parts.rising, power), c.distribute(parts.falling, power)))
	}
	w := c.widen(n)
	return wide{w.rest, gatherSquares(c.p, term.Add(w.power, power))}.value()
}

// The parts of a hyperbolic function are factor*(rising + falling), in which nothing cancels.
type hyperbolicParts struct{ factor, rising, falling *ast.Node }

func hyperbolic(n *ast.Node) hyperbolicParts {
	g := n.Arg(0)
	parts := hyperbolicParts{term.Ratio(1, 2), exp(g), exp(term.Neg(g))}
	if n.Op() == ast.OpSinh {
		parts.factor = term.Div(ast.New(ast.OpTanh, g), term.Two)
	}
	return parts
}

func (c widener) log(n *ast.Node) *ast.Node {
	arg := n.Arg(0)
	w := c.widen(arg)
	apart := term.Add(w.power, ast.New(ast.OpLog, w.rest))
	if arg.Op() == ast.OpAdd && term.Is(c.widen(arg.Arg(0)).rest, 1) && term.Is(c.widen(arg.Arg(1)).rest, 1) {
		return apart // the larger power, and the logarithm of 1 and a little
	}
	if arg.Op() == ast.OpCosh {
		n = ast.New(ast.OpLog1p, term.Mul(term.Two, term.Pow(ast.New(ast.OpSinh, term.Div(arg.Arg(0), term.Two)), term.Two)))
	}
	// Near 1 the two terms would cancel.
	return ast.New(ast.OpIfLess, abs(w.power), term.Int(16), n, apart)
}

func (c widener) widen(n *ast.Node) wide {
	w, ok := c.known[n.Key()]
	if !ok {
		if w = c.split(n); w.plain() {
			w.rest = n
		}
		c.known[n.Key()] = w
	}
	return w
}

func (c widener) split(n *ast.Node) wide {
	none := wide{n, term.Zero}
	if !n.Uses(points) {
		return none
	}
	switch op := n.Op(); op {
	case ast.OpExp:
		return wide{term.One, n.Arg(0)}
	case ast.OpCosh, ast.OpSinh:
		size := abs(n.Arg(0))
		return wide{term.Mul(hyperbolic(n).factor, term.Add(term.One, exp(term.Mul(term.Int(-2), size)))), size}
	case ast.OpExpm1:
		return c.widen(function.Definition(n))
	case ast.OpNeg:
		w := c.widen(n.Arg(0))
		return wide{term.Neg(w.rest), w.power}
	case ast.OpSqrt:
		w := c.widen(n.Arg(0))
		return wide{ast.New(op, w.rest), term.Mul(term.Ratio(1, 2), w.power)}
	case ast.OpPow:
		w := c.widen(n.Arg(0))
		if !w.plain() {
			return wide{ast.New(op, w.rest, n.Arg(1)), term.Mul(n.Arg(1), w.power)}
		}
	case ast.OpMul:
		u, v := c.widen(n.Arg(0)), c.widen(n.Arg(1))
		return wide{term.Mul(u.rest, v.rest), term.Add(u.power, v.power)}
	case ast.OpDiv, ast.OpDiv0:
		u, v := c.widen(n.Arg(0)), c.widen(n.Arg(1))
		return wide{ast.New(op, u.rest, v.rest), term.Sub(u.power, v.power)}
	case ast.OpAdd, ast.OpSub:
		if exact := withoutCancelling(c.p, n); exact != n {
			return c.widen(exact)
		}
		return c.sum(n)
	case ast.OpSum, ast.OpProd:
		return c.reduction(n)
	case ast.OpSeries:
		if written := exponentialTerms(c.p, n); written != nil {
			return c.widen(written)
		}
	}
	return none
}

// reduction takes the scale of a sum or a product over elements from theirs.
func (c widener) reduction(n *ast.Node) wide {
	w := c.widen(n.Arg(0))
	switch {
	case !w.power.IsVector() || algebra.SignOf(c.p, w.power).Nonpositive():
	case n.Op() == ast.OpSum:
		scale := nearLargest(w.power, 64, 512) // each exponent stays within float32's range
		return wide{ast.New(ast.OpSum, term.Mul(w.rest, exp(term.Sub(w.power, scale)))), scale}
	case w.rest.IsVector():
		return wide{ast.New(ast.OpProd, w.rest), ast.New(ast.OpSum, w.power)}
	}
	return wide{n, term.Zero}
}

// nearLargest returns a little more than the largest element of v, since no reduction gives that one itself.
// Each round takes a soft maximum about the last, and is above the true one by at most |v|*log(dim(v))/sharpness.
func nearLargest(v *ast.Node, sharpness ...int) *ast.Node {
	largest, length := term.Zero, ast.New(ast.OpSqrt, term.Add(term.One, ast.New(ast.OpSqNorm, v)))
	for _, s := range sharpness {
		width := term.Div(length, term.Int(s))
		weights := exp(term.Div(term.Sub(v, largest), width))
		largest = term.Add(largest, term.Mul(width, ast.New(ast.OpLog, ast.New(ast.OpSum, weights))))
	}
	return largest
}

// exponentialTerms writes out a short series of exponentials, and returns nil for any other.
func exponentialTerms(p *ast.Program, series *ast.Node) *ast.Node {
	const heaviest = 400
	if term.Weight(series) > heaviest || (overflowCounter{p, map[ast.Key]int{}}).count(series.Arg(0)) == 0 {
		return nil
	}
	terms, err := term.Terms(p, series)
	if err != nil || len(terms) == 0 {
		return nil
	}
	return term.Join(ast.OpAdd, terms)
}

// sum takes the larger power for the scale. At a tie the slopes of max, min and abs
// are all means of the two sides, so derivatives stay right there.
func (c widener) sum(n *ast.Node) wide {
	u, v := c.widen(n.Arg(0)), c.widen(n.Arg(1))
	decays := func(w wide) bool { return w.plain() || algebra.SignOf(c.p, w.power).Nonpositive() }
	if (u.plain() || v.plain()) && decays(u) && decays(v) {
		return wide{n, term.Zero}
	}
	if u.power.Equal(v.power) {
		return wide{ast.New(n.Op(), u.rest, v.rest), u.power}
	}
	gap, larger := term.Sub(u.power, v.power), ast.New(ast.OpMax, u.power, v.power)
	if u.rest.Equal(v.rest) {
		both := term.Add(term.One, exp(term.Neg(abs(gap))))
		if n.Op() == ast.OpSub {
			both = term.Mul(ast.New(ast.OpTanh, term.Div(gap, term.Two)), both)
		}
		return wide{term.Mul(u.rest, both), larger}
	}
	share := func(w wide, lead *ast.Node) *ast.Node {
		return term.Mul(w.rest, exp(ast.New(ast.OpMin, lead, term.Zero)))
	}
	return wide{ast.New(n.Op(), share(u, gap), share(v, term.Neg(gap))), larger}
}
