package dataset

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
)

// lookUp finds the wanted names among the columns, and lists those that it cannot.
func (h *Heading) lookUp(want []string, s *Selection) (positions []int, lacking []string) {
	if slices.Equal(want, h.namesOf(s.Columns)) {
		return s.Columns, nil // even if names repeat
	}
	positions = h.find(want)
	for i, at := range positions {
		if at < 0 {
			lacking = append(lacking, want[i])
		}
	}
	return positions, lacking
}

// matchFile puts the columns in the order of the first file's, by name.
func (h *Heading) matchFile(s *Selection, first *Data, d *Data) error {
	if first.Names == nil || h.Names == nil {
		return nil
	}
	positions, lacking := h.lookUp(first.Names, s)
	switch extra := without(s.Columns, positions...); {
	case len(lacking) == 0 && len(extra) > 0 && s.Automatic:
		return fault.Errorf("it has %s of numbers, but %s has %d and lacks %s; choose the same ones with %v",
			fault.Count(len(s.Columns), "column"), first.Name, first.Width, h.List(extra), fault.Columns)
	case len(lacking) == 0:
		s.Columns = positions
	case h.Guessed, first.GuessedNames:
	case len(lacking) < first.Width && s.Automatic:
		return fault.Errorf("it has no single column named %s, as %s has; choose columns with %v, by position if their names differ",
			fault.List(lacking, fault.Quote), first.Name, fault.Columns)
	default:
		d.Notef("its columns have other names than those of %s, so they are matched by position", first.Name)
	}
	return nil
}

// matchModel selects the columns that a model was fitted on.
func (h *Heading) matchModel(s *Selection, req Request, d *Data) error {
	like := req.Like.Uncoded()
	if len(like.Names) > 0 && h.Names != nil {
		positions, lacking := h.lookUp(like.Names, s)
		extra := without(s.Columns, positions...)
		switch {
		case len(lacking) == 0 && (s.Automatic || len(extra) == 0):
			if len(extra) > 0 {
				d.Notef("left out %s that the model does not use: %s", fault.Count(len(extra), "column"), h.List(extra))
			}
			s.Columns, s.Automatic = positions, false
			return nil
		case s.Automatic && !h.Guessed:
			return fault.Errorf("the model needs one column each named %s, but the columns are %s; if they have other names here, give them in the model's order with %v",
				fault.List(lacking, fault.Quote), h.List(Span(0, h.Width)), fault.Columns)
		}
	}
	if s.Automatic {
		h.pickAsBefore(s, req.Like)
	}
	if len(s.Columns) != like.Width {
		return fault.Errorf("the model takes %s, but the file has %d; choose them with %v, or name a column of labels with %v",
			fault.Count(like.Width, "column"), len(s.Columns), fault.Columns, fault.Label)
	}
	return nil
}

// pickAsBefore takes the positions that the model's own file used, if this file
// is as wide as that one, with its label column or without, or else all of a
// file that has just as many as the model takes.
func (h *Heading) pickAsBefore(s *Selection, like *columns.Layout) {
	picked, label := slices.Clone(like.Uncoded().Picked), s.Label
	switch {
	case len(picked) == 0:
		return
	case h.Width == like.FileWidth:
		if label < 0 && like.LabelAt != nil && !(h.Index && *like.LabelAt == 0) {
			label = *like.LabelAt
		}
	case h.Width == like.FileWidth-1 && like.LabelAt != nil && label < 0:
		for i, at := range picked {
			if at > *like.LabelAt {
				picked[i]--
			}
		}
	case h.Width == len(picked)+min(label+1, 1):
		picked = without(Span(0, h.Width), label)
	default:
		return
	}
	usable := slices.Clone(s.Columns)
	for i, field := range like.Fields() {
		if at := picked[i]; at != s.Label && (field.Kind != "" || h.look(at) == Truths) {
			usable = append(usable, at)
		}
	}
	if len(without(picked, usable...)) == 0 {
		s.Columns, s.Label, s.Automatic = picked, label, false
	}
}

// Align keeps the rows that points has kept. The file may have a row for each
// row of the points' file, or only for each that was kept.
func (d *Data) Align(points *Data) error {
	kept, all := points.Places.Rows, points.Places.Rows+len(points.Dropped)
	own := d.Places.Rows + len(d.Dropped)
	if own != kept && own != all {
		return fmt.Errorf("%s has %s, but it needs one for each of the %d in %s", d.Name, fault.Count(own, "row"), all, points.Name)
	}
	var unwanted []int
	if own == all {
		unwanted = points.Dropped
	}
	if gaps := without(d.Dropped, unwanted...); len(gaps) > 0 {
		return fmt.Errorf("%s: row %d, counting from 0, has a missing value, but its point in %s is in use", d.Name, gaps[0], points.Name)
	}
	if len(unwanted) == len(d.Dropped) {
		return nil
	}
	x, at := mat.NewDense(kept, d.Width, nil), Places{Unit: "row"}
	for i, row := range without(Span(0, own), d.Dropped...) {
		if _, dropped := slices.BinarySearch(unwanted, row); !dropped {
			x.SetRow(at.Rows, d.X.RawRowView(i))
			at.Add(row)
		}
	}
	d.X, d.Places, d.Dropped, d.Labels = x, at, unwanted, nil
	d.Notef("dropped the same %s as in %s", fault.Count(len(unwanted), "row"), points.Name)
	return nil
}
