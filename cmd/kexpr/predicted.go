package main

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// rowsOf describes the rows that predict writes, and lists those of them that are NA.
// LIBSVM's format has no such rows. Its own carry their labels, so they need not match lines.
func (c *predictCommand) rowsOf(s *session, d *dataset.Data, p *estimator.Predictor) (spec datafile.Spec, gaps []int) {
	if classes := p.File().Classes; slices.ContainsFunc(classes, scan.IsText) {
		d.Classes = slices.Sorted(slices.Values(classes))
	}
	if !c.toLIBSVM() {
		gaps = d.Dropped
	}
	spec = datafile.Spec{Rows: d.Places.Rows + len(gaps), Cols: p.Outputs()}
	kept := c.rowLabels(s, d, nil)
	for row := 0; kept != nil && row < spec.Rows; row++ {
		if _, dropped := slices.BinarySearch(gaps, row); dropped {
			spec.Labels = append(spec.Labels, "NA")
		} else {
			spec.Labels, kept = append(spec.Labels, kept[0]), kept[1:]
		}
	}
	return spec, gaps
}

// columnNames names what predict writes.
func (c *predictCommand) columnNames(p *estimator.Predictor) func(j int) string {
	m, classes := p.File(), p.File().SortedClasses()
	names := []string{"prediction"}
	switch {
	case c.Std:
		names = []string{"mean", "std"}
	case c.Probability:
		names = classes
	case c.Decision:
		names = nil
		for i, low := range classes {
			for _, high := range classes[i+1:] {
				names = append(names, high+" vs "+low)
			}
		}
	case m.Kind == model.Features:
		return numbered("phi")
	case m.Kind == model.PCA:
		return numbered("pc")
	case m.Kind == model.Regression && p.Outputs() > 1:
		return numbered("prediction")
	}
	return func(j int) string { return names[j] }
}

// predictions writes a line for every row of the data file, dropped or not.
type predictions struct {
	*datafile.Writer
	predictor *estimator.Predictor
	width     int   // of the values that it is given
	labels    bool  // write the class and not the values
	dropped   []int // the dropped rows that are still to come
	line      int
}

func (w *predictions) write(values *mat.Dense) error {
	for rest, width := values.RawMatrix().Data, w.width; ; {
		for ; len(w.dropped) > 0 && w.dropped[0] == w.line; w.dropped, w.line = w.dropped[1:], w.line+1 {
			if err := w.WriteMissing(); err != nil {
				return err
			}
		}
		rows := len(rest) / width
		if len(w.dropped) > 0 {
			rows = min(rows, w.dropped[0]-w.line)
		}
		if rows == 0 {
			return nil
		}
		if err := w.writeRun(rest[:rows*width]); err != nil {
			return err
		}
		rest, w.line = rest[rows*width:], w.line+rows
	}
}

func (w *predictions) writeRun(values []float64) error {
	if !w.labels {
		return datafile.Write(w.Writer, values)
	}
	for decisions := range slices.Chunk(values, w.width) {
		if err := w.WriteText(w.predictor.Label(decisions)); err != nil {
			return err
		}
	}
	return nil
}
