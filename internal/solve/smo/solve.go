// Package smo solves the dual problems of support vector machines:
//
//	minimise ½·Σ cᵢ·cⱼ·Kᵢⱼ − Σ targetᵢ·cᵢ  where  leastᵢ ≤ cᵢ ≤ mostᵢ  and Σ cᵢ keeps its start
//
// It works in rounds. A round shrinks the problem to the points that most
// violate the optimality conditions, runs sequential minimal optimisation on
// those, and then brings every point up to date with one product. So nearly all
// kernel values are computed in large blocks, which is many times cheaper than
// a row at a time.
package smo

import (
	"context"
	"fmt"
	"math"
)

// A Gram gives parts of the Gram matrix of the training points.
type Gram interface {
	// Among returns a source for the rows of the matrix of some of the points.
	Among(points []int) (Rows, error)

	// Product sets dst to the sum of the given columns, each times its weight.
	Product(ctx context.Context, dst []float64, columns []int, weights []float64) error
}

// Rows fills dst with rows lo to hi of a square matrix, half open.
type Rows func(ctx context.Context, dst []float64, lo, hi int) error

// A Problem has a variable for each row of a Gram matrix.
type Problem struct {
	Gram      Gram
	Diagonal  []float64
	Variables []Variable
	Settings
}

// A Variable is the weight of a point. For a classifier with cost C, the target
// is the label, ±1, and the weight lies between 0 and C times that.
type Variable struct{ Target, Least, Most, Start float64 }

// Settings are the solver's options.
type Settings struct {
	Gap        float64       // stop when no pair violates optimality by this much; positive
	CacheBytes int           // for rows of the Gram matrix
	MaxSteps   int           // 0 for LIBSVM's limit
	Progress   func(float64) // nil, or told after each round what share of the gap's digits is gained
}

// A Solution is the decision function Σ Weights[i]·k(xᵢ, x) + Intercept.
type Solution struct {
	Weights   []float64 // 0 for a point that is no support vector
	Intercept float64
	Margin    float64 // 1/|w|: from the boundary to either margin, in feature space
	Steps     int
}

// A StalledError says that the solver gave up.
type StalledError struct {
	Steps     int
	Gap, Want float64
}

func (e *StalledError) Error() string {
	return fmt.Sprintf("the solver did not converge: after %d steps the optimality gap is %.3g, not below %g", e.Steps, e.Gap, e.Want)
}

// A point is the state of one training point. Its residual is its target
// less the decision function without the intercept. At the optimum no point
// whose weight can rise has a larger residual than one whose weight can fall.
type point struct {
	weight, residual float64
	least, most      float64 // the bounds of weight
}

func (p *point) canRise() bool { return p.weight < p.most }
func (p *point) canFall() bool { return p.weight > p.least }
func (p *point) free() bool    { return p.canRise() && p.canFall() }

type solver struct {
	Problem
	points []point
	cache  cache
	steps  int
}

// Solve finds the weights.
func Solve(ctx context.Context, p Problem) (*Solution, error) {
	s := &solver{Problem: p, points: make([]point, len(p.Variables))}
	starts := make([]float64, len(s.points))
	for i, v := range p.Variables {
		s.points[i], starts[i] = point{residual: v.Target, least: v.Least, most: v.Most}, v.Start
	}
	if _, err := s.setWeights(ctx, s.all(), func(i int) float64 { return starts[i] }); err != nil {
		return nil, err
	}
	if s.MaxSteps == 0 {
		s.MaxSteps = max(10_000_000, 100*len(s.points))
	}
	for widest := 0.0; ; {
		top, bottom := s.extremes()
		gap := top - bottom
		if gap < s.Gap {
			return s.solution(top, bottom), nil
		}
		if widest = max(widest, gap); s.Progress != nil && widest > s.Gap {
			s.Progress(math.Log(widest/gap) / math.Log(widest/s.Gap))
		}
		active, goal := s.shrink(top, bottom), max(s.Gap, gap*roundGain)
		if s.steps == 0 && len(s.points) <= smallProblem {
			active, goal = s.all(), s.Gap
		}
		moved, err := s.round(ctx, active, goal)
		if err != nil {
			return nil, err
		}
		if !moved || s.steps >= s.MaxSteps || math.IsNaN(gap) {
			return nil, &StalledError{s.steps, gap, s.Gap}
		}
	}
}

// A problem of up to smallProblem points starts with a round of them all. Its
// steps are then LIBSVM's, and so it finds the same one of the several optima
// that an invalid kernel such as sigmoid has.
const smallProblem = 2048

// roundGain is the share of the gap that a round leaves. Going further is
// wasted, since the points outside the round will shift the optimum.
const roundGain = 0.1

// extremes returns the largest residual of a point that can rise, and the
// smallest of one that can fall.
func (s *solver) extremes() (top, bottom float64) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for i := range s.points {
		p := &s.points[i]
		if p.canRise() {
			top = max(top, p.residual)
		}
		if p.canFall() {
			bottom = min(bottom, p.residual)
		}
	}
	return top, bottom
}

// round optimises the active points until their gap is below the given one,
// then updates all residuals. It reports whether any weight changed.
func (s *solver) round(ctx context.Context, active []int, gap float64) (moved bool, err error) {
	rows, err := s.Gram.Among(active)
	if err != nil {
		return false, err
	}
	s.cache.reset(rows, len(active), s.CacheBytes)
	sub := newSubproblem(s, active)
	steps, err := sub.optimise(ctx, gap, min(s.MaxSteps-s.steps, max(20*len(active), 2000)))
	if err != nil {
		return false, err
	}
	s.steps += steps
	return s.setWeights(ctx, active, func(a int) float64 { return sub.points[a].weight })
}

// setWeights gives point active[a] the weight weightOf(a), and updates all
// residuals. It reports whether any weight changed.
func (s *solver) setWeights(ctx context.Context, active []int, weightOf func(a int) float64) (moved bool, err error) {
	var changed []int
	var changes []float64
	for a, i := range active {
		if weight := weightOf(a); weight != s.points[i].weight {
			changed, changes = append(changed, i), append(changes, weight-s.points[i].weight)
			s.points[i].weight = weight
		}
	}
	if changed == nil {
		return false, nil
	}
	shift := make([]float64, len(s.points))
	if err := s.Gram.Product(ctx, shift, changed, changes); err != nil {
		return false, err
	}
	for i := range s.points {
		s.points[i].residual -= shift[i]
	}
	return true, nil
}

// solution takes the intercept as LIBSVM does: the mean residual of the points
// on the margin or, with none, the middle of the range that is optimal.
func (s *solver) solution(top, bottom float64) *Solution {
	if math.IsInf(top, 0) { // every weight is at its upper bound, so the range has one end
		top = bottom
	}
	result := &Solution{Weights: make([]float64, len(s.points)), Intercept: (top + bottom) / 2, Steps: s.steps}
	var free, residuals, sqnorm float64
	for i, p := range s.points {
		result.Weights[i] = p.weight
		sqnorm += p.weight * (s.Variables[i].Target - p.residual)
		if p.free() {
			free++
			residuals += p.residual
		}
	}
	if free > 0 {
		result.Intercept = residuals / free
	}
	result.Margin = 1 / math.Sqrt(sqnorm)
	return result
}
