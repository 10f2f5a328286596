package featuremap

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A ball is the points within a radius of the origin, seen through one part.
type ball struct {
	*Expansion
	radius        float64
	factor, log   *ast.Node // in the variables where that is proved right, and otherwise in x
	largestScales []float64 // if the coordinates are columns: Σ s[g]/largestScales[g] <= radius²
}

// A ballBox is the points of a ball whose variables lie in a box.
type ballBox struct {
	*ball
	lo, hi []float64
}

// checkRadius returns an error if there is a radius that no ball has.
func checkRadius(radius *float64) error {
	if radius != nil && (!(*radius >= 0) || math.IsInf(*radius, 0)) {
		return fmt.Errorf("the radius must be a number of at least 0, not %v", *radius)
	}
	return nil
}

// boundsWithin returns the bounds for all points within the radius of the origin.
func (e *Expansion) boundsWithin(ctx context.Context, radius float64) (*errorBounds, error) {
	if err := checkRadius(&radius); err != nil {
		return nil, err
	}
	var boxes []box
	for _, part := range e.parts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		point := e.pointFormulas(part)
		b := &ball{Expansion: e, radius: radius, factor: e.inVariables(part, point.Factor.Node), log: e.inVariables(part, point.LogFactor.Node)}
		var hi []float64
		sums := diagonals(part)
		for g, members := range groupsOf(part).Members() {
			hi = append(hi, b.largest(part, members, sums[g]))
		}
		if !slices.ContainsFunc(part.Coordinates, func(c factorize.Coordinate) bool { return c.Lift.Op() != ast.OpIndex }) && radius > 0 {
			b.largestScales = floats.ScaleTo(make([]float64, len(hi)), 1/(radius*radius), hi)
		}
		boxes = append(boxes, ballBox{b, make([]float64, len(hi)), hi})
	}
	return e.bounds(ctx, boxes)
}

// inVariables writes f as a function of the part's variables at y = x, if it is one.
// Then the Gaussian's factor is known to be small wherever its series is large.
func (e *Expansion) inVariables(part factorize.Part, f *ast.Node) *ast.Node {
	if !f.Uses(ast.UsesX) {
		return f
	}
	for g, sum := range diagonals(part)[:min(4, len(groupsOf(part).Members()))] {
		if ratio := algebra.Tidy(e.Program, term.Div(e.WrittenOut(f), e.WrittenOut(sum))); !ratio.Uses(ast.UsesX) {
			return term.Mul(ratio, powerseries.Variable(g))
		}
	}
	places := map[ast.Key]*ast.Node{}
	for i, c := range part.Coordinates {
		places[e.WrittenOut(c.Lift).Key()] = powerseries.Variable(i)
	}
	inLifts := term.Substitute(e.WrittenOut(f), func(n *ast.Node) *ast.Node { return places[n.Key()] })
	if inLifts.Uses(ast.UsesX) {
		return f
	}
	// The guess is f where the first coordinate of each group carries all its weight.
	free := factorize.Part{Coordinates: slices.Clone(part.Coordinates)}
	carried, columns := slices.Repeat([]*ast.Node{term.Zero}, len(part.Coordinates)), make([]*ast.Node, len(part.Coordinates))
	for g, members := range groupsOf(part).Members() {
		carried[members[0]] = ast.New(ast.OpSqrt, term.Div(powerseries.Variable(g), part.Coordinates[members[0]].Weight))
	}
	for i := range columns {
		columns[i] = factorize.Column(i)
		free.Coordinates[i].Lift = columns[i]
	}
	guess := term.Rewrite(powerseries.Substitute(inLifts, carried), term.Folded)
	if algebra.Equal(anywhere(e.Program), powerseries.Substitute(inLifts, columns), powerseries.Substitute(guess, diagonals(free))) {
		return guess
	}
	return f
}

// largest bounds sum, the variable of one group at y = x.
func (b *ball) largest(part factorize.Part, members []int32, sum *ast.Node) float64 {
	if bound, ok := b.largestAffine(part, members); ok {
		return bound
	}
	bound := b.enclose(sum, nil).Hi
	// Where a div0 gives 0, a sum of squares is no larger than it is elsewhere.
	plain := term.Rewrite(sum, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpDiv0 {
			return term.Div(n.Arg(0), n.Arg(1))
		}
		return n
	})
	if tidied := algebra.Tidy(b.Program, b.WrittenOut(plain)); plain.Equal(sum) || !tidied.Uses(ast.UsesX) {
		bound = min(bound, b.enclose(tidied, nil).Hi)
	}
	return min(bound, b.largestRadial(sum))
}

// largestRadial bounds f if it depends on the length of x alone, as that of a
// normalised point does. Thin shells lose little where x occurs more than once.
func (b *ball) largestRadial(f *ast.Node) (bound float64) {
	const shells = 512
	onAxis := slices.Repeat([]*ast.Node{term.Zero}, b.Dim)
	onAxis[0] = powerseries.Variable(0)
	profile := term.Rewrite(powerseries.Substitute(powerseries.OfColumns(b.WrittenOut(f)), onAxis), term.Folded)
	if profile.Uses(ast.UsesX) || !b.Equal(f, powerseries.Substitute(profile, []*ast.Node{ast.New(ast.OpNorm, term.X)})) {
		return math.Inf(1)
	}
	for i := range shells {
		shell := interval.Interval{Lo: b.radius * float64(i) / shells, Hi: b.radius * float64(i+1) / shells}
		bound = max(bound, b.enclose(profile, []interval.Interval{shell}).Hi)
	}
	return bound
}

// largestAffine bounds |A*x + shift|², if the group's coordinates have that form.
func (b *ball) largestAffine(part factorize.Part, members []int32) (bound float64, ok bool) {
	const largestDense = 1 << 20
	var entries []entry
	var shift []float64
	diagonal, taken := true, map[int]bool{}
	for row, i := range members {
		c := part.Coordinates[i]
		terms, ok := powerseries.Polynomial(powerseries.OfColumns(b.WrittenOut(term.Mul(ast.New(ast.OpSqrt, c.Weight), c.Lift))), 1)
		if !ok {
			return 0, false
		}
		for _, t := range terms {
			if len(t.Monomial) == 0 {
				shift = append(shift, t.Coefficient.Float())
				continue
			}
			column := int(t.Monomial[0].Of)
			diagonal = diagonal && !taken[column] && (len(entries) == 0 || entries[len(entries)-1].row != row)
			entries, taken[column] = append(entries, entry{row, column, t.Coefficient.Float()}), true
		}
	}
	stretch := 0.0
	for _, e := range entries {
		if diagonal {
			stretch = max(stretch, math.Abs(e.value))
		} else {
			stretch = math.Hypot(stretch, e.value)
		}
	}
	if !diagonal && len(members)*b.Dim <= largestDense {
		stretch = min(stretch, spectralNorm(entries, len(members), b.Dim))
	}
	return math.Pow(stretch*b.radius+floats.Norm(shift, 2), 2), true
}

type entry struct {
	row, column int
	value       float64
}

func spectralNorm(entries []entry, rows, cols int) float64 {
	a := mat.NewDense(rows, cols, nil)
	for _, e := range entries {
		a.Set(e.row, e.column, e.value)
	}
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDNone) {
		return math.Inf(1)
	}
	return svd.Values(nil)[0]
}

func (s ballBox) extent() (logFactor float64, lo, hi []float64) {
	variables := make([]interval.Interval, len(s.hi))
	for i := range variables {
		variables[i] = interval.Interval{Lo: s.lo[i], Hi: s.hi[i]}
	}
	return 2 * (math.Log(s.enclose(s.factor, variables).Abs().Hi) + s.enclose(s.log, variables).Hi), s.lo, s.hi
}

func (s ballBox) halves() (halves []box) {
	widest, ok := widestOf(s.lo, s.hi)
	if !ok || math.IsInf(s.hi[widest], 1) {
		return nil
	}
	below, above := ballBox{s.ball, s.lo, slices.Clone(s.hi)}, ballBox{s.ball, slices.Clone(s.lo), slices.Clone(s.hi)}
	below.hi[widest] = (s.lo[widest] + s.hi[widest]) / 2
	above.lo[widest] = below.hi[widest]
	if s.largestScales != nil { // what one variable takes of the radius, the others cannot
		spare := s.radius * s.radius
		for g, scale := range s.largestScales {
			spare -= above.lo[g] / scale
		}
		for g, scale := range s.largestScales {
			above.hi[g] = min(above.hi[g], above.lo[g]+max(0, spare)*scale)
		}
	}
	return []box{below, above}
}

// enclose bounds a scalar formula where it is defined on the ball, for variables in the given intervals.
func (b *ball) enclose(n *ast.Node, variables []interval.Interval) interval.Interval {
	known := map[ast.Key]interval.Interval{}
	var of func(n *ast.Node) interval.Interval
	of = func(n *ast.Node) interval.Interval {
		r, ok := known[n.Key()]
		if !ok {
			if n.Op() == ast.OpCounter {
				return variables[powerseries.Number(n)]
			}
			r = b.encloseNode(term.Folded(n), of)
			known[n.Key()] = r
		}
		return r
	}
	return of(n)
}

func (b *ball) encloseNode(n *ast.Node, of func(*ast.Node) interval.Interval) interval.Interval {
	length := interval.Interval{Hi: b.radius}
	switch op := n.Op(); {
	case op == ast.OpNumber:
		return interval.Rat(n.Rat())
	case op == ast.OpPi:
		return interval.Pi
	case op == ast.OpIndex && n.Arg(0).Equal(term.X) && b.Program.Nonnegative():
		return length
	case op == ast.OpIndex && n.Arg(0).Equal(term.X):
		return length.Hull(length.Neg())
	case op == ast.OpSqNorm && n.Arg(0).Equal(term.X):
		return length.Mul(length)
	case op == ast.OpNorm:
		return of(term.Definition(n))
	case !op.ByElement():
		if written := b.WrittenOut(n); !written.Equal(n) {
			return of(written)
		}
		return interval.All
	}
	var args []interval.Interval
	for _, arg := range n.Args() {
		args = append(args, of(arg))
	}
	return function.Bounds(n.Op(), args...)
}
