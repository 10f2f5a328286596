package dataset

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/memory"
)

// Rows collects the chosen values of a file that is read a row at a time.
type Rows struct {
	data    *Data
	values  Pile[float64]
	checked int // values up to this many are known to fit in memory

	indices []uint32
	entries []float64
}

// NewRows starts the points of d. If compress is set, as for a file that leaves
// out its zeros, they are kept so where the selection allows.
func NewRows(d *Data, h *Heading, s Selection, req Request, compress bool) *Rows {
	d.Layout, d.GuessedNames = h.Layout(s), h.Guessed
	if compress && s.Coders == nil && req.Weight == "" {
		d.Entries, d.settled = NewSparseRows(), true
	}
	return &Rows{data: d, checked: 1 << 21}
}

// Reserve makes room for so many rows at once, which saves a copy.
func (r *Rows) Reserve(rows int) error {
	if r.data.settled {
		return nil
	}
	if err := memory.CheckMatrix(rows, r.data.Width); err != nil {
		return err
	}
	r.values.Reserve(rows * r.data.Width)
	r.checked = max(r.checked, rows*r.data.Width)
	return nil
}

// Add keeps a row, which stands at the given place in its file.
func (r *Rows) Add(row []float64, place int) error {
	if r.data.Places.Add(place); r.data.settled {
		r.indices, r.entries = r.indices[:0], r.entries[:0]
		for j, value := range row {
			if value != 0 {
				r.indices, r.entries = append(r.indices, uint32(j)), append(r.entries, value)
			}
		}
		r.data.Entries.Add(r.indices, r.entries, place)
		return nil
	}
	if r.values.Len+len(row) > r.checked {
		// The next eighth must fit, and then the whole once more, in one piece.
		more := r.checked / 8
		r.checked += more
		what := fmt.Sprintf("to hold more than its first %d rows of %d values, it", r.data.Places.Rows-1, len(row))
		if err := memory.Check(what, 8*float64(more+r.checked)); err != nil {
			return err
		}
	}
	r.values.Add(row...)
	return nil
}

// Finish reports the dropped rows, and makes the matrix.
func (r *Rows) Finish() error {
	if err := r.data.CountRows(); err != nil || r.data.settled {
		return err
	}
	r.data.X = mat.NewDense(r.data.Places.Rows, r.data.Width, r.values.Slice())
	return nil
}

// An Array is a file that holds nothing but numbers, in a shape that it states. NaN is a missing value.
type Array struct {
	Rows, Cols int
	Sparse     bool
	Next       func(row []float64) error // sets the next row
}

// Read takes the chosen columns of the array.
func (a Array) Read(d *Data, req Request) error {
	if err := memory.Check(fmt.Sprintf("a row of %d values", a.Cols), 48*float64(a.Cols)); err != nil {
		return err
	}
	h := Heading{Width: a.Cols, Numeric: Span(0, a.Cols)}
	s, err := h.Choose(req, d)
	if err != nil {
		return err
	}
	d.Places.Unit = "row"
	rows := NewRows(d, &h, s, req, a.Sparse)
	if err := rows.Reserve(a.Rows); err != nil {
		return err
	}
	all, chosen := make([]float64, a.Cols), make([]float64, len(s.Columns))
	for i := range a.Rows {
		if err := a.Next(all); err != nil {
			return err
		}
		label, gap, err := s.take(chosen, all)
		if s.Label >= 0 && label == "" && req.Like == nil {
			gap = s.Label
		}
		switch {
		case err != nil:
			return fmt.Errorf("row %d, %w", i, err)
		case gap >= 0 && !req.DropMissing:
			return fmt.Errorf("row %d, column %d: %w", i, gap, MissingValue("NaN"))
		case gap >= 0:
			d.Drop()
			continue
		case s.Label >= 0:
			d.Labels = append(d.Labels, label)
		}
		if err := rows.Add(chosen, i); err != nil {
			return err
		}
	}
	return rows.Finish()
}

// take sets chosen from a whole row. The gap is the first column with a missing value, or -1.
func (s *Selection) take(chosen, all []float64) (label string, gap int, err error) {
	gap = -1
	for i, at := range s.Columns {
		switch chosen[i] = all[at]; {
		case math.IsInf(all[at], 0):
			return "", 0, fmt.Errorf("column %d: %v is not a finite number", at, all[at])
		case math.IsNaN(all[at]) && gap < 0:
			gap = at
		case s.Coders != nil && s.Coders[i].HasCategories():
			chosen[i] = s.Coders[i].code(string(scan.AppendNumber(nil, all[at], 64)))
		}
	}
	if s.Label >= 0 && !math.IsNaN(all[s.Label]) {
		label = string(scan.AppendNumber(nil, all[s.Label], 64))
	}
	return label, gap, nil
}

// ByColumns returns the Next of an array whose values lie column by column.
func ByColumns(values []float64, rows int) func(row []float64) error {
	return func(row []float64) error {
		for j := range row {
			row[j] = values[j*rows]
		}
		values = values[1:]
		return nil
	}
}
