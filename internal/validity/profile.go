package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The rules here read an expression as F(t), where t is a single distance or
// kernel, and differentiate F until the other rules can show the derivative.
// F must be smooth inside the range of t. At the ends of that range it is
// continuous wherever it is defined, and a limit of kernels is a kernel.

// A variable stands for any distance above 0, or for any kernel within a radius.
type variable struct {
	node     *ast.Node
	claim    Claim
	diagonal *ast.Node // ranges over its values where x is y
	example  *ast.Node // one thing that it may stand for
	radius   *ast.Node // nil if there is none
}

// withVariable returns a deriver for functions of a variable. A nil radius is infinite.
func (d *deriver) withVariable(claim Claim, radius *ast.Node) *deriver {
	gap := ast.New(ast.OpSum, term.Sub(term.X, term.Y))
	if claim == Distance {
		inner, t := d.withParam(ast.Param{Name: "t", Sign: ast.Positive})
		inner.variable = &variable{t, claim, t, term.Add(term.Ratio(1, 64), square(gap)), nil}
		return inner
	}
	inner, diagonal := d.withParam(ast.Param{Name: "u", Sign: ast.Nonnegative})
	inner, t := inner.withParam(ast.Param{Name: "t", Sign: ast.Real})
	example := term.Mul(term.Ratio(7, 8), ast.New(ast.OpCos, gap))
	if radius != nil {
		example = term.Mul(radius, example)
		diagonal = term.Mul(radius, term.Div(diagonal, term.Add(term.One, diagonal)))
	}
	inner.variable = &variable{t, claim, diagonal, example, radius}
	return inner
}

func (d *deriver) definiteProfile(n *ast.Node) *Step { return d.profile(Definite, n) }
func (d *deriver) distanceProfile(n *ast.Node) *Step { return d.profile(Distance, n) }

// profileRules are indexed by the claim and by what the variable is.
var profileRules = [2][2]string{
	Definite: {Definite: powerSeries, Distance: "a completely monotone function of a distance (Schoenberg)"},
	Distance: {Definite: "a constant minus " + powerSeries, Distance: "a function, with a completely monotone derivative, of a distance"},
}

func (d *deriver) profile(claim Claim, n *ast.Node) *Step {
	if d.variable != nil {
		return nil
	}
	for _, t := range d.cores(n) {
		if claim == Definite && d.monotone(n, t) {
			return by("min(f(x), f(y)) for an f that is not negative, as a monotone function of a min or a max is")
		}
		for _, premise := range []*Step{d.distance(t), d.definite(t)} {
			if premise == nil {
				continue
			}
			if inner, f := d.asFunction(n, premise); f != nil && inner.byDerivatives(claim, f) {
				return by(profileRules[claim][premise.Claim], premise)
			}
		}
	}
	return nil
}

// monotone reports whether n is not negative, and rises with t, a min, or falls with t, a max.
func (d *deriver) monotone(n, t *ast.Node) bool {
	if t.Op() != ast.OpMin && t.Op() != ast.OpMax || !d.ordered(t) || !d.sign(t).nonnegative {
		return false
	}
	inner := d.withVariable(Distance, nil)
	f := d.inVariable(n, t, inner.variable.node)
	if f == nil || inner.doubtful(f) != nil || !inner.sign(f).nonnegative {
		return false
	}
	if t.Op() == ast.OpMax {
		f = negated(f)
	}
	slope := inner.slope(f)
	return slope != nil && inner.sign(slope).nonnegative
}

// cores returns a few parts of n, outermost first, of which all n is a function.
func (d *deriver) cores(n *ast.Node) (cores []*ast.Node) {
	const most = 6
	if !d.paired(n) || !n.Op().ByElement() {
		return nil
	}
	// A core lies on every path to the points, so one path is enough to look along.
	var path []*ast.Node
	for part := n; part != nil; {
		if part != n {
			path = append(path, part)
		}
		if root := squareOf(part); root != nil {
			path = append(path, root)
		}
		args := part.Args()
		if at := slices.IndexFunc(args, d.paired); at >= 0 && part.Op().ByElement() {
			part = args[at]
		} else {
			part = nil
		}
	}
	for _, t := range path {
		if len(cores) < most && d.inVariable(n, t, term.One) != nil && (d.distance(t) != nil || d.definite(t) != nil) {
			cores = append(cores, t)
		}
	}
	return cores
}

// squareOf returns n^2 if n is a length, and otherwise nil.
func squareOf(n *ast.Node) *ast.Node {
	switch n.Op() {
	case ast.OpDist:
		return ast.New(ast.OpSqDist, n.Args()...)
	case ast.OpNorm:
		return ast.New(ast.OpSqNorm, n.Args()...)
	case ast.OpAbs:
		return square(n.Arg(0))
	}
	return nil
}

// inVariable returns n with v in place of t, or nil if that leaves a point in it.
func (d *deriver) inVariable(n, t, v *ast.Node) *ast.Node {
	switch {
	case d.constant(n):
		return n
	case n.Equal(t):
		return v
	case !d.paired(n) || !d.afford(term.One):
		return nil
	}
	if n.Op().ByElement() {
		var args []*ast.Node
		for _, arg := range n.Args() {
			if args = append(args, d.inVariable(arg, t, v)); slices.Contains(args, nil) {
				break
			}
		}
		if !slices.Contains(args, nil) {
			return ast.New(n.Op(), args...)
		}
	}
	if squared := squareOf(n); squared != nil {
		if f := d.inVariable(squared, t, v); f != nil {
			return ast.New(ast.OpSqrt, f)
		}
		return nil
	}
	power := term.One
	if n.Op() == ast.OpPow && even(n.Arg(1)) {
		n, power = square(n.Arg(0)), term.Mul(n.Arg(1), half)
	}
	if n.Size() <= 2*t.Size()+12 {
		if c := d.ratio(n, t); c != nil {
			return term.Pow(term.Mul(c, v), power)
		}
	}
	return nil
}

// asFunction returns n as a smooth function of the distance or kernel that premise is about.
func (d *deriver) asFunction(n *ast.Node, premise *Step) (*deriver, *ast.Node) {
	t, radii := premise.Node, []*ast.Node{nil}
	switch {
	case premise.Claim == Definite:
		radii = append(radii, term.One, d.tidy(d.diagonal(t)))
	case !d.bounded(t).nonnegative:
		return nil, nil
	}
	for _, radius := range radii {
		if radius != nil && !d.within(t, radius) {
			continue
		}
		inner := d.withVariable(premise.Claim, radius)
		if f := d.inVariable(n, t, inner.variable.node); f != nil && inner.doubtful(f) == nil { // before plain hides a jump at the edge
			return inner, inner.plain(f)
		}
	}
	return nil, nil
}

// within reports whether the kernel k is bounded by the constant radius.
func (d *deriver) within(k, radius *ast.Node) bool {
	return d.constant(radius) && !radius.IsVector() && d.sign(radius).positive() && d.bounded(term.Sub(radius, d.diagonal(k))).nonnegative
}

// byDerivatives shows a claim of f, a smooth function of the variable. Of a distance, f is
// a kernel if f >= 0 and -f' is one. Of a kernel, f is one if f(0) >= 0 and f' is one.
func (d *deriver) byDerivatives(claim Claim, f *ast.Node) bool {
	// Each order of a Matérn function takes a step, and so does each term cut from a series.
	ofDistance, deepest := d.variable.claim == Distance, 8
	if ofDistance {
		deepest = 24
	}
	if claim == Distance {
		// f is a distance if -f plus some constant is a kernel.
		f = d.next(negated(f))
	}
	var earlier []*ast.Node
	for ; f != nil && len(earlier) < deepest; f = d.next(f) {
		if len(earlier) > 2 && f.Size() > earlier[1].Size()+20 {
			return false // derivatives that keep growing do not come to a known form
		}
		start := f
		if !ofDistance {
			start = replaced(f, d.variable.node, term.Zero)
		}
		switch {
		case !d.plausible(Definite, f):
			return false
		case d.definite(f) != nil, d.termByTerm(f), d.thorough && len(earlier) < 3 && d.definite(d.plain(d.tidy(f))) != nil:
			return true
		case !d.sign(start).nonnegative:
			return false
		case !ofDistance && slices.ContainsFunc(earlier[max(0, len(earlier)-4):], func(g *ast.Node) bool {
			c := d.ratio(f, g)
			return c != nil && d.sign(c).nonnegative
		}):
			return true // the derivatives repeat, so none is negative at 0
		}
		earlier = append(earlier, f)
	}
	return false
}

func (d *deriver) termByTerm(f *ast.Node) bool {
	terms := d.multipliedOut(f)
	return terms != nil && !slices.ContainsFunc(terms, func(t *ast.Node) bool { return d.definite(d.plain(t)) == nil })
}

// next returns the derivative that must be a kernel for f to be one, or nil.
func (d *deriver) next(f *ast.Node) *ast.Node {
	if d.variable.claim == Distance {
		f = negated(f)
	}
	return d.slope(f)
}

// slope returns the derivative of f by the variable, or nil if it grows too large.
func (d *deriver) slope(f *ast.Node) *ast.Node {
	const largest = 400
	if f.Size() > largest || !d.afford(f) {
		return nil
	}
	slope, _, err := calculus.Resolve(d.program, ast.New(ast.OpDiff, f, d.variable.node))
	if err != nil {
		return nil
	}
	if slope = d.plain(d.cancelled(slope)); d.doubtful(slope) != nil {
		return nil
	}
	return slope
}
