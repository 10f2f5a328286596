package powerseries

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Majorant is a formula whose coefficients are at least the absolute values of
// those of another. Where every guard is below 1, it converges and the other's series
// is that formula: past a kink, as in sqrt((1 + s)^2), a series converges to something else.
type Majorant struct {
	Formula *ast.Node
	Guards  []*ast.Node // they rise with the variables, and inner ones come first
}

// NewMajorant returns a majorant of n, which must have a series. Its methods need
// n to have no parameters.
func NewMajorant(p *ast.Program, n *ast.Node, work budget.Budget) (Majorant, error) {
	b := bounder{origins: New(sizes{Formulas{p}}, 0, work), done: map[ast.Key]*ast.Node{}, powers: map[[2]ast.Key]*ast.Node{}}
	m := Majorant{Formula: b.offZero(b.whole(n))}
	for _, guard := range b.guards {
		m.Guards = append(m.Guards, b.offZero(guard))
	}
	return m, b.origins.err
}

// Converges reports whether the majorant is finite at these values, none below 0.
func (m Majorant) Converges(at []wide) bool {
	for _, guard := range m.Guards {
		if !(Evaluate(guard, at).Float() < 1) {
			return false
		}
	}
	return true
}

// LogAt returns the logarithm of the majorant, which is +Inf where it diverges.
func (m Majorant) LogAt(at []wide) float64 {
	// The formula subtracts constant terms, which leaves nothing of a tiny variable.
	const least = 1e-6
	raised := make([]wide, len(at))
	for i, v := range at {
		raised[i] = v.Add(recurrence.Widen(least))
	}
	if !m.Converges(raised) {
		raised = at
	}
	if bound := Evaluate(m.Formula, raised); m.Converges(at) && bound.Finite() {
		return bound.Abs().Log()
	}
	return math.Inf(1)
}

// Remainder bounds the sum of the absolute values of all terms above the degree,
// by Cauchy's estimate: stretched by t, each of them is t**(degree+1) times as large or more.
// More rounds of the search for t give a tighter bound.
func (m Majorant) Remainder(at []wide, degree, rounds int) wide {
	stretched := make([]wide, len(at))
	logBound := func(logStretch float64) float64 {
		for i, v := range at {
			stretched[i] = v.Mul(recurrence.WideExp(logStretch))
		}
		return m.LogAt(stretched) - logStretch*float64(degree+1)
	}
	// It is convex in the logarithm of the stretch, so a ternary search finds the least.
	lo, hi := 0.0, 64.0
	for range rounds {
		if a, b := lo+(hi-lo)*0.4, lo+(hi-lo)*0.6; logBound(a) <= logBound(b) {
			hi = b
		} else {
			lo = a
		}
	}
	return recurrence.WideExp(logBound(lo))
}

// Widest returns guards for n, whose majorant m is, that let through as much as is known to converge.
func (m Majorant) Widest(n *ast.Node, variables int, work budget.Budget) []*ast.Node {
	if len(m.Guards) == 0 || variables > 1 || n.Uses(ast.UsesParam) {
		return m.Guards
	}
	// Where signs cancel, as in 1/cos(s), the majorant gives out well before the series.
	const margin = 0.97
	limits := []*ast.Node{n}
	for _, base := range Kinks(n) {
		limits = append(limits, term.Div(term.One, base))
	}
	var guards []*ast.Node
	var least wide
	for _, limit := range limits {
		radius := estimatedRadius(limit, work)
		inside := radius.Mul(recurrence.Widen(margin))
		if !radius.Finite() || m.Converges([]wide{inside}) {
			return m.Guards
		}
		if guards == nil || radius.Less(least) {
			guards, least = append(guards, term.Div(Variable(0), Numbers{}.Node(radius))), inside
		}
	}
	return guards
}

// Kinks returns the parts of n at whose zeros it may bend or jump, unseen by its series.
func Kinks(n *ast.Node) (bases []*ast.Node) {
	for n := range term.All(n) {
		var base *ast.Node
		switch n.Op() {
		case ast.OpSqrt:
			base = n.Arg(0)
		case ast.OpDiv0:
			base = n.Arg(1)
		case ast.OpPow:
			if _, whole := term.Whole(n.Arg(1)); !whole {
				base = n.Arg(0)
			}
		}
		if base != nil && Varies(base) {
			bases = append(bases, base)
		}
	}
	return bases
}

// estimatedRadius fits c*k**a/radius**k to the coefficients of degree k = 64, 128 and 256.
func estimatedRadius(n *ast.Node, work budget.Budget) wide {
	terms, _ := New(Numbers{}, 256, work).Terms(n)
	var logs, degrees [3]float64
	for _, t := range terms {
		for i, upTo := range []int{64, 128, 256} {
			if k := t.Monomial.Degree(); k <= upTo {
				logs[i], degrees[i] = t.Coefficient.Abs().Log(), float64(k)
			}
		}
	}
	curve := func(v [3]float64) float64 { return v[2] - 2*v[1] + v[0] }
	if degrees[2] <= 128 {
		return recurrence.Widen(math.NaN())
	}
	return recurrence.WideExp(-curve(logs) / curve(degrees))
}

type bounder struct {
	origins  *Expander[*ast.Node]
	done     map[ast.Key]*ast.Node
	powers   map[[2]ast.Key]*ast.Node
	guards   []*ast.Node
	divisors []int // the variables that a quotient cancels
}

func (b *bounder) guard(n *ast.Node) {
	if !slices.ContainsFunc(b.guards, n.Equal) {
		b.guards = append(b.guards, n)
	}
}

// origin returns the value of n at 0.
func (b *bounder) origin(n *ast.Node) *ast.Node { return b.origins.origin(b.origins.of(n)) }

func (b *bounder) size(n *ast.Node) *ast.Node  { return abs(b.origin(n)) }
func (b *bounder) whole(n *ast.Node) *ast.Node { return term.Add(b.size(n), b.change(n)) }

// abs returns the absolute value of a constant, as one number if it can.
func abs(n *ast.Node) *ast.Node {
	if n.Uses(ast.UsesParam) || n.Op() == ast.OpNumber {
		return term.Folded(ast.New(ast.OpAbs, n))
	}
	return Numbers{}.Node(Evaluate(n, nil).Abs())
}

// change returns a majorant of n without its constant term.
func (b *bounder) change(n *ast.Node) *ast.Node {
	if !Varies(n) || !b.origins.spend(1) {
		return term.Zero
	}
	if b.done[n.Key()] == nil {
		b.done[n.Key()] = b.derive(n)
	}
	return b.done[n.Key()]
}

func (b *bounder) derive(n *ast.Node) *ast.Node {
	switch n.Op() {
	case ast.OpCounter:
		return n
	case ast.OpNeg:
		return b.change(n.Arg(0))
	case ast.OpAdd, ast.OpSub:
		return term.Add(b.change(n.Arg(0)), b.change(n.Arg(1)))
	case ast.OpMul:
		return term.Add(term.Mul(b.whole(n.Arg(0)), b.change(n.Arg(1))), term.Mul(b.change(n.Arg(0)), b.size(n.Arg(1))))
	case ast.OpDiv, ast.OpDiv0:
		if term.Is(b.origin(n.Arg(1)), 0) {
			return b.cancelled(n)
		}
		return term.Sub(term.Mul(b.whole(n.Arg(0)), b.power(n.Arg(1), term.Int(-1))), b.size(n))
	case ast.OpPow:
		return term.Sub(b.power(n.Arg(0), n.Arg(1)), b.size(n))
	case ast.OpSqrt:
		return term.Sub(b.power(n.Arg(0), term.Ratio(1, 2)), b.size(n))
	case ast.OpLog:
		return b.logarithm(n.Arg(0))
	}
	return b.function(n, n.Arg(0))
}

// isProduct reports whether n is a product or quotient of parts that have a series each.
// Taken apart, 1/(1 - s)^2 keeps its whole radius of convergence.
func (b *bounder) isProduct(n *ast.Node) bool {
	return n.Op() == ast.OpMul || n.Op() == ast.OpDiv && !term.Is(b.origin(n.Arg(1)), 0)
}

// power returns a majorant of base^exponent.
func (b *bounder) power(base, exponent *ast.Node) *ast.Node {
	key := [2]ast.Key{base.Key(), exponent.Key()}
	if b.powers[key] == nil {
		b.powers[key] = b.raise(base, exponent)
	}
	return b.powers[key]
}

func (b *bounder) raise(base, exponent *ast.Node) *ast.Node {
	times, whole := term.Whole(exponent)
	switch {
	case !Varies(base):
		return term.Pow(abs(base), exponent)
	case whole && times >= 0:
		return term.Pow(b.whole(base), exponent)
	case base.Op() == ast.OpPow:
		merged := term.Folded(term.Mul(base.Arg(1), exponent))
		if times, ends := term.Whole(merged); ends && times >= 0 && !whole {
			b.power(base.Arg(0), term.Int(-1)) // for its guards: the exponents merge only up to the first zero
		}
		return b.power(base.Arg(0), merged)
	case b.isProduct(base):
		second := exponent
		if base.Op() == ast.OpDiv {
			second = term.Neg(exponent)
		}
		return term.Mul(b.power(base.Arg(0), exponent), b.power(base.Arg(1), second))
	}
	return term.Mul(term.Pow(b.size(base), exponent), term.Pow(b.within(base, b.size(base)), term.Neg(abs(exponent))))
}

// logarithm returns a majorant of log(n) without its constant term.
func (b *bounder) logarithm(n *ast.Node) *ast.Node {
	switch {
	case !Varies(n):
		return term.Zero
	case n.Op() == ast.OpPow:
		return term.Mul(abs(n.Arg(1)), b.logarithm(n.Arg(0)))
	case b.isProduct(n):
		return term.Add(b.logarithm(n.Arg(0)), b.logarithm(n.Arg(1)))
	}
	return term.Neg(ast.New(ast.OpLog, b.within(n, b.size(n))))
}

// function returns a majorant of n, a function of arg, without its constant term.
func (b *bounder) function(n, arg *ast.Node) *ast.Node {
	switch row, g := function.Of(n.Op()), b.change(arg); {
	case !analytic(n.Op()): // so the guard never holds
		b.guard(term.One)
		return g
	case row.Majorant == nil: // f(arg)' is f'(arg)*arg', and the product rule only adds to that
		return term.Mul(g, b.whole(row.Derivative(arg)))
	default:
		bound, radius := row.Majorant(b.size(arg), b.size(n), g)
		if radius != nil && !radius.Uses(ast.UsesParam) {
			radius = abs(radius)
		}
		if radius != nil {
			b.within(arg, radius)
		}
		return bound
	}
}

// within adds the guard that n changes by less than the distance, and returns 1 minus the guard.
func (b *bounder) within(n, distance *ast.Node) *ast.Node {
	guard := term.Div(b.change(n), distance)
	b.guard(guard)
	return term.Sub(term.One, guard)
}

// cancelled bounds a quotient whose denominator is 0 at the origin. That is
// s**k times a regular part, whose majorant is its own divided by s**k.
func (b *bounder) cancelled(n *ast.Node) *ast.Node {
	terms, _ := New(b.origins.ring, maxShift, b.origins.budget).Terms(n.Arg(1))
	if len(terms) == 0 {
		b.guard(term.One)
		return term.Zero
	}
	lowest := abs(terms[0].Coefficient)
	for _, power := range terms[0].Monomial {
		b.divisors = append(b.divisors, int(power.Of))
		lowest = term.Mul(lowest, term.Pow(Variable(int(power.Of)), term.Int(int(power.To))))
	}
	if len(terms) == 1 && Degree(n.Arg(1)) <= maxShift {
		return term.Sub(term.Div(b.change(n.Arg(0)), lowest), b.size(n))
	}
	rest := term.Sub(b.change(n.Arg(1)), lowest)
	b.guard(ast.New(ast.OpDiv0, rest, lowest))
	return term.Sub(term.Div(b.change(n.Arg(0)), term.Sub(lowest, rest)), b.size(n))
}

// offZero raises each variable that a quotient cancels a little, which keeps n a bound.
// At 0 the quotient has no value, and close to 0 rounding leaves nothing of it.
func (b *bounder) offZero(n *ast.Node) *ast.Node {
	return term.Substitute(n, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpCounter && slices.Contains(b.divisors, Number(n)) {
			return term.Add(n, term.Ratio(1, 1<<20))
		}
		return nil
	})
}
