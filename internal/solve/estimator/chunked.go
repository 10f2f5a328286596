package estimator

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/rt"
)

// CenterRows returns the rows that [Ridge] takes as centres.
func CenterRows(rows, centers int, seed uint64) []int {
	return slices.Sorted(slices.Values(Settings{Seed: seed}.Random(forCenters).Perm(rows)[:min(centers, rows)]))
}

// Chunked is ridge regression on centres, for data that no one machine holds. Each
// chunk has its share of the normal equations summed, anywhere, and the total is solved.
type Chunked struct{ r *nystrom }

// NewChunked returns a regression for one call of Sum or Solve. Of the settings it heeds Lambda, Trend and Threads.
func NewChunked(ctx context.Context, p *ast.Program, centers *mat.Dense, s Settings) (*Chunked, error) {
	d := Data{X: centers, Columns: columns.Layout{Width: centers.RawMatrix().Cols}, Where: func(row int) string { return fmt.Sprint("centre ", row) }}
	s.Centers, s.Progress = d.Len(), func(string, float64) {}
	t, err := start(ctx, model.Regression, p, d, s)
	switch {
	case err != nil:
		return nil, err
	case s.Centers > maxPoints:
		return nil, fmt.Errorf("there are %d centres, and the limit is %d", s.Centers, maxPoints)
	case s.Lambda < 0 || !rt.Finite(s.Lambda):
		return nil, fault.Errorf("%v must be finite and not negative, not %v", fault.Lambda, s.Lambda)
	}
	if err := checkSquares(s.Centers, centerSquares); err != nil {
		return nil, err
	}
	r := &nystrom{trainer: t, centers: d, lambda: s.Lambda}
	return &Chunked{r}, r.whiten()
}

// Sum returns a chunk's share: the matrix of the normal equations, and then their right side.
func (c *Chunked) Sum(d Data) ([]float64, error) {
	if err := d.CheckNumbers(); err != nil {
		return nil, err
	}
	r, rows := c.r, make([]int, d.Len())
	for i := range rows {
		rows[i] = i
	}
	d.Columns = r.centers.Columns
	r.data, r.y = d, d.Values
	err := r.accumulate(rows, 1)
	return slices.Concat(r.normal.RawSymmetric().Data, r.right), err
}

// Solve fits the model to the total of all shares.
func (c *Chunked) Solve(total []float64) (*Fit, error) {
	r := c.r
	copy(r.right, total[copy(r.normal.RawSymmetric().Data, total):])
	if err := r.solve(); err != nil {
		return nil, err
	}
	alpha, err := r.weights(r.beta)
	r.keep(r.centers, alpha, 0)
	r.keepTrend(r.trend, r.beta[r.Centers:])
	return r.Fit, err
}
