// Package batch holds what the batch methods of every generated kernel have in
// common. Nothing imports it: package bundle copies it, as part of the run time.
package batch

import (
	"context"
	"fmt"
	"math"

	"github.com/kexpr/kexpr/internal/rt"
)

// Methods is what the functions below need of a kernel.
type Methods[T rt.Float] interface {
	Eval(x, y []T) T
	points(name string, data []T, dim int) (rt.Matrix[T], error)
	tiles(dim int) *rt.Kernel[T]
}

// Gram checks its arguments, then sets dst to the Gram matrix of x and y.
func Gram[T rt.Float, K Methods[T]](k K, dst, x, y []T, dim int) error {
	left, right, err := bothPoints(k, x, y, dim)
	if err != nil {
		return err
	}
	out, err := Shaped("dst", dst, left.Rows, right.Rows)
	if err != nil {
		return err
	}
	return k.tiles(dim).GramOnce(context.Background(), left, right, out)
}

// GramSym checks its arguments, then sets dst to a symmetric kernel's Gram matrix of x.
func GramSym[T rt.Float, K Methods[T]](k K, dst, x []T, dim int) error {
	points, err := k.points("x", x, dim)
	if err != nil {
		return err
	}
	out, err := Shaped("dst", dst, points.Rows, points.Rows)
	if err != nil {
		return err
	}
	tiles := k.tiles(dim)
	return tiles.GramSym(context.Background(), points, tiles.Pack(points), 0, out)
}

// Diag checks its arguments, then sets dst to the diagonal of the Gram matrix of x.
func Diag[T rt.Float, K Methods[T]](k K, dst, x []T, dim int) error {
	points, err := k.points("x", x, dim)
	if err != nil {
		return err
	}
	if _, err := Shaped("dst", dst, points.Rows, 1); err != nil {
		return err
	}
	for i := range dst {
		if dst[i] = k.Eval(points.Row(i), points.Row(i)); !AllFinite(dst[i : i+1]) {
			return &rt.NotFiniteError{Row: i, Col: i, Value: float64(dst[i])}
		}
	}
	return nil
}

// MulVec checks its arguments, then sets dst to the Gram matrix of x and y times v.
func MulVec[T rt.Float, K Methods[T]](k K, dst, x, y, v []T, dim int) error {
	left, right, err := bothPoints(k, x, y, dim)
	if err != nil {
		return err
	}
	weights, err := Shaped("v", v, right.Rows, 1)
	if err != nil {
		return err
	}
	out, err := Shaped("dst", dst, left.Rows, 1)
	if err != nil {
		return err
	}
	return k.tiles(dim).MulVecOnce(context.Background(), out, left, right, weights)
}

func bothPoints[T rt.Float, K Methods[T]](k K, x, y []T, dim int) (left, right rt.Matrix[T], err error) {
	if left, err = k.points("x", x, dim); err == nil {
		right, err = k.points("y", y, dim)
	}
	return left, right, err
}

// Points returns data as rows of dim columns, if that is what it is.
func Points[T rt.Float](name string, data []T, dim int) (rt.Matrix[T], error) {
	if len(data)%dim != 0 {
		return rt.Matrix[T]{}, fmt.Errorf("%s has %d elements, which is no whole number of points of %d columns", name, len(data), dim)
	}
	return rt.Dense(data, len(data)/dim, dim), nil
}

// Shaped returns data as a matrix of that shape, if it has the length for it.
func Shaped[T rt.Float](name string, data []T, rows, cols int) (rt.Matrix[T], error) {
	// The product of floats cannot wrap around, and is exact for any real slice.
	if float64(len(data)) != float64(rows)*float64(cols) {
		return rt.Matrix[T]{}, fmt.Errorf("%s has %d elements but needs %d×%d", name, len(data), rows, cols)
	}
	return rt.Dense(data, rows, cols), nil
}

// FirstNegative returns the index of the first value below 0, or -1.
func FirstNegative[T rt.Float](values []T) int {
	for i, v := range values {
		if v < 0 {
			return i
		}
	}
	return -1
}

// AllFinite reports whether no value is NaN or infinite.
func AllFinite[T rt.Float](values []T) bool {
	for _, v := range values {
		if !(math.Abs(float64(v)) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// EachRow turns a function that fills the slots of one point into a Side's Fill.
func EachRow[T rt.Float](fill func(slots, point []T)) func(slots, points rt.Matrix[T]) {
	return func(slots, points rt.Matrix[T]) {
		for i := range points.Rows {
			fill(slots.Row(i), points.Row(i))
		}
	}
}

// Positive returns an error unless a parameter's values are finite and above 0.
func Positive[T rt.Float](name string, values ...T) error {
	return checkParam(name, "positive and finite", values, math.SmallestNonzeroFloat64)
}

// Nonnegative returns an error unless a parameter's values are finite and not below 0.
func Nonnegative[T rt.Float](name string, values ...T) error {
	return checkParam(name, "nonnegative and finite", values, 0)
}

// Real returns an error unless a parameter's values are finite.
func Real[T rt.Float](name string, values ...T) error {
	return checkParam(name, "finite", values, -math.MaxFloat64)
}

func checkParam[T rt.Float](name, want string, values []T, least float64) error {
	if len(values) == 0 {
		return fmt.Errorf("%s has no elements", name)
	}
	for i, v := range values {
		switch {
		case least <= float64(v) && float64(v) <= math.MaxFloat64:
		case len(values) == 1:
			return fmt.Errorf("%s must be %s, not %v", name, want, v)
		default:
			return fmt.Errorf("%s[%d] must be %s, not %v", name, i, want, v)
		}
	}
	return nil
}
