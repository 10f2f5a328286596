package cuda

import (
	"cmp"
	"context"
	"errors"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/eval/internal/bridge"
	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Prepared is [eval.Prepared] on a card: a kernel with points y that stay there
// until Close. If they would take too much of its memory, each call sends them in bands.
// It computes in T, on slices that hold one row after another, and is safe for concurrent use.
type Prepared[T float32 | float64] struct {
	kernel *bridge.Kernel
	fixed  operands.Fixed[T]
	engine *engine[T]
	y      *pointSet[T]
	closed bool // guarded by the device's turn
}

var errPointsClosed = errors.New("the prepared points are closed")

// Prepare returns k with a copy of the points in y, which have dim columns.
func Prepare[T float32 | float64](d *Device, k *eval.Kernel, y []T, dim int) (*Prepared[T], error) {
	kernel, err := bridge.Open(k)
	if err != nil {
		return nil, err
	}
	fixed, points, err := operands.Fix(kernel.Checker, y, dim)
	if err != nil {
		return nil, err
	}
	e, err := engineFor[T](d, kernel, lower.Options{Dim: dim, Symmetry: true}, func() bool { return operands.Extreme(points) })
	if err != nil {
		return nil, err
	}
	p, ctx := &Prepared[T]{kernel: kernel, fixed: fixed, engine: e, y: e.pointSet(points)}, context.Background()
	if err := d.use(ctx, func() error { return e.settle(ctx, p.y) }); err != nil {
		return nil, cmp.Or(err, p.Close())
	}
	return p, nil
}

// Close frees the points' memory on the card. Closing twice, or after the device, does nothing.
func (p *Prepared[T]) Close() error {
	if p == nil || p.engine == nil {
		return operands.ErrNotPrepared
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
	if p == nil {
		return rt.Matrix[T]{}, operands.ErrNotPrepared
	}
	return p.fixed.Points(x)
}

// run passes work the engine that suits x, and y. If that is another than y was packed for, y goes to the card in bands.
func (p *Prepared[T]) run(ctx context.Context, x rt.Matrix[T], work func(*engine[T], *pointSet[T]) error) (err error) {
	e, y := p.engine, p.y
	if e.source.Lenient && operands.Extreme(x) {
		if e, err = engineFor[T](e.Device, p.kernel, lower.Options{Dim: x.Cols, Symmetry: true, Careful: true}, nil); err != nil {
			return err
		}
		y = e.pointSet(y.Matrix)
	}
	return e.use(ctx, func() error {
		if p.closed {
			return errPointsClosed
		}
		return p.kernel.Explain(e.source, work(e, y))
	})
}

// Gram sets dst to the Gram matrix of x, which is one point or several, and y.
func (p *Prepared[T]) Gram(ctx context.Context, dst, x []T) error {
	points, err := p.points(x)
	if err != nil {
		return err
	}
	out, err := p.fixed.Gram(dst, points.Rows, points)
	if err != nil {
		return err
	}
	return p.run(ctx, points, func(e *engine[T], y *pointSet[T]) error { return e.gram(ctx, out, points, y, 0) })
}

// Rows sets dst to rows lo to hi, half open, of the Gram matrix of y with itself.
// For a symmetric kernel, entries (i, j) and (j, i) have the same bits, even
// when they come from separate calls.
func (p *Prepared[T]) Rows(ctx context.Context, dst []T, lo, hi int) error {
	if p == nil || p.engine == nil {
		return operands.ErrNotPrepared
	}
	out, err := p.fixed.Own(dst, lo, hi)
	if err != nil {
		return err
	}
	return p.run(ctx, rt.Matrix[T]{}, func(e *engine[T], y *pointSet[T]) error { return e.ownRows(ctx, out, y, lo) })
}

// Mul sets dst to K·v, where K is the Gram matrix of x and y, which it never
// holds. There is a row of v for each point of y, with one column or more.
func (p *Prepared[T]) Mul(ctx context.Context, dst, x, v []T) error {
	points, err := p.points(x)
	if err != nil {
		return err
	}
	out, factor, err := p.fixed.Mul(dst, v, points.Rows, points)
	if err != nil {
		return err
	}
	return p.run(ctx, points, func(e *engine[T], y *pointSet[T]) error { return e.mul(ctx, out, points, y, factor) })
}
