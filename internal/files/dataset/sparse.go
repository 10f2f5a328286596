package dataset

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
)

// One large index in a small file asks for a huge matrix. These limits refuse
// the text collections for which LIBSVM's format was made, which no dense
// method can handle, before they exhaust the memory.
const (
	maxSparseWidth = 1 << 24
	maxSparseBytes = 4 << 30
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
func (d *Data) hold(_ Request, base int, picked []int) error {
	if d.Width > maxSparseWidth || d.Places.Rows > maxSparseBytes/8/d.Width {
		return d.tooWide(d.Width)
	}
	if err := CheckMemory(d.Places.Rows, d.Width); err != nil {
		return err
	}
	d.X = mat.NewDense(d.Places.Rows, d.Width, nil)
	d.Entries.scatter(d.X, base, picked)
	d.Entries = nil
	return nil
}

func (d *Data) tooWide(width int) error {
	return fmt.Errorf("too wide to hold as a dense matrix: %s of %d columns would take %.1f GB, and the limits are %.1f GB and %d columns",
		fault.Count(d.Places.Rows, "row"), width, 8e-9*float64(d.Places.Rows)*float64(width), maxSparseBytes/1e9, maxSparseWidth)
}

// scatter writes the entries into x: all of them, or those in the picked columns.
func (s *SparseRows) scatter(x *mat.Dense, base int, picked []int) {
	targets := map[int][]int{}
	for to, from := range picked {
		targets[from] = append(targets[from], to)
	}
	block, at := 0, 0
	for i, length := range s.lengths.Slice() {
		row := x.RawRowView(i)
		for range length {
			if at == len(s.indices.blocks[block]) {
				block, at = block+1, 0
			}
			column, value := int(s.indices.blocks[block][at])-base, s.values.blocks[block][at]
			if at++; picked == nil {
				row[column] = value
				continue
			}
			for _, to := range targets[column] {
				row[to] = value
			}
		}
	}
}
