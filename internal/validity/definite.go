package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// definite shows that n is positive semi-definite, or returns nil.
func (d *deriver) definite(n *ast.Node) *Step {
	if !d.paired(n) {
		return d.show(Definite, n, d.nonnegativeConstant)
	}
	return d.show(Definite, n, d.definiteOperation, d.sum, d.guardedQuotient, d.product, d.asTyped, d.jointly, d.definiteRewritten)
}

// jointly holds the rules that look at all of n at once.
func (d *deriver) jointly(n *ast.Node) *Step {
	for _, try := range []rule{d.whiteNoise, d.anchored, d.definiteProfile, d.commonFactor, d.bilinear, d.reflected, d.clipped} {
		if step := try(n); step != nil {
			return step
		}
	}
	return nil
}

func (d *deriver) nonnegativeConstant(n *ast.Node) *Step {
	if !d.constant(n) && !d.varies(n) {
		n = d.tidy(n)
	}
	if !d.constant(n) || !d.sign(n).nonnegative {
		return nil
	}
	return by("a constant that is not negative")
}

// definiteOperation has the rules that belong to one operation.
func (d *deriver) definiteOperation(n *ast.Node) *Step {
	switch n.Op() {
	case ast.OpParam:
		if d.variable.claim == Definite {
			return by("the variable")
		}
	case ast.OpDot:
		if !d.paired(n.Arg(0)) && n.Arg(1).Equal(swapped(n.Arg(0))) {
			return by("an inner product of one feature map at both points")
		}
	case ast.OpSeries:
		return d.series(n)
	case ast.OpProd:
		return byEach(overCoordinates, d.definite, n.Arg(0))
	case ast.OpNormalize:
		return byEach("a normalised kernel", d.definite, n.Arg(0))
	case ast.OpSinh, ast.OpCosh:
		return byEach(powerSeries, d.definite, n.Arg(0))
	case ast.OpCos:
		if d.difference(d.unsigned(n.Arg(0))) {
			return by("the cosine of a difference f(x) - f(y)")
		}
	case ast.OpMin:
		if d.ordered(n) && d.sign(n).nonnegative {
			return by("min(f(x), f(y)) for an f that is not negative")
		}
	case ast.OpPow:
		if term.Is(n.Arg(0), 0) {
			return byEach("white noise: 1 where a distance is 0, and otherwise 0", d.distance, n.Arg(1))
		}
		if d.natural(n.Arg(1)) {
			return byEach(wholePower, d.definite, n.Arg(0))
		}
	}
	return byCoordinate(n, d.definite)
}

const (
	overCoordinates = "a product over coordinates"
	wholePower      = "a whole power of a kernel"
	powerSeries     = "a power series, with no negative coefficient, of a kernel"
)

func (d *deriver) natural(n *ast.Node) bool { return whole(n) && d.sign(n).nonnegative }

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
func (d *deriver) ordered(n *ast.Node) bool {
	var separate func(part *ast.Node) bool
	separate = func(part *ast.Node) bool {
		return !d.paired(part) || part.Op() == n.Op() && separate(part.Arg(0)) && separate(part.Arg(1))
	}
	return separate(n) && (n.Arg(1).Equal(swapped(n.Arg(0))) || d.symmetric(n))
}

// sum shows the terms one by one. Those that fail must pass together, with some of the others.
func (d *deriver) sum(n *ast.Node) *Step {
	const rule = "a sum of kernels"
	terms := summands(n)
	if len(terms) == 1 {
		return nil
	}
	good, bad := split(terms, func(t *ast.Node) bool { return d.definite(t) != nil })
	if bad == nil {
		return byEach(rule, d.definite, good...)
	}
	for helper := -1; helper < len(good); helper++ {
		group, rest := bad, good
		if helper >= 0 {
			group, rest = append([]*ast.Node{good[helper]}, bad...), slices.Concat(good[:helper], good[helper+1:])
		}
		if len(group) > 1 && len(rest) > 0 && d.group(sumOf(group)) != nil {
			return byEach(rule, d.definite, append(rest, sumOf(group))...)
		}
	}
	return nil
}

// group is definite for a part of a sum, which is not split again.
func (d *deriver) group(n *ast.Node) *Step {
	if !d.paired(n) {
		return d.definite(n)
	}
	_, tried := d.steps[goal{Definite, n.Key()}]
	step := d.show(Definite, n, d.jointly)
	if step == nil && !tried {
		delete(d.steps, goal{Definite, n.Key()})
	}
	return step
}

// asTyped follows the brackets, which often show how a kernel was put together.
func (d *deriver) asTyped(n *ast.Node) *Step {
	switch n.Op() {
	case ast.OpAdd:
		return byEach("a sum of kernels", d.definite, n.Arg(1), n.Arg(0))
	case ast.OpMul:
		if scale, k := split(n.Args(), d.constant); len(scale) == 1 && d.sign(scale[0]).nonnegative {
			return byEach(scaledKernel, d.definite, k...)
		}
		return byEach(productRule, d.definite, n.Arg(1), n.Arg(0))
	}
	return nil
}

// anchored has the distance kernels. If -k is a distance, then for any point z
// k(x, y) - k(x, z) - k(z, y) + k(z, z) is a kernel, so k is one if k(x, z) is
// a constant that is not negative.
func (d *deriver) anchored(n *ast.Node) *Step {
	if d.variable != nil || len(d.spread(n)) < 2 {
		return nil
	}
	premise := d.distance(opposite(n))
	if premise == nil {
		return nil
	}
	for _, z := range d.anchors(n) {
		edge, corner := term.At(n, term.X, z), term.At(n, z, z)
		if d.equal(edge, corner) && d.sign(corner).nonnegative {
			return by("minus a distance, and a constant that is not negative at some fixed y", premise)
		}
	}
	return d.warped(n)
}

// anchors returns the origin, and each point of the domain that n measures x from.
func (d *deriver) anchors(n *ast.Node) []*ast.Node {
	origin := term.Mul(term.Zero, term.X)
	anchors := []*ast.Node{origin}
	for part := range term.All(n) {
		if op := part.Op(); op != ast.OpSub && op != ast.OpDist && op != ast.OpSqDist && op != ast.OpL1Dist {
			continue
		}
		from, z := part.Arg(0), part.Arg(1)
		if d.points(from) == ast.UsesX && d.constant(z) && !z.Uses(ast.UsesCounter) && (from.Op() == ast.OpX || !z.IsVector()) &&
			(!d.program.Nonnegative() || d.sign(z).nonnegative) {
			anchors = append(anchors, term.Add(origin, z))
		}
	}
	return anchors
}

// warped shows k(f(x), f(y)) by showing k on points of its own, where f need not reach.
func (d *deriver) warped(n *ast.Node) *Step {
	if n.Uses(ast.UsesDim|ast.UsesCounter) || d.warping {
		return nil
	}
	for warp := range term.All(n) {
		if d.points(warp) != ast.UsesX || warp.Op() == ast.OpX {
			continue
		}
		k := unwarped(n, warp)
		if k == nil {
			continue
		}
		inner := d.under(assuming(d.program.Params(), d.sign(warp).nonnegative))
		inner.dim, inner.warping = 0, true
		inner.sample = inner.sampleFor(k)
		if inner.doubtful(k) == nil {
			if step := by("a kernel of warped inputs, with x in place of "+warp.String(), inner.definite(k)); step != nil {
				return step
			}
		}
	}
	return nil
}

// unwarped returns n with a point in place of warp at that point, or nil if a
// point occurs in n in another way.
func unwarped(n, warp *ast.Node) *ast.Node {
	x, y, other := term.X, term.Y, swapped(warp)
	if !warp.IsVector() {
		x, y = ast.New(ast.OpIndex, x, term.Zero), ast.New(ast.OpIndex, y, term.Zero)
	}
	stray := false
	k := term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case n.Equal(warp):
			return x
		case n.Equal(other):
			return y
		case n.Op() == ast.OpX, n.Op() == ast.OpY:
			stray = true
		}
		return n.Map(recur)
	})
	if stray {
		return nil
	}
	return k
}
