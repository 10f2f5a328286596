package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/rt"
)

// Grad is [Kernel.Gram] that also sets grad[p] to the derivative of the matrix
// by entry p of [Kernel.Values], all in one pass.
func (k *Kernel) Grad(ctx context.Context, dst *mat.Dense, grad []mat.Dense, x, y mat.Matrix) error {
	if err := k.checkGradLen(len(grad)); err != nil {
		return err
	}
	all := []*mat.Dense{dst}
	for p := range grad {
		all = append(all, &grad[p])
	}
	return k.matrices(ctx, all, x, y)
}

func (k *Kernel) checkGradLen(n int) error {
	if want := len(k.Values()); n != want {
		return fmt.Errorf("there is room for %d derivatives, and the kernel's parameters have %d entries", n, want)
	}
	return nil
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
	left, right, same, err := k.points(x, y)
	if err != nil {
		return err
	}
	if err := k.checkGradLen(len(grad)); err != nil {
		return err
	}
	e, err := weigherFor(k, left.Cols)
	if err != nil {
		return err
	}
	weights := rt.Weights[float64]{Fold: same && (e.tape.Symmetric || e.Symmetric)}
	if weights.Fold {
		weights.Matrix, weights.Upper = dense.UpperView(w)
	} else {
		weights.Matrix = dense.View(w)
	}
	if err := checkWeights(weights.Matrix, left.Rows, right.Rows); err != nil {
		return err
	}
	sums, err := e.Sums(ctx, left, right, weights)
	if sums == nil && err == nil {
		sums, err = k.weighDense(ctx, left, right, dense.View(w))
	}
	copy(grad, sums)
	return err
}

func checkWeights(w matrix, rows, cols int) error {
	if w.Rows != rows || w.Cols != cols {
		return fmt.Errorf("w is %d×%d, and the Gram matrix is %d×%d", w.Rows, w.Cols, rows, cols)
	}
	return nil
}

func (k *Kernel) weighSparse(ctx context.Context, grad []float64, xm, ym mat.Matrix, w matrix) error {
	x, p, err := k.sparsePair(xm, ym, true)
	if err != nil {
		return err
	}
	if err := cmp.Or(k.checkGradLen(len(grad)), checkWeights(w, x.Rows, p.y.Rows)); err != nil {
		return err
	}
	sums, err := weighPlanes(w, 1+len(grad), 1, func(top int, planes []matrix) error {
		err := p.gram(ctx, x.Band(top, top+planes[0].Rows), planes...)
		if bad, ok := errors.AsType[*NotFiniteError](err); ok {
			bad.Row += top
		}
		return err
	})
	copy(grad, sums)
	return err
}

func (k *Kernel) weighDense(ctx context.Context, x, y, w matrix) ([]float64, error) {
	e, err := engineFor[float64](k, x.Cols, true)
	if err != nil {
		return nil, err
	}
	packed := e.Pack(y)
	return weighPlanes(w, len(e.tape.Outputs), e.Left.Width, func(top int, planes []matrix) error {
		return e.explain(fromRow(top, e.Gram(ctx, x.Slice(top, top+planes[0].Rows), packed, planes...)))
	})
}

// weighPlanes is the slow way to the weighted sums, which bears extreme scales and
// names what is not finite. It computes each derivative for a band of rows at a
// time, and adds up row by row, whatever the band's height.
func weighPlanes(w matrix, outputs, least int, compute func(top int, planes []matrix) error) ([]float64, error) {
	if err := checkEntries("w", w, false); err != nil {
		return nil, err
	}
	const bandEntries = 1 << 20
	planes := make([]matrix, outputs)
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
	for p, sum := range sums {
		if !rt.Finite(sum) {
			return nil, fmt.Errorf("entry %d of the gradient is not finite (%v): its sum overflows", p, sum)
		}
	}
	return sums, nil
}
