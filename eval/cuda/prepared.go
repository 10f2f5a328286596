package cuda

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/eval/internal/bridge"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Prepared is [eval.Prepared] on a card: a kernel with points y that stay there
// until Close. If they would take too much of its memory, each call sends them in bands.
// It computes in T, on slices that hold one row after another, and is safe for concurrent use.
type Prepared[T float32 | float64] struct {
	kernel *bridge.Kernel
	engine *engine[T]
	y      *pointSet[T]
	closed bool // guarded by the device's turn
}

var errNotPrepared = errors.New("the points did not come from Prepare, or are closed")

// Prepare returns k with a copy of the points in y, which have dim columns.
func Prepare[T float32 | float64](d *Device, k *eval.Kernel, y []T, dim int) (*Prepared[T], error) {
	kernel, err := bridge.Open(k)
	if err != nil {
		return nil, err
	}
	points, err := pointsOf(kernel, "y", slices.Clone(y), dim)
	if err != nil {
		return nil, err
	}
	e, err := engineFor[T](d, kernel, lower.Options{Dim: dim, Symmetry: true})
	if err != nil {
		return nil, err
	}
	p, ctx := &Prepared[T]{kernel: kernel, engine: e, y: e.pointSet(points)}, context.Background()
	if err := d.use(ctx, func() error { return e.settle(ctx, p.y) }); err != nil {
		return nil, cmp.Or(err, p.Close())
	}
	return p, nil
}

func pointsOf[T rt.Float](k *bridge.Kernel, name string, data []T, dim int) (rt.Matrix[T], error) {
	points, err := dense.Points(name, data, dim)
	if err != nil {
		return points, err
	}
	if points.Rows == 0 {
		return points, fmt.Errorf("%s is empty", name)
	}
	return points, checkEntries(name, points, k.Nonnegative)
}

// Close frees the points' memory on the card. Closing twice, or after the device, does nothing.
func (p *Prepared[T]) Close() error {
	if p == nil || p.engine == nil {
		return errNotPrepared
	}
	err := p.engine.use(context.Background(), func() error {
		if p.closed {
			return nil
		}
		p.closed = true
		return p.engine.free(p.y.onCard)
	})
	if err == errClosed {
		return nil
	}
	return err
}

func (p *Prepared[T]) points(x []T) (rt.Matrix[T], error) {
	if p == nil || p.engine == nil {
		return rt.Matrix[T]{}, errNotPrepared
	}
	return pointsOf(p.kernel, "x", x, p.y.Cols)
}

func (p *Prepared[T]) run(ctx context.Context, work func() error) error {
	return p.engine.use(ctx, func() error {
		if p.closed {
			return errNotPrepared
		}
		return p.kernel.Explain(p.engine.source, work())
	})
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
	return p.run(ctx, func() error { return p.engine.gram(ctx, out, points, p.y, 0) })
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
	return p.run(ctx, func() error { return p.engine.ownRows(ctx, out, p.y, lo) })
}

// Mul sets dst to K·v, where K is the Gram matrix of x and y, which it never
// holds. There is a row of v for each point of y, with one column or more.
func (p *Prepared[T]) Mul(ctx context.Context, dst, x, v []T) error {
	points, err := p.points(x)
	if err != nil {
		return err
	}
	weights, err := dense.Weights(v, p.y.Rows)
	if err != nil {
		return err
	}
	if err := checkEntries("v", weights, false); err != nil {
		return err
	}
	out, err := dense.SliceResult(dst, points.Rows, weights.Cols, points, weights)
	if err != nil {
		return err
	}
	return p.run(ctx, func() error { return p.engine.mul(ctx, out, points, p.y, weights) })
}
