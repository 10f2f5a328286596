package cuda

import (
	"context"
	"math/bits"

	"github.com/kexpr/kexpr/eval/internal/bridge"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/backend/ptx"
	"github.com/kexpr/kexpr/internal/rt"
)

// gram sets dst to the matrix of one of the tape's outputs.
func (e *engine[T]) gram(ctx context.Context, dst, x rt.Matrix[T], y *pointSet[T], output int) error {
	s := sweep[T]{engine: e, spec: ptx.Spec{Kind: ptx.Gram, Output: output}, x: x, y: y}
	s.entries = func(rows, cols span, values rt.Matrix[T]) {
		for i := range values.Rows {
			copy(dst.Row(rows.lo + i)[cols.lo:], values.Row(i))
		}
	}
	s.band = func(rows span, _ rt.Matrix[float64]) error {
		if i, j, found := dense.Outside(dst.Slice(rows.lo, rows.hi), false); found {
			return &rt.NotFiniteError{Row: rows.lo + i, Col: j, Output: output, Value: float64(dst.Row(rows.lo + i)[j])}
		}
		return nil
	}
	return s.run(ctx)
}

// ownRows computes the Gram matrix of y with itself, from row top on. Where the
// kernel is symmetric and its rounding is not, the upper triangle stands for both.
func (e *engine[T]) ownRows(ctx context.Context, dst rt.Matrix[T], y *pointSet[T], top int) error {
	band := y.Slice(top, top+dst.Rows)
	if err := e.gram(ctx, dst, band, y, 0); err != nil || !e.plan.Symmetric || e.plan.RoundsSymmetrically() {
		return bridge.FromRow(top, err)
	}
	above := rt.Dense(make([]T, top*dst.Rows), top, dst.Rows)
	if top > 0 {
		if err := e.gram(ctx, above, y.Slice(0, top), &pointSet[T]{Matrix: band, norms: y.norms}, 0); err != nil {
			if bad, ok := err.(*rt.NotFiniteError); ok {
				bad.Row, bad.Col = top+bad.Col, bad.Row
			}
			return err
		}
	}
	for i := 0; i < dst.Rows && ctx.Err() == nil; i++ {
		for j := range top {
			dst.Row(i)[j] = above.Row(j)[i]
		}
		for j := range i {
			dst.Row(i)[top+j] = dst.Row(j)[top+i]
		}
	}
	return ctx.Err()
}

// checkRow returns the error for the first entry that is not finite in a row of an output's matrix.
func (e *engine[T]) checkRow(ctx context.Context, x rt.Matrix[T], row int, y *pointSet[T], output int) error {
	return bridge.FromRow(row, e.gram(ctx, rt.Dense(make([]T, y.Rows), 1, y.Rows), x.Slice(row, row+1), y, output))
}

// mul sets dst to K·v.
func (e *engine[T]) mul(ctx context.Context, dst, x rt.Matrix[T], y *pointSet[T], v rt.Matrix[T]) error {
	for lo := 0; lo < v.Cols; lo += ptx.MostSums {
		if err := e.mulColumns(ctx, dst, x, y, v, span{lo, min(lo+ptx.MostSums, v.Cols)}); err != nil {
			return err
		}
	}
	// An entry that is not finite leaves its mark on the row's sums, even with a weight of 0.
	i, j, found := dense.Outside(dst, false)
	if !found {
		return nil
	}
	if err := e.checkRow(ctx, x, i, y, 0); err != nil {
		return err
	}
	return &rt.NotFiniteError{Row: i, Col: -1, Value: float64(dst.Row(i)[j])}
}

func (e *engine[T]) mulColumns(ctx context.Context, dst, x rt.Matrix[T], y *pointSet[T], v rt.Matrix[T], columns span) error {
	count, panel := 1<<bits.Len(uint(columns.len()-1)), e.plan.Panel // a power of two, so that few modules serve
	s := sweep[T]{engine: e, spec: ptx.Spec{Kind: ptx.Mul, Sums: count}, x: x, y: y}
	var packed []T
	s.weights = func(_, cols span, points int) []T {
		packed = resize(packed, points*count)
		clear(packed)
		for j := range cols.len() {
			to := packed[j/panel*panel*count+j%panel:]
			for c, weight := range v.Row(cols.lo + j)[columns.lo:columns.hi] {
				to[c*panel] = weight
			}
		}
		return packed
	}
	s.band = func(rows span, sums rt.Matrix[float64]) error {
		for c := range columns.len() {
			for i, sum := range sums.Row(c) {
				dst.Row(rows.lo + i)[columns.lo+c] = T(sum)
			}
		}
		return nil
	}
	return s.run(ctx)
}
