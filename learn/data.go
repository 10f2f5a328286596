package learn

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// Data is points and what is known of each. Only X is always needed. It is never changed, and no model refers to it.
type Data struct {
	X mat.Matrix // a row a point; see [eval.Sparse] for compressed rows

	// A row's label is text or a number; give one of the two. Classes that
	// are numbers go by value, so "+1", "1.0" and 1 are all the class "1".
	Labels []string
	Values []float64

	// Weights say how much each row counts: they multiply the cost of its error, or
	// divide its noise. A row of weight 0 is left out. Scores are not weighted.
	Weights []float64

	Columns []string // their names, by which the command matches those of a file
}

// points returns x with its checked entries, and with what the command knows of its file.
func points(x mat.Matrix) (estimator.Data, error) {
	d := estimator.Data{Where: func(row int) string { return fmt.Sprint("row ", row) }}
	file, fromFile := x.(estimator.Source)
	if fromFile {
		x, d.Columns, d.Where = file.Matrix, file.Columns, file.Where
	}
	if dense.Empty(x) {
		return d, errors.New("there are no points")
	}
	if !fromFile {
		_, d.Columns.Width = x.Dims()
	}
	if csr.Is(x) {
		rows := csr.Of(x)
		if row, col, found := rows.Find(func(v float64) bool { return !rt.Finite(v) }); found {
			return d, &eval.InputError{Name: "x", Row: row, Col: col, Value: rows.At(row, col)}
		}
		var err error
		if d.X = rows; !rows.Thin() {
			d.X, err = rows.Dense()
		}
		return d, err
	}
	view, full := dense.View(x), new(mat.Dense)
	if row, col, found := dense.Outside(view, false); found {
		return d, &eval.InputError{Name: "x", Row: row, Col: col, Value: view.Row(row)[col]}
	}
	full.SetRawMatrix(blas64.General{Rows: view.Rows, Cols: view.Cols, Stride: view.Stride, Data: view.Data})
	d.X = full
	return d, nil
}

func (d Data) checked() (estimator.Data, error) {
	c, err := points(d.X)
	if err != nil {
		return c, err
	}
	c.Labels, c.Values, c.Weights = orNil(d.Labels), orNil(d.Values), orNil(d.Weights)
	for _, given := range []struct {
		name   string
		length int
	}{{"labels", len(d.Labels)}, {"values", len(d.Values)}, {"weights", len(d.Weights)}} {
		if given.length != 0 && given.length != c.Len() {
			return c, fmt.Errorf("there are %d %s for %s", given.length, given.name, fault.Count(c.Len(), "row"))
		}
	}
	if len(d.Columns) > 0 {
		if c.Columns.Names = slices.Clone(d.Columns); len(d.Columns) != c.Columns.Width {
			return c, fmt.Errorf("there are %d names for %s", len(d.Columns), fault.Count(c.Columns.Width, "column"))
		}
	}
	if c.Labels != nil && c.Values != nil {
		return c, errors.New("the data has both Labels and Values; give one of them")
	}
	return c, c.CheckNumbers()
}

func orNil[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return s
}

// asClasses turns values into labels.
func asClasses(d estimator.Data) estimator.Data {
	for _, value := range d.Values {
		d.Labels = append(d.Labels, model.Class(strconv.FormatFloat(value, 'g', -1, 64)))
	}
	d.Values = nil
	return d
}
