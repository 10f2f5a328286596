package eval

import (
	"context"
	"slices"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Prepared is a kernel with a fixed set of points y, packed once for any
// number of calls. It computes in T. All its matrices are slices that hold one
// row after another. It is immutable and safe for concurrent use.
//
// In float32 a value is within about 1e-5, relative, of the exact one.
type Prepared[T float32 | float64] struct {
	engine *engine[T]
	y      rt.Matrix[T]
	packed rt.Packed[T]
}

// Prepare returns k with a copy of the points in y, which have dim columns.
func Prepare[T float32 | float64](k *Kernel, y []T, dim int) (*Prepared[T], error) {
	points, err := pointsOf(k, "y", slices.Clone(y), dim)
	if err != nil {
		return nil, err
	}
	e, err := engineFor[T](k, dim, false)
	if err != nil {
		return nil, err
	}
	return &Prepared[T]{e, points, e.Pack(points)}, nil
}

func pointsOf[T rt.Float](k *Kernel, name string, data []T, dim int) (rt.Matrix[T], error) {
	points, err := dense.Points(name, data, dim)
	if err != nil {
		return points, err
	}
	return points, scanPoints(k, name, points)
}

func weightsOf[T rt.Float](k *Kernel, v []T, rows int) (rt.Matrix[T], error) {
	weights, err := dense.Weights(v, rows)
	if err != nil {
		return weights, err
	}
	return weights, scanEntries(k, "v", weights)
}

func (p *Prepared[T]) points(x []T) (rt.Matrix[T], error) {
	if p == nil || p.engine == nil {
		return rt.Matrix[T]{}, errNotPrepared
	}
	return pointsOf(p.engine.kernel, "x", x, p.y.Cols)
}

// Gram sets dst to the Gram matrix of x, which is one point or several, and y.
func (p *Prepared[T]) Gram(ctx context.Context, dst, x []T) error {
	points, err := p.points(x)
	if err != nil {
		return err
	}
	out, err := dense.SliceResult(dst, points.Rows, p.y.Rows, points)
	if err != nil {
		return err
	}
	return p.engine.explain(p.engine.Gram(ctx, points, p.packed, out))
}

// Rows sets dst to rows lo to hi, half open, of the Gram matrix of y with itself.
// For a symmetric kernel, entries (i, j) and (j, i) have the same bits, even
// when they come from separate calls.
func (p *Prepared[T]) Rows(ctx context.Context, dst []T, lo, hi int) error {
	if p == nil || p.engine == nil {
		return errNotPrepared
	}
	out, err := dense.RowsResult(dst, lo, hi, p.y.Rows)
	if err != nil {
		return err
	}
	return p.engine.ownRows(ctx, p.y, p.packed, lo, out)
}

// Mul sets dst to K·v, where K is the Gram matrix of x and y, which it never
// holds. There is a row of v for each point of y, with one column or more.
func (p *Prepared[T]) Mul(ctx context.Context, dst, x, v []T) error {
	points, err := p.points(x)
	if err != nil {
		return err
	}
	weights, err := weightsOf(p.engine.kernel, v, p.y.Rows)
	if err != nil {
		return err
	}
	out, err := dense.SliceResult(dst, points.Rows, weights.Cols, points, weights)
	if err != nil {
		return err
	}
	return p.engine.explain(p.engine.MulVec(ctx, out, points, p.packed, weights))
}
