package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// distance shows that n is conditionally negative definite, or returns nil.
func (d *deriver) distance(n *ast.Node) *Step {
	return d.show(Distance, n, d.distanceSum, d.distanceOperation, d.distanceProduct, d.minusKernel,
		d.chiSquared, d.distanceProfile, d.distanceMultipliedOut, d.distanceRewritten)
}

// distanceSum shows the terms one by one. Terms in a single point add nothing
// to c'Kc when c sums to 0, so they need only be symmetric.
func (d *deriver) distanceSum(n *ast.Node) *Step {
	pairs, singles := split(summands(n), d.paired)
	if slices.ContainsFunc(pairs, func(t *ast.Node) bool { return len(d.spread(t)) > 1 && d.distance(t) == nil }) {
		pairs, singles = split(d.spread(n), d.paired)
	}
	if len(pairs) == 1 && singles == nil || !d.symmetric(sumOf(singles)) {
		return nil
	}
	switch {
	case pairs == nil:
		return by("f(x) + f(y)")
	case singles == nil:
		return byEach("a sum of distances", d.distance, pairs...)
	case d.constant(sumOf(singles)):
		return byEach("a distance plus a constant", d.distance, sumOf(pairs))
	}
	return byEach("a distance plus f(x) + f(y)", d.distance, sumOf(pairs))
}

// distanceOperation has the rules that belong to one operation.
func (d *deriver) distanceOperation(n *ast.Node) *Step {
	const squared = "the squared length of a difference f(x) - f(y)"
	if !d.paired(n) {
		return nil
	}
	switch n.Op() {
	case ast.OpParam:
		if d.variable.claim == Distance {
			return by("the variable")
		}
	case ast.OpSqDist, ast.OpSqNorm:
		if d.difference(inside(n)) {
			return by(squared)
		}
	case ast.OpL1Dist:
		if d.difference(inside(n)) {
			return by("the L1 length of a difference f(x) - f(y)")
		}
	case ast.OpPow:
		switch base := n.Arg(0); {
		case !term.Is(n.Arg(1), 2):
		case d.difference(base):
			return by(squared)
		case base.Op() == ast.OpSin && d.difference(d.unsigned(base.Arg(0))):
			return by("the squared sine of a difference f(x) - f(y)")
		}
	case ast.OpMax:
		if d.ordered(n) {
			return by("max(f(x), f(y))")
		}
	case ast.OpDiv0:
		if d.apart(n) {
			return by("0 where a distance is 0, and otherwise 1")
		}
	case ast.OpLog:
		return d.logarithm(n.Arg(0))
	}
	return byCoordinate(n, d.distance)
}

// inside returns the vector of which n is a length.
func inside(n *ast.Node) *ast.Node {
	if args := n.Args(); len(args) == 2 {
		return ast.New(ast.OpSub, args...)
	}
	return n.Arg(0)
}

func (d *deriver) logarithm(n *ast.Node) *Step {
	if n.Op() == ast.OpCosh {
		return byEach("log(cosh(r)), where r^2 is a distance", d.distance, square(n.Arg(0)))
	}
	if step := byEach("the logarithm of a positive distance", d.distance, n); step != nil {
		return step
	}
	factors := d.factors(n)
	if slices.ContainsFunc(factors, func(f factor) bool { return !d.bounded(f.base).positive() }) {
		return nil
	}
	return d.distance(d.plain(sumOf(mapped(factors, func(f factor) *ast.Node { return term.Mul(f.power, ast.New(ast.OpLog, f.base)) }))))
}

// distanceProduct has scalings, and powers up to 1.
func (d *deriver) distanceProduct(n *ast.Node) *Step {
	scale, rest := d.scaled(n)
	if len(rest) != 1 {
		return nil
	}
	f := d.ofSquare(rest[0])
	switch {
	case f.base.Op() == ast.OpMin && term.Is(f.power, 1) && d.sign(scale).nonpositive && d.ordered(f.base):
		return by("minus min(f(x), f(y))")
	case !d.sign(scale).nonnegative:
		return nil
	case !term.Is(scale, 1):
		return byEach("a distance times a constant that is not negative", d.distance, rest[0].node())
	case term.Is(f.power, 1):
		return d.distance(f.base)
	case d.sign(f.power).nonnegative && d.atMost(f.power, term.One) && d.distance(f.base) != nil && d.bounded(f.base).nonnegative:
		return byEach("a power, from 0 to 1, of a distance that is not negative", d.distance, f.base)
	}
	return nil
}

// ofSquare writes |t|^p and even powers of t as powers of t^2.
func (d *deriver) ofSquare(f factor) factor {
	switch {
	case f.base.Op() == ast.OpAbs:
		return factor{square(f.base.Arg(0)), term.Mul(f.power, half)}
	case even(f.power):
		return factor{square(f.base), term.Mul(f.power, half)}
	}
	return f
}

func (d *deriver) minusKernel(n *ast.Node) *Step {
	if !d.paired(n) {
		return nil
	}
	return byEach("minus a kernel", d.definite, opposite(n))
}

// chiSquared shows (a - b)^2/(a + b) for a = f(x) and b = f(y), not negative.
// It is a + b - 4ab/(a + b), also with div0, and ab/(a + b) is a kernel.
func (d *deriver) chiSquared(n *ast.Node) *Step {
	scale, rest := d.scaled(n)
	below, above := split(rest, func(f factor) bool {
		return term.Is(f.power, -1) || f.base.Op() == ast.OpDiv0 && term.Is(f.power, 1)
	})
	if len(below) != 1 || len(above) == 0 || !d.sign(scale).nonnegative {
		return nil
	}
	total := below[0].base
	if term.Is(below[0].power, 1) {
		total = total.Arg(1)
	}
	if !d.additive(total) || !d.symmetric(total) || !d.sign(total).nonnegative {
		return nil
	}
	twice := d.diagonal(total)
	if c := d.ratio(productOf(above), square(term.Sub(twice, swapped(twice)))); c == nil || !d.sign(c).nonnegative {
		return nil
	}
	return by("(a - b)^2/(a + b), which is a + b minus a kernel, for a = f(x) and b = f(y) not negative")
}

// difference reports whether n is f(x) - f(y).
func (d *deriver) difference(n *ast.Node) bool {
	if n.Op() == ast.OpSub && !d.paired(n.Arg(0)) && n.Arg(1).Equal(swapped(n.Arg(0))) {
		return true
	}
	return d.additive(n) && d.equal(d.diagonal(n), term.Mul(term.Zero, n))
}

// additive reports whether n is f(x) + g(y).
func (d *deriver) additive(n *ast.Node) bool {
	if !d.paired(n) {
		return true
	}
	switch n.Op() {
	case ast.OpAdd, ast.OpSub, ast.OpNeg, ast.OpSum, ast.OpVector, ast.OpConcat, ast.OpIndex, ast.OpSlice:
		return !slices.ContainsFunc(n.Args(), func(arg *ast.Node) bool { return !d.additive(arg) })
	case ast.OpMul, ast.OpDot:
		return d.constant(n.Arg(0)) && d.additive(n.Arg(1)) || d.constant(n.Arg(1)) && d.additive(n.Arg(0))
	case ast.OpDiv, ast.OpDiv0:
		return d.constant(n.Arg(1)) && d.additive(n.Arg(0))
	}
	return false
}

// unsigned returns n or, for the sake of an even function, a t with |t| = |n| and no abs.
func (d *deriver) unsigned(n *ast.Node) *ast.Node {
	return productOf(mapped(d.factors(n), func(f factor) factor {
		if f.power.Equal(half) && term.Definition(f.base) != nil && f.base.Op() != ast.OpDot && f.base.Op() != ast.OpL1Dist && d.single(inside(f.base)) {
			return factor{ast.New(ast.OpSum, inside(f.base)), term.One}
		}
		if term.Is(f.power, 1) && f.base.Op() == ast.OpL1Dist && d.single(inside(f.base)) {
			return factor{ast.New(ast.OpSum, inside(f.base)), term.One}
		}
		return withoutAbs(f)
	}))
}

// single reports whether v has one element.
func (d *deriver) single(v *ast.Node) bool {
	return !v.IsVector() || d.atMost(ast.New(ast.OpDim, v), term.One)
}
