package dataset

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
)

// chooseWeight makes the column of weights the last to be read, for TakeWeights.
func (h *Heading) chooseWeight(s *Selection, column string) error {
	at, err := h.position(column)
	if err == nil && at == s.Label {
		err = errors.New("that column holds the labels")
	}
	if err != nil {
		return fault.Errorf("%v: %w", fault.Weight, err)
	}
	if s.Columns = without(s.Columns, at); len(s.Columns) > 0 {
		s.Columns = append(s.Columns, at)
	}
	return nil
}

// TakeWeights moves the last column of X to Weights.
func (d *Data) TakeWeights() error {
	if d.Sparse {
		return fmt.Errorf("%s: %w", d.Name, fault.Errorf("%v needs a table or a .npy file, since LIBSVM's rows have no column for it", fault.Weight))
	}
	if d.Picked == nil {
		d.Picked, d.FileWidth = Span(0, d.Width), d.Width
	}
	d.Width--
	d.Weights, d.Picked = mat.Col(nil, d.Width, d.X), d.Picked[:d.Width]
	if d.Names != nil {
		d.Names = d.Names[:d.Width]
	}
	d.X = mat.DenseCopyOf(d.X.Slice(0, len(d.Weights), 0, d.Width))
	return nil
}
