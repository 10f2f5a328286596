package estimator

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/internal/files/model"
)

// Standardizer returns what a model that is fitted to x, standardized, does to points.
func Standardizer(x *mat.Dense) func(points *mat.Dense) *mat.Dense {
	scaling := standardScaling(x)
	return func(points *mat.Dense) *mat.Dense { return scaled(points, scaling) }
}

// scale is for points that are held in full.
func (t *trainer) scale(s *model.Scaling) {
	t.Model.Scaling, t.data.X = s, scaled(t.data.X.(*mat.Dense), s)
}

// standardScaling is scikit-learn's: the population deviation, or 1 for a column
// that is constant to within rounding.
func standardScaling(x mat.Matrix) *model.Scaling {
	rows, cols := x.Dims()
	var s model.Scaling
	for j := range cols {
		column := mat.Col(nil, j, x)
		mean := stat.Mean(column, nil)
		floats.AddConst(-mean, column)
		rest := stat.Mean(column, nil) // what rounding left of the mean
		floats.AddConst(-rest, column)
		deviation := floats.Norm(column, 2) / math.Sqrt(float64(rows))
		if deviation <= float64(rows)*epsilon*math.Abs(mean) {
			deviation = 1
		}
		s.Mean, s.Scale = append(s.Mean, mean+rest), append(s.Scale, deviation)
	}
	return &s
}

const epsilon = 0x1p-52

func scaled(x *mat.Dense, s *model.Scaling) *mat.Dense {
	if s == nil {
		return x
	}
	z := mat.DenseCopyOf(x)
	for i := range z.RawMatrix().Rows {
		floats.Sub(z.RawRowView(i), s.Mean)
		floats.Div(z.RawRowView(i), s.Scale)
	}
	return z
}
