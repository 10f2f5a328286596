package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
)

// A Shape is what a sparse file says of its columns.
type Shape struct {
	Base  *int // the index of the first
	Width int  // their number, or 0. A file that states it has no doubt about its base.
}

// Settle does what depends on all the files that are read together. Categories get their
// coordinates. Sparse files get their base and their width, which they share unless they state their own.
func Settle(req Request, files ...*Data) error {
	if err := encodeAll(files); err != nil {
		return err
	}
	shared, width := sharedBase(req, files), 0
	bases := make([]*int, len(files))
	for i, d := range files {
		switch {
		case d.Entries != nil && !d.settled:
			bases[i] = cmp.Or(d.ownBase(req), shared)
			width = max(width, d.Stated.Width, d.Entries.highest.index+1-orOne(bases[i]))
		case req.Columns == "":
			width = max(width, d.Width)
		}
	}
	hasFixedWidth := slices.ContainsFunc(files, func(d *Data) bool { return d.Entries == nil || d.settled || d.Stated.Width > 0 })
	for i, d := range files {
		if d.Entries == nil {
			continue
		}
		if bases[i] == nil && !d.settled {
			// Where the other side's columns are fixed, and both bases would fit them, a shift would go unnoticed.
			if highest := d.Entries.highest.index; req.Like != nil && highest < req.Like.Width || hasFixedWidth && (highest < width || req.Columns != "") {
				d.Notef("its indices are taken to count from 1; if they count from 0, as scikit-learn's do, give %v", fault.IndexBase.Is("0"))
			}
		}
		if err := d.settle(req, orOne(bases[i]), width); err != nil {
			return fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return nil
}

func orOne(base *int) int { return *cmp.Or(base, new(1)) }

// ownBase returns the base that the user or the file itself gives, or nil.
func (d *Data) ownBase(req Request) *int {
	like := req.Like
	switch stated := d.Stated.Base; {
	case d.Stated.Width > 0:
		return stated
	case req.IndexBase != nil:
		return req.IndexBase
	case like != nil && like.MayWiden:
		return nil // svm-train took the indices as they stood
	case stated != nil && like != nil && like.Sparse && like.Base != *stated:
		d.Notef("it says that its indices count from %d, though those of the model's file counted from %d; %v overrules it", *stated, like.Base, fault.IndexBase)
	case stated == nil && like == nil && d.Entries.lowest.index == 0:
		return new(0)
	}
	return d.Stated.Base
}

// sharedBase returns the base that the model or any LIBSVM file shows, or nil.
func sharedBase(req Request, files []*Data) (base *int) {
	if req.Like != nil && req.Like.Sparse {
		return &req.Like.Base
	}
	for _, d := range files {
		switch {
		case d.Entries == nil, d.settled, d.Stated.Width > 0:
		case d.Entries.lowest.index == 0:
			return new(0)
		case d.Stated.Base != nil:
			base = d.Stated.Base
		}
	}
	return base
}

func (d *Data) settle(req Request, base, width int) error {
	if d.settled {
		return d.hold(req, 0, nil)
	}
	switch low := d.Entries.lowest; {
	case low.index >= base:
	case req.IndexBase != nil:
		return fault.Errorf("line %d has index 0, against %v", low.line, fault.IndexBase.Is("1"))
	case d.Stated.Base != nil && *d.Stated.Base == 1:
		return fault.Errorf("line %d has index 0, though the file says that its indices count from 1; %v overrules it", low.line, fault.IndexBase.Is("0"))
	default:
		return fault.Errorf("line %d has index 0, but the model's indices count from 1; give %v here if only this file counts from 0, or else when fitting", low.line, fault.IndexBase.Is("0"))
	}
	picked, width, err := d.pickSparse(req, cmp.Or(d.Stated.Width, width))
	if err != nil {
		return err
	}
	if d.Layout = (columns.Layout{Width: width}); d.Stated.Width == 0 {
		d.Sparse, d.Base = true, base
	}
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
	if like != nil && req.Columns == fmt.Sprint(":", like.Width) {
		return nil, like.Width, nil // as is advised below; they may be too many to list
	}
	if req.Columns != "" {
		if picked, err = (&Heading{Width: width}).parseColumns(fault.Columns, req.Columns); err != nil {
			return nil, 0, err
		}
	}
	switch {
	case like == nil:
	case len(picked) > 0 && len(picked) != like.Width:
		return nil, 0, fault.Errorf("the model takes %s, but %v gives %d", fault.Count(like.Width, "column"), fault.Columns, len(picked))
	case len(picked) > 0:
	case width > like.Width && !like.MayWiden && d.Stated.Width > 0:
		return nil, 0, fault.Errorf("the model takes %s, but the file has %d; %v leaves the rest out",
			fault.Count(like.Width, "column"), width, fault.Columns.Is(fmt.Sprint(":", like.Width)))
	case width > like.Width && !like.MayWiden:
		high := d.Entries.highest
		return nil, 0, fault.Errorf("line %d has index %d, which is beyond the model's %s; %v leaves the rest out",
			high.line, high.index, fault.Count(like.Width, "column"), fault.Columns.Is(fmt.Sprint(":", like.Width)))
	default:
		return nil, max(width, like.Width), nil
	}
	return picked, width, nil
}
