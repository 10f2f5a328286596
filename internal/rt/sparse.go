package rt

import "slices"

// A Sparse is a matrix as compressed rows: row i has the entries from Starts[i]
// to Starts[i+1]. Its columns ascend, and none of its values is 0.
type Sparse struct {
	Rows, Cols int
	Starts     []int
	Columns    []int
	Values     []float64
}

// A SparseRow is the entries of a point that are not 0.
type SparseRow struct {
	Columns []int
	Values  []float64
}

// Row returns row i.
func (m Sparse) Row(i int) SparseRow {
	lo, hi := m.Starts[i], m.Starts[i+1]
	return SparseRow{m.Columns[lo:hi:hi], m.Values[lo:hi:hi]}
}

// Slice returns rows lo to hi, half open.
func (m Sparse) Slice(lo, hi int) Sparse {
	m.Rows, m.Starts = hi-lo, m.Starts[lo:hi+1]
	return m
}

// Entries returns how many are not 0.
func (m Sparse) Entries() int { return m.Starts[m.Rows] - m.Starts[0] }

// Equal reports whether r and s are the same point.
func (r SparseRow) Equal(s SparseRow) bool {
	return slices.Equal(r.Columns, s.Columns) && slices.Equal(r.Values, s.Values)
}
