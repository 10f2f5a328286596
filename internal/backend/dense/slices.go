package dense

import (
	"fmt"

	"github.com/kexpr/kexpr/internal/rt"
)

// Points returns a slice as rows of dim columns. The name is that of the argument.
func Points[T rt.Float](name string, data []T, dim int) (rt.Matrix[T], error) {
	if dim < 1 || len(data)%dim != 0 {
		return rt.Matrix[T]{}, fmt.Errorf("%s has %d numbers, which are not whole rows of %d", name, len(data), dim)
	}
	return rt.Dense(data, len(data)/dim, dim), nil
}

// Weights returns the v of a product as a row for each of so many points.
func Weights[T rt.Float](v []T, points int) (rt.Matrix[T], error) {
	if len(v) == 0 || len(v)%points != 0 {
		return rt.Matrix[T]{}, fmt.Errorf("v has %d numbers, and needs as many for each of %d points", len(v), points)
	}
	return rt.Dense(v, points, len(v)/points), nil
}

// SliceResult returns dst as a matrix that is apart from the inputs.
func SliceResult[T rt.Float](dst []T, rows, cols int, inputs ...rt.Matrix[T]) (rt.Matrix[T], error) {
	out := rt.Dense(dst, rows, cols)
	if len(dst)%cols != 0 || len(dst)/cols != rows {
		return out, fmt.Errorf("the destination has %d numbers, and the result is %d×%d", len(dst), rows, cols)
	}
	return out, Apart(out, inputs...)
}

// RowsResult returns dst as rows lo to hi, half open, of an n×n matrix.
func RowsResult[T rt.Float](dst []T, lo, hi, n int) (rt.Matrix[T], error) {
	if lo < 0 || hi <= lo || hi > n {
		return rt.Matrix[T]{}, fmt.Errorf("rows %d to %d are none, or not among the %d of the matrix", lo, hi, n)
	}
	return SliceResult(dst, hi-lo, n)
}
