package datafile

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
	"gonum.org/v1/gonum/mat"
)

// One large index in a small file asks for a huge matrix. These limits refuse
// the text collections for which LIBSVM's format was made, which no dense
// method can handle, before they exhaust the memory.
const (
	maxSparseWidth = 1 << 24
	maxSparseBytes = 4 << 30
)

// sparseRows holds a LIBSVM file's entries until the matrix's shape is known.
type sparseRows struct {
	indices pile[uint32] // each row is one piece of both piles
	values  pile[float64]
	lengths pile[uint32]

	lowest, highest extreme
}

// An extreme is an index and the line where it stands.
type extreme struct{ index, line int }

// newSparseRows returns no rows.
func newSparseRows() *sparseRows {
	return &sparseRows{lowest: extreme{index: math.MaxInt}, highest: extreme{index: -1}}
}

// startsEmpty reports whether the first row has no entry.
func (s *sparseRows) startsEmpty() bool { return s.lengths.blocks[0][0] == 0 }

// add appends the row on a line.
func (s *sparseRows) add(indices []uint32, values []float64, line int) {
	s.lengths.add(uint32(len(indices)))
	if len(indices) == 0 {
		return
	}
	s.indices.add(indices...)
	s.values.add(values...)
	if low := int(slices.Min(indices)); low < s.lowest.index {
		s.lowest = extreme{low, line}
	}
	if high := int(slices.Max(indices)); high > s.highest.index {
		s.highest = extreme{high, line}
	}
}

// densify turns the LIBSVM files among files into matrices of one base and one
// width. Indices count from 1 unless a file has an index 0.
func densify(req request, files ...*Data) error {
	base, width := 1, 0
	for _, d := range files {
		if d.sparse != nil && d.sparse.lowest.index == 0 {
			base = 0
		}
	}
	if req.like != nil && req.like.Sparse {
		base = req.like.Base
	}
	for _, d := range files {
		if d.sparse != nil {
			width = max(width, d.sparse.highest.index+1-base)
		} else if req.Columns == "" {
			width = max(width, d.Width)
		}
	}
	for _, d := range files {
		if d.sparse == nil {
			continue
		}
		if err := d.densify(req, base, width); err != nil {
			return fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return nil
}

func (d *Data) densify(req request, base, width int) error {
	if low := d.sparse.lowest; low.index < base {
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
	if d.Width > maxSparseWidth || d.places.rows > maxSparseBytes/8/d.Width {
		return d.tooWide(d.Width)
	}
	d.X = mat.NewDense(d.places.rows, d.Width, nil)
	d.sparse.scatter(d.X, base, picked)
	d.sparse = nil
	return nil
}

// pickSparse returns the columns to keep, or nil for all, and the width of the
// whole, which a model may raise.
func (d *Data) pickSparse(req request, width int) (picked []int, _ int, err error) {
	like := req.like
	if like != nil && like.Sparse {
		picked = like.Picked
		width = max(width, like.FileWidth)
	}
	if req.Columns != "" {
		if width > maxSparseWidth {
			return nil, 0, d.tooWide(width)
		}
		if picked, err = (&heading{width: width}).parseColumns(req.Columns); err != nil {
			return nil, 0, err
		}
	}
	switch {
	case like == nil:
	case len(picked) > 0 && len(picked) != like.Width:
		return nil, 0, fault.Errorf("the model takes %s, but %v gives %d", count(like.Width, "column"), fault.Columns, len(picked))
	case len(picked) > 0:
	case width > like.Width && !like.MayWiden:
		high := d.sparse.highest
		return nil, 0, fault.Errorf("line %d has index %d, which is beyond the model's %s; %v leaves the rest out",
			high.line, high.index, count(like.Width, "column"), fault.Columns.Is(fmt.Sprint(":", like.Width)))
	default:
		return nil, max(width, like.Width), nil
	}
	return picked, width, nil
}

func (d *Data) tooWide(width int) error {
	return fmt.Errorf("too wide to hold as a dense matrix: %s of %d columns would take %.1f GB, and the limits are %.1f GB and %d columns",
		count(d.places.rows, "row"), width, 8e-9*float64(d.places.rows)*float64(width), maxSparseBytes/1e9, maxSparseWidth)
}

// scatter writes the entries into x: all of them, or those in the picked columns.
func (s *sparseRows) scatter(x *mat.Dense, base int, picked []int) {
	targets := map[int][]int{}
	for to, from := range picked {
		targets[from] = append(targets[from], to)
	}
	block, at := 0, 0
	for i, length := range s.lengths.slice() {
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
