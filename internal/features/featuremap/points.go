package featuremap

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

type matrix = rt.Matrix[float64]

// checkPoints returns an error for the first point that is not finite or lies outside the domain.
func checkPoints(p *ast.Program, x matrix, dim int) error {
	if x.Rows == 0 {
		return errors.New("there are no points")
	}
	if x.Cols != dim {
		return fmt.Errorf("the points have %d columns, and the map takes %d", x.Cols, dim)
	}
	i, j, found := dense.Outside(x, p.Nonnegative())
	if !found {
		return nil
	}
	v := x.Row(i)[j]
	reason := fmt.Sprintf("x[%d] is %v", j, v)
	if rt.Finite(v) {
		reason += ", but the kernel says: domain nonnegative"
	}
	return &fault.PointError{Row: i, Reason: reason}
}

// A pointFunction computes several formulas in x. Each goroutine needs its own clone.
type pointFunction struct {
	outputs []tape.Output
	machine *tape.Machine
	centre  []float64 // taken from each point first, unless it is nil
	point   []float64
	values  []float64
}

func newPointFunction(p *ast.Program, formulas []*ast.Node, dim int, centre []float64) (*pointFunction, error) {
	t, err := lower.Scalars(p, formulas, lower.Options{Dim: dim, Bake: true, Diagonal: true})
	if err != nil {
		return nil, err
	}
	machine, err := t.NewMachine(dim, nil)
	return &pointFunction{outputs: t.Outputs, machine: machine, centre: centre}, err
}

func (f *pointFunction) clone() *pointFunction {
	return &pointFunction{f.outputs, f.machine.Clone(), f.centre, make([]float64, len(f.centre)), make([]float64, len(f.outputs))}
}

// at returns the formulas' values, which last until the next call.
func (f *pointFunction) at(x []float64) []float64 {
	if f.centre != nil {
		for i, c := range f.centre {
			f.point[i] = x[i] - c
		}
		x = f.point
	}
	f.machine.Left(x)
	for i, out := range f.outputs {
		f.values[i] = f.machine.Value(out.Value)[0]
	}
	return f.values
}

// flat copies the rows into a matrix, and fills short ones with zeros.
func flat(rows [][]float64, cols int) matrix {
	m := newMatrix(len(rows), cols)
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	return m
}

func newMatrix(rows, cols int) matrix { return rt.Dense(make([]float64, rows*cols), rows, cols) }

// columns returns a view of so many columns of m.
func columns(m matrix, from, count int) matrix {
	return matrix{Data: m.Data[from:], Rows: m.Rows, Cols: count, Stride: m.Stride}
}

// columnRanges returns the least and the largest value in each column of the matrices.
func columnRanges(sets ...matrix) (lo, hi []float64) {
	lo, hi = slices.Clone(sets[0].Row(0)), slices.Clone(sets[0].Row(0))
	for _, x := range sets {
		for i := range x.Rows {
			for j, v := range x.Row(i) {
				if v < lo[j] {
					lo[j] = v
				} else if v > hi[j] {
					hi[j] = v
				}
			}
		}
	}
	return lo, hi
}

// fromRow renumbers the faulty point, if err has one, of a band that starts at that row.
func fromRow(first int, err error) error {
	if bad, ok := errors.AsType[*fault.PointError](err); ok {
		bad.Row += first
	}
	return err
}
