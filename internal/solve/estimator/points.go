package estimator

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/files/model"
)

// Points are a *mat.Dense or, if they are thin, a *csr.Matrix. Only this file tells the two apart.

// Compressed reports whether the points are.
func (d Data) Compressed() bool { return csr.Is(d.X) }

// full returns the points with every 0 filled in. The error names what needs that.
func (d Data) full(need string) (*mat.Dense, error) {
	if !d.Compressed() {
		return d.X.(*mat.Dense), nil
	}
	x, err := csr.Of(d.X).Dense()
	if err != nil {
		return nil, fmt.Errorf("%s needs the points in full, and they are %w", need, err)
	}
	return x, nil
}

// point returns row i in full, so it is for narrow points.
func (d Data) point(i int) []float64 {
	if x, ok := d.X.(*mat.Dense); ok {
		return x.RawRowView(i)
	}
	return mat.Row(nil, i, d.X)
}

// samePoint reports whether row i of x is row j of y, which is stored alike.
func samePoint(x Data, i int, y Data, j int) bool {
	if x.Compressed() {
		return csr.Of(x.X).Row(i).Equal(csr.Of(y.X).Row(j))
	}
	return slices.Equal(x.point(i), y.point(j))
}

func gather(x mat.Matrix, rows []int) mat.Matrix {
	full, ok := x.(*mat.Dense)
	if !ok {
		return csr.Of(x).Gather(rows)
	}
	picked := mat.NewDense(len(rows), full.RawMatrix().Cols, nil)
	for at, i := range rows {
		copy(picked.RawRowView(at), full.RawRowView(i))
	}
	return picked
}

func band(x mat.Matrix, lo, hi int) mat.Matrix {
	if full, ok := x.(*mat.Dense); ok {
		return rowsOf(full, lo, hi)
	}
	return csr.Of(x).Band(lo, hi)
}

func times(factor float64, x mat.Matrix) mat.Matrix {
	if csr.Is(x) {
		return csr.Of(x).Map(func(v float64) float64 { return factor * v })
	}
	var product mat.Dense
	product.Scale(factor, x)
	return &product
}

// toPoints returns a model's copy of x.
func toPoints(x mat.Matrix) model.Matrix {
	if csr.Is(x) {
		return model.Compressed(csr.Of(x).Map(func(v float64) float64 { return v }))
	}
	return toMatrix(x)
}

func fromPoints(m model.Matrix) mat.Matrix {
	if m.Sparse != nil {
		return m.Sparse
	}
	return toDense(m)
}

// moments returns the mean and the deviation of each column, for a guess at sizes.
// Of very wide points it leaves out the columns that are all 0.
func (d Data) moments() *model.Scaling {
	if !d.Compressed() {
		return standardScaling(d.X)
	}
	const wide = 1 << 20
	x, sums := csr.Of(d.X), map[int][2]float64{}
	for j := 0; j < x.Cols && (j == 0 || x.Cols <= wide); j++ {
		sums[j] = [2]float64{}
	}
	for i := range x.Rows {
		x.DoRowNonZero(i, func(_, j int, v float64) { sums[j] = [2]float64{sums[j][0] + v, sums[j][1] + v*v} })
	}
	var s model.Scaling
	for _, j := range slices.Sorted(maps.Keys(sums)) {
		mean := sums[j][0] / float64(x.Rows)
		deviation := math.Sqrt(sums[j][1]/float64(x.Rows) - mean*mean)
		if !(deviation > 0) {
			deviation = 1 / float64(x.Cols) // so that all such columns together add next to nothing
		}
		s.Mean, s.Scale = append(s.Mean, mean), append(s.Scale, deviation)
	}
	return &s
}

// rowsAgainst returns a function that computes rows of the Gram matrix of d.
func (k kernel) rowsAgainst(d Data) (func(ctx context.Context, dst []float64, lo, hi int) error, error) {
	if full, ok := d.X.(*mat.Dense); ok {
		prepared, err := eval.Prepare(k.Kernel, full.RawMatrix().Data, full.RawMatrix().Cols)
		return func(ctx context.Context, dst []float64, lo, hi int) error {
			return prepared.Gram(ctx, dst, rowsOf(full, lo, hi).RawMatrix().Data)
		}, err
	}
	prepared, err := eval.PrepareSparse(k.Kernel, d.X)
	return func(ctx context.Context, dst []float64, lo, hi int) error {
		return prepared.Gram(ctx, dst, band(d.X, lo, hi))
	}, err
}

// entries returns how many numbers a point has, on average.
func (d Data) entries() int {
	if d.Compressed() {
		return csr.Of(d.X).Entries() / d.Len()
	}
	return d.Columns.Width
}
