package operands

import (
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Fixed checks calls against prepared points. Their matrices are slices that hold one row after another.
type Fixed[T rt.Float] struct {
	Checker    *Checker // nil if nothing was prepared
	Rows, Cols int      // of the points
}

// Fix returns a checked copy of the points in y, which have dim columns.
func Fix[T rt.Float](c *Checker, y []T, dim int) (Fixed[T], rt.Matrix[T], error) {
	points, err := pointsOf(c, "y", slices.Clone(y), dim)
	return Fixed[T]{c, points.Rows, dim}, points, err
}

func pointsOf[T rt.Float](c *Checker, name string, data []T, dim int) (rt.Matrix[T], error) {
	if dim < 1 || len(data)%dim != 0 {
		return rt.Matrix[T]{}, fmt.Errorf("%s has %d numbers, which are not whole rows of %d", name, len(data), dim)
	}
	points := rt.Dense(data, len(data)/dim, dim)
	return points, Points(c, name, points)
}

// Points returns x as points.
func (f Fixed[T]) Points(x []T) (rt.Matrix[T], error) {
	if f.Checker == nil {
		return rt.Matrix[T]{}, ErrNotPrepared
	}
	return pointsOf(f.Checker, "x", x, f.Cols)
}

// Gram returns dst as so many rows of a Gram matrix, apart from the inputs.
func (f Fixed[T]) Gram(dst []T, rows int, inputs ...rt.Matrix[T]) (rt.Matrix[T], error) {
	return result(dst, rows, f.Rows, inputs...)
}

// Own returns dst as rows lo to hi, half open, of the points' own Gram matrix.
func (f Fixed[T]) Own(dst []T, lo, hi int) (rt.Matrix[T], error) {
	switch {
	case f.Checker == nil:
		return rt.Matrix[T]{}, ErrNotPrepared
	case lo < 0 || hi <= lo || hi > f.Rows:
		return rt.Matrix[T]{}, fmt.Errorf("rows %d to %d are none, or not among the %d of the matrix", lo, hi, f.Rows)
	}
	return f.Gram(dst, hi-lo)
}

// Mul returns dst as so many rows of K·v, apart from the inputs, and v as a row for each point.
func (f Fixed[T]) Mul(dst, v []T, rows int, inputs ...rt.Matrix[T]) (out, factor rt.Matrix[T], err error) {
	if len(v) == 0 || len(v)%f.Rows != 0 {
		return out, factor, fmt.Errorf("v has %d numbers, and needs as many for each of %d points", len(v), f.Rows)
	}
	factor = rt.Dense(v, f.Rows, len(v)/f.Rows)
	if err := Finite(f.Checker, "v", factor); err != nil {
		return out, factor, err
	}
	if out, err = result(dst, rows, factor.Cols, inputs...); err == nil {
		err = dense.Apart(out, factor)
	}
	return out, factor, err
}

func result[T rt.Float](dst []T, rows, cols int, inputs ...rt.Matrix[T]) (rt.Matrix[T], error) {
	out := rt.Dense(dst, rows, cols)
	if len(dst)%cols != 0 || len(dst)/cols != rows {
		return out, fmt.Errorf("the destination has %d numbers, and the result is %d×%d", len(dst), rows, cols)
	}
	return out, dense.Apart(out, inputs...)
}
