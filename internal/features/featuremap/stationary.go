package featuremap

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/spectral"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/validity"
)

// isStationary reports whether k is proved to depend on x - y alone.
func isStationary(v factorize.Vectors, k *ast.Node) bool {
	offset := ast.New(ast.OpSub, term.X, term.Y)
	proved := func(n *ast.Node) bool {
		return v.Equal(n, term.At(n, offset, ast.New(ast.OpSub, term.Y, term.Y)))
	}
	// The whole may be too much for the prover, as a power of 1e8 is, while its parts are not.
	var byParts func(n *ast.Node) bool
	byParts = func(n *ast.Node) bool {
		op, args := n.Op(), n.Args()
		switch {
		case !n.Uses(ast.UsesX|ast.UsesY) || n.Equal(offset):
			return true
		case function.IsConditional(op):
			args = append(args[2:], ast.New(ast.OpSub, args[0], args[1]))
		}
		all := (op.ByElement() || op == ast.OpSum || op == ast.OpProd) && !slices.ContainsFunc(args, func(arg *ast.Node) bool { return !byParts(arg) })
		return all || !n.IsVector() && n.Size() <= worthRewriting && proved(n)
	}
	return proved(k) || byParts(k)
}

// expandAround is Expand for some points, with their centre if the kernel lets them be moved there.
func expandAround(ctx context.Context, p *ast.Program, sets ...matrix) (e *Expansion, centre []float64, err error) {
	e, err = Expand(ctx, anywhere(p), sets[0].Cols)
	if err == nil && isStationary(e.Vectors, e.kernel) {
		centre = middle(sets)
	} else if p.Nonnegative() {
		e, err = Expand(ctx, p, sets[0].Cols)
	}
	return e, centre, err
}

// middle returns the centre of the box around the points.
func middle(sets []matrix) []float64 {
	lo, hi := columnRanges(sets...)
	for j := range lo {
		lo[j] = lo[j]/2 + hi[j]/2
	}
	return lo
}

var errTryNystrom = fault.Errorf("%v takes any valid kernel", fault.Nystrom)

// profileOf returns a kernel of x - y with y set to 0, written out by column.
func profileOf(scope *algebra.Scope, p *ast.Program, dim int) (*ast.Node, error) {
	v, k, err := prepare(p, dim)
	if err != nil {
		return nil, err
	}
	if !isStationary(v, k) {
		return nil, fmt.Errorf("random Fourier features need a kernel that depends on x - y alone, and this one is not known to; %w", errTryNystrom)
	}
	written, err := shape.AtDim(p, term.At(k, term.X, term.Y), dim) // At writes normalize out, which needs y as a point
	if err != nil {
		return nil, fmt.Errorf("%w; %w", err, errTryNystrom)
	}
	return term.Rewrite(written, func(n *ast.Node) *ast.Node {
		switch {
		case n.Op() == ast.OpIndex && n.Arg(0).Equal(term.Y):
			return term.Zero
		case n.Op() == ast.OpDiv0 && scope.SignOf(n.Arg(1)).Positive():
			return term.Div(n.Arg(0), n.Arg(1))
		}
		return term.Folded(n)
	}), nil
}

func spectrumOf(ctx context.Context, p *ast.Program, dim int) (spectral.Spectrum, error) {
	scope := algebra.NewScope(ctx, p, dim)
	profile, err := profileOf(scope, p, dim)
	if err != nil {
		return spectral.Spectrum{}, err
	}
	for _, rewrite := range []func(*ast.Node) *ast.Node{asTyped, scope.Tidy, factored(scope)} {
		if spectrum, ok := spectral.Of(ctx, rewrite(profile), dim, nil); ok {
			return spectrum, nil
		}
	}
	// Numbers cannot show that a kernel is valid, so they serve only one that is proved to be.
	proof, err := validity.Derive(ctx, p, dim, validity.Full)
	if err != nil || len(proof.Steps) == 0 {
		return spectral.Spectrum{}, cmp.Or(ctx.Err(), fmt.Errorf("no spectral distribution follows from this formula, and it is not proved valid in %s, "+
			"as kexpr check shows; %w", fault.Count(dim, "column"), errTryNystrom))
	}
	if spectrum, ok := spectral.Of(ctx, profile, dim, compileProfile); ok {
		return spectrum, nil
	}
	return spectral.Spectrum{}, cmp.Or(ctx.Err(), fmt.Errorf("no spectral distribution follows from this formula, which must be built by sums and products from "+
		"continuous functions of a distance, or from kernels such as the Laplacian and periodic; %w", errTryNystrom))
}

func compileProfile(profile *ast.Node) (func(float64) float64, error) {
	f, err := newPointFunction(plainProgram, []*ast.Node{profile}, 1, nil)
	if err != nil {
		return nil, err
	}
	f = f.clone()
	return func(r float64) float64 { return f.at([]float64{r})[0] }, nil
}

func asTyped(n *ast.Node) *ast.Node { return n }
