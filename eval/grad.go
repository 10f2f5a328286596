package eval

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/rt"
)

// Grad is [Kernel.Gram] that also sets grad[p] to the derivative of the matrix
// by entry p of [Kernel.Values], all in one pass.
func (k *Kernel) Grad(ctx context.Context, dst *mat.Dense, grad []mat.Dense, x, y mat.Matrix) error {
	if err := operands.Derivatives(len(grad), len(k.Values())); err != nil {
		return err
	}
	all := []*mat.Dense{dst}
	for p := range grad {
		all = append(all, &grad[p])
	}
	return k.matrices(ctx, all, x, y)
}

// WeightedGrad sets grad[p] to the sum over all pairs of w[i,j] times the
// derivative of K[i,j] by entry p of [Kernel.Values], where K is the Gram matrix
// of x and y. It never holds the derivatives of K, and costs a small multiple
// of K itself. If x and y hold the same points and the kernel is symmetric, it
// visits half the pairs, and reads a mat.SymDense where it is.
//
// This is the chain rule: if w is the derivative of a loss by K, grad is the
// loss's gradient. For a Gaussian process's log likelihood, w is (ααᵀ − K⁻¹)/2.
func (k *Kernel) WeightedGrad(ctx context.Context, grad []float64, x, y, w mat.Matrix) error {
	if csr.Is(x) || csr.Is(y) {
		return k.weighSparse(ctx, grad, x, y, dense.View(w))
	}
	p, err := k.checker().Pair(x, y)
	if err = cmp.Or(err, operands.Derivatives(len(grad), len(k.Values()))); err != nil {
		return err
	}
	e, err := weigherFor(k, p)
	if err != nil {
		return err
	}
	weights := rt.Weights[float64]{Fold: p.Same && e.tape.Symmetric}
	if weights.Fold {
		weights.Matrix, weights.Upper = dense.UpperView(w)
	} else {
		weights.Matrix = dense.View(w)
	}
	if err := operands.Weights(weights.Matrix, p.X.Rows, p.Y.Rows); err != nil {
		return err
	}
	sums, err := e.code.Sums(ctx, p.X, p.Y, weights)
	if sums == nil && err == nil {
		sums, err = k.weighDense(ctx, p, dense.View(w))
	}
	copy(grad, sums)
	return err
}

func (k *Kernel) weighSparse(ctx context.Context, grad []float64, xm, ym mat.Matrix, w matrix) error {
	x, s, err := k.sparsePair(xm, ym, true)
	if err != nil {
		return err
	}
	if err := cmp.Or(operands.Derivatives(len(grad), len(k.Values())), operands.Weights(w, x.Rows, s.y.Rows)); err != nil {
		return err
	}
	sums, err := k.weighPlanes(w, 1, func(top int, planes []matrix) error {
		return s.gram(ctx, x.Band(top, top+planes[0].Rows), top, planes...)
	})
	copy(grad, sums)
	return err
}

func (k *Kernel) weighDense(ctx context.Context, points operands.Pair, w matrix) ([]float64, error) {
	p, err := pack(k, points.Y, true, points.Extreme)
	if err != nil {
		return nil, err
	}
	return k.weighPlanes(w, p.engine.code.Left.Width, func(top int, planes []matrix) error {
		return p.gram(ctx, points.X.Slice(top, top+planes[0].Rows), top, planes...)
	})
}

// weighPlanes is the slow way to the weighted sums, which bears extreme scales and
// names what is not finite. It computes each derivative for a band of rows at a
// time, and adds up row by row, whatever the band's height.
func (k *Kernel) weighPlanes(w matrix, least int, compute func(top int, planes []matrix) error) ([]float64, error) {
	if err := operands.Finite(k.check, "w", w); err != nil {
		return nil, err
	}
	const bandEntries = 1 << 20
	planes := make([]matrix, 1+len(k.Values()))
	height := min(w.Rows, max(least, bandEntries/len(planes)/w.Cols))
	buffer, sums := make([]float64, len(planes)*height*w.Cols), make([]float64, len(planes)-1)
	for top := 0; top < w.Rows; top += height {
		band := w.Slice(top, min(top+height, w.Rows))
		for p := range planes {
			planes[p] = rt.Dense(buffer[p*height*w.Cols:], band.Rows, w.Cols)
		}
		if err := compute(top, planes); err != nil {
			return nil, err
		}
		for p, plane := range planes[1:] {
			for i := range band.Rows {
				sums[p] += floats.Dot(plane.Row(i), band.Row(i))
			}
		}
	}
	return operands.Gradient(sums)
}
