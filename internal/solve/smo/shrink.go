package smo

import (
	"cmp"
	"slices"
)

// activeSize is how many points at a bound a round takes on. It balances the
// steps, whose cost grows with it, against the work between rounds.
const activeSize = 512

func (s *solver) all() []int {
	active := make([]int, len(s.points))
	for i := range active {
		active[i] = i
	}
	return active
}

// shrink picks the points of the next round, in order. Of those at a bound it
// takes the worst violators, in equal numbers for rising and for falling. It keeps
// all on the margin, since they take many times as long to settle in parts.
func (s *solver) shrink(top, bottom float64) []int {
	var active, rising, falling []int
	for i := range s.points {
		switch p := &s.points[i]; {
		case p.free():
			active = append(active, i)
		case p.canRise() && p.residual >= bottom:
			rising = append(rising, i)
		case p.canFall() && p.residual <= top:
			falling = append(falling, i)
		}
	}
	active = append(active, s.worst(rising, 1)...)
	active = append(active, s.worst(falling, -1)...)
	slices.Sort(active)
	return active
}

// worst returns the candidates whose residuals are largest once multiplied by sign.
func (s *solver) worst(candidates []int, sign float64) []int {
	order := func(i, j int) int {
		return cmp.Compare(sign*s.points[j].residual, sign*s.points[i].residual)
	}
	// Sorting small batches, and passing over what cannot make the cut, is
	// several times quicker than sorting all.
	keep := activeSize / 2
	var best []int
	cutoff := -1
	trim := func() {
		if len(best) > keep {
			slices.SortFunc(best, order)
			best = best[:keep]
			cutoff = best[keep-1]
		}
	}
	for _, i := range candidates {
		if cutoff < 0 || order(i, cutoff) < 0 {
			if best = append(best, i); len(best) == 2*keep {
				trim()
			}
		}
	}
	trim()
	return best
}
