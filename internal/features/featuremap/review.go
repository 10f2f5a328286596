package featuremap

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
)

// Review says what a user should know of a map that New has made for the rows of x.
func (m *Map) Review(ctx context.Context, x mat.Matrix) (notes []string, warnings []error, err error) {
	if err := m.usable(); err != nil {
		return nil, nil, err
	}
	switch r := m.request; {
	case r.Kind == ByTolerance:
		return m.reviewTolerance(ctx, x)
	case r.Kind == ByDegree && m.saved.Series != nil && !m.Exact():
		warnings, err = m.reviewDegree(ctx, x)
	case r.Kind == BySketch:
		warnings, err = m.reviewSketch(ctx, dense.View(x))
	case r.Kind == ByNystrom && m.Len() < r.Size:
		notes = []string{fmt.Sprintf("the data has only %d rows to serve as landmarks, so there are %s", m.Len(), fault.Count(m.Len(), "feature"))}
	}
	return notes, warnings, err
}

func (m *Map) reviewTolerance(ctx context.Context, x mat.Matrix) (notes []string, warnings []error, err error) {
	bounds, err := m.bounds(ctx, nil, x)
	if err != nil {
		return nil, nil, err
	}
	if rounding := bounds.size(m.Degree()) * 0x1p-52; rounding > m.request.Tolerance {
		warnings = append(warnings, fault.Errorf("rounding adds errors of about %.1g, which no degree brings within %v", rounding, toleranceOption))
	}
	bound := 0.0
	if !m.Exact() {
		bound = bounds.loss(m.Degree(), m.saved.Series.Renormalize)
	}
	note := fmt.Sprintf("degree %d gives %s, with kernel values within %s", m.Degree(), fault.Count(m.Len(), "feature"), BoundText(bound))
	return []string{note}, warnings, ctx.Err()
}

func (m *Map) reviewDegree(ctx context.Context, x mat.Matrix) (warnings []error, err error) {
	const farTooLow = 0.1
	bounds, err := m.bounds(ctx, nil, x)
	if err != nil {
		return nil, err
	}
	if !(bounds.share(m.Degree()) > farTooLow) {
		return nil, ctx.Err()
	}
	// A point that has no features at all is a fault, not a matter of degree.
	points := dense.View(x)
	band := newMatrix(min(points.Rows, max(2, 1<<22/m.Len())), m.Len())
	for lo := 0; lo < points.Rows; lo += band.Rows {
		hi := min(points.Rows, lo+band.Rows)
		if err := m.transformer.transform(ctx, band.Slice(0, hi-lo), points.Slice(lo, hi), m.request.Threads); err != nil {
			return nil, fromRow(lo, err)
		}
	}
	return []error{fault.Errorf("degree %d is far too low for this data: kernel values may be off by up to %s; raise %v, let %v pick it, or centre and scale the data",
		m.Degree(), BoundText(bounds.loss(m.Degree(), m.saved.Series.Renormalize)), fault.Degree, toleranceOption)}, ctx.Err()
}

// reviewSketch warns of a sketch that is mostly noise, as one of high degrees can be at any count.
func (m *Map) reviewSketch(ctx context.Context, x matrix) (warnings []error, err error) {
	const mostRows, farOff = 16, 0.25
	t := newTrial(m.program, m.Dim())
	t.points = x.Slice(0, min(x.Rows, mostRows))
	features := newMatrix(t.points.Rows, m.Len())
	if err := m.transformer.transform(ctx, features, t.points, m.request.Threads); err != nil {
		return nil, err
	}
	var worst, largest float64
	for i := 0; i < features.Rows && i*i/2*t.cost < 4*trialBudget; i++ {
		for j := range i + 1 {
			if k := sample.Value(t.kernel, t.pair(i, j)); k.Defined() {
				worst, largest = max(worst, math.Abs(k.Mid-floats.Dot(features.Row(i), features.Row(j)))), max(largest, math.Abs(k.Mid))
			}
		}
	}
	if worst > farOff*largest {
		warnings = append(warnings, fault.Errorf("on the first rows, the sketch is off by %.2g in kernel values of up to %.2g; "+
			"raise %v, or scale the data down so that low degrees carry the kernel", worst, largest, countOption))
	}
	return warnings, ctx.Err()
}

var toleranceOption, countOption = fault.Option{Name: "Tolerance"}, fault.Option{Name: "Count"}

// BoundText writes a bound in two digits, rounded up so that it still holds.
func BoundText(bound float64) string {
	if unit := math.Pow(10, math.Floor(math.Log10(bound))-1); unit > 1e-300 && unit < math.MaxFloat64 {
		bound = math.Ceil(bound/unit) * unit
	}
	return fmt.Sprintf("%.2g", bound)
}
