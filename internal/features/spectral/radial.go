package spectral

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
)

// tolerance is how far the transform of a numerical spectrum may be from its profile, relative to the mass.
const tolerance = 2e-3

// MostBias is what a trial of frequencies must allow for the numerical spectra in a product.
const MostBias = 5 * tolerance

// numerical reads n as a function of one distance, or else takes it apart.
func (r reader) numerical(n *ast.Node) sampler {
	if draw := r.radial(n); draw != nil {
		return draw
	}
	switch n.Op() {
	case ast.OpAdd, ast.OpSub:
		return r.mixture(n)
	case ast.OpMul, ast.OpDiv: // as it was typed, since the factors of Wendland's kernel are no kernels
		second := n.Arg(1)
		if n.Op() == ast.OpDiv {
			second = term.Div(term.One, second)
		}
		if second.Equal(n) {
			break
		}
		if a, ok := r.kernel(n.Arg(0)); ok {
			if b, ok := r.kernel(second); ok {
				return all([]sampler{a.draw, b.draw})
			}
		}
	}
	return r.product(n)
}

func (r reader) radial(n *ast.Node) sampler {
	profile, form := r.inRadius(n)
	if profile == nil {
		return nil
	}
	e := form.ellipsoid()
	if e == nil || len(e.spanned()) == 0 {
		return nil
	}
	axes := e.spanned()
	l := r.fitter.fit(profile, len(axes))
	if l == nil {
		return nil
	}
	if l.gaussians != nil {
		return repeated(func(rng *rand.Rand, omega []float64) { e.normal(rng, l.gaussians.draw(rng), omega) })
	}
	return repeated(func(rng *rand.Rand, omega []float64) {
		direction := make([]float64, len(axes))
		for i := range direction {
			direction[i] = rng.NormFloat64()
		}
		scale := l.shells.draw(rng) / floats.Norm(direction, 2)
		for i, axis := range axes {
			e.move(omega, axis, scale*direction[i]*math.Sqrt(e.variances[axis]))
		}
	})
}

// inRadius writes n in x[0], which stands for the root of a quadratic form. It returns nil if n needs more than that.
func (r reader) inRadius(n *ast.Node) (profile *ast.Node, form quadratic) {
	radius, radial := factorize.Column(0), true
	profile = term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		q := quadratic{}
		switch {
		case !powerseries.Varies(n) || !radial:
			return n
		case n.Op() == ast.OpCounter || !r.budget.Spend(min(n.Size(), term.MaxSize)):
			radial = false
			return n
		case n.Op() == ast.OpAbs && powerseries.Degree(n.Arg(0)) == 1:
			return ast.New(ast.OpSqrt, recur(term.Pow(n.Arg(0), term.Two)))
		case n.Op() == ast.OpIfEqual && isOffset(n.Arg(0), n.Arg(1)):
			square := term.Pow(term.Sub(n.Arg(0), n.Arg(1)), term.Two)
			return ast.New(n.Op(), recur(square), term.Zero, recur(n.Arg(2)), recur(n.Arg(3)))
		case !q.add(n, 1):
			return n.Map(recur)
		}
		maps.DeleteFunc(q, func(_ [2]int, v float64) bool { return v == 0 })
		if len(q) == 0 {
			return number(r.atOrigin(n))
		}
		if form == nil {
			form = maps.Clone(q)
			if first := q.keys()[0]; q[first] < 0 {
				for key := range form {
					form[key] *= -1
				}
			}
		}
		ratio, ok := q.over(form)
		radial = ok
		return term.Add(number(r.atOrigin(n)), term.Mul(number(ratio), term.Pow(radius, term.Two)))
	})
	if radial && form != nil {
		return profile, form
	}
	// In one column, an even function is radial however it is written.
	if names := term.Names(ast.OpCounter, n); len(names) == 1 {
		variable := term.Find(n, func(n *ast.Node) bool { return n.Op() == ast.OpCounter })
		column := powerseries.Number(variable)
		if r.isEven(n, column) {
			return term.Replace(n, variable, radius), quadratic{{column, column}: 1}
		}
	}
	return nil, nil
}

func isOffset(a, b *ast.Node) bool { return powerseries.Degree(term.Sub(a, b)) == 1 }

// isEven tries n at a few values of its one variable. The trial of the whole map has the last word.
func (r reader) isEven(n *ast.Node, column int) bool {
	at := slices.Clone(r.zeros)
	value := func(v float64) float64 {
		at[column] = recurrence.Widen(v)
		return powerseries.Evaluate(n, at).Float()
	}
	return !slices.ContainsFunc([]float64{1e-3, 0.37, 11}, func(v float64) bool { return !scalar.EqualWithinRel(value(v), value(-v), rounding) })
}

// A law is the spectrum of a profile, in one of two forms.
type law struct {
	gaussians *mixture   // for a profile that is valid in every dimension
	shells    *histogram // otherwise, of the frequency's length
}

// A fitter works out laws, and remembers them, since a product over columns has the same one in each.
type fitter struct {
	ctx        context.Context
	compile    Compiler
	laws       map[ast.Key]*law
	transforms int
}

// Limits that keep all the fits for one kernel within seconds.
const (
	mostFits       = 200
	mostTransforms = 16
)

func (f *fitter) fit(profile *ast.Node, dim int) *law {
	key := ast.New(ast.OpVector, profile, term.Int(dim)).Key()
	l, known := f.laws[key]
	if !known && len(f.laws) < mostFits && f.ctx.Err() == nil {
		l = f.lawOf(profile, dim)
		f.laws[key] = l
	}
	return l
}

func (f *fitter) lawOf(profile *ast.Node, dim int) *law {
	value, err := f.compile(profile)
	if err != nil {
		return nil
	}
	c, ok := survey(value)
	if !ok {
		return nil
	}
	gaussians := fitGaussians(c)
	off := c.distance(gaussians.transform)
	if off > tolerance/10 && dim <= mostShellDim && f.transforms < mostTransforms {
		f.transforms++
		shells := fitShells(f.ctx, c, dim)
		if c.distance(func(r float64) float64 { return shells.transform(dim, r) }) <= min(off, tolerance) {
			return &law{shells: shells}
		}
	}
	if off <= tolerance {
		return &law{gaussians: gaussians}
	}
	return nil
}

// A curve is a profile that starts at 1, and the distances at which something happens to it.
type curve struct {
	at        func(r float64) float64
	limit     float64 // far away
	near, far float64 // outside these it hardly differs from 1 and from the limit
	half      float64 // where it first has gone half way
	end       float64 // from here on it is the limit, to the last digits
}

// survey reports false for what is plainly not a continuous kernel.
func survey(value func(float64) float64) (c curve, ok bool) {
	const decades, steps, faint = 60, 16, tolerance / 50
	mass := value(0)
	c.at = func(r float64) float64 { return value(r) / mass }
	var radii, values []float64
	for i := -decades * steps; i <= decades*steps; i++ {
		r := math.Pow(10, (float64(i)+0.3)/steps)
		v := c.at(r)
		if math.IsNaN(v) && len(values) > 0 && math.Abs(values[len(values)-1]) < faint { // an overflow times 0
			break
		}
		radii, values = append(radii, r), append(values, v)
	}
	// A formula may cancel near 0, so the search for its start goes inward from where it has fallen.
	c.limit = values[len(values)-1]
	last := len(values) - 1
	for last > 0 && math.Abs(values[last]-c.limit) < faint {
		last--
	}
	first := last
	for flat := 0; first > 0 && flat < steps; first-- {
		if flat++; !(math.Abs(values[first]-1) < faint) {
			flat = 0
		}
	}
	if !(mass > 0) || c.limit < -faint || !(math.Abs(values[first]-1) < tolerance) || last == 0 ||
		slices.ContainsFunc(values[first:], func(v float64) bool { return !(math.Abs(v) <= 1+faint) }) {
		return c, false
	}
	c.near, c.far = radii[min(first+steps, last)], radii[last+1]
	c.half = radii[first+slices.IndexFunc(values[first:], func(v float64) bool { return v-c.limit <= (1-c.limit)/2 })]

	// The end of a compact support is a kink, which quadrature must know exactly.
	settled := func(r float64) bool { return math.Abs(c.at(r)-c.limit) <= 1e-15*math.Abs(c.limit)+1e-30 }
	for last = len(radii) - 2; last > 0 && settled(radii[last]); last-- {
	}
	lo, hi := radii[last], radii[last+1]
	for range 50 {
		if middle := (lo + hi) / 2; settled(middle) {
			hi = middle
		} else {
			lo = middle
		}
	}
	c.end = hi
	return c, true
}

// distance returns the largest difference from a transform, at distances that no fit has used.
func (c curve) distance(transform func(r float64) float64) (largest float64) {
	radii := floats.LogSpan(make([]float64, 97), c.near/3, c.far*3)
	radii = append(radii, floats.Span(make([]float64, 101), c.half/7, min(c.end*1.1, c.half*30))...)
	for _, r := range append(radii, min(c.end, c.far*3)) {
		largest = max(largest, math.Abs(transform(r)-c.at(r)))
	}
	if math.IsNaN(largest) {
		return math.Inf(1)
	}
	return largest
}
