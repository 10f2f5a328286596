// Package learn fits kernel models to data, and predicts with them: support
// vector machines, ridge regression, Gaussian processes, principal components
// and feature maps, each with any kernel.
//
// [Fit] returns a [Model] and a [Report] of what it found. A model is saved in
// the format of the kexpr command, and [Load] also reads LIBSVM's.
//
// Matrices are gonum's, with a row for each point, and destinations are as in
// package eval. The same input gives the same model, on any number of threads.
// Nothing is printed; see [Progress].
package learn

import (
	"context"
	"errors"
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// A Kind is a kind of model. All take the options [Param], [Standardize], [Seed],
// [Threads], [Progress] and [On], and those that predict labels take [Folds] and [Tune].
type Kind string

// The kinds of model, with the options that each adds.
const (
	SVM      Kind = "svm"      // a classifier: C, Gap, Cache, ClassWeight, Balanced, Probability
	SVR      Kind = "svr"      // support vector regression: C, Epsilon, Gap, Cache
	OneClass Kind = "oneclass" // labels the region of the data "1" and outliers "-1": Nu, Gap, Cache
	Ridge    Kind = "ridge"    // kernel ridge regression: Lambda, Intercept, Trend, Centers
	GP       Kind = "gp"       // a Gaussian process, which learns its kernel's parameters: Noise, Restarts, Centers
	PCA      Kind = "pca"      // kernel principal components: Components
	Features Kind = "features" // a feature map, kept for new data: Map
)

// A method says how a kind is fitted, to what, and with which options of its own.
type method struct {
	fit     estimator.Method
	labels  labelling
	options []fault.Option
}

type labelling int

const (
	unlabelled labelling = iota
	inliers              // classes, but only to be scored
	classes
	numbers
)

var methods = map[Kind]method{
	SVM:      {estimator.SVM, classes, []fault.Option{fault.C, fault.Gap, fault.Cache, fault.ClassWeight, fault.Probability}},
	SVR:      {estimator.SVR, numbers, []fault.Option{fault.C, fault.Epsilon, fault.Gap, fault.Cache}},
	OneClass: {estimator.OneClass, inliers, []fault.Option{fault.Nu, fault.Gap, fault.Cache}},
	Ridge:    {estimator.Ridge, numbers, []fault.Option{fault.Lambda, fault.Intercept, fault.Trend, fault.Centers}},
	GP:       {estimator.Process, numbers, []fault.Option{fault.Noise, fault.Restarts, fault.Centers}},
	PCA:      {estimator.PCA, unlabelled, []fault.Option{fault.Components}},
	Features: {estimator.Features, unlabelled, []fault.Option{mapOption}},
}

// Fit trains a model of the given kind, with the kernel p.
//
// A Gaussian process learns every parameter that is not bound, by [Param] or by
// [ast.Program.Bind]. It starts from the default or, with none, from the data's
// scale. For the other kinds each parameter needs a value or a default.
func Fit(ctx context.Context, kind Kind, p *ast.Program, d Data, options ...Option) (*Model, *Report, error) {
	j, err := newJob(kind, p, d, options)
	if err != nil {
		return nil, nil, err
	}
	report := &Report{Notes: []string{}}
	if j.grid != nil {
		if j, err = j.search(ctx, report); err != nil {
			return nil, nil, err
		}
	}
	fit, err := j.fit(ctx, j.program, j.data, j.Settings)
	if err != nil {
		return nil, nil, err
	}
	report.describe(j, fit)
	if j.Device != nil && !fit.OnDevice {
		report.notef("the fit ran on the processor: only one with dense points, and fewer centres than rows, takes a device")
	}
	if j.folds > 0 && report.Score == nil {
		score, err := j.crossValidate(ctx, j.validating)
		if err != nil {
			return nil, nil, err
		}
		report.Score = &score
	}
	if report.Score != nil {
		report.notef("%d-fold cross-validation: %v", j.folds, report.Score)
	}
	predictor, err := estimator.NewPredictor(fit.Model, j.Threads)
	if err != nil {
		return nil, nil, err
	}
	return &Model{predictor.Handle()}, report, nil
}

// CrossValidate scores each row with a model that did not see the row's fold. There
// are 5 unless [Folds] says otherwise, and they share each class evenly. Unlike [Fit]
// with that option, it fits no model to all the rows.
func CrossValidate(ctx context.Context, kind Kind, p *ast.Program, d Data, options ...Option) (Score, error) {
	j, err := newJob(kind, p, d, append([]Option{Folds(defaultFolds)}, options...))
	if err != nil {
		return Score{}, err
	}
	if j.grid != nil {
		return Score{}, fault.Errorf("%v is for Fit, whose report has the score of each trial", fault.Tune)
	}
	return j.crossValidate(ctx, j.validating)
}

// A job is the checked arguments of a fit.
type job struct {
	method
	settings
	kind    Kind
	program *ast.Program
	data    estimator.Data
}

func newJob(kind Kind, p *ast.Program, d Data, options []Option) (j job, err error) {
	j = job{method: methods[kind], settings: newSettings(options), kind: kind}
	switch {
	case j.fit == nil:
		return j, fmt.Errorf("%q is no kind of model", kind)
	case p == nil || p.Body() == nil:
		return j, errors.New("there is no program")
	}
	if err := j.checkSettings(); err != nil {
		return j, err
	}
	if j.program, err = p.Bind(j.params); err != nil {
		return j, err
	}
	if j.data, err = d.checked(); err != nil {
		return j, err
	}
	return j, j.prepareLabels()
}
