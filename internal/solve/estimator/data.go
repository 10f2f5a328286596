package estimator

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/rt"
)

// Data is a set of points, a row each. Each slice is nil, or has an entry for each row.
type Data struct {
	X       mat.Matrix // see points.go
	Labels  []string
	Values  []float64 // the labels of a regression
	Weights []float64
	Columns columns.Layout
	Where   func(row int) string // names a row in messages

	origin func(row int) int // its place in the caller's data, if this is a part of that
}

// A Source is a matrix that knows which file it came from. Through it the command
// tells package learn more than that package's callers need to.
type Source struct {
	mat.Matrix
	Columns columns.Layout
	Where   func(row int) string
}

// CheckNumbers fails for a value or a weight that no fit can use.
func (d Data) CheckNumbers() error {
	if i := slices.IndexFunc(d.Values, func(v float64) bool { return !rt.Finite(v) }); i >= 0 {
		return fmt.Errorf("%s: the label %v is not finite", d.Where(i), d.Values[i])
	}
	if i := slices.IndexFunc(d.Weights, func(w float64) bool { return w < 0 || !rt.Finite(w) }); i >= 0 {
		return fmt.Errorf("%s: the weight must be finite and not negative, not %v", d.Where(i), d.Weights[i])
	}
	return nil
}

// Len returns the number of points.
func (d Data) Len() int {
	rows, _ := d.X.Dims()
	return rows
}

// Subset returns a copy of some rows, of which there must be at least one.
func (d Data) Subset(rows []int) Data {
	part := d.part(gather(d.X, rows), func(i int) int { return rows[i] })
	part.Labels, part.Values, part.Weights = pick(d.Labels, rows), pick(d.Values, rows), pick(d.Weights, rows)
	return part
}

// Band returns the points of rows lo to hi, half open, with no copy and no labels.
func (d Data) Band(lo, hi int) Data {
	return d.part(band(d.X, lo, hi), func(i int) int { return lo + i })
}

func (d Data) part(x mat.Matrix, row func(int) int) Data {
	return Data{X: x, Columns: d.Columns, Where: func(i int) string { return d.Where(row(i)) }, origin: func(i int) int { return d.row(row(i)) }}
}

func (d Data) row(i int) int {
	if d.origin == nil {
		return i
	}
	return d.origin(i)
}

func (d Data) weight(i int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[i]
}

func pick[T any](all []T, rows []int) []T {
	if all == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for at, i := range rows {
		picked[at] = all[i]
	}
	return picked
}

func rowsOf(x *mat.Dense, lo, hi int) *mat.Dense {
	return x.Slice(lo, hi, 0, x.RawMatrix().Cols).(*mat.Dense)
}

func column(v []float64) *mat.Dense    { return mat.NewDense(len(v), 1, v) }
func vector(v []float64) *mat.VecDense { return mat.NewVecDense(len(v), v) }

func toDense(m model.Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

func toMatrix(x mat.Matrix) model.Matrix {
	m := model.NewMatrix(x.Dims())
	toDense(m).Copy(x)
	return m
}

// WithValues returns the rows that have labels, with those as numbers. If none has, it returns all.
func (d Data) WithValues() (Data, error) {
	var rows []int
	d.Values = make([]float64, len(d.Labels))
	for i, label := range d.Labels {
		var ok bool
		if d.Values[i], ok = scan.LabelValue(label); ok {
			rows = append(rows, i)
		} else if label != "" {
			return d, fmt.Errorf("%s: the label %.40q is not a number, which a regression needs", d.Where(i), label)
		}
	}
	switch d.Labels = nil; len(rows) {
	case 0:
		d.Values = nil
	case d.Len():
	default:
		d = d.Subset(rows)
	}
	return d, nil
}
