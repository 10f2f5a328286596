package validity

import (
	"math"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"gonum.org/v1/gonum/mat"
)

// Most goals that the rules try are false, and a few numbers show that far sooner
// than the algebra gives up. Numbers only ever end an attempt. They prove nothing.

// sampleFor returns a sample that fits k, or an empty one.
func (p *prover) sampleFor(k *ast.Node) sample.Set {
	const widest = 64
	shapes, err := shape.Of(p.program, p.dim, k)
	if err != nil || p.unsampled {
		return sample.Set{}
	}
	dim, fixed := shapes.Dim()
	if !fixed {
		dim++
	}
	if dim > widest {
		return sample.Set{}
	}
	return sample.Scattered(p.program, dim, shapes.Lengths(dim), 0, 0.1, 0.3, 0.5, 1.2)
}

// numeric returns a scalar that the reference evaluator takes quickly, and of
// which each claim holds if it holds of n.
func (p *prover) numeric(n *ast.Node) *ast.Node {
	if p.variable != nil {
		n = term.Replace(n, p.variable.node, p.variable.example)
	}
	return term.Rewrite(term.SpelledOut(ast.New(ast.OpSum, n)), clamped)
}

// clamped keeps rounding from taking an argument over the edge of its domain.
func clamped(n *ast.Node) *ast.Node {
	row := function.Of(n.Op())
	if row == nil || row.Domain.Open {
		return n
	}
	a := n.Arg(0)
	if hi := row.Domain.Hi; !math.IsInf(hi, 0) {
		a = ast.New(ast.OpMin, term.Decimal(hi), a)
	}
	if lo := row.Domain.Lo; !math.IsInf(lo, 0) {
		a = ast.New(ast.OpMax, term.Decimal(lo), a)
	}
	return ast.New(n.Op(), a)
}

func (p *prover) value(n *ast.Node, i, j int) reference.Ball {
	weight := term.Weight(n)
	if weight > n.Size()+longSeries {
		return reference.Ball{Rad: math.Inf(1)}
	}
	p.budget.Spend(1 + weight/8)
	value, err := reference.Eval(n, p.sample.Pair(i, j))
	if err != nil {
		return reference.Ball{Rad: math.Inf(1)}
	}
	// At the edge of a domain half the digits are left, but at that of a series' convergence none are.
	if !value.Defined() && math.Abs(value.Mid) < 1e100 && !term.Contains(n, ast.New(ast.OpInf)) {
		value.Rad = 1e-6 * (1 + math.Abs(value.Mid))
	}
	return value
}

// plausible reports false if the sample refutes the claim.
func (p *prover) plausible(claim Claim, n *ast.Node) bool {
	size := len(p.sample.Points)
	if size == 0 {
		return true
	}
	n = p.numeric(n)
	gram, doubt := mat.NewSymDense(size, nil), 1e-200
	for i := range size {
		for j := range i + 1 {
			k := p.value(n, i, j)
			if !k.Defined() {
				return true
			}
			gram.SetSym(i, j, k.Mid)
			doubt += 8*k.Rad + 1e-12*math.Abs(k.Mid)
		}
	}
	if math.Abs(p.value(n, 2, 3).Mid-gram.At(3, 2)) > 1e3*doubt {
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
func (p *prover) differ(a, b *ast.Node) bool {
	return p.sample.Points != nil && sample.Apart(p.value(p.numeric(term.Sub(a, b)), 3, 4), reference.Ball{})
}

// varies reports whether the sample shows that n is not constant.
func (p *prover) varies(n *ast.Node) bool {
	if p.sample.Points == nil {
		return false
	}
	n = p.numeric(n)
	return sample.Apart(p.value(n, 3, 4), p.value(n, 1, 2))
}
