package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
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

// withVariable returns a prover for functions of a variable. A nil radius is infinite.
func (p *prover) withVariable(claim Claim, radius *ast.Node) *prover {
	gap := ast.New(ast.OpSum, term.Sub(term.X, term.Y))
	if claim == Distance {
		inner, t := p.withParam(ast.Param{Name: "t", Sign: ast.Positive})
		inner.variable = &variable{t, claim, t, term.Add(term.Ratio(1, 64), square(gap)), nil}
		return inner
	}
	inner, diagonal := p.withParam(ast.Param{Name: "u", Sign: ast.Nonnegative})
	inner, t := inner.withParam(ast.Param{Name: "t", Sign: ast.Real})
	example := term.Mul(term.Ratio(7, 8), ast.New(ast.OpCos, gap))
	if radius != nil {
		example = term.Mul(radius, example)
		diagonal = term.Mul(radius, term.Div(diagonal, term.Add(term.One, diagonal)))
	}
	inner.variable = &variable{t, claim, diagonal, example, radius}
	return inner
}

func (p *prover) definiteProfile(n *ast.Node) *Step { return p.profile(Definite, n) }
func (p *prover) distanceProfile(n *ast.Node) *Step { return p.profile(Distance, n) }

// profileRules are indexed by the claim and by what the variable is.
var profileRules = [2][2]string{
	Definite: {Definite: powerSeries, Distance: "a completely monotone function of a distance (Schoenberg)"},
	Distance: {Definite: "a constant minus " + powerSeries, Distance: "a function, with a completely monotone derivative, of a distance"},
}

func (p *prover) profile(claim Claim, n *ast.Node) *Step {
	if p.variable != nil {
		return nil
	}
	for _, t := range p.cores(n) {
		if claim == Definite && p.monotone(n, t) {
			return by("min(f(x), f(y)) for an f that is not negative, as a monotone function of a min or a max is")
		}
		for _, premise := range []*Step{p.distance(t), p.definite(t)} {
			if premise == nil {
				continue
			}
			if inner, f := p.asFunction(n, premise); f != nil && inner.byDerivatives(claim, f) {
				return by(profileRules[claim][premise.Claim], premise)
			}
		}
	}
	return nil
}

// monotone reports whether n is not negative, and rises with t, a min, or falls with t, a max.
func (p *prover) monotone(n, t *ast.Node) bool {
	if t.Op() != ast.OpMin && t.Op() != ast.OpMax || !p.ordered(t) || !p.sign(t).Nonnegative() {
		return false
	}
	inner := p.withVariable(Distance, nil)
	f := p.inVariable(n, t, inner.variable.node)
	if f == nil || inner.doubtful(f) != nil || !inner.sign(f).Nonnegative() {
		return false
	}
	if t.Op() == ast.OpMax {
		f = negated(f)
	}
	slope := inner.slope(f)
	return slope != nil && inner.sign(slope).Nonnegative()
}

// cores returns a few parts of n, outermost first, of which all n is a function.
func (p *prover) cores(n *ast.Node) (cores []*ast.Node) {
	const most = 6
	if !p.paired(n) || !n.Op().ByElement() {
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
		if at := slices.IndexFunc(args, p.paired); at >= 0 && part.Op().ByElement() {
			part = args[at]
		} else {
			part = nil
		}
	}
	for _, t := range path {
		if len(cores) < most && p.inVariable(n, t, term.One) != nil && (p.distance(t) != nil || p.definite(t) != nil) {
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
func (p *prover) inVariable(n, t, v *ast.Node) *ast.Node {
	switch {
	case p.constant(n):
		return n
	case n.Equal(t):
		return v
	case !p.paired(n) || !p.afford(term.One):
		return nil
	}
	if n.Op().ByElement() {
		var args []*ast.Node
		for _, arg := range n.Args() {
			if args = append(args, p.inVariable(arg, t, v)); slices.Contains(args, nil) {
				break
			}
		}
		if !slices.Contains(args, nil) {
			return ast.New(n.Op(), args...)
		}
	}
	if squared := squareOf(n); squared != nil {
		if f := p.inVariable(squared, t, v); f != nil {
			return ast.New(ast.OpSqrt, f)
		}
		return nil
	}
	power := term.One
	if n.Op() == ast.OpPow && even(n.Arg(1)) {
		n, power = square(n.Arg(0)), term.Mul(n.Arg(1), half)
	}
	if n.Size() <= 2*t.Size()+12 {
		if c := p.ratio(n, t); c != nil {
			return term.Pow(term.Mul(c, v), power)
		}
	}
	return nil
}

// asFunction returns n as a smooth function of the distance or kernel that premise is about.
func (p *prover) asFunction(n *ast.Node, premise *Step) (*prover, *ast.Node) {
	t, radii := premise.Node, []*ast.Node{nil}
	switch {
	case premise.Claim == Definite:
		radii = append(radii, term.One, p.tidy(p.diagonal(t)))
	case !p.bounded(t).Nonnegative():
		return nil, nil
	}
	for _, radius := range radii {
		if radius != nil && !p.within(t, radius) {
			continue
		}
		inner := p.withVariable(premise.Claim, radius)
		if f := p.inVariable(n, t, inner.variable.node); f != nil && inner.doubtful(f) == nil { // before plain hides a jump at the edge
			return inner, inner.plain(f)
		}
	}
	return nil, nil
}

// within reports whether the kernel k is bounded by the constant radius.
func (p *prover) within(k, radius *ast.Node) bool {
	return p.constant(radius) && !radius.IsVector() && p.sign(radius).Positive() && p.bounded(term.Sub(radius, p.diagonal(k))).Nonnegative()
}

// byDerivatives shows a claim of f, a smooth function of the variable. Of a distance, f is
// a kernel if f >= 0 and -f' is one. Of a kernel, f is one if f(0) >= 0 and f' is one.
func (p *prover) byDerivatives(claim Claim, f *ast.Node) bool {
	// Each order of a Matérn function takes a step, and so does each term cut from a series.
	ofDistance, deepest := p.variable.claim == Distance, 8
	if ofDistance {
		deepest = 24
	}
	if claim == Distance {
		// f is a distance if -f plus some constant is a kernel.
		f = p.next(negated(f))
	}
	var earlier []*ast.Node
	for ; f != nil && len(earlier) < deepest; f = p.next(f) {
		if len(earlier) > 2 && f.Size() > earlier[1].Size()+20 {
			return false // derivatives that keep growing do not come to a known form
		}
		start := f
		if !ofDistance {
			start = term.Replace(f, p.variable.node, term.Zero)
		}
		switch {
		case !p.plausible(Definite, f):
			return false
		case p.definite(f) != nil, p.termByTerm(f), p.thorough && len(earlier) < 3 && p.definite(p.plain(p.tidy(f))) != nil:
			return true
		case !p.sign(start).Nonnegative():
			return false
		case !ofDistance && slices.ContainsFunc(earlier[max(0, len(earlier)-4):], func(g *ast.Node) bool {
			c := p.ratio(f, g)
			return c != nil && p.sign(c).Nonnegative()
		}):
			return true // the derivatives repeat, so none is negative at 0
		}
		earlier = append(earlier, f)
	}
	return false
}

func (p *prover) termByTerm(f *ast.Node) bool {
	terms := p.multipliedOut(f)
	return terms != nil && !slices.ContainsFunc(terms, func(t *ast.Node) bool { return p.definite(p.plain(t)) == nil })
}

// next returns the derivative that must be a kernel for f to be one, or nil.
func (p *prover) next(f *ast.Node) *ast.Node {
	if p.variable.claim == Distance {
		f = negated(f)
	}
	return p.slope(f)
}

// slope returns the derivative of f by the variable, or nil if it grows too large.
func (p *prover) slope(f *ast.Node) *ast.Node {
	slope := p.derivative(f, p.variable.node, 400)
	if slope == nil {
		return nil
	}
	if slope = p.plain(p.cancelled(slope)); p.doubtful(slope) != nil {
		return nil
	}
	return slope
}
