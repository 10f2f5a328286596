package main

import (
	"slices"

	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/learn"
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
	m, classes := p.File(), (*learn.Model)(p).Classes()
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
