package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/memory"
	"gonum.org/v1/gonum/mat"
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
	if err := memory.Check(fmt.Sprintf("a matrix of %d entries", d.Entries.values.Len), 16*float64(d.Entries.values.Len)); err != nil {
		return err
	}
	if d.Rows, d.Entries = d.Entries.compress(d.Width, base, picked), nil; req.Compressed && d.Rows.Thin() {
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
	if err := cmp.Or(d.Rows.CheckDense(), CheckMemory(d.Rows.Dims())); err != nil {
		return err
	}
	d.X, err = d.Rows.Dense()
	d.Rows = nil
	return err
}

// compress returns all the entries, or those in the picked columns.
func (s *SparseRows) compress(width, base int, picked []int) *csr.Matrix {
	targets := map[int][]int{}
	for to, from := range picked {
		targets[from] = append(targets[from], to)
	}
	m := csr.New(width, s.values.Len)
	var columns []int
	var values []float64
	block, at := 0, 0
	for _, length := range s.lengths.Slice() {
		columns, values = columns[:0], values[:0]
		for range length {
			if at == len(s.indices.blocks[block]) {
				block, at = block+1, 0
			}
			column, value := int(s.indices.blocks[block][at])-base, s.values.blocks[block][at]
			if at++; picked == nil {
				columns, values = append(columns, column), append(values, value)
				continue
			}
			for _, to := range targets[column] {
				columns, values = append(columns, to), append(values, value)
			}
		}
		m.Append(columns, values)
	}
	return m
}
