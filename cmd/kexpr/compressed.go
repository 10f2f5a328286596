package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/rt"
)

// storeAlike leaves both sets of points compressed, or neither.
func (t task) storeAlike() error {
	if t.x.Rows == nil && t.y.Rows == nil {
		return nil
	}
	if t.card != nil {
		if err := cmp.Or(t.x.Fill(), t.y.Fill()); err != nil {
			return fmt.Errorf("--device cuda needs the points in full: %w", err)
		}
		return nil
	}
	t.x.Rows, t.x.X = csr.Of(t.x.Points()), nil
	t.y.Rows, t.y.X = csr.Of(t.y.Points()), nil
	return nil
}

// A banded computes for rows lo to hi of a task's x.
type banded[T rt.Float] struct {
	gram func(ctx context.Context, dst []T, lo, hi int) error
	own  func(ctx context.Context, dst []T, lo, hi int) error // gram, where x is y
	mul  func(ctx context.Context, dst []T, lo, hi int, v []T) error
}

func (p pointSets[T]) prepare(t task) (banded[T], error) {
	x, y := p.x, p.y
	if y.sparse == nil {
		k, err := prepare(t, y.Data, y.Cols)
		return banded[T]{
			gram: func(ctx context.Context, dst []T, lo, hi int) error { return k.Gram(ctx, dst, x.rows(lo, hi)) },
			own:  func(ctx context.Context, dst []T, lo, hi int) error { return k.Rows(ctx, dst, lo, hi) },
			mul:  func(ctx context.Context, dst []T, lo, hi int, v []T) error { return k.Mul(ctx, dst, x.rows(lo, hi), v) },
		}, err
	}
	k, err := eval.PrepareSparse(t.kernel, y.sparse)
	return banded[T]{
		gram: func(ctx context.Context, dst []T, lo, hi int) error {
			return narrowed(dst, func(dst []float64) error { return k.Gram(ctx, dst, x.sparse.Band(lo, hi)) })
		},
		own: func(ctx context.Context, dst []T, lo, hi int) error {
			return narrowed(dst, func(dst []float64) error { return k.Rows(ctx, dst, lo, hi) })
		},
		mul: func(ctx context.Context, dst []T, lo, hi int, v []T) error {
			weights := make([]float64, len(v))
			for i, weight := range v {
				weights[i] = float64(weight)
			}
			return narrowed(dst, func(dst []float64) error { return k.Mul(ctx, dst, x.sparse.Band(lo, hi), weights) })
		},
	}, err
}

// narrowed fills dst with what compute gives in float64.
func narrowed[T rt.Float](dst []T, compute func(dst []float64) error) error {
	if same, ok := any(dst).([]float64); ok {
		return compute(same)
	}
	wide := make([]float64, len(dst))
	if err := compute(wide); err != nil {
		return err
	}
	for i, v := range wide {
		if dst[i] = T(v); !rt.Finite(dst[i]) {
			return fmt.Errorf("a result, %g, is too large for float32; leave out --float32", v)
		}
	}
	return nil
}
