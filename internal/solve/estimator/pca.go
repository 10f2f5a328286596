package estimator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/eigen"
)

// heldRows is the most whose Gram matrix PCA holds, since it multiplies by it often.
const heldRows = 3000

// PCA fits kernel principal components. As in scikit-learn, each is positive at
// the training point where it is largest.
func PCA(ctx context.Context, p *ast.Program, d Data, s Settings) (*Fit, error) {
	n := d.Len()
	if s.Components > n {
		return nil, fault.Errorf("%v is %d, but the data has only %d rows", fault.Components, s.Components, n)
	}
	t, err := start(ctx, model.PCA, p, d, s)
	if err != nil {
		return nil, err
	}
	t.centre()
	d = t.data
	diagonal, err := t.kernel.diagonal(ctx, d)
	means := make([]float64, n)
	if err == nil {
		err = cmp.Or(t.kernel.mul(ctx, column(means), d, d, column(slices.Repeat([]float64{1 / float64(n)}, n))), t.checkDigits())
	}
	var held mat.Dense
	if err == nil && n <= heldRows {
		err = t.kernel.gram(ctx, &held, d, d)
	}
	if err != nil {
		return nil, err
	}
	// Centring cancels, so what is below the rounding of K itself means nothing.
	noise := 8 * epsilon * max(floats.Norm(diagonal, 1), floats.Norm(means, 1))
	values, vectors, err := eigen.Top(ctx, eigen.Problem{
		Order: n, Count: s.Components, Noise: noise, Threads: t.linalg,
		Progress: func(done float64) { t.Progress(solving, done) },
		Multiply: func(dst, v *mat.Dense) (err error) {
			product := mat.NewDense(n, v.RawMatrix().Rows, nil)
			if held.IsEmpty() {
				err = t.kernel.mul(ctx, product, d, d, centred(v).T())
			} else {
				err = t.linalg.MulAdd(ctx, product, 1, &held, centred(v).T())
			}
			dst.Copy(centred(product.T()))
			return err
		},
	})
	if errors.Is(err, eigen.ErrNotSymmetric) {
		err = errors.New("the kernel is not symmetric, so it has no principal components")
	}
	if err != nil {
		return nil, err
	}

	// Weights that sum to 0 centre a new point's row of K, and the intercept
	// takes off the training points' mean.
	m, weights, variances := t.Model, centred(vectors), make([]float64, s.Components)
	for c, value := range values {
		row, scale := weights.RawRowView(c), 0.0
		if value > 4*noise {
			scale, variances[c] = math.Copysign(1/math.Sqrt(value), floats.Max(row)+floats.Min(row)), value
		}
		floats.Scale(scale, row)
		m.Intercepts = append(m.Intercepts, 0-floats.Dot(row, means))
	}
	m.Points, m.Weights = toPoints(d.X), toMatrix(weights.T())
	t.describePCA(variances, floats.Sum(diagonal)-floats.Sum(means))
	t.checkWidth()
	return t.Fit, nil
}

const listedShares = 10

// describePCA gives each component's share of the variance. One beyond the data's rank has none.
func (t *trainer) describePCA(variances []float64, total float64) {
	var shares []string
	for _, variance := range variances {
		if variance > 0 {
			shares = append(shares, fmt.Sprintf("%.3g%%", 100*variance/total))
		}
	}
	if shares != nil && total > 0 {
		t.Shares = floats.ScaleTo(variances, 1/total, variances)
		listed := strings.Join(shares[:min(len(shares), listedShares)], ", ")
		if len(shares) > listedShares {
			listed += ", ..."
		}
		t.notef("the components hold %.3g%% of the variance in feature space: %s", 100*floats.Sum(t.Shares), listed)
	}
	if len(shares) < len(variances) {
		t.warnf("only %d of %d components have any variance; the rest are 0", len(shares), len(variances))
	}
}

// centred returns a copy in which each row has mean 0.
func centred(a mat.Matrix) *mat.Dense {
	c := mat.DenseCopyOf(a)
	for i := range c.RawMatrix().Rows {
		floats.AddConst(-stat.Mean(c.RawRowView(i), nil), c.RawRowView(i))
	}
	return c
}
