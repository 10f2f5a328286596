package estimator

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/smo"
)

// solving is the stage of progress that most kinds of model have.
const solving = "solving"

// SVR fits support vector regression. Each point has two variables, one for
// each side of the tube.
func SVR(ctx context.Context, p *ast.Program, d Data, s Settings) (*Fit, error) {
	t, err := start(ctx, model.Regression, p, d, s)
	if err != nil {
		return nil, err
	}
	t.centre()
	if err := t.checkDigits(); err != nil {
		return nil, err
	}
	d, n := t.data, t.data.Len()
	variables := make([]smo.Variable, 2*n)
	for i, y := range d.Values {
		variables[i] = smo.Variable{Target: y - s.Epsilon, Most: s.C * d.weight(i)}
		variables[n+i] = smo.Variable{Target: y + s.Epsilon, Least: -s.C * d.weight(i)}
	}
	solution, err := t.solveDual(d, variables, floats.Max(d.Values)-floats.Min(d.Values))
	if err != nil {
		return nil, err
	}
	floats.Add(solution.Weights[:n], solution.Weights[n:])
	if t.keepWeighted(solution.Weights[:n], solution.Intercept) == 0 {
		t.warnf("every label lies within %v of %.6g, so the model is that constant", fault.Epsilon, solution.Intercept)
	}
	t.checkCost()
	t.checkWidth()
	return t.Fit, nil
}

// OneClass fits a classifier of the points' region, labelled 1, against the rest, -1.
// As in LIBSVM its weights are at most 1, and sum to ν times the rows.
func OneClass(ctx context.Context, p *ast.Program, d Data, s Settings) (*Fit, error) {
	t, err := start(ctx, model.Classifier, p, d, s)
	if err == nil {
		err = t.checkDigits()
	}
	if err != nil {
		return nil, err
	}
	variables, left := make([]smo.Variable, t.data.Len()), 0.0
	for i := range variables {
		left += t.data.weight(i)
	}
	left *= s.Nu
	for i := range variables {
		variables[i] = smo.Variable{Most: t.data.weight(i), Start: min(t.data.weight(i), left)}
		left -= variables[i].Start
	}
	solution, err := t.solveDual(t.data, variables, math.Inf(1))
	if err != nil {
		return nil, err
	}
	t.Model.Classes, t.Model.Counts = []string{"1", "-1"}, []int{t.keepWeighted(solution.Weights, solution.Intercept), 0}
	t.checkWidth()
	return t.Fit, nil
}

// keepWeighted gives the model one output, of the points that have a weight, and counts them.
func (t *trainer) keepWeighted(weights []float64, intercept float64) int {
	var support []int
	for i, weight := range weights {
		if weight != 0 {
			support = append(support, i)
		}
	}
	count := len(support)
	t.notef("%s among %d rows", fault.Count(count, "support vector"), len(weights))
	if count == 0 {
		support = []int{0} // a model needs a point, though it weighs nothing
	}
	t.keep(t.data.Subset(support), pick(weights, support), intercept)
	return count
}

func (t *trainer) keep(points Data, weights []float64, intercept float64) {
	t.Model.Points, t.Model.Weights, t.Model.Intercepts = toPoints(points.X), toMatrix(column(weights)), model.Numbers{intercept}
}

// solveDual has the same number of variables for each point of d. It fails if
// rounding may shift the decisions by much of their unit.
func (t *trainer) solveDual(d Data, variables []smo.Variable, unit float64) (*smo.Solution, error) {
	diagonal, err := t.kernel.diagonal(t.ctx, d)
	if err != nil {
		return nil, err
	}
	diagonal = slices.Repeat(diagonal, len(variables)/d.Len())
	solution, err := smo.Solve(t.ctx, smo.Problem{
		Gram: dualGram{t.kernel, d}, Diagonal: diagonal, Variables: variables,
		Settings: smo.Settings{Gap: t.Gap, CacheBytes: t.CacheBytes, Progress: func(done float64) { t.Progress(solving, done) }},
	})
	if _, stalled := errors.AsType[*smo.StalledError](err); stalled {
		return nil, fault.Errorf("%w; try %v, a smaller %v or a larger %v", err, fault.Standardize, fault.C, fault.Gap)
	} else if err != nil {
		return nil, err
	}
	// A term of a decision is at most its weight times the roots of two entries of the diagonal.
	size, terms := floats.Norm(diagonal, math.Inf(1)), 0.0
	for i, weight := range solution.Weights {
		terms = math.Hypot(terms, weight*math.Sqrt(math.Abs(diagonal[i])))
	}
	if epsilon*terms*math.Sqrt(size) > 0.01*unit {
		return nil, lostDigits(size)
	}
	return solution, nil
}

// A dualGram serves the solver with the kernel's values. Variable i belongs to point i modulo their number.
type dualGram struct {
	kernel kernel
	Data
}

func (g dualGram) pointsOf(variables []int) Data {
	rows := make([]int, len(variables))
	for at, i := range variables {
		rows[at] = i % g.Len()
	}
	return g.part(gather(g.X, rows), func(i int) int { return rows[i] })
}

func (g dualGram) Among(variables []int) (smo.Rows, error) {
	active := g.pointsOf(variables)
	rows, err := g.kernel.rowsAgainst(active)
	return func(ctx context.Context, dst []float64, lo, hi int) error {
		if err := rows(ctx, dst, lo, hi); err != nil {
			return locate(err, active.Band(lo, hi), active)
		}
		return nil
	}, err
}

func (g dualGram) Product(ctx context.Context, dst []float64, variables []int, weights []float64) error {
	err := g.kernel.mul(ctx, column(dst[:g.Len()]), g.Data, g.pointsOf(variables), column(weights))
	copy(dst[g.Len():], dst)
	return err
}
