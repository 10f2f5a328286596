package units

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	fineness  = 8 // frequencies between one number of cycles and the next
	harmonics = 8 // the most that speak for a period
	bends     = 8 // the degree of a polynomial that passes for a trend
)

// Periods returns two guesses at the period of y along x, or zeros if x is constant: that whose harmonics
// stand out most, and that of the strongest cycle. They are equal if a climb would take them for the same.
// A likelihood has a peak for every near miss of a period, so no climb finds one from afar.
func Periods(x, y []float64) [2]float64 {
	from, span := floats.Min(x), floats.Max(x)-floats.Min(x)
	if !(span > 0 && span < math.MaxFloat64) {
		return [2]float64{}
	}
	places := make([]float64, len(x))
	for i := range x {
		places[i] = (x[i] - from) / span
	}
	most := mostCycles(places)
	strong := strongest(spectrum(places, detrended(places, y, 1), min(most, float64(len(x)/2))))
	plain := clearest(spectrum(places, detrended(places, y, min(bends, 1+len(x)/12)), most))
	if math.Abs(float64(strong-plain)) < fineness/2 {
		plain = strong
	}
	return [2]float64{span * fineness / float64(plain), span * fineness / float64(strong)}
}

// mostCycles is Nyquist's limit where the places are close. On a grid, faster cycles only mimic slower ones.
func mostCycles(places []float64) float64 {
	sorted := slices.Compact(slices.Sorted(slices.Values(places)))
	gaps := floats.SubTo(make([]float64, len(sorted)-1), sorted[1:], sorted[:len(sorted)-1])
	slices.Sort(gaps)
	return min(0.5/gaps[len(gaps)/10], 2*float64(len(places)))
}

// detrended returns y without its best polynomial, whose terms Gram–Schmidt makes orthonormal.
func detrended(places, y []float64, degree int) []float64 {
	rest, term := slices.Clone(y), slices.Repeat([]float64{1}, len(y))
	var basis [][]float64
	for range degree + 1 {
		for _, q := range basis {
			floats.AddScaled(term, -floats.Dot(q, term), q)
		}
		norm := floats.Norm(term, 2)
		if norm < 1e-6 { // there are too few distinct places
			break
		}
		floats.Scale(1/norm, term)
		floats.AddScaled(rest, -floats.Dot(term, rest), term)
		basis, term = append(basis, term), floats.MulTo(make([]float64, len(y)), term, places)
	}
	return rest
}

// spectrum returns the power of y at 0, 1/fineness, 2/fineness, ... cycles.
func spectrum(places, y []float64, cycles float64) []float64 {
	terms, turns := make([]complex128, len(y)), make([]complex128, len(y))
	for i, place := range places {
		terms[i], turns[i] = complex(y[i], 0), cmplx.Rect(1, 2*math.Pi*place/fineness)
	}
	power := make([]float64, 1+int(math.Round(fineness*cycles)))
	for step := 1; step < len(power); step++ {
		var sum complex128
		for i := range terms {
			terms[i] *= turns[i]
			sum += terms[i]
		}
		power[step] = real(sum)*real(sum) + imag(sum)*imag(sum)
	}
	return power
}

// strongest weighs the power by the frequency, lest what is left of a trend pass for a slow cycle.
func strongest(power []float64) int {
	best, top := fineness, 0.0
	for step, p := range power {
		if p*float64(step) > top {
			best, top = step, p*float64(step)
		}
	}
	return best
}

// clearest returns the frequency whose first multiples are least likely to be noise. A cycle that is
// no sine, such as a peak each December, may have more power in a harmonic than at its own frequency.
func clearest(power []float64) int {
	// Noise's power is exponential, with a mean that the median of the neighbours gives.
	const neighbours, toll = 12 * fineness, 2
	evidence, mean := make([]float64, len(power)), 0.0
	for step, p := range power {
		if step%fineness == 0 {
			near := slices.Sorted(slices.Values(power[max(step-neighbours, 0):min(step+neighbours, len(power))]))
			mean = near[len(near)/2] / math.Ln2
		}
		// The logarithm keeps the skirts of one great peak from outvoting a row of clear ones.
		evidence[step] = 4*math.Log1p(p/mean/4) - toll
	}
	best, top := fineness, 0.0
	for step := 3 * fineness; step < len(power); step++ {
		sum := 0.0
		for h := 1; h <= harmonics && h*step < len(power)+h; h++ {
			if sum += evidence[min(h*step, len(power)-1)]; sum > top {
				best, top = step, sum
			}
		}
	}
	return best
}
