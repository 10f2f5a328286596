package featuremap

import (
	"context"
	"errors"
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
)

type wide = recurrence.Wide

// An Expansion is a kernel taken apart for points of one dimension, to be cut off at any degree.
type Expansion struct {
	factorize.Vectors
	kernel *ast.Node
	parts  []factorize.Part
	cache  *cache
}

// Expand takes the kernel apart. Its parameters stay symbolic unless they are bound.
func Expand(ctx context.Context, p *ast.Program, dim int) (*Expansion, error) {
	v, kernel, err := prepare(p, dim)
	if err != nil {
		return nil, err
	}
	e, err := (&Expansion{Vectors: v, kernel: kernel}).reading(ctx, factorize.AsCoordinate)
	if err == nil || kernel.Size() > worthRewriting || ctx.Err() != nil {
		return e, err
	}
	// A shorter form may show what this one hides, as in dist(x,y)*dist(y,x). The
	// first refusal is the better one to report, since it points into the source.
	scope := algebra.NewScope(ctx, p, dim)
	for _, rewrite := range []func(*ast.Node) *ast.Node{scope.Tidy, factored(scope)} {
		if other, failure := v.Plain(rewrite(kernel)); failure == nil && !other.Equal(kernel) && other.Size() <= kernel.Size() {
			if e, failure := (&Expansion{Vectors: v, kernel: other}).reading(ctx, factorize.AsCoordinate); failure == nil {
				return e, nil
			}
		}
	}
	return nil, err
}

// worthRewriting is the size up to which a second attempt at a formula stays quick.
const worthRewriting = 30

// prepare checks that the kernel takes points of dim columns and may be symmetric, and returns it written out.
func prepare(p *ast.Program, dim int) (v factorize.Vectors, kernel *ast.Node, err error) {
	if dim < 1 || dim > maxDim {
		return v, nil, fmt.Errorf("the number of columns must be from 1 to %d, not %d", maxDim, dim)
	}
	if _, err := lower.Kernel(p, lower.Options{Dim: dim, Bake: true}); err != nil && !errors.Is(err, lower.ErrNeedsDim) {
		return v, nil, err
	}
	if v, kernel, err = factorize.Prepare(p, dim); err == nil && v.Asymmetric(kernel) {
		err = errors.New("the kernel is not symmetric, so it has no feature map; kexpr check shows a pair of points where k(x,y) is not k(y,x)")
	}
	return v, kernel, err
}

func (e *Expansion) reading(ctx context.Context, reading factorize.Reading) (*Expansion, error) {
	parts, err := e.Vectors.Parts(ctx, e.kernel, reading)
	if refusal, ok := errors.AsType[*factorize.Error](err); ok {
		return nil, e.noSeries(refusal.Node, refusal.Reason)
	}
	if errors.Is(err, factorize.ErrTooLong) {
		err = fmt.Errorf("%w; %w", err, errOtherMethods)
	}
	return &Expansion{e.Vectors, e.kernel, parts, newCache()}, err
}

// factored takes common factors out of sums, as in exp(-r) + r*exp(-r).
func factored(scope *algebra.Scope) func(*ast.Node) *ast.Node {
	return func(n *ast.Node) *ast.Node {
		if t, ok := scope.Factors(n); ok {
			return t.Node()
		}
		return n
	}
}
