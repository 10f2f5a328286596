package calculus

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// An expansion is a formula for a small radius r above 0: the sum of at(k)*r^k over the whole k from
// lo up to below rough, and a rest that goes as r^rough, such as r^2.5 or r^2*log(r).
// Coefficients are exact, and are worked out when they are asked for.
type expansion struct {
	lo    int
	rough float64
	next  func(k int) *ast.Node
	known []*ast.Node
}

func (s *expansion) at(k int) *ast.Node {
	if k < s.lo || float64(k) >= s.rough {
		return term.Zero
	}
	for len(s.known) <= k-s.lo {
		s.known = append(s.known, s.next(s.lo+len(s.known)))
	}
	return s.known[k-s.lo]
}

// An expander expands the formulas of one template.
type expander struct {
	scope   *algebra.Scope
	done    map[ast.Key]*expansion
	failed  bool // so no coefficient can be trusted
	divided bool // by the radius, or its logarithm was taken, so the formula is undefined at 0
}

const (
	farthest = 16   // how many coefficients are searched for one that is not 0
	slight   = 1e-6 // a logarithm grows more slowly than this negative power
)

var smooth = math.Inf(1)

func constantExpansion(c *ast.Node, power int) *expansion {
	return &expansion{lo: power, rough: smooth, known: []*ast.Node{c}, next: func(int) *ast.Node { return term.Zero }}
}

func (e *expander) fail() *expansion {
	e.failed = true
	return constantExpansion(term.Zero, 0)
}

// plain multiplies a coefficient out, so that those built on it stay short.
func (e *expander) plain(c *ast.Node) *ast.Node {
	if r, ok := term.Rational(c); ok || e.failed {
		if ok {
			return ast.NewNumber(r)
		}
		return term.Zero
	}
	terms, ok := e.scope.Terms(c)
	sum := term.Zero
	for _, t := range terms {
		sum = term.Add(sum, t.Node())
	}
	e.failed = !ok || sum.Size() > largestPart
	return sum
}

func (e *expander) zero(c *ast.Node) bool {
	return term.Is(c, 0) || c.Op() != ast.OpNumber && e.scope.Equal(c, term.Zero)
}

// leading returns the first power whose coefficient may not be 0, and whether it found one.
func (e *expander) leading(s *expansion) (int, bool) {
	k := s.lo
	for ; float64(k) < s.rough && k < s.lo+farthest; k++ {
		if !e.zero(s.at(k)) {
			return k, true
		}
	}
	return k, false
}

// size returns a power of the radius that s is no larger than.
func (e *expander) size(s *expansion) float64 {
	k, _ := e.leading(s)
	return min(float64(k), s.rough)
}

// contact returns the first power at which a(r) and b(-r) differ or are not smooth. It looks no further than order.
func (e *expander) contact(a, b *expansion, order int) float64 {
	rough := min(a.rough, b.rough, float64(order+1))
	for k := min(a.lo, b.lo); float64(k) < rough; k++ {
		if k < 0 && !e.zero(a.at(k)) || !e.zero(term.Sub(a.at(k), times(term.Int(1-2*(k&1)), b.at(k)))) {
			return float64(k)
		}
	}
	return rough
}

func (e *expander) of(n *ast.Node) *expansion {
	s := e.done[n.Key()]
	if s == nil {
		s = e.expand(n)
		e.done[n.Key()] = s
	}
	return s
}

func (e *expander) expand(n *ast.Node) *expansion {
	if n.Equal(radius) {
		return constantExpansion(term.One, 1)
	} else if !term.Contains(n, radius) {
		return constantExpansion(n, 0)
	}
	a := n.Arg(0)
	switch op := n.Op(); op {
	case ast.OpNeg:
		return e.of(ast.New(ast.OpSub, term.Zero, a))
	case ast.OpAdd, ast.OpSub:
		s, t := e.of(a), e.of(n.Arg(1))
		return &expansion{lo: min(s.lo, t.lo), rough: min(s.rough, t.rough), next: func(k int) *ast.Node { return e.plain(ast.New(op, s.at(k), t.at(k))) }}
	case ast.OpMul:
		return e.product(e.of(a), e.of(n.Arg(1)))
	case ast.OpDiv, ast.OpDiv0:
		if op == ast.OpDiv0 && !e.sign(n.Arg(1)).Nonzero() {
			return e.fail()
		}
		return e.product(e.of(a), e.power(e.of(n.Arg(1)), term.Int(-1)))
	case ast.OpSqrt:
		return e.power(e.of(a), term.Ratio(1, 2))
	case ast.OpPow:
		if count, whole := term.Whole(n.Arg(1)); whole && count > 1 && count <= 64 {
			return e.product(e.of(term.Pow(a, term.Int(count/2))), e.of(term.Pow(a, term.Int(count-count/2))))
		} else if term.Contains(n.Arg(1), radius) {
			return e.of(ast.New(ast.OpExp, term.Mul(n.Arg(1), ast.New(ast.OpLog, a))))
		}
		return e.power(e.of(a), term.Folded(n.Arg(1)))
	case ast.OpAbs:
		return e.branch(a, term.Neg(a), a)
	case ast.OpMin:
		return e.branch(term.Sub(a, n.Arg(1)), a, n.Arg(1))
	case ast.OpMax:
		return e.branch(term.Sub(a, n.Arg(1)), n.Arg(1), a)
	case ast.OpIfLess:
		return e.branch(term.Sub(a, n.Arg(1)), n.Arg(2), n.Arg(3))
	case ast.OpIfEqual:
		return e.branch(term.Sub(a, n.Arg(1)), n.Arg(3), n.Arg(3))
	}
	if row := function.Of(n.Op()); row != nil {
		return e.call(n, row)
	}
	return e.fail()
}

// sign returns the signs that n may have for every small radius.
func (e *expander) sign(n *ast.Node) algebra.Sign {
	if k, found := e.leading(e.of(n)); found {
		return e.scope.SignOf(e.of(n).at(k))
	}
	return algebra.AnySign
}

func (e *expander) branch(gap, negative, positive *ast.Node) *expansion {
	switch sign := e.sign(gap); {
	case sign.Negative(), sign.Nonzero() && negative.Equal(positive):
		return e.of(negative)
	case sign.Positive():
		return e.of(positive)
	}
	return e.fail()
}

func (e *expander) product(a, b *expansion) *expansion {
	rough := smooth
	if a.rough < smooth || b.rough < smooth {
		rough = min(a.rough+e.size(b), b.rough+e.size(a))
	}
	return &expansion{lo: a.lo + b.lo, rough: rough, next: func(k int) *ast.Node {
		sum := term.Zero
		for i := a.lo; i <= k-b.lo; i++ {
			if c := a.at(i); !term.Is(c, 0) {
				sum = term.Add(sum, times(c, b.at(k-i)))
			}
		}
		return e.plain(sum)
	}}
}

// power uses J. C. P. Miller's recurrence, after it has taken out the leading power of the radius.
func (e *expander) power(a *expansion, p *ast.Node) *expansion {
	first, found := e.leading(a)
	if !found {
		return e.fail()
	}
	lead := a.at(first)
	sign := e.scope.SignOf(lead)
	count, whole := term.Whole(p)
	if !sign.Positive() && !(whole && (sign.Nonzero() || first == 0 && count < 0)) {
		return e.fail()
	}
	shift := term.Folded(term.Mul(term.Int(first), p)).Rat()
	if shift == nil {
		return e.fail()
	}
	size, _ := shift.Float64()
	if e.divided = e.divided || size < 0; !shift.IsInt() {
		return &expansion{lo: int(math.Ceil(size)), rough: size}
	}
	s := &expansion{lo: int(size), rough: size + a.rough - float64(first), known: []*ast.Node{e.plain(term.Pow(lead, p))}}
	s.next = func(k int) *ast.Node {
		sum, k := term.Zero, k-s.lo
		for i := 1; i <= k; i++ {
			weight := term.Sub(term.Mul(p, term.Int(i)), term.Int(k-i))
			sum = term.Add(sum, times(weight, times(a.at(first+i), s.at(s.lo+k-i))))
		}
		return e.plain(over(sum, term.Mul(term.Int(k), lead)))
	}
	return s
}

// call integrates the chain rule, so it needs only the table's formula for the derivative.
func (e *expander) call(n *ast.Node, row *function.Row) *expansion {
	a := e.of(n.Arg(0))
	if first, found := e.leading(a); n.Op() == ast.OpLog && found && first != 0 && e.scope.SignOf(a.at(first)).Positive() {
		e.divided = true
		return &expansion{rough: -slight}
	}
	outside := func(margin *ast.Node) bool {
		sign := e.scope.SignOf(margin)
		return !sign.Positive() && (!row.Domain.Open || sign.Nonpositive())
	}
	if e.size(a) < 0 || a.rough <= 0 || slices.ContainsFunc(row.Domain.Margins(a.at(0)), outside) {
		return e.fail()
	}
	return &expansion{rough: a.rough, next: func(k int) *ast.Node {
		if k == 0 {
			return e.plain(ast.New(n.Op(), a.at(0)))
		}
		slope, sum := e.of(row.Derivative(n.Arg(0))), term.Zero
		for i := 1; i <= k; i++ {
			if c := a.at(i); !term.Is(c, 0) {
				sum = term.Add(sum, times(term.Mul(term.Ratio(i, k), c), slope.at(k-i)))
			}
		}
		return e.plain(sum)
	}}
}

// nearZero returns a formula whose terms cancel for a small radius, with its series from the
// power first wherever the last terms of that are below float64's rounding. It returns nil
// if nothing cancels, or if the series is too much work.
func (e *expander) nearZero(formula *ast.Node, first int) *ast.Node {
	const count = 22
	s := e.of(formula)
	if first == s.lo {
		return nil
	}
	// In units of the formula's own length, the coefficients stay within the range of a float32.
	scale := e.scaleOf(formula)
	z := term.Mul(scale, radius)
	small := ast.New(ast.OpMin, abs(z), term.Two)
	coefficients := make([]*ast.Node, count)
	sum, head, tail := term.Zero, term.Zero, term.Zero
	for i := range coefficients {
		coefficients[i] = e.plain(over(s.at(first+i), term.Pow(scale, term.Int(i))))
		if size := times(abs(coefficients[i]), term.Pow(small, term.Int(i))); term.Is(coefficients[i], 0) {
			continue
		} else if i < 6 {
			head = term.Add(head, size)
		} else if i >= count-3 {
			tail = term.Add(tail, size)
		}
	}
	for _, c := range slices.Backward(coefficients) {
		sum = term.Add(c, times(z, sum))
	}
	if e.failed {
		return nil
	}
	sum = term.Mul(sum, term.Pow(radius, term.Int(first)))
	return ifLess(abs(z), term.Two, ifLess(term.Mul(term.Decimal(1e-16), head), tail, formula, sum), formula)
}

// scaleOf returns c if formula calls a function on c*r plus what is smaller, and otherwise 1.
func (e *expander) scaleOf(formula *ast.Node) *ast.Node {
	for n := range term.All(formula) {
		if function.Of(n.Op()) != nil {
			if c := e.of(n.Arg(0)).at(1); !term.Is(c, 0) && (e.scope.SignOf(c).Nonzero() || c.Op() == ast.OpParam) {
				return c
			}
		}
	}
	return term.One
}
