// Package dense turns gonum matrices into those of the run time, and checks destinations.
package dense

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/rt"
)

type matrix = rt.Matrix[float64]

// View returns the entries of m, which it copies unless they are stored row by
// row. A nil m is empty.
func View(m mat.Matrix) matrix {
	if Empty(m) {
		return matrix{}
	}
	rows, cols := m.Dims()
	switch m := m.(type) {
	case mat.RawMatrixer:
		return matrix{Data: m.RawMatrix().Data, Rows: rows, Cols: cols, Stride: m.RawMatrix().Stride}
	case *mat.VecDense:
		return matrix{Data: m.RawVector().Data, Rows: rows, Cols: 1, Stride: m.RawVector().Inc}
	}
	return View(mat.DenseCopyOf(m))
}

// Empty reports whether m is nil, or has no entry.
func Empty(m mat.Matrix) bool {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return true
	}
	rows, cols := m.Dims()
	return rows == 0 || cols == 0
}

// Shared returns the memory of m that a destination must not share.
func Shared(m mat.Matrix) matrix {
	if _, ok := m.(mat.RawMatrixer); ok {
		return View(m)
	}
	return matrix{}
}

// UpperView is View, but does not copy a symmetric matrix that is stored as its
// upper triangle. It reports whether m is one.
func UpperView(m mat.Matrix) (view matrix, upper bool) {
	if s, ok := m.(*mat.SymDense); ok && s != nil {
		raw := s.RawSymmetric()
		return matrix{Data: raw.Data, Rows: raw.N, Cols: raw.N, Stride: raw.Stride}, true
	}
	return View(m), false
}

// Outside returns the first entry of m that is not finite or, for a domain that is nonnegative, is below 0.
func Outside[T rt.Float](m rt.Matrix[T], nonnegative bool) (row, col int, found bool) {
	if all := m.Rows * m.Cols; m.Stride == m.Cols && !nonnegative && surelyFinite(m.Data[:all]) {
		return 0, 0, false
	}
	least := T(math.Inf(-1)) // testing the sign itself would be a branch that no processor predicts
	if nonnegative {
		least = 0
	}
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if !rt.Finite(v) || v < least {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

// surelyFinite adds the values up, which takes no branch. It is wrong only if that overflows.
func surelyFinite[T rt.Float](v []T) bool {
	var s0, s1, s2, s3 T
	for ; len(v) >= 8; v = v[8:] {
		s0, s1, s2, s3 = s0+(v[0]+v[4]), s1+(v[1]+v[5]), s2+(v[2]+v[6]), s3+(v[3]+v[7])
	}
	for _, value := range v {
		s0 += value
	}
	return rt.Finite(s0 + s1 + s2 + s3)
}

var (
	errNilDst  = errors.New("the destination is nil")
	errOverlap = errors.New("the destination shares memory with an input or with another destination")
)

// A destination is a gonum matrix that can be resized while it is empty.
type destination interface {
	comparable
	mat.Matrix
	IsEmpty() bool
}

// fit checks dst, or calls resize if it is empty. kept returns its memory.
func fit[D destination](dst D, rows, cols int, others []matrix, kept func() []float64, resize func()) error {
	// Beyond this, make panics on every system; it is far more than any has.
	const mostEntries = min(1<<44, 1<<(8*unsafe.Sizeof(0)-4)-1)
	var none D
	switch {
	case dst == none:
		return errNilDst
	case !dst.IsEmpty():
		if r, c := dst.Dims(); r != rows || c != cols {
			return fmt.Errorf("the destination is %d×%d, and the result is %d×%d", r, c, rows, cols)
		}
	case reused(kept(), others):
		return errOverlap
	case rows > mostEntries/cols:
		return fmt.Errorf("a result of %d×%d is too large to hold", rows, cols)
	default:
		resize()
	}
	return nil
}

// Result returns the entries of dst, which it resizes if that is empty. They must be apart from the others.
func Result(dst *mat.Dense, rows, cols int, others ...matrix) (matrix, error) {
	if err := fit(dst, rows, cols, others, func() []float64 { return dst.RawMatrix().Data }, func() { dst.ReuseAs(rows, cols) }); err != nil {
		return matrix{}, err
	}
	return View(dst), Apart(View(dst), others...)
}

// VectorResult is Result for a vector.
func VectorResult(dst *mat.VecDense, rows int, others ...matrix) (matrix, error) {
	if err := fit(dst, rows, 1, others, func() []float64 { return dst.RawVector().Data }, func() { dst.ReuseAsVec(rows) }); err != nil {
		return matrix{}, err
	}
	return View(dst), Apart(View(dst), others...)
}

// SymmetricResult is Result for a symmetric matrix.
func SymmetricResult(dst *mat.SymDense, n int, others ...matrix) (matrix, error) {
	if err := fit(dst, n, n, others, func() []float64 { return dst.RawSymmetric().Data }, func() { dst.ReuseAsSym(n) }); err != nil {
		return matrix{}, err
	}
	out := matrix{Data: dst.RawSymmetric().Data, Rows: n, Cols: n, Stride: dst.RawSymmetric().Stride}
	return out, Apart(out, others...)
}

// reused reports whether resizing, which clears the memory that a matrix kept
// when it was reset, might clear one of the others.
func reused(kept []float64, others []matrix) bool {
	return Apart(rt.Dense(kept[:cap(kept)], 1, cap(kept)), others...) != nil
}

// Apart returns an error if dst shares an entry with one of the others.
func Apart[T rt.Float](dst rt.Matrix[T], others ...rt.Matrix[T]) error {
	for _, other := range others {
		if overlap(dst, other) {
			return errOverlap
		}
	}
	return nil
}

// overlap is exact, so views of neighbouring columns of one matrix are apart.
func overlap[T rt.Float](a, b rt.Matrix[T]) bool {
	if a.Rows*a.Cols == 0 || b.Rows*b.Cols == 0 {
		return false
	}
	start := func(row []T) uintptr { return uintptr(unsafe.Pointer(&row[0])) / unsafe.Sizeof(row[0]) }
	end := func(row []T) uintptr { return start(row) + uintptr(len(row)) }
	if end(a.Row(a.Rows-1)) <= start(b.Data) || end(b.Row(b.Rows-1)) <= start(a.Data) {
		return false
	}
	for i, j := 0, 0; i < a.Rows && j < b.Rows; {
		switch {
		case end(a.Row(i)) <= start(b.Row(j)):
			i++
		case end(b.Row(j)) <= start(a.Row(i)):
			j++
		default:
			return true
		}
	}
	return false
}
