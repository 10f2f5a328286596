package smo

import (
	"context"
	"math"
)

// A subproblem is the active points, with all other weights held still.
type subproblem struct {
	points   []point
	cache    *cache
	diagonal []float64
	residual []float64 // replaces that of points, to keep the scans contiguous

	// A bar is infinite for a point that cannot move that way, and otherwise 0.
	// Adding it spares the scans a branch that cannot be predicted.
	riseBar, fallBar []float64
}

func newSubproblem(s *solver, active []int) *subproblem {
	column := func() []float64 { return make([]float64, len(active)) }
	sub := &subproblem{make([]point, len(active)), &s.cache, column(), column(), column(), column()}
	for a, i := range active {
		sub.points[a], sub.diagonal[a], sub.residual[a] = s.points[i], s.Diagonal[i], s.points[i].residual
		sub.setWeight(a, s.points[i].weight)
	}
	return sub
}

func (s *subproblem) setWeight(i int, weight float64) {
	p := &s.points[i]
	p.weight, s.riseBar[i], s.fallBar[i] = weight, math.Inf(1), math.Inf(1)
	if p.canRise() {
		s.riseBar[i] = 0
	}
	if p.canFall() {
		s.fallBar[i] = 0
	}
}

// optimise moves weight between two points at a time, until no pair violates
// optimality by gap or it has taken limit steps. It returns the steps taken.
func (s *subproblem) optimise(ctx context.Context, gap float64, limit int) (int, error) {
	i := s.update(0, s.residual, s.residual)
	for step := range limit {
		if step%256 == 0 && ctx.Err() != nil {
			return step, ctx.Err()
		}
		rowI, err := s.cache.row(ctx, i)
		if err != nil {
			return step, err
		}
		j, violation := s.partner(i, rowI)
		if violation < gap {
			return step, nil
		}
		rowJ, err := s.cache.row(ctx, j)
		if err != nil {
			return step, err
		}
		i = s.update(s.move(i, j, rowI[j]), rowI, rowJ)
	}
	return limit, nil
}

// flat stands in for a curvature that is not positive, which duplicate points
// and invalid kernels give. The step then runs to a bound.
const flat = 1e-12

func curvature(kii, kjj, kij float64) float64 {
	if c := kii + kjj - 2*kij; c > 0 {
		return c
	}
	return flat
}

// partner returns the point whose fall, as i rises, lowers the objective most,
// and the largest violation that i has with any point. This is the second-order
// selection of Fan, Chen and Lin (2005). As in LIBSVM, the last of equals wins.
func (s *subproblem) partner(i int, row []float64) (j int, violation float64) {
	residual, bar, diagonal := s.residual[:len(row)], s.fallBar[:len(row)], s.diagonal[:len(row)]
	top, kii, best := residual[i]-s.riseBar[i], diagonal[i], 0.0
	for t, k := range row {
		slope := top - (residual[t] + bar[t])
		if slope > violation {
			violation = slope
		}
		// The gain is slope²/curvature; only a new best pays for the division.
		if square, c := slope*math.Abs(slope), curvature(kii, diagonal[t], k); square >= best*c {
			j, best = t, square/c
		}
	}
	return j, violation
}

// move takes the best step that raises weight i and lowers weight j alike, and
// returns its length. A weight that reaches its bound is set to it exactly.
func (s *subproblem) move(i, j int, kij float64) float64 {
	up, down := s.points[i], s.points[j]
	roomUp, roomDown := up.most-up.weight, down.weight-down.least
	step := min((s.residual[i]-s.residual[j])/curvature(s.diagonal[i], s.diagonal[j], kij), roomUp, roomDown)
	up.weight, down.weight = min(up.weight+step, up.most), max(down.weight-step, down.least)
	if step == roomUp {
		up.weight = up.most
	}
	if step == roomDown {
		down.weight = down.least
	}
	s.setWeight(i, up.weight)
	s.setWeight(j, down.weight)
	return step
}

// update applies a step to the residuals, and returns the point with the
// largest residual among those that can rise.
func (s *subproblem) update(step float64, rowI, rowJ []float64) (next int) {
	residual := s.residual
	rowI, rowJ, bar := rowI[:len(residual)], rowJ[:len(residual)], s.riseBar[:len(residual)]
	top := -math.MaxFloat64
	for t, r := range residual {
		r -= step * (rowI[t] - rowJ[t])
		residual[t] = r
		if r -= bar[t]; r >= top {
			next, top = t, r
		}
	}
	return next
}
