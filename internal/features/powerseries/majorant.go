package powerseries

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Majorant is a formula whose coefficients are at least the absolute values of
// those of another. It converges where every guard is below 1.
type Majorant struct {
	Formula *ast.Node
	Guards  []*ast.Node // they rise with the variables, and inner ones come first
}

// NewMajorant returns a majorant of n, which must have a series. Its methods need
// n to have no parameters.
func NewMajorant(p *ast.Program, n *ast.Node) Majorant {
	b := bounder{origins: New(Formulas{p}, 0, math.MaxInt), done: map[ast.Key]*ast.Node{}}
	formula := b.whole(n)
	return Majorant{formula, b.guards}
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
func (m Majorant) Remainder(at []wide, degree int) wide {
	stretched := make([]wide, len(at))
	logBound := func(logStretch float64) float64 {
		for i, v := range at {
			stretched[i] = v.Mul(recurrence.WideExp(logStretch))
		}
		return m.LogAt(stretched) - logStretch*float64(degree+1)
	}
	// It is convex in the logarithm of the stretch, so a ternary search finds the least.
	lo, hi := 0.0, 64.0
	for range 40 {
		if a, b := lo+(hi-lo)*0.4, lo+(hi-lo)*0.6; logBound(a) <= logBound(b) {
			hi = b
		} else {
			lo = a
		}
	}
	return recurrence.WideExp(logBound(lo))
}

// Guards returns formulas in the variables that are all below 1 where the series of n converges.
func Guards(p *ast.Program, n *ast.Node, variables int) []*ast.Node {
	m := NewMajorant(p, n)
	if len(m.Guards) == 0 || variables > 1 || n.Uses(ast.UsesParam) {
		return m.Guards
	}
	// Where signs cancel, as in 1/cos(s), the majorant gives out well before the series.
	radius := estimatedRadius(n)
	if !radius.Finite() || m.Converges([]wide{radius.Mul(recurrence.Widen(0.97))}) {
		return m.Guards
	}
	return []*ast.Node{term.Div(Variable(0), Numbers{}.Node(radius))}
}

// estimatedRadius fits c*k**a/radius**k to the coefficients of degree k = 64, 128 and 256.
func estimatedRadius(n *ast.Node) wide {
	terms, _ := New(Numbers{}, 256, math.MaxInt).Terms(n)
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
	origins *Expander[*ast.Node]
	done    map[ast.Key]*ast.Node
	guards  []*ast.Node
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
	if !Varies(n) {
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
	case ast.OpDiv:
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
	times, whole := term.Whole(exponent)
	switch {
	case !Varies(base):
		return term.Pow(abs(base), exponent)
	case whole && times >= 0:
		return term.Pow(b.whole(base), exponent)
	case base.Op() == ast.OpPow:
		return b.power(base.Arg(0), term.Mul(base.Arg(1), exponent))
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
	case row == nil || row.Kink: // not analytic, so the guard never holds
		b.guards = append(b.guards, term.One)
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
	b.guards = append(b.guards, guard)
	return term.Sub(term.One, guard)
}

// cancelled bounds a quotient whose denominator is 0 at the origin. That is
// s**k times a regular part, whose majorant is its own divided by s**k.
func (b *bounder) cancelled(n *ast.Node) *ast.Node {
	terms, _ := New(b.origins.ring, maxShift, math.MaxInt).Terms(n.Arg(1))
	lowest := term.Mul(abs(terms[0].Coefficient), term.Pow(Variable(0), term.Int(terms[0].Monomial.Degree())))
	if len(terms) == 1 && Degree(n.Arg(1)) <= maxShift {
		return term.Sub(term.Div(b.change(n.Arg(0)), lowest), b.size(n))
	}
	rest := term.Sub(b.change(n.Arg(1)), lowest)
	b.guards = append(b.guards, ast.New(ast.OpDiv0, rest, lowest))
	return term.Sub(term.Div(b.change(n.Arg(0)), term.Sub(lowest, rest)), b.size(n))
}
