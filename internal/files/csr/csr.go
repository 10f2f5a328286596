// Package csr holds points as compressed rows, in a form that passes for one of gonum's matrices.
package csr

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/memory"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Matrix does not change once its rows are appended.
type Matrix struct{ rt.Sparse }

// New returns a matrix with no rows yet, and room for so many entries.
func New(cols, entries int) *Matrix {
	return &Matrix{rt.Sparse{Cols: cols, Starts: []int{0}, Columns: make([]int, 0, entries), Values: make([]float64, 0, entries)}}
}

// Append adds a row. Its entries may come in any order, and those of one column add up.
func (m *Matrix) Append(columns []int, values []float64) {
	if !slices.IsSorted(columns) {
		order := make([]int, len(columns))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(columns[a], columns[b]) })
		sorted := rt.SparseRow{Columns: make([]int, len(order)), Values: make([]float64, len(order))}
		for to, from := range order {
			sorted.Columns[to], sorted.Values[to] = columns[from], values[from]
		}
		columns, values = sorted.Columns, sorted.Values
	}
	sum := 0.0
	for i, column := range columns {
		if sum += values[i]; sum != 0 && (i+1 == len(columns) || columns[i+1] != column) {
			m.Columns, m.Values, sum = append(m.Columns, column), append(m.Values, sum), 0
		}
	}
	m.Rows, m.Starts = m.Rows+1, append(m.Starts, len(m.Values))
}

// Dims implements mat.Matrix.
func (m *Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// T implements mat.Matrix.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// At implements mat.Matrix.
func (m *Matrix) At(i, j int) float64 {
	if i < 0 || i >= m.Rows || j < 0 || j >= m.Cols {
		panic(mat.ErrIndexOutOfRange)
	}
	row := m.Row(i)
	if at, found := slices.BinarySearch(row.Columns, j); found {
		return row.Values[at]
	}
	return 0
}

// DoRowNonZero implements mat.RowNonZeroDoer.
func (m *Matrix) DoRowNonZero(i int, do func(i, j int, v float64)) {
	row := m.Row(i)
	for at, j := range row.Columns {
		do(i, j, row.Values[at])
	}
}

// Is reports whether m lists the entries of a row that are not 0.
func Is(m mat.Matrix) bool {
	_, ok := m.(mat.RowNonZeroDoer)
	v := reflect.ValueOf(m)
	return ok && (v.Kind() != reflect.Pointer || !v.IsNil())
}

// Of returns m itself, or a compressed copy.
func Of(m mat.Matrix) *Matrix {
	if own, ok := m.(*Matrix); ok {
		return own
	}
	rows, cols := m.Dims()
	copied, row := New(cols, 0), rt.SparseRow{}
	add := func(_, j int, v float64) {
		if v != 0 {
			row.Columns, row.Values = append(row.Columns, j), append(row.Values, v)
		}
	}
	lister, lists := m.(mat.RowNonZeroDoer)
	for i := range rows {
		if row.Columns, row.Values = row.Columns[:0], row.Values[:0]; lists {
			lister.DoRowNonZero(i, add)
		}
		for j := 0; j < cols && !lists; j++ {
			add(i, j, m.At(i, j))
		}
		copied.Append(row.Columns, row.Values)
	}
	return copied
}

// Band returns rows lo to hi, half open, with no copy.
func (m *Matrix) Band(lo, hi int) *Matrix { return &Matrix{m.Slice(lo, hi)} }

// Gather returns a copy of some rows.
func (m *Matrix) Gather(rows []int) *Matrix {
	entries := 0
	for _, i := range rows {
		entries += len(m.Row(i).Values)
	}
	picked := New(m.Cols, entries)
	for _, i := range rows {
		picked.Append(m.Row(i).Columns, m.Row(i).Values)
	}
	return picked
}

// Map returns m with f applied to each entry that is not 0.
func (m *Matrix) Map(f func(v float64) float64) *Matrix {
	mapped := New(m.Cols, m.Entries())
	var values []float64
	for i := range m.Rows {
		values = values[:0]
		for _, v := range m.Row(i).Values {
			values = append(values, f(v))
		}
		mapped.Append(m.Row(i).Columns, values)
	}
	return mapped
}

// Find returns the first entry that is not 0 and passes the test.
func (m *Matrix) Find(test func(v float64) bool) (row, col int, found bool) {
	for i := range m.Rows {
		if at := slices.IndexFunc(m.Row(i).Values, test); at >= 0 {
			return i, m.Row(i).Columns[at], true
		}
	}
	return 0, 0, false
}

// Thin reports whether m is worth keeping compressed. A narrow or well-filled
// matrix is small enough in full, and its kernels are quicker so.
func (m *Matrix) Thin() bool {
	const narrow, filled = 128, 1. / 8
	return m.Cols > narrow && float64(m.Entries()) < filled*float64(m.Rows)*float64(m.Cols)
}

// One large index in a small file would ask for a huge matrix.
const (
	mostColumns = 1 << 24
	mostBytes   = 4 << 30
)

// CheckDense fails if m is thin, and too large to hold in full.
func (m *Matrix) CheckDense() error {
	if bytes := 8 * float64(m.Rows) * float64(m.Cols); m.Thin() && (m.Cols > mostColumns || bytes > mostBytes) {
		return fmt.Errorf("too wide to hold as a dense matrix: %d×%d would take %.1f GB, and the limits are %.1f GB and %d columns",
			m.Rows, m.Cols, bytes/1e9, mostBytes/1e9, mostColumns)
	}
	return nil
}

// Dense returns m in full. It must not be empty.
func (m *Matrix) Dense() (*mat.Dense, error) {
	if err := cmp.Or(m.CheckDense(), memory.CheckMatrix(m.Rows, m.Cols)); err != nil {
		return nil, err
	}
	full := mat.NewDense(m.Rows, m.Cols, nil)
	for i := range m.Rows {
		m.DoRowNonZero(i, full.Set)
	}
	return full, nil
}

// Equal reports whether m and other hold the same points.
func (m *Matrix) Equal(other *Matrix) bool {
	if m == nil || other == nil {
		return m == other
	}
	same := m.Rows == other.Rows && m.Cols == other.Cols
	for i := 0; i < m.Rows && same; i++ {
		same = m.Row(i).Equal(other.Row(i))
	}
	return same
}
