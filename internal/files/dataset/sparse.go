package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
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

// Densify turns the sparse files among files into matrices of one base and one
// width. Indices count from 1 unless a file has an index 0.
func Densify(req Request, files ...*Data) error {
	base, width := 1, 0
	for _, d := range files {
		if d.Entries != nil && d.Entries.lowest.index == 0 {
			base = 0
		}
	}
	if req.Like != nil && req.Like.Sparse {
		base = req.Like.Base
	}
	for _, d := range files {
		if d.Entries != nil {
			width = max(width, d.Entries.highest.index+1-base)
		} else if req.Columns == "" {
			width = max(width, d.Width)
		}
	}
	for _, d := range files {
		if d.Entries == nil {
			continue
		}
		if err := d.densify(req, base, width); err != nil {
			return fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return nil
}

func (d *Data) densify(req Request, base, width int) error {
	if low := d.Entries.lowest; low.index < base {
		return fmt.Errorf("line %d has index 0, but the model's indices count from 1", low.line)
	}
	picked, width, err := d.pickSparse(req, width)
	if err != nil {
		return err
	}
	d.Layout = columns.Layout{Width: width, Sparse: true, Base: base}
	if picked != nil {
		d.Width, d.Picked, d.FileWidth = len(picked), picked, width
	}
	if d.Width == 0 {
		return errors.New("the file has labels but no index:value pairs")
	}
	if d.Width > maxSparseWidth || d.Places.Rows > maxSparseBytes/8/d.Width {
		return d.tooWide(d.Width)
	}
	d.X = mat.NewDense(d.Places.Rows, d.Width, nil)
	d.Entries.scatter(d.X, base, picked)
	d.Entries = nil
	return nil
}

// pickSparse returns the columns to keep, or nil for all, and the width of the
// whole, which a model may raise.
func (d *Data) pickSparse(req Request, width int) (picked []int, _ int, err error) {
	like := req.Like
	if like != nil && like.Sparse {
		picked = like.Picked
		width = max(width, like.FileWidth)
	}
	if req.Columns != "" {
		if width > maxSparseWidth {
			return nil, 0, d.tooWide(width)
		}
		if picked, err = (&Heading{Width: width}).parseColumns(req.Columns); err != nil {
			return nil, 0, err
		}
	}
	switch {
	case like == nil:
	case len(picked) > 0 && len(picked) != like.Width:
		return nil, 0, fault.Errorf("the model takes %s, but %v gives %d", fault.Count(like.Width, "column"), fault.Columns, len(picked))
	case len(picked) > 0:
	case width > like.Width && !like.MayWiden:
		high := d.Entries.highest
		return nil, 0, fault.Errorf("line %d has index %d, which is beyond the model's %s; %v leaves the rest out",
			high.line, high.index, fault.Count(like.Width, "column"), fault.Columns.Is(fmt.Sprint(":", like.Width)))
	default:
		return nil, max(width, like.Width), nil
	}
	return picked, width, nil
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
