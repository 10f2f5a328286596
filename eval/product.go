package eval

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// MulVec sets dst to K·v, where K is the Gram matrix of x and y. It never holds
// K, so its memory is in proportion to the number of points.
func (k *Kernel) MulVec(ctx context.Context, dst *mat.VecDense, x, y mat.Matrix, v mat.Vector) error {
	weights := view(v)
	if weights.Rows == 1 { // a transposed vector
		weights = matrix{Data: weights.Data, Rows: weights.Cols, Cols: 1, Stride: 1}
	}
	p, err := k.newProduct(x, y, weights)
	if err != nil {
		return err
	}
	if p.dst, err = vectorResult(dst, p.x.Rows, p.x, p.y, p.v); err != nil {
		return err
	}
	return p.direct(ctx)
}

// Mul is [Kernel.MulVec] for each column of v, with K computed once.
func (k *Kernel) Mul(ctx context.Context, dst *mat.Dense, x, y, v mat.Matrix) error {
	p, err := k.denseProduct(dst, x, y, v)
	if err != nil {
		return err
	}
	return p.direct(ctx)
}

// A product holds the checked arguments of K·V.
type product struct {
	*engine[float64]
	dst, x, y, v matrix
}

func (k *Kernel) newProduct(x, y mat.Matrix, v matrix) (p product, err error) {
	if p.x, p.y, _, err = k.points(x, y); err != nil {
		return p, err
	}
	if p.v = v; v.Rows != p.y.Rows {
		return p, fmt.Errorf("v has %d rows and y has %d", v.Rows, p.y.Rows)
	}
	if err := checkFinite("v", v); err != nil {
		return p, err
	}
	p.engine, err = engineFor[float64](k, p.x.Cols, false)
	return p, err
}

func (k *Kernel) denseProduct(dst *mat.Dense, x, y, v mat.Matrix) (product, error) {
	p, err := k.newProduct(x, y, view(v))
	if err == nil {
		p.dst, err = denseResult(dst, p.x.Rows, p.v.Cols, p.x, p.y, p.v)
	}
	return p, err
}

func (p product) direct(ctx context.Context) error {
	return p.explain(p.MulVec(ctx, p.dst, p.x, p.Pack(p.y), p.v))
}
