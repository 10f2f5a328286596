package learn

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

func (j job) crossValidate(ctx context.Context, progress func(done float64)) (Score, error) {
	if j.folds > j.data.Len() {
		return Score{}, fault.Errorf("%v is %d, but it must be from 2 to the number of rows, %d", fault.Folds, j.folds, j.data.Len())
	}
	var tally estimator.Score
	train, test := j.Split(j.data.Len(), j.data.Labels, j.folds)
	for fold := range j.folds {
		progress(float64(fold) / float64(j.folds))
		if err := j.scoreFold(ctx, &tally, j.data.Subset(train[fold]), j.data.Subset(test[fold])); err != nil {
			return Score{}, fmt.Errorf("with fold %d of %d held out: %w", fold+1, j.folds, err)
		}
	}
	return scoreOf(&tally, j.labels != numbers), nil
}

func (j job) validating(done float64) { j.Progress("cross-validating", done) }

func (j job) scoreFold(ctx context.Context, tally *estimator.Score, seen, unseen estimator.Data) error {
	if known, _ := estimator.Classes(seen.Labels); j.labels == classes && len(known) == 1 {
		tally.AddConstant(known[0], unseen.Labels)
		return nil
	}
	j.Brief, j.Progress = true, silent
	fit, err := j.fit(ctx, j.program, seen, j.Settings)
	if err != nil {
		return err
	}
	p, err := estimator.NewPredictor(fit.Model, j.Threads)
	if err != nil {
		return err
	}
	return tally.AddModel(ctx, p, unseen)
}

// A gridAxis is the values to try for a parameter or a knob.
type gridAxis struct {
	name   string
	values []float64
}

// A knob is an option that is one number, and can be tuned.
type knob struct {
	name   fault.Option
	option func(float64) Option
	value  func(*settings) float64
}

var knobs = []knob{
	{fault.C, C, func(s *settings) float64 { return s.C }},
	{fault.Epsilon, Epsilon, func(s *settings) float64 { return s.Epsilon }},
	{fault.Nu, Nu, func(s *settings) float64 { return s.Nu }},
	{fault.Lambda, Lambda, func(s *settings) float64 { return s.Lambda }},
	{fault.Noise, Noise, func(s *settings) float64 { return s.Noise }},
}

func (k knob) key() string { return strings.ToLower(k.name.Name) }

// knobs returns those that the kind of model takes.
func (m method) knobs() []knob {
	return slices.DeleteFunc(slices.Clone(knobs), func(k knob) bool { return !m.takes(k.name) })
}

// A candidate is a job with one value from each axis of the grid.
type candidate struct {
	job
	values []float64
}

func (c candidate) String() string {
	parts := make([]string, len(c.values))
	for i, value := range c.values {
		parts[i] = fmt.Sprintf("%s = %v", c.grid[i].name, value)
	}
	return strings.Join(parts, ", ")
}

// maxTrials is more than anyone waits for.
const maxTrials = 100_000

// candidates lists the grid with its last axis running fastest. It checks them all before any is tried.
func (j job) candidates() ([]candidate, error) {
	all := []candidate{{job: j}}
	for i, axis := range j.grid {
		switch {
		case len(axis.values) == 0:
			return nil, fault.Errorf("%v: %s has no values", fault.Tune, axis.name)
		case slices.ContainsFunc(j.grid[:i], func(other gridAxis) bool { return other.name == axis.name }):
			return nil, fault.Errorf("%v: %s comes twice; give all its values at once", fault.Tune, axis.name)
		case len(all)*len(axis.values) > maxTrials:
			return nil, fault.Errorf("%v: the grid has more than %d trials", fault.Tune, maxTrials)
		}
		var next []candidate
		for _, c := range all {
			for _, value := range axis.values {
				set, err := c.with(axis.name, value)
				if err != nil {
					return nil, fault.Errorf("%v: %w", fault.Tune, err)
				}
				next = append(next, candidate{set, append(slices.Clone(c.values), value)})
			}
		}
		all = next
	}
	return all, nil
}

// with returns the job with a value for a parameter or a knob.
func (j job) with(name string, value float64) (_ job, err error) {
	var names []string
	for _, param := range j.program.Params() {
		if param.Value == nil && param.Name == name {
			j.program, err = j.program.Bind(map[string][]float64{name: {value}})
			return j, err
		} else if param.Value == nil {
			names = append(names, param.Name)
		}
	}
	for _, k := range j.knobs() {
		if names = append(names, k.key()); k.key() == strings.ToLower(name) {
			j.given = slices.Clip(j.given)
			k.option(value)(&j.settings)
			return j, j.checkSettings()
		}
	}
	if _, bound := j.program.Param(name); bound {
		return j, fmt.Errorf("the parameter %s is already bound", name)
	}
	return j, fmt.Errorf("there is nothing named %s to tune; there is %s", fault.Quote(name), strings.Join(names, ", "))
}

// search reports each trial, and returns the job of the best. One that fails is passed over.
func (j job) search(ctx context.Context, r *Report) (job, error) {
	candidates, err := j.candidates()
	if err != nil {
		return j, err
	}
	var best candidate
	var failure error
	for i, c := range candidates {
		score, err := c.crossValidate(ctx, func(done float64) { j.Progress("tuning", (float64(i)+done)/float64(len(candidates))) })
		if ctx.Err() != nil {
			return j, ctx.Err()
		}
		trial := Trial{Values: map[string]float64{}}
		for at, axis := range j.grid {
			trial.Values[axis.name] = c.values[at]
		}
		if err != nil {
			err = fault.Errorf("%s: %w", c.String(), err)
			failure, r.Warnings = cmp.Or(failure, err), append(r.Warnings, err)
		} else {
			r.notef("  %v: %v", c, score)
			if trial.Score = &score; r.Score == nil || score.Accuracy > r.Score.Accuracy || score.RMSE < r.Score.RMSE {
				best, r.Score = c, new(score)
			}
		}
		r.Trials = append(r.Trials, trial)
	}
	if r.Score == nil {
		return j, fault.Errorf("every trial failed, the first at %w", failure)
	}
	r.Notes = slices.Insert(r.Notes, 0, fmt.Sprintf("%s, each in %d folds:", fault.Count(len(candidates), "trial"), j.folds))
	r.notef("the best is %v, which is fitted on all rows", best)
	return best.job, nil
}
