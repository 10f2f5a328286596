package dataset

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/memory"
)

// SparseRows holds a sparse file's entries until the matrix's shape is known.
type SparseRows struct {
	indices Pile[uint32] // each row is one piece of both piles
	values  Pile[float64]
	lengths Pile[uint32]

	lowest, highest extreme
}

// An extreme is an index and the line where it stands.
type extreme struct{ index, line int }

// NewSparseRows returns no rows.
func NewSparseRows() *SparseRows {
	return &SparseRows{lowest: extreme{index: math.MaxInt}, highest: extreme{index: -1}}
}

// StartsEmpty reports whether the first row has no entry.
func (s *SparseRows) StartsEmpty() bool { return s.lengths.blocks[0][0] == 0 }

// Add appends the row on a line.
func (s *SparseRows) Add(indices []uint32, values []float64, line int) {
	s.lengths.Add(uint32(len(indices)))
	if len(indices) == 0 {
		return
	}
	s.indices.Add(indices...)
	s.values.Add(values...)
	if low := int(slices.Min(indices)); low < s.lowest.index {
		s.lowest = extreme{low, line}
	}
	if high := int(slices.Max(indices)); high > s.highest.index {
		s.highest = extreme{high, line}
	}
}

// hold makes the points from d.Entries, once their layout is known. It takes the
// picked columns, or all for nil.
func (d *Data) hold(req Request, base int, picked []int) error {
	entries, count := d.Entries, d.Entries.values.Len
	d.Entries = nil
	if float64(d.Places.Rows)*float64(d.Width) <= 2*float64(count) { // compressed, it would be no smaller
		if err := memory.CheckMatrix(d.Places.Rows, d.Width); err != nil {
			return err
		}
		d.X = mat.NewDense(d.Places.Rows, d.Width, nil)
		entries.each(base, d.Width, picked, func(i int, columns []int, values []float64) {
			row := d.X.RawRowView(i)
			for k, j := range columns {
				row[j] = values[k]
			}
		})
		return nil
	}
	if err := memory.Check(fmt.Sprintf("a matrix of %d entries", count), 16*float64(count)); err != nil {
		return err
	}
	d.Rows = csr.New(d.Width, count)
	entries.each(base, d.Width, picked, func(_ int, columns []int, values []float64) { d.Rows.Append(columns, values) })
	if req.Compressed && d.Rows.Thin() {
		return nil
	}
	return d.Fill()
}

// Points returns whichever of X and Rows is set.
func (d *Data) Points() mat.Matrix {
	if d.X == nil {
		return d.Rows
	}
	return d.X
}

// Fill replaces Rows, if they are set, with X.
func (d *Data) Fill() (err error) {
	if d.Rows == nil {
		return nil
	}
	d.X, err = d.Rows.Dense()
	d.Rows = nil
	return err
}

// each passes on the entries of each row: those in the picked columns or, for nil, within the width.
func (s *SparseRows) each(base, width int, picked []int, use func(row int, columns []int, values []float64)) {
	targets := map[int][]int{}
	for to, from := range picked {
		targets[from] = append(targets[from], to)
	}
	var columns []int
	var values []float64
	block, at := 0, 0
	for row, length := range s.lengths.Slice() {
		columns, values = columns[:0], values[:0]
		for range length {
			if at == len(s.indices.blocks[block]) {
				block, at = block+1, 0
			}
			column, value := int(s.indices.blocks[block][at])-base, s.values.blocks[block][at]
			if at++; picked == nil && column < width {
				columns, values = append(columns, column), append(values, value)
			}
			for _, to := range targets[column] {
				columns, values = append(columns, to), append(values, value)
			}
		}
		use(row, columns, values)
	}
}
