package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// definite shows that n is positive semi-definite, or returns nil.
func (p *prover) definite(n *ast.Node) *Step {
	if !p.paired(n) {
		return p.show(Definite, n, p.nonnegativeConstant)
	}
	return p.show(Definite, n, p.definiteOperation, p.piecewise, p.fallingArc, p.sum, p.process, p.guardedQuotient, p.product, p.asTyped, p.jointly, p.definiteRewritten)
}

// jointly holds the rules that look at all of n at once.
func (p *prover) jointly(n *ast.Node) *Step {
	for _, try := range []rule{p.whiteNoise, p.anchored, p.definiteProfile, p.commonFactor, p.bilinear, p.reflected, p.piecewise, p.process} {
		if step := try(n); step != nil {
			return step
		}
	}
	return nil
}

func (p *prover) nonnegativeConstant(n *ast.Node) *Step {
	if !p.constant(n) && !p.varies(n) {
		n = p.tidy(n)
	}
	if !p.constant(n) || !p.sign(n).Nonnegative() {
		return nil
	}
	return by("a constant that is not negative")
}

// definiteOperation has the rules that belong to one operation.
func (p *prover) definiteOperation(n *ast.Node) *Step {
	switch n.Op() {
	case ast.OpParam:
		if p.variable.claim == Definite {
			return by("the variable")
		}
	case ast.OpDot:
		if !p.paired(n.Arg(0)) && n.Arg(1).Equal(term.Swapped(n.Arg(0))) {
			return by("an inner product of one feature map at both points")
		}
		if u, v, ok := p.metric(n); ok && !p.paired(u) && v.Equal(term.Swapped(u)) {
			return by("f(x)'*A*f(y) for a positive semi-definite matrix A")
		}
	case ast.OpIfEqual, ast.OpIfLess:
		return p.definiteCases(n)
	case ast.OpMaternSq:
		return p.matern(n.Arg(0), n.Arg(1))
	case ast.OpSeries:
		return p.series(n)
	case ast.OpProd:
		return byEach(overCoordinates, p.definite, n.Arg(0))
	case ast.OpNormalize:
		return byEach("a normalised kernel", p.definite, n.Arg(0))
	case ast.OpSinh, ast.OpCosh:
		return byEach(powerSeries, p.definite, n.Arg(0))
	case ast.OpCos:
		if p.difference(p.unsigned(n.Arg(0))) {
			return by("the cosine of a difference f(x) - f(y)")
		}
	case ast.OpMin:
		if p.ordered(n) && p.sign(n).Nonnegative() {
			return by("min(f(x), f(y)) for an f that is not negative")
		}
	case ast.OpPow:
		if term.Is(n.Arg(0), 0) {
			return byEach("white noise: 1 where a distance is 0, and otherwise 0", p.distance, n.Arg(1))
		}
		if p.natural(n.Arg(1)) && n.Arg(0).Op() != ast.OpMax { // Askey's rule is tried first on that
			return byEach(wholePower, p.definite, n.Arg(0))
		}
	}
	return byCoordinate(n, p.definite)
}

const (
	overCoordinates = "a product over coordinates"
	wholePower      = "a whole power of a kernel"
	powerSeries     = "a power series, with no negative coefficient, of a kernel"
)

func (p *prover) natural(n *ast.Node) bool { return whole(n) && p.sign(n).Nonnegative() }

// byCoordinate has the rules, for either claim, that take vectors apart.
func byCoordinate(n *ast.Node, judge rule) *Step {
	switch n.Op() {
	case ast.OpSum:
		return byEach("a sum over coordinates", judge, n.Arg(0))
	case ast.OpDot, ast.OpSqNorm, ast.OpSqDist, ast.OpL1Dist:
		return judge(term.Definition(n))
	case ast.OpIndex, ast.OpSlice:
		return byEach("a selection of coordinates", judge, n.Arg(0))
	case ast.OpVector, ast.OpConcat:
		return byEach("so is each element", judge, n.Args()...)
	}
	return nil
}

// ordered reports whether n, a min or a max, is that of f(x) and f(y) for some f.
func (p *prover) ordered(n *ast.Node) bool {
	var separate func(part *ast.Node) bool
	separate = func(part *ast.Node) bool {
		return !p.paired(part) || part.Op() == n.Op() && separate(part.Arg(0)) && separate(part.Arg(1))
	}
	return separate(n) && (n.Arg(1).Equal(term.Swapped(n.Arg(0))) || p.symmetric(n))
}

// sum shows the terms one by one. Those that fail must pass together, with some of the others.
func (p *prover) sum(n *ast.Node) *Step {
	const rule = "a sum of kernels"
	terms := summands(n)
	if len(terms) == 1 {
		return nil
	}
	good, bad := split(terms, func(t *ast.Node) bool { return p.definite(t) != nil })
	if bad == nil {
		return byEach(rule, p.definite, good...)
	}
	for helper := -1; helper < len(good); helper++ {
		group, rest := bad, good
		if helper >= 0 {
			group, rest = append([]*ast.Node{good[helper]}, bad...), slices.Concat(good[:helper], good[helper+1:])
		}
		if len(group) > 1 && len(rest) > 0 && p.group(sumOf(group)) != nil {
			return byEach(rule, p.definite, append(rest, sumOf(group))...)
		}
	}
	return nil
}

// group is definite for a part of a sum, which is not split again.
func (p *prover) group(n *ast.Node) *Step {
	if !p.paired(n) {
		return p.definite(n)
	}
	_, tried := p.steps[goal{Definite, n.Key()}]
	step := p.show(Definite, n, p.jointly)
	if step == nil && !tried {
		delete(p.steps, goal{Definite, n.Key()})
	}
	return step
}

// asTyped follows the brackets, which often show how a kernel was put together.
func (p *prover) asTyped(n *ast.Node) *Step {
	switch n.Op() {
	case ast.OpAdd:
		return byEach("a sum of kernels", p.definite, n.Arg(1), n.Arg(0))
	case ast.OpMul:
		if scale, k := split(n.Args(), p.constant); len(scale) == 1 && p.sign(scale[0]).Nonnegative() {
			return byEach(scaledKernel, p.definite, k...)
		}
		return byEach(productRule, p.definite, n.Arg(1), n.Arg(0))
	}
	return nil
}

// anchored has the distance kernels. If -k is a distance, then for any point z
// k(x, y) - k(x, z) - k(z, y) + k(z, z) is a kernel, so k is one if k(x, z) is
// a constant that is not negative.
func (p *prover) anchored(n *ast.Node) *Step {
	if p.variable != nil || len(p.spread(n)) < 2 {
		return nil
	}
	premise := p.distance(opposite(n))
	if premise == nil {
		return nil
	}
	for _, z := range p.anchors(n) {
		edge, corner := term.At(n, term.X, z), term.At(n, z, z)
		if p.equal(edge, corner) && p.sign(corner).Nonnegative() {
			return by("minus a distance, and a constant that is not negative at some fixed y", premise)
		}
	}
	return p.composed(n)
}

// anchors returns the origin, and each point of the domain that n measures x from.
func (p *prover) anchors(n *ast.Node) []*ast.Node {
	origin := term.Mul(term.Zero, term.X)
	anchors := []*ast.Node{origin}
	for part := range term.All(n) {
		if op := part.Op(); op != ast.OpSub && op != ast.OpDist && op != ast.OpSqDist && op != ast.OpL1Dist {
			continue
		}
		from, z := part.Arg(0), part.Arg(1)
		if p.points(from) == ast.UsesX && p.constant(z) && !z.Uses(ast.UsesCounter) && p.doubtful(z) == nil && (from.Op() == ast.OpX || !z.IsVector()) &&
			(!p.program.Nonnegative() || p.sign(z).Nonnegative()) {
			anchors = append(anchors, term.Add(origin, z))
		}
	}
	return anchors
}

// composed shows k(f(x), f(y)) by showing k on points of its own, where f need not reach.
func (p *prover) composed(n *ast.Node) *Step {
	if n.Uses(ast.UsesDim|ast.UsesCounter) || p.composing {
		return nil
	}
	for f := range term.All(n) {
		if p.points(f) != ast.UsesX || f.Op() == ast.OpX {
			continue
		}
		k := outerKernel(n, f, term.Swapped(f))
		if k == nil || p.doubtful(f) != nil {
			continue
		}
		inner := p.under(assuming(p.program.Params(), p.sign(f).Nonnegative()))
		inner.dim, inner.composing = 0, true
		inner.sample = inner.sampleFor(k)
		if inner.doubtful(k) == nil {
			if step := by("a kernel of warped inputs, with x in place of "+f.String(), inner.definite(k)); step != nil {
				return step
			}
		}
	}
	return nil
}

// outerKernel returns n with x in place of f and y in place of other, or nil if a
// point occurs in n in another way.
func outerKernel(n, f, other *ast.Node) *ast.Node {
	x, y := term.X, term.Y
	if !f.IsVector() {
		x, y = ast.New(ast.OpIndex, x, term.Zero), ast.New(ast.OpIndex, y, term.Zero)
	}
	stray := false
	table := map[ast.Key]*ast.Node{other.Key(): y, f.Key(): x}
	k := term.Substitute(n, func(n *ast.Node) *ast.Node {
		stray = stray || n.Op() == ast.OpX || n.Op() == ast.OpY
		return table[n.Key()]
	})
	if stray {
		return nil
	}
	return k
}

// reflected shows k(x, y) + k(x, -y) and k(x, y) - k(x, -y), if k(-x, -y) is k(x, y).
// They belong to the even and the odd part of k's feature map. The weights of the
// odd part sum to 0, so there it is enough for -k to be a distance.
func (p *prover) reflected(n *ast.Node) *Step {
	terms := p.spread(n)
	if len(terms) != 2 || p.variable != nil || slices.ContainsFunc(terms, p.constant) {
		return nil
	}
	wide := p
	if p.program.Nonnegative() { // -y lies outside the domain
		wide = p.under(assuming(p.program.Params(), false))
	}
	for i, k := range terms {
		mirror := term.At(k, term.X, term.Neg(term.Y))
		plus, minus := wide.equal(terms[1-i], mirror), wide.equal(terms[1-i], term.Neg(mirror))
		if !plus && !minus || wide.doubtful(n) != nil || !wide.equal(k, term.At(k, term.Neg(term.X), term.Neg(term.Y))) {
			continue
		}
		premise := wide.definite(k)
		if premise == nil && minus {
			premise = wide.distance(negated(k))
		}
		if premise != nil {
			return by("k(x, y) plus or minus k(x, -y): the even or the odd part of a feature map", premise)
		}
	}
	return nil
}
