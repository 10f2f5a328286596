package lower

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/lower/refine"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/tape"
)

// refine improves the outputs of t, of which so many are values. It leans on the sizes of the bound
// parameters where that makes the tape much cheaper, or spares a careful one false alarms.
func (l *lowerer) refine(t *tape.Tape, values int) {
	results := make([]tape.ID, len(t.Outputs))
	for i, out := range t.Outputs {
		results[i] = out.Value
	}
	facts := refine.Facts{Format: refine.FormatOf(l.Float32), InRange: l.inRange, Careful: l.Careful}
	best, lenient := refine.Apply(l.Builder, facts, results, values)
	if t.Lenient = lenient; !l.Bake && len(l.params) > 0 && !slices.Equal(best, results) {
		var within []tape.Range
		for _, p := range l.params {
			param, _ := l.program.Param(p.Name)
			r := around(param.Value)
			within, facts.Params = append(within, r), append(facts.Params, interval.Interval(r))
		}
		if other, lenient := refine.Apply(l.Builder, facts, results, values); l.Careful || 4*refine.Cost(l.Builder, other) < 3*refine.Cost(l.Builder, best) {
			best, t.Lenient, t.Within = other, lenient, within
		}
	}
	for i, id := range best {
		t.Outputs[i].Value = id
	}
}

// around leaves the values of a parameter room to move, so that an optimiser seldom needs a new tape.
func around(values []float64) tape.Range {
	if len(values) == 0 || slices.Min(values) <= 0 {
		return tape.Range{Lo: math.Inf(-1), Hi: math.Inf(1)}
	}
	return tape.Range{Lo: slices.Min(values) / 2, Hi: slices.Max(values) * 2}
}
