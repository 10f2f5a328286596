package eval

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/files/csr"
)

// Sparse returns a copy of compressed rows, as SciPy's CSR format has them: row i
// holds values[starts[i]:starts[i+1]], in the columns at the same places, which
// count from 0. They may come in any order, and entries of one column add up.
//
// This package and package learn keep such points compressed, as they do those
// of any matrix that implements mat.RowNonZeroDoer.
func Sparse(cols int, starts, columns []int, values []float64) (mat.Matrix, error) {
	switch {
	case cols < 1 || len(starts) < 2:
		return nil, errors.New("the matrix has no rows or no columns")
	case len(columns) != len(values):
		return nil, fmt.Errorf("there are %d columns for %d values", len(columns), len(values))
	case starts[0] != 0 || starts[len(starts)-1] != len(values):
		return nil, fmt.Errorf("the starts run from %d to %d, not from 0 to the %d values", starts[0], starts[len(starts)-1], len(values))
	}
	m := csr.New(cols, len(values))
	for i, hi := range starts[1:] {
		lo := starts[i]
		if hi < lo || hi > len(values) {
			return nil, fmt.Errorf("row %d runs from %d to %d, among %d values", i, lo, hi, len(values))
		}
		for _, column := range columns[lo:hi] {
			if column < 0 || column >= cols {
				return nil, fmt.Errorf("row %d has the column %d, and there are %d", i, column, cols)
			}
		}
		m.Append(columns[lo:hi], values[lo:hi])
	}
	return m, nil
}

// A PreparedSparse is [Prepared] for points that are mostly 0. It computes in
// float64, and holds them in full only if that is quicker or the kernel needs it.
type PreparedSparse struct {
	kernel  *Kernel
	fixed   operands.Fixed[float64]
	engine  *sparseEngine
	careful func() (*sparseEngine, error) // as in a Prepared
}

// PrepareSparse returns k with the points in y, of which it keeps a compressed copy unless they came from [Sparse].
func PrepareSparse(k *Kernel, y mat.Matrix) (*PreparedSparse, error) {
	rows, err := k.compress("y", y)
	if err != nil {
		return nil, err
	}
	p := &PreparedSparse{kernel: k, fixed: operands.Fixed[float64]{Checker: k.check, Rows: rows.Rows, Cols: rows.Cols}}
	if p.engine, err = k.sparseEngine(rows, false, extremeRows(rows)); err != nil {
		return nil, err
	}
	if p.engine.tape.Lenient {
		p.careful = sync.OnceValues(func() (*sparseEngine, error) { return k.sparseEngine(rows, false, always) })
	}
	return p, nil
}

// meet returns x as compressed points, and the engine for them.
func (p *PreparedSparse) meet(x mat.Matrix) (*csr.Matrix, *sparseEngine, error) {
	if p == nil || p.engine == nil {
		return nil, nil, operands.ErrNotPrepared
	}
	rows, err := p.kernel.compress("x", x)
	if err == nil {
		err = operands.Columns(rows.Cols, p.fixed.Cols)
	}
	if err != nil || p.careful == nil || !extremeRows(rows)() {
		return rows, p.engine, err
	}
	e, err := p.careful()
	return rows, e, err
}

// Gram is [Prepared.Gram], for points x in any matrix.
func (p *PreparedSparse) Gram(ctx context.Context, dst []float64, x mat.Matrix) error {
	points, e, err := p.meet(x)
	if err != nil {
		return err
	}
	out, err := p.fixed.Gram(dst, points.Rows)
	if err != nil {
		return err
	}
	return e.gram(ctx, points, 0, out)
}

// Rows is [Prepared.Rows].
func (p *PreparedSparse) Rows(ctx context.Context, dst []float64, lo, hi int) error {
	if p == nil {
		return operands.ErrNotPrepared
	}
	out, err := p.fixed.Own(dst, lo, hi)
	if err != nil {
		return err
	}
	return p.engine.own().ownRows(ctx, lo, out)
}

// Mul is [Prepared.Mul], for points x in any matrix.
func (p *PreparedSparse) Mul(ctx context.Context, dst []float64, x mat.Matrix, v []float64) error {
	points, e, err := p.meet(x)
	if err != nil {
		return err
	}
	out, factor, err := p.fixed.Mul(dst, v, points.Rows)
	if err != nil {
		return err
	}
	return e.mul(ctx, out, points, factor)
}
