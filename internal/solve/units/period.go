package units

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Period returns that of the strongest cycle in y along x, once a straight line is
// taken out, or 0 if x is constant. A likelihood has a peak for every near miss of
// a period, so no climb finds one from afar.
func Period(x, y []float64) float64 {
	const fineness = 8 // frequencies between one number of cycles and the next
	from, span := floats.Min(x), floats.Max(x)-floats.Min(x)
	if !(span > 0 && span < math.MaxFloat64) {
		return 0
	}
	places := make([]float64, len(x))
	for i := range x {
		places[i] = (x[i] - from) / span
	}
	level, slope := stat.LinearRegression(places, y, nil, false)
	terms, turns := make([]complex128, len(x)), make([]complex128, len(x))
	for i, place := range places {
		terms[i], turns[i] = complex(y[i]-level-slope*place, 0), cmplx.Rect(1, 2*math.Pi*place/fineness)
	}
	best, strongest := 1.0, 0.0
	for step := 1; step <= fineness*len(x)/2; step++ {
		var sum complex128
		for i := range terms {
			terms[i] *= turns[i]
			sum += terms[i]
		}
		// The weight keeps what is left of a trend from passing for a slow cycle.
		cycles := float64(step) / fineness
		if strength := cmplx.Abs(sum) * math.Sqrt(cycles); strength > strongest {
			best, strongest = cycles, strength
		}
	}
	return span / best
}
