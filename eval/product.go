package eval

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/internal/files/csr"
)

// MulVec sets dst to K·v, where K is the Gram matrix of x and y. It never holds
// K, so its memory is in proportion to the number of points.
func (k *Kernel) MulVec(ctx context.Context, dst *mat.VecDense, x, y mat.Matrix, v mat.Vector) error {
	weights := dense.View(v)
	if weights.Rows == 1 { // a transposed vector
		weights = matrix{Data: weights.Data, Rows: weights.Cols, Cols: 1, Stride: 1}
	}
	p, err := k.newProduct(x, y, weights)
	if err != nil {
		return err
	}
	if p.dst, err = dense.VectorResult(dst, p.rows, p.x, p.y, p.v); err != nil {
		return err
	}
	return p.direct(ctx)
}

// Mul is [Kernel.MulVec] for each column of v, with K computed once.
func (k *Kernel) Mul(ctx context.Context, dst *mat.Dense, x, y, v mat.Matrix) error {
	p, err := k.denseProduct(dst, x, y, v)
	if err != nil {
		return err
	}
	return p.direct(ctx)
}

// MulWithin is [Kernel.Mul] with an absolute error of up to tolerance in each
// value of the kernel, so an entry of dst is within tolerance times the 1-norm
// of its column of v. Where the kernel has a feature map Φ that is accurate
// enough and costs less than the direct sum, it computes Φ(x)·(Φ(y)ᵀ·v), in
// time proportional to the number of points. It returns which way it took.
func (k *Kernel) MulWithin(ctx context.Context, dst *mat.Dense, x, y, v mat.Matrix, tolerance float64) (Route, error) {
	p, err := k.denseProduct(dst, x, y, v)
	if err != nil {
		return Route{}, err
	}
	if p.sparse != nil {
		return Route{text: "the points are compressed, so the sum is direct"}, p.direct(ctx)
	}
	route, err := featuremap.Product{Tolerance: tolerance, Threads: k.check.Threads}.Run(ctx, k.program, p.dst, p.x, p.y, p.v)
	if err == nil && !route.Features {
		err = p.direct(ctx)
	}
	return Route{route.Count, route.String()}, err
}

// A Route is the way that [Kernel.MulWithin] took.
type Route struct {
	Features int // how many it used; 0 for the direct sum
	text     string
}

// String describes the feature map, or says why none was used.
func (r Route) String() string { return r.text }

// A product holds the checked arguments of K·V.
type product struct {
	engine       engine[float64]
	dst, x, y, v matrix
	rows         int

	// For compressed points, these stand in for the engine, x and y.
	sparse     *sparseEngine
	compressed *csr.Matrix
}

func (k *Kernel) newProduct(x, y mat.Matrix, v matrix) (p product, err error) {
	if csr.Is(x) || csr.Is(y) {
		if p.compressed, p.sparse, err = k.sparsePair(x, y, false); err != nil {
			return p, err
		}
		p.x, p.y, p.v, p.rows = dense.Shared(x), dense.Shared(y), v, p.compressed.Rows
		return p, k.check.Factor(v, p.sparse.y.Rows)
	}
	points, err := k.checker().Pair(x, y)
	if err != nil {
		return p, err
	}
	p.x, p.y, p.v, p.rows = points.X, points.Y, v, points.X.Rows
	p.engine, err = engineFor[float64](k, p.x.Cols, false, points.Extreme)
	return p, cmp.Or(k.check.Factor(v, p.y.Rows), err)
}

func (k *Kernel) denseProduct(dst *mat.Dense, x, y, v mat.Matrix) (product, error) {
	p, err := k.newProduct(x, y, dense.View(v))
	if err == nil {
		p.dst, err = dense.Result(dst, p.rows, p.v.Cols, p.x, p.y, p.v)
	}
	return p, err
}

func (p product) direct(ctx context.Context) error {
	if p.sparse != nil {
		return p.sparse.mul(ctx, p.dst, p.compressed, p.v)
	}
	return p.engine.explain(0, p.engine.code.MulVecOnce(ctx, p.dst, p.x, p.y, p.v))
}
