package factorize

import (
	"cmp"
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Prepare returns the kernel of p without diff, series, dim and bound parameters.
func Prepare(p *ast.Program, dim int) (v Vectors, k *ast.Node, err error) {
	if k, _, err = calculus.ForFeatures(p, withAccurateSides(p, dim)); err != nil {
		return v, nil, err
	}
	k = term.SetParams(p, k)
	lengths, err := shape.Of(p, dim, k)
	if err != nil {
		return v, nil, err
	}
	for _, param := range p.Params() {
		if param.Vector && param.Default != nil {
			lengths = lengths.Preferring(ast.NewParam(param.Name, true), len(param.Default))
		}
	}
	v = Vectors{p, dim, lengths.Settled(dim)}
	for n := range term.All(k) {
		if n.Op() == ast.OpParam && v.lengths.Len(n) == 0 {
			return v, nil, term.Errorf(p, n, "the length of %v does not follow from the kernel; give it a value or a default", n)
		}
	}
	k, err = v.Plain(k)
	return v, k, err
}

// withAccurateSides returns the kernel with each series in one point in the form for computing, if that has
// a case near 0. A feature holds it as it stands, and a closed form such as (exp(t) - 1 - t)/t^2 cancels there.
func withAccurateSides(p *ast.Program, dim int) *ast.Node {
	near0 := func(n *ast.Node) bool { return n.Op() == ast.OpIfLess && n.Arg(0).Op() == ast.OpAbs }
	accurate := func(n *ast.Node) *ast.Node {
		tree, _, err := calculus.ForNumbers(p, n, dim, nil)
		if err != nil || term.Find(tree, near0) == nil {
			return n
		}
		return tree
	}
	return term.Transform(p.Body(), func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case !term.Contains(n, ast.New(ast.OpInf)) || term.IsDerivative(n):
			return n
		case n.Op() == ast.OpSeries && n.Uses(ast.UsesX) && n.Uses(ast.UsesY):
			return n
		case n.Op() == ast.OpSeries:
			return accurate(n)
		case n.Op() == ast.OpNormalize:
			diagonal := term.At(n.Arg(0), term.X, term.X)
			if length := accurate(diagonal); !length.Equal(diagonal) {
				scale := ast.New(ast.OpDiv0, term.One, ast.New(ast.OpSqrt, length))
				return term.Mul(term.Mul(scale, term.Swapped(scale)), recur(n.Arg(0)))
			}
		}
		return n.Map(recur)
	})
}

// Plain is Prepare for a formula that has no diff, infinite series or bound parameter.
func (v Vectors) Plain(k *ast.Node) (_ *ast.Node, err error) {
	v.lengths = v.lengths.Clone()
	k = term.Transform(k, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case err != nil:
			return n
		case n.Op() == ast.OpDim:
			return v.lengths.WithDims(n.Map(recur))
		case n.Op() == ast.OpIndex || n.Op() == ast.OpSlice:
			return v.fromStart(n.Map(recur))
		case n.Op() != ast.OpSeries:
			return v.withoutEvenAbs(term.Folded(n.Map(recur)))
		}
		terms, failure := term.Terms(v.Program, ast.New(ast.OpSeries, n.Arg(0), n.Arg(1), recur(n.Arg(2)), recur(n.Arg(3))).At(n.Pos()))
		if failure != nil {
			err = failure
		}
		total := term.Zero
		for _, t := range terms {
			total = term.Add(total, recur(t))
		}
		return total
	})
	if err == nil && k.Size() > term.MaxSize {
		return nil, fmt.Errorf("written out, the kernel is over the limit of %d operations", term.MaxSize)
	}
	return k, cmp.Or(err, v.lengths.Add(k))
}

// fromStart counts a selection from the start, so that x[-1] and the last column have one name.
func (v Vectors) fromStart(selection *ast.Node) *ast.Node {
	if _, plain := shape.RangeOf(selection); !plain {
		if r, known := v.lengths.Range(selection); known {
			return r.Of(selection.Arg(0)).At(selection.Pos())
		}
	}
	return term.Folded(selection)
}

// withoutEvenAbs drops the absolute values that an even function does not notice,
// as in sin(abs(x[0] - y[0]))^2, which is analytic though its argument is not.
func (v Vectors) withoutEvenAbs(n *ast.Node) *ast.Node {
	switch op := n.Op(); {
	case function.IsEven(op), op == ast.OpSqNorm:
		return n.Map(v.upToSign)
	case op == ast.OpPow:
		if exponent, whole := term.Whole(n.Arg(1)); whole && exponent%2 == 0 {
			return ast.New(ast.OpPow, v.upToSign(n.Arg(0)), n.Arg(1)).At(n.Pos())
		}
	}
	return n
}

// upToSign returns a formula whose elements have the same absolute values as those of n.
func (v Vectors) upToSign(n *ast.Node) *ast.Node {
	if !n.Uses(ast.UsesX) || !n.Uses(ast.UsesY) {
		return n
	}
	if function.IsOdd(n.Op()) {
		return n.Map(v.upToSign)
	}
	switch n.Op() {
	case ast.OpAbs:
		return v.upToSign(n.Arg(0))
	case ast.OpNeg, ast.OpMul, ast.OpDiv:
		return n.Map(v.upToSign)
	case ast.OpSqrt:
		switch square := n.Arg(0); {
		case square.Op() == ast.OpPow && term.Is(square.Arg(1), 2):
			return square.Arg(0)
		case square.Op() == ast.OpSqNorm || square.Op() == ast.OpSqDist:
			return v.lone(n, square.Args())
		}
	case ast.OpNorm, ast.OpDist, ast.OpL1Dist:
		return v.lone(n, n.Args())
	}
	return n
}

// lone returns the only element of one vector, or of the difference of two, and n if there are more.
func (v Vectors) lone(n *ast.Node, args []*ast.Node) *ast.Node {
	vector := args[0]
	if len(args) == 2 {
		vector = ast.New(ast.OpSub, args[0], args[1])
	}
	if v.lengths.Len(vector) != 1 {
		return n
	}
	return v.lengths.Elements(vector)[0].At(n.Pos())
}
