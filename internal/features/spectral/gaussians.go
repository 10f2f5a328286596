package spectral

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A mixture is the profile Σ weight*exp(-rate*r²), whose weights sum to 1. By
// Schoenberg's theorem, each profile that is valid in every dimension is a limit of these.
type mixture struct{ rates, weights []float64 }

func (m *mixture) transform(r float64) (sum float64) {
	for i, rate := range m.rates {
		sum += m.weights[i] * math.Exp(-rate*r*r)
	}
	return sum
}

// draw returns one of the rates.
func (m *mixture) draw(rng *rand.Rand) float64 {
	u := rng.Float64()
	for i, weight := range m.weights {
		if u -= weight; u < 0 {
			return m.rates[i]
		}
	}
	return m.rates[len(m.rates)-1]
}

// fitGaussians returns the nearest mixture, which may be far from the curve.
func fitGaussians(c curve) *mixture {
	// Half of each grid covers the whole curve, and half the stretch where most of it falls.
	grid := func(count int, margin float64) []float64 {
		return append(floats.LogSpan(make([]float64, count), c.near/margin, c.far*margin), floats.LogSpan(make([]float64, count), c.half/8, c.half*8)...)
	}
	rates, radii := []float64{0}, append(grid(256, 10), 0)
	for _, width := range grid(100, 2) {
		rates = append(rates, 1/(width*width))
	}
	basis, values := mat.NewDense(len(rates), len(radii), nil), make([]float64, len(radii))
	basis.Apply(func(i, j int, _ float64) float64 { return math.Exp(-rates[i] * radii[j] * radii[j]) }, basis)
	for j, r := range radii {
		values[j] = c.at(r)
	}
	chosen, weights := nonnegativeFit(basis, values, tolerance/100)
	m := &mixture{weights: weights}
	floats.Scale(1/floats.Sum(weights), weights)
	for _, i := range chosen {
		m.rates = append(m.rates, rates[i])
	}
	return m
}

// nonnegativeFit returns the rows of the basis, and positive weights for them, whose sum is nearest
// to the values, by the method of Lawson and Hanson. It stops once no value is further off than enough.
func nonnegativeFit(basis *mat.Dense, values []float64, enough float64) (chosen []int, weights []float64) {
	const mostRounds = 200
	count, _ := basis.Dims()
	residual := slices.Clone(values)
	for range mostRounds {
		best, steepest := -1, 1e-11
		for i := range count {
			if slope := floats.Dot(basis.RawRowView(i), residual); slope > steepest && !slices.Contains(chosen, i) {
				best, steepest = i, slope
			}
		}
		if best < 0 || floats.Norm(residual, math.Inf(1)) <= enough {
			break
		}
		next, nextWeights, ok := settle(basis, values, append(slices.Clone(chosen), best), append(slices.Clone(weights), 0))
		if !ok || !slices.Contains(next, best) { // rounding has the upper hand
			break
		}
		chosen, weights = next, nextWeights
		copy(residual, values)
		for k, i := range chosen {
			floats.AddScaled(residual, -weights[k], basis.RawRowView(i))
		}
	}
	return chosen, weights
}

// settle moves the weights toward the least-squares fit, and drops each row whose weight reaches 0 on the way.
func settle(basis *mat.Dense, values []float64, chosen []int, weights []float64) ([]int, []float64, bool) {
	for len(chosen) > 0 {
		columns := mat.NewDense(len(values), len(chosen), nil)
		for k, i := range chosen {
			columns.SetCol(k, basis.RawRowView(i))
		}
		var free mat.VecDense
		if free.SolveVec(columns, mat.NewVecDense(len(values), values)) != nil {
			break
		}
		step, blocking := 1.0, -1
		for k, weight := range weights {
			if target := free.AtVec(k); target <= 0 && weight <= step*(weight-target) {
				step, blocking = weight/(weight-target), k
			}
		}
		for k := range weights {
			weights[k] += step * (free.AtVec(k) - weights[k])
		}
		if blocking < 0 {
			return chosen, weights, true
		}
		chosen, weights = slices.Delete(chosen, blocking, blocking+1), slices.Delete(weights, blocking, blocking+1)
	}
	return nil, nil, false
}
