package dataset

import (
	"errors"
	"fmt"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
)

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
	return d.hold(req, base, picked)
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
