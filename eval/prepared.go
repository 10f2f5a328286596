package eval

import (
	"context"
	"sync"

	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Prepared is a kernel with a fixed set of points y, packed once for any
// number of calls. It computes in T. All its matrices are slices that hold one
// row after another. It is immutable and safe for concurrent use.
//
// In float32 a value is within about 1e-5, relative, of the exact one.
type Prepared[T float32 | float64] struct {
	fixed   operands.Fixed[T]
	usual   packedEngine[T]
	careful func() (packedEngine[T], error) // for extreme points x; nil if they need no other
}

// Prepare returns k with a copy of the points in y, which have dim columns.
func Prepare[T float32 | float64](k *Kernel, y []T, dim int) (*Prepared[T], error) {
	fixed, points, err := operands.Fix(k.checker(), y, dim)
	if err != nil {
		return nil, err
	}
	p := &Prepared[T]{fixed: fixed}
	if p.usual, err = pack(k, points, false, func() bool { return operands.Extreme(points) }); err != nil {
		return nil, err
	}
	if p.usual.engine.tape.Lenient {
		p.careful = sync.OnceValues(func() (packedEngine[T], error) { return pack(k, points, false, always) })
	}
	return p, nil
}

// meet returns x as points, and the engine for them.
func (p *Prepared[T]) meet(x []T) (rt.Matrix[T], packedEngine[T], error) {
	if p == nil {
		return rt.Matrix[T]{}, packedEngine[T]{}, operands.ErrNotPrepared
	}
	points, err := p.fixed.Points(x)
	if err != nil || p.careful == nil || !operands.Extreme(points) {
		return points, p.usual, err
	}
	e, err := p.careful()
	return points, e, err
}

// Gram sets dst to the Gram matrix of x, which is one point or several, and y.
func (p *Prepared[T]) Gram(ctx context.Context, dst, x []T) error {
	points, e, err := p.meet(x)
	if err != nil {
		return err
	}
	out, err := p.fixed.Gram(dst, points.Rows, points)
	if err != nil {
		return err
	}
	return e.gram(ctx, points, 0, out)
}

// Rows sets dst to rows lo to hi, half open, of the Gram matrix of y with itself.
// For a symmetric kernel, entries (i, j) and (j, i) have the same bits, even
// when they come from separate calls.
func (p *Prepared[T]) Rows(ctx context.Context, dst []T, lo, hi int) error {
	if p == nil {
		return operands.ErrNotPrepared
	}
	out, err := p.fixed.Own(dst, lo, hi)
	if err != nil {
		return err
	}
	return p.usual.ownRows(ctx, lo, out)
}

// Mul sets dst to K·v, where K is the Gram matrix of x and y, which it never
// holds. There is a row of v for each point of y, with one column or more.
func (p *Prepared[T]) Mul(ctx context.Context, dst, x, v []T) error {
	points, e, err := p.meet(x)
	if err != nil {
		return err
	}
	out, factor, err := p.fixed.Mul(dst, v, points.Rows, points)
	if err != nil {
		return err
	}
	return e.mul(ctx, out, points, 0, factor)
}
