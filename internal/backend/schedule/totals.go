package schedule

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// Totals are the weighted sums over all pairs that some parts need: one for each
// element of each distinct product of an Adjoint and a Term.
type Totals struct {
	Distinct []Part // whose totals follow one another
	Starts   []int  // of each one's totals
	Count    int

	tape   *tape.Tape
	dim    int
	parts  []Part
	places []int // of each part's totals
}

// NewTotals returns the totals of the parts on a tape, for parameters that are as long as params.
func NewTotals(t *tape.Tape, parts []Part, dim int, params [][]float64) *Totals {
	s := &Totals{tape: t, dim: dim, parts: parts}
	for _, part := range parts {
		twin := slices.IndexFunc(s.Distinct, func(p Part) bool { return p.Adjoint == part.Adjoint && p.Term == part.Term })
		if twin >= 0 {
			s.places = append(s.places, s.Starts[twin])
			continue
		}
		s.Distinct, s.Starts, s.places = append(s.Distinct, part), append(s.Starts, s.Count), append(s.places, s.Count)
		if s.Count++; t.Instrs[part.Term].Run {
			s.Count += part.Len.At(dim, params) - 1
		}
	}
	return s
}

// factorRange bounds a factor, so that what it multiplies has not underflowed.
const factorRange = 1e100

// Gradient returns the weighted sum of the derivative by each entry of each
// parameter, given the totals and the elements of the uniform values. It returns
// nil where the parts are not to be trusted: if a total is not finite, or if a factor is extreme.
func (s *Totals) Gradient(totals []float64, params [][]float64, uniform func(id tape.ID, element int) float64) []float64 {
	if slices.ContainsFunc(totals, func(v float64) bool { return !rt.Finite(v) }) {
		return nil
	}
	starts := []int{0}
	for i, values := range params {
		starts = append(starts, starts[i]+len(values))
	}
	element := func(id tape.ID, e int) int {
		if s.tape.Instrs[id].Run {
			return e
		}
		return 0
	}
	sums := make([]float64, starts[len(params)])
	for i, part := range s.parts {
		for e := range part.Len.At(s.dim, params) {
			factor := uniform(part.Factor, element(part.Factor, e))
			in, share := s.tape.Instrs[part.Factor], factor*totals[s.places[i]+element(part.Term, e)]
			if size := math.Abs(factor); in.Op != tape.Const && !(1/factorRange < size && size < factorRange) {
				return nil
			}
			if out := part.Output; out.Param >= 0 {
				at := starts[out.Param] + out.Start.At(s.dim, params) + e
				sums[at] += share
				share = sums[at]
			}
			if !rt.Finite(share) {
				return nil
			}
		}
	}
	return sums
}
