// Package estimator fits kernel models to data and predicts with them.
package estimator

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/model"
)

// Data is a set of points, a row each.
type Data struct {
	X       *mat.Dense
	Labels  []string // nil, or one for each row
	Columns columns.Layout
	Where   func(row int) string // names a row in messages
}

// DataOf returns the points of a file.
func DataOf(d *dataset.Data) Data {
	return Data{d.X, d.Labels, d.Layout, d.Where}
}

// Len returns the number of points.
func (d Data) Len() int { return d.X.RawMatrix().Rows }

// Subset returns a copy of some rows, of which there must be at least one.
func (d Data) Subset(rows []int) Data {
	part := Data{X: gather(d.X, rows), Columns: d.Columns, Where: func(i int) string { return d.Where(rows[i]) }}
	if d.Labels != nil {
		for _, i := range rows {
			part.Labels = append(part.Labels, d.Labels[i])
		}
	}
	return part
}

func gather(x *mat.Dense, rows []int) *mat.Dense {
	picked := mat.NewDense(len(rows), x.RawMatrix().Cols, nil)
	for at, i := range rows {
		copy(picked.RawRowView(at), x.RawRowView(i))
	}
	return picked
}

func rowsOf(x *mat.Dense, lo, hi int) *mat.Dense {
	return x.Slice(lo, hi, 0, x.RawMatrix().Cols).(*mat.Dense)
}

func toDense(m model.Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

func toMatrix(x mat.Matrix) model.Matrix {
	m := model.NewMatrix(x.Dims())
	toDense(m).Copy(x)
	return m
}

// locate puts the names of two points in place of their indices in an error.
func locate(err error, row, col func(int) string) error {
	if bad, ok := errors.AsType[*eval.InputError](err); ok && bad.Name == "y" {
		return fault.Locate(err, col)
	}
	bad, ok := errors.AsType[*eval.NotFiniteError](err)
	switch {
	case !ok:
		return fault.Locate(err, row)
	case bad.Col < 0:
		return fmt.Errorf("the sum of the kernel's values is %v at %s", bad.Value, row(bad.Row))
	}
	return fmt.Errorf("the kernel is not finite (%v) between %s and %s", bad.Value, row(bad.Row), col(bad.Col))
}

// Gram returns the Gram matrix of x and y.
func Gram(ctx context.Context, p *ast.Program, x, y Data) (*mat.Dense, error) {
	kernel, err := eval.Compile(p)
	if err != nil {
		return nil, err
	}
	var k mat.Dense
	return &k, locate(kernel.Gram(ctx, &k, x.X, y.X), x.Where, y.Where)
}

// A Trainer fits models with one kernel.
type Trainer struct {
	Program     *ast.Program // with every parameter bound
	kernel      *eval.Kernel
	standardize bool
}

// NewTrainer compiles a program that package grammar parsed. With standardize,
// its models first bring each column to mean 0 and deviation 1.
func NewTrainer(p *ast.Program, standardize bool) (*Trainer, error) {
	kernel, err := eval.Compile(p)
	if err == nil {
		p, err = model.BindDefaults(p)
	}
	return &Trainer{p, kernel, standardize}, err
}

// begin returns what all kinds of model have, and the data as the kernel sees it.
func (t *Trainer) begin(kind model.Kind, d Data) (*model.Model, Data) {
	m := &model.Model{Version: model.Version, Kind: kind, Kernel: t.Program.Source(), Columns: d.Columns}
	m.Params = map[string]model.Numbers{}
	for _, param := range t.Program.Params() {
		m.Params[param.Name] = param.Value
	}
	if t.standardize {
		m.Scaling = standardScaling(d.X)
	}
	d.X = scaled(d.X, m.Scaling)
	return m, d
}

// standardScaling is scikit-learn's: the population deviation, or 1 for a column
// that is constant to within rounding.
func standardScaling(x *mat.Dense) *model.Scaling {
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
