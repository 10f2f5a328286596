package featuremap

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/monomial"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

// A seriesMap computes the features of a Series.
type seriesMap struct {
	*Series
	point *pointFunction // each part's formulas, then k(x,x) if the map renormalises
	plans []Plan
	unit  bool // k(x,x) is 1, or else the features are 0
	work  int
	count int
}

// A Plan is how the features of one part are computed.
type Plan struct {
	recurrence.Recurrence
	Weights   []wide // without SeriesPart.Times
	Len, Work int
}

// Plan lists the part's features and arranges their recurrence.
func (p SeriesPart) Plan() Plan {
	features := p.Groups.List(p.Monomials())
	plan := Plan{Len: len(features)}
	plan.Recurrence, plan.Work = monomial.Plan(features, len(p.Coordinates))
	for _, block := range p.Blocks {
		plan.Weights = append(plan.Weights, recurrence.Widen(block.Weight).Shifted(block.Shift))
	}
	return plan
}

func (s *Series) compile(p *ast.Program, dim int) (transformer, error) {
	return newSeriesMap(s, p, dim, nil)
}

func newSeriesMap(s *Series, p *ast.Program, dim int, centre []float64) (m *seriesMap, err error) {
	m = &seriesMap{Series: s}
	var formulas []*ast.Node
	for _, part := range s.Parts {
		plan := part.Plan()
		m.plans, m.work, m.count = append(m.plans, plan), max(m.work, plan.Work), m.count+plan.Len
		formulas = append(formulas, part.Formulas()...)
	}
	// The inside of a normalize may overflow, and the length is known without it.
	if m.unit = p.Body().Op() == ast.OpNormalize; s.Renormalize && !m.unit {
		formulas = append(formulas, p.Body())
	}
	m.point, err = newPointFunction(p, formulas, dim, centre)
	return m, err
}

func (m *seriesMap) features() int { return m.count }

func (m *seriesMap) transform(ctx context.Context, dst, x matrix, threads int) error {
	return recurrence.InChunks(ctx, x.Rows, recurrence.ChunkRows(m.count), threads, func(lo, hi int) error {
		w := m.worker()
		for i := lo; i < hi; i++ {
			if reason := w.row(dst.Row(i), x.Row(i)); reason != "" {
				return &fault.PointError{Row: i, Reason: reason}
			}
		}
		return nil
	})
}

// A worker has the memory that one goroutine needs to apply a map.
type worker struct {
	*seriesMap
	point *pointFunction
	work  []float64
}

func (m *seriesMap) worker() *worker { return &worker{m, m.point.clone(), make([]float64, m.work)} }

// row writes the features of x to dst, and returns what is wrong with the point, if anything is.
func (w *worker) row(dst, x []float64) (reason string) {
	values := w.point.at(x)
	peak, converges := w.fill(dst, values, 0)
	if !converges {
		return recurrence.Diverges
	}
	// Far beyond this, the factor's logarithm has no digits after the point.
	const hopeless = 0x1p40
	if w.Renormalize && (math.Abs(peak) < hopeless || math.IsInf(peak, -1)) {
		if math.Abs(peak) > 500 && !math.IsInf(peak, -1) {
			w.fill(dst, values, -math.Round(peak))
		}
		if w.unit {
			renormalize(dst, 1)
			return ""
		}
		return renormalize(dst, values[len(values)-1])
	}
	return recurrence.Fault(peak, 1024, w.Exact)
}

// fill writes the features times 2**shift, and returns the peak as Recurrence.Fill does.
func (w *worker) fill(dst, values []float64, shift float64) (peak float64, converges bool) {
	peak = math.Inf(-1)
	for i := range w.plans {
		at, rest := w.Parts[i].read(values)
		if at.diverges {
			return 0, false
		}
		plan := &w.plans[i]
		peak = max(peak, plan.Fill(dst, w.work, at.coordinates, at.factor.Shifted(shift), plan.Weights))
		dst, values = dst[plan.Len:], rest
	}
	return peak, true
}

// renormalize scales the features to the length sqrt(diagonal).
func renormalize(features []float64, diagonal float64) (reason string) {
	length := floats.Norm(features, 2)
	switch {
	case !(diagonal >= 0 && diagonal <= math.MaxFloat64):
		return "k(x,x) is not a finite number of at least 0, so the features cannot be renormalised; scale the data"
	case length == 0 && diagonal > 0:
		return "every feature is 0 and k(x,x) is not, so they cannot be renormalised; raise the degree"
	case length > 0:
		wanted := math.Sqrt(diagonal)
		for i, v := range features {
			features[i] = v / length * wanted
		}
	}
	return ""
}
