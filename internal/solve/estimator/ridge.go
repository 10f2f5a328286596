package estimator

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
)

// maxRidgeRows bounds a Gram matrix that is held whole, and whose factoring
// takes time that grows with the cube of this.
const maxRidgeRows = 20_000

// Ridge fits kernel ridge regression: (K + λI)α = y or, with an intercept b that
// is not penalised, (K + λI)α + b = y and Σα = 0. It also returns the condition
// number of K + λI.
func (t *Trainer) Ridge(ctx context.Context, d Data, lambda float64, intercept bool) (*model.Model, float64, error) {
	n := d.Len()
	if n > maxRidgeRows {
		return nil, 0, fmt.Errorf("too large for ridge: the Gram matrix of %d rows would take %.1f GB, and the limit is %d rows; use a sample, or a linear model on the output of kexpr features",
			n, 8e-9*float64(n)*float64(n), maxRidgeRows)
	}
	y, err := targets(d)
	if err != nil {
		return nil, 0, err
	}
	m, d := t.begin(model.Regression, d)
	var k mat.SymDense
	if err := t.kernel.GramSym(ctx, &k, d.X); err != nil {
		return nil, 0, locate(err, d.Where, d.Where)
	}
	for i := range n {
		k.SetSym(i, i, k.At(i, i)+lambda)
	}
	ones := slices.Repeat([]float64{1}, n)
	var condition float64
	if err := interruptible(ctx, func() { condition = solve(&k, y, ones) }); err != nil {
		return nil, 0, err
	}
	if condition == 0 || condition > 1/epsilon {
		return nil, 0, fault.Errorf("the matrix K + %v·I is not positive definite to within rounding, so it has no Cholesky factor; raise %v, try %v, or see if kexpr check refutes the kernel",
			lambda, fault.Lambda, fault.Standardize)
	}
	m.Intercepts = model.Numbers{0}
	if intercept {
		m.Intercepts[0] = floats.Sum(y) / floats.Sum(ones)
		floats.AddScaled(y, -m.Intercepts[0], ones)
	}
	m.Points, m.Weights = toMatrix(d.X), model.Matrix{Rows: n, Cols: 1, Data: y}
	return m, condition, nil
}

func targets(d Data) ([]float64, error) {
	y := make([]float64, len(d.Labels))
	for i, label := range d.Labels {
		var ok bool
		if y[i], ok = model.Number(label); !ok {
			return nil, fmt.Errorf("%s: the label %.40q is not a number, which a regression needs", d.Where(i), label)
		}
	}
	return y, nil
}

// solve replaces each right-hand side b by a⁻¹b, and returns the condition number
// of a, or 0 if it is not positive definite. It factors a in place, where
// mat.Cholesky would need a second copy.
func solve(a *mat.SymDense, sides ...[]float64) (condition float64) {
	raw := a.RawSymmetric()
	work := make([]float64, 3*raw.N)
	norm := lapack64.Lansy(lapack.MaxRowSum, raw, work)
	factor, ok := lapack64.Potrf(raw)
	if !ok {
		return 0
	}
	for _, b := range sides {
		lapack64.Potrs(factor, blas64.General{Rows: len(b), Cols: 1, Stride: 1, Data: b})
	}
	return 1 / lapack64.Pocon(raw, norm, work, make([]int, raw.N))
}

// interruptible returns when work is done or ctx is cancelled. gonum's
// factorisations cannot be stopped, so work may outlive the call.
func interruptible(ctx context.Context, work func()) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
