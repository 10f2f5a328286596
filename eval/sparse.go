package eval

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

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
