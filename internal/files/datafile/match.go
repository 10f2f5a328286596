package datafile

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/columns"
)

// lookUp finds the wanted names among the columns, and lists those that it cannot.
func (h *heading) lookUp(want []string, s *selection) (positions []int, lacking []string) {
	if slices.Equal(want, h.namesOf(s.columns)) {
		return s.columns, nil // even if names repeat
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
func (h *heading) matchFile(s *selection, first *Data, d *Data) error {
	if first.Names == nil || h.names == nil {
		return nil
	}
	positions, lacking := h.lookUp(first.Names, s)
	switch extra := without(s.columns, positions...); {
	case len(lacking) == 0 && len(extra) > 0 && s.automatic:
		return fault.Errorf("it has %s of numbers, but %s has %d and lacks %s; choose the same ones with %v",
			count(len(s.columns), "column"), first.Name, first.Width, h.list(extra), fault.Columns)
	case len(lacking) == 0:
		s.columns = positions
	case h.guessed, first.guessedNames:
	case len(lacking) < first.Width && s.automatic:
		return fault.Errorf("it has no single column named %s, as %s has; choose columns with %v, by position if their names differ",
			listSome(lacking, quoteOdd), first.Name, fault.Columns)
	default:
		d.notef("its columns have other names than those of %s, so they are matched by position", first.Name)
	}
	return nil
}

// matchModel selects the columns that a model was fitted on.
func (h *heading) matchModel(s *selection, req request, d *Data) error {
	like := req.like
	if len(like.Names) > 0 && h.names != nil {
		positions, lacking := h.lookUp(like.Names, s)
		extra := without(s.columns, positions...)
		switch {
		case len(lacking) == 0 && (s.automatic || len(extra) == 0):
			if len(extra) > 0 {
				d.notef("left out %s that the model does not use: %s", count(len(extra), "column"), h.list(extra))
			}
			s.columns, s.automatic = positions, false
			return nil
		case s.automatic && !h.guessed:
			return fault.Errorf("the model needs one column each named %s, but the columns are %s; if they have other names here, give them in the model's order with %v",
				listSome(lacking, quoteOdd), h.list(span(0, h.width)), fault.Columns)
		}
	}
	if s.automatic {
		h.pickAsBefore(s, like)
	}
	if len(s.columns) != like.Width {
		return fault.Errorf("the model takes %s, but the file has %d; choose them with %v, or name a column of labels with %v",
			count(like.Width, "column"), len(s.columns), fault.Columns, fault.Label)
	}
	return nil
}

// pickAsBefore takes the positions that the model's own file used, if this file
// is as wide as that one, with its label column or without.
func (h *heading) pickAsBefore(s *selection, like *columns.Layout) {
	picked, label := slices.Clone(like.Picked), s.label
	switch {
	case len(picked) == 0:
		return
	case h.width == like.FileWidth:
		if label < 0 && like.LabelAt != nil && !(h.index && *like.LabelAt == 0) {
			label = *like.LabelAt
		}
	case h.width == like.FileWidth-1 && like.LabelAt != nil && label < 0:
		for i, at := range picked {
			if at > *like.LabelAt {
				picked[i]--
			}
		}
	default:
		return
	}
	if len(without(picked, s.columns...)) == 0 {
		s.columns, s.label, s.automatic = picked, label, false
	}
}

// align keeps the rows that points has kept. The file may have a row for each
// row of the points' file, or only for each that was kept.
func (d *Data) align(points *Data) error {
	kept, all := points.places.rows, points.places.rows+len(points.Dropped)
	own := d.places.rows + len(d.Dropped)
	if own != kept && own != all {
		return fmt.Errorf("%s has %s, but it needs one for each of the %d in %s", d.Name, count(own, "row"), all, points.Name)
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
	x, at := mat.NewDense(kept, d.Width, nil), places{unit: "row"}
	for i, row := range without(span(0, own), d.Dropped...) {
		if _, dropped := slices.BinarySearch(unwanted, row); !dropped {
			x.SetRow(at.rows, d.X.RawRowView(i))
			at.add(row)
		}
	}
	d.X, d.places, d.Dropped, d.Labels = x, at, unwanted, nil
	d.notef("dropped the same %s as in %s", count(len(unwanted), "row"), points.Name)
	return nil
}
