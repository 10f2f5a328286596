package validity

import (
	"math"
	"math/rand/v2"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"gonum.org/v1/gonum/mat"
)

// Most goals that the rules try are false, and a few numbers show that far sooner
// than the algebra gives up. Numbers only ever end an attempt. They prove nothing.

// A sample is a few fixed points and a value for each parameter.
type sample struct {
	points [][]float64
	params map[string][]float64
}

// sampleFor returns a sample that fits k, or an empty one.
func (d *deriver) sampleFor(k *ast.Node) sample {
	const widest = 64
	shapes, err := algebra.ShapesOf(d.program, d.dim, k)
	if err != nil || d.unsampled {
		return sample{}
	}
	dim, fixed := shapes.Dim()
	if !fixed {
		dim++
	}
	if dim > widest {
		return sample{}
	}
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(count int, size float64, signed bool) []float64 {
		values := make([]float64, count)
		for i := range values {
			if values[i] = size * (0.5 + random.Float64()); signed && random.IntN(2) == 0 {
				values[i] = -values[i]
			}
		}
		return values
	}
	s, lengths := sample{params: map[string][]float64{}}, shapes.Lengths(dim)
	for _, size := range []float64{0, 0.1, 0.3, 0.5, 1.2} {
		s.points = append(s.points, draw(dim, size, !d.program.Nonnegative()))
	}
	for _, param := range d.program.Params() {
		s.params[param.Name] = draw(max(1, lengths[param.Name]), 1, param.Sign == ast.Real)
	}
	return s
}

// numeric returns a scalar that the reference evaluator takes quickly, and of
// which each claim holds if it holds of n.
func (d *deriver) numeric(n *ast.Node) *ast.Node {
	if d.variable != nil {
		n = replaced(n, d.variable.node, d.variable.example)
	}
	return term.Rewrite(SpelledOut(ast.New(ast.OpSum, n)), clamped)
}

// clamped keeps rounding from taking an argument over the edge of its domain.
func clamped(n *ast.Node) *ast.Node {
	switch n.Op() {
	case ast.OpAsin, ast.OpAcos:
		return ast.New(n.Op(), ast.New(ast.OpMax, minusOne, ast.New(ast.OpMin, term.One, n.Arg(0))))
	case ast.OpSqrt:
		return ast.New(ast.OpSqrt, ast.New(ast.OpAbs, n.Arg(0)))
	}
	return n
}

func (d *deriver) value(n *ast.Node, i, j int) reference.Ball {
	weight := algebra.Weight(n)
	if weight > n.Size()+longSeries {
		return reference.Ball{Rad: math.Inf(1)}
	}
	*d.budget -= 1 + weight/8
	value, err := reference.Eval(n, reference.Values{X: d.sample.points[i], Y: d.sample.points[j], Params: d.sample.params})
	if err != nil {
		return reference.Ball{Rad: math.Inf(1)}
	}
	if !value.Defined() && math.Abs(value.Mid) < 1e100 {
		value.Rad = 1e-6 * (1 + math.Abs(value.Mid)) // at the edge of a domain, half the digits are left
	}
	return value
}

// plausible reports false if the sample refutes the claim.
func (d *deriver) plausible(claim Claim, n *ast.Node) bool {
	size := len(d.sample.points)
	if size == 0 {
		return true
	}
	n = d.numeric(n)
	gram, doubt := mat.NewSymDense(size, nil), 1e-200
	for i := range size {
		for j := range i + 1 {
			k := d.value(n, i, j)
			if !k.Defined() {
				return true
			}
			gram.SetSym(i, j, k.Mid)
			doubt += 8*k.Rad + 1e-12*math.Abs(k.Mid)
		}
	}
	if math.Abs(d.value(n, 2, 3).Mid-gram.At(3, 2)) > 1e3*doubt {
		return false
	}
	nudged := mat.NewSymDense(size, nil)
	for i := range size {
		for j := range i + 1 {
			k := gram.At(i, j)
			if claim == Distance {
				k = gram.At(i, 0) + gram.At(0, j) - gram.At(0, 0) - k
			}
			nudged.SetSym(i, j, k)
		}
		nudged.SetSym(i, i, nudged.At(i, i)+doubt)
	}
	return new(mat.Cholesky).Factorize(nudged)
}

// differ reports whether the sample shows that a is not b.
func (d *deriver) differ(a, b *ast.Node) bool {
	if d.sample.points == nil {
		return false
	}
	gap := d.value(d.numeric(term.Sub(a, b)), 3, 4)
	return gap.Defined() && math.Abs(gap.Mid) > gap.Rad
}

// varies reports whether the sample shows that n is not constant.
func (d *deriver) varies(n *ast.Node) bool {
	if d.sample.points == nil {
		return false
	}
	n = d.numeric(n)
	a, b := d.value(n, 3, 4), d.value(n, 1, 2)
	return a.Defined() && b.Defined() && math.Abs(a.Mid-b.Mid) > 2*(a.Rad+b.Rad)
}

// SpelledOut does once the rewriting that the reference evaluator would do for every pair.
func SpelledOut(n *ast.Node) *ast.Node {
	return term.Transform(n, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		if n.Op() == ast.OpNormalize {
			return recur(term.Normalized(n.Arg(0)))
		}
		if meaning := term.Definition(n); meaning != nil {
			return recur(meaning)
		}
		return n.Map(recur)
	})
}
