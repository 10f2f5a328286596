package schedule

import (
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/tape"
)

// mostExponent bounds what a point's norm may add to an exponent, for numbers of size bytes. The rounding
// of a distance's cheaper form then moves the exponential by some ulp, as in any Gaussian's tail.
func mostExponent(size int) float64 {
	if size == 8 {
		return 8
	}
	return 2
}

// Leeway returns the value for rt.Kernel.Leeway. Uniform gives the scalars of that stage, or NaN for unknown ones.
func (s *Schedule) Leeway(size int, uniform func(tape.ID) float64) float64 {
	if !slices.Contains(s.Guarded, true) {
		return 0
	}
	total := 0.0
	for id, slope := range s.slopes(uniform) {
		if s.Guarded[id] {
			total += slope
		}
	}
	if leeway := mostExponent(size) / total; leeway > 0 {
		return min(leeway, math.MaxFloat32)
	}
	return 0
}

// slopes bounds how far the exponents move with each value. It is not finite for one that has any other use.
func (s *Schedule) slopes(uniform func(tape.ID) float64) []float64 {
	slopes := make([]float64, len(s.Instrs))
	for _, out := range s.Outputs {
		slopes[out.Value] = math.Inf(1)
	}
	for id, in := range slices.Backward(s.Instrs) {
		for i, arg := range in.Operands() {
			other := in.Other(i)
			scales := in.Stage == tape.Pair && !in.Run && s.Instrs[other].Stage == tape.Uniform
			switch op := in.Op; {
			case op == tape.Exp:
				slopes[arg]++
			case op == tape.Add, op == tape.Sub, op == tape.Neg:
				slopes[arg] += slopes[id]
			case op == tape.Mul && scales:
				slopes[arg] += slopes[id] * math.Abs(uniform(other))
			case op == tape.Div && scales && i == 0:
				slopes[arg] += slopes[id] / math.Abs(uniform(other))
			default:
				slopes[arg] = math.Inf(1)
			}
		}
	}
	return slopes
}
