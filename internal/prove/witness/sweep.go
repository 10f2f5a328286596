package witness

import (
	"math"
	"slices"
)

// sweep tries regular designs at closely spaced multiples of the kernel's own
// length scale. Some faults show only within a few percent of one spacing.
func (f *Search) sweep() {
	const widest = 32
	share := f.budget.Share(sweepBudget)
	for _, plan := range []struct {
		design       design
		shape, count int
	}{{line, 0, 40}, {ring, 1, 16}, {lattice, 1, 81}, {star, widest, 65}, {simplex, widest, 33}, {evenLattice, 2, 64}, {evenLattice, 3, 41}} {
		if f.tape == nil || f.record < -plain {
			return
		}
		shape := f.shapes[min(plan.shape, len(f.shapes)-1)]
		params := f.drawParams(shape, 0)
		unit := f.lengthScale(shape, params)
		all := plan.design(f.random, min(shape.dim, widest), min(plan.count, f.affordable(shape)))
		for step := -14; step <= 10 && !share.Exhausted() && f.record >= -plain; step++ {
			f.consider(candidate{f.placed(all, shape.dim, 0, unit*math.Exp2(float64(step)/7), 0), params})
		}
	}
}

// lengthScale returns about how far from the origin the kernel has lost half its value there, or 1.
func (f *Search) lengthScale(s shape, params map[string][]float64) float64 {
	for length := 0x1p-20; length < 0x1p20; length *= math.Sqrt2 {
		pair := [][]float64{make([]float64, s.dim), slices.Repeat([]float64{length / math.Sqrt(float64(s.dim))}, s.dim)}
		if gram, ok := f.gram(candidate{pair, params}); ok && gram.cells[1] < gram.cells[0]/2 {
			return length
		}
	}
	return 1
}
