package estimator

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
)

// Variances says how much of the data's variance in feature space each
// component holds. A component beyond the data's rank holds 0.
type Variances struct {
	Components []float64
	Total      float64
}

// PCA fits kernel principal components. As in scikit-learn, each is positive at
// the training point where it is largest.
func (t *Trainer) PCA(ctx context.Context, d Data, components int) (*model.Model, Variances, error) {
	n := d.Len()
	if components > n {
		return nil, Variances{}, fault.Errorf("%v is %d, but the data has only %d rows", fault.Components, components, n)
	}
	m, d := t.begin(model.PCA, d)
	var diagonal, means mat.VecDense
	err := t.kernel.Diag(ctx, &diagonal, d.X)
	if err == nil {
		share := make([]float64, n)
		floats.AddConst(1/float64(n), share)
		err = t.kernel.MulVec(ctx, &means, d.X, d.X, mat.NewVecDense(n, share))
	}
	if err != nil {
		return nil, Variances{}, locate(err, d.Where, d.Where)
	}
	// Centring cancels, so what is below the rounding of K itself means nothing.
	noise := 8 * epsilon * max(mat.Norm(&diagonal, 1), mat.Norm(&means, 1))
	values, vectors, err := topEigen(ctx, n, components, noise, func(v *mat.Dense) (*mat.Dense, error) {
		var product mat.Dense
		if err := t.kernel.Mul(ctx, &product, d.X, d.X, centred(v).T()); err != nil {
			return nil, locate(err, d.Where, d.Where)
		}
		return centred(product.T()), nil
	})
	if err != nil {
		return nil, Variances{}, err
	}

	// Weights that sum to 0 centre a new point's row of K, and the intercept
	// takes off the training points' mean.
	weights := centred(vectors)
	variances := Variances{make([]float64, components), (mat.Sum(&diagonal) - mat.Sum(&means)) / float64(n)}
	for c, value := range values {
		row, scale := weights.RawRowView(c), 0.0
		if value > 4*noise {
			scale, variances.Components[c] = math.Copysign(1/math.Sqrt(value), floats.Max(row)+floats.Min(row)), value/float64(n)
		}
		floats.Scale(scale, row)
		m.Intercepts = append(m.Intercepts, 0-floats.Dot(row, means.RawVector().Data))
	}
	m.Points, m.Weights = toMatrix(d.X), toMatrix(weights.T())
	return m, variances, nil
}

// centred returns a copy in which each row has mean 0.
func centred(a mat.Matrix) *mat.Dense {
	c := mat.DenseCopyOf(a)
	for i := range c.RawMatrix().Rows {
		floats.AddConst(-stat.Mean(c.RawRowView(i), nil), c.RawRowView(i))
	}
	return c
}
