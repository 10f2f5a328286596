package main

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/files/atomicfile"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/internal/solve/smo"
)

type fitCommand struct {
	SVM      fitSVM      `cmd:"" name:"svm" help:"Fit a support vector classifier."`
	Ridge    fitRidge    `cmd:"" help:"Fit kernel ridge regression."`
	PCA      fitPCA      `cmd:"" name:"pca" help:"Fit kernel principal components."`
	Features fitFeatures `cmd:"" help:"Keep a feature map, to apply it to new data."`
}

func (*fitCommand) Help() string {
	return "Example:\n\n  kexpr fit svm 'rbf(x, y)' train.csv --label kind --standardize --folds 5 -o model.json"
}

// fitFlags are what every kind of model takes.
type fitFlags struct {
	programFlags
	Data        string `arg:"" help:"The training points, a row each."`
	Output      string `short:"o" placeholder:"MODEL.json" help:"Write the model to this file, not to standard output."`
	Standardize bool   `help:"Bring each column to mean 0 and deviation 1 first. The model does the same to new data."`
	dataFlags
}

// A fitting is the kernel and the data of one run of fit.
type fitting struct {
	*session
	*estimator.Trainer
	data estimator.Data
}

// run does what all kinds of model share, around the part that differs.
func (f *fitFlags) run(s *session, labelled bool, fit func(fitting) (*model.Model, error)) error {
	toFile := f.Output != "" && f.Output != "-"
	if toFile {
		if err := atomicfile.Check(f.Output, f.file(), f.Data); err != nil {
			return err
		}
	}
	run, err := f.start(s, labelled)
	if err != nil {
		return err
	}
	m, err := fit(run)
	if err != nil {
		return f.inProgram(err)
	}
	text, err := m.Encode()
	if err != nil {
		return err
	}
	if toFile {
		return atomicfile.WriteBytes(s.ctx, f.Output, text)
	}
	_, err = s.stdout.Write(text)
	return err
}

func (f *fitFlags) start(s *session, labelled bool) (run fitting, err error) {
	run.session = s
	p, err := f.program()
	if err != nil {
		return run, err
	}
	if run.Trainer, err = estimator.NewTrainer(p, f.Standardize); err != nil {
		return run, f.inProgram(err)
	}
	d, err := f.read(s, f.Data)
	if err != nil {
		return run, err
	}
	if labelled && d.Labels == nil {
		return run, fmt.Errorf("%s has no labels; give their column with --label, by name or by position from 0", d.Name)
	}
	run.data = estimator.DataOf(d)
	s.notef("%s", estimator.DescribeColumns(run.data, f.Standardize))
	s.notef("kernel: %s", estimator.DescribeKernel(s.ctx, run.Program, d.Width))
	return run, s.warnIfRefuted(run.Program, d.Width)
}

func (f fitting) report(lines []string) {
	for _, line := range lines {
		f.notef("%s", line)
	}
}

// foldsFlag is for the models that predict labels.
type foldsFlag struct {
	Folds *int `placeholder:"N" help:"Also report the score of N-fold cross-validation."`
}

func (c foldsFlag) Validate() error {
	if c.Folds != nil && *c.Folds < 2 {
		return errors.New("--folds must be at least 2")
	}
	return nil
}

func (c foldsFlag) crossValidate(f fitting, kind model.Kind, fit func(estimator.Data) (*model.Model, error)) error {
	if c.Folds == nil {
		return nil
	}
	score, err := estimator.CrossValidate(f.ctx, f.data, *c.Folds, kind == model.Classifier, fit)
	if err == nil {
		f.notef("%d-fold cross-validation: %v", *c.Folds, score)
	}
	return err
}

type fitSVM struct {
	fitFlags
	C     float64 `name:"c" default:"1" help:"The cost of a point inside the margin. Larger values follow the data more closely."`
	Gap   float64 `default:"0.001" help:"Stop when the optimality gap is below this, as LIBSVM's -e does."`
	Cache int     `default:"512" placeholder:"MB" help:"The most memory for rows of the Gram matrix (512)."`
	foldsFlag
}

func (*fitSVM) Help() string {
	return "Example:\n\n  kexpr fit svm 'rbf(x, y)' train.csv --label kind --c 10 --folds 5 -o model.json"
}

func (c *fitSVM) Run(s *session) error {
	switch {
	case !(c.C > 0) || math.IsInf(c.C, 0):
		return fmt.Errorf("--c must be positive and finite, not %v", c.C)
	case !(c.Gap > 0 && c.Gap <= 1):
		return fmt.Errorf("--gap must be above 0 and at most 1, not %v", c.Gap)
	case c.Cache < 1:
		return fmt.Errorf("--cache must be at least 1, not %d", c.Cache)
	}
	settings := smo.Settings{C: c.C, Gap: c.Gap, CacheBytes: min(c.Cache, math.MaxInt>>20) << 20}
	return c.run(s, true, func(f fitting) (*model.Model, error) {
		m, binaries, err := f.SVM(s.ctx, f.data, settings)
		if err != nil {
			return nil, err
		}
		f.report(estimator.DescribeSVM(m, f.Program, binaries))
		return m, c.crossValidate(f, m.Kind, func(d estimator.Data) (*model.Model, error) {
			m, _, err := f.SVM(s.ctx, d, settings)
			return m, err
		})
	})
}

type fitRidge struct {
	fitFlags
	Lambda    float64 `default:"1" help:"The penalty: the weights solve (K + lambda*I)*alpha = y."`
	Intercept bool    `help:"Add a constant b, which is not penalised."`
	foldsFlag
}

func (*fitRidge) Help() string {
	return "Example:\n\n  kexpr fit ridge 'matern52(x, y)' train.csv --label price --lambda 0.1 -o model.json"
}

func (c *fitRidge) Run(s *session) error {
	if !(c.Lambda >= 0) || math.IsInf(c.Lambda, 0) {
		return fmt.Errorf("--lambda must be finite and not negative, not %v", c.Lambda)
	}
	return c.run(s, true, func(f fitting) (*model.Model, error) {
		m, condition, err := f.Ridge(s.ctx, f.data, c.Lambda, c.Intercept)
		if err != nil {
			return nil, err
		}
		if b := m.Intercepts[0]; b != 0 {
			s.notef("intercept b = %.6g", b)
		}
		if warning := estimator.ConditionWarning(condition); warning != nil {
			s.notef("warning: %v", warning)
		}
		return m, c.crossValidate(f, m.Kind, func(d estimator.Data) (*model.Model, error) {
			m, _, err := f.Ridge(s.ctx, d, c.Lambda, c.Intercept)
			return m, err
		})
	})
}

type fitPCA struct {
	fitFlags
	Components int `default:"2" help:"How many components to keep."`
}

func (*fitPCA) Help() string {
	return "Example:\n\n  kexpr fit pca 'rbf(x, y)' points.csv --standardize --components 3 -o model.json"
}

func (c *fitPCA) Run(s *session) error {
	if c.Components < 1 {
		return errors.New("--components must be at least 1")
	}
	return c.run(s, false, func(f fitting) (*model.Model, error) {
		m, variances, err := f.PCA(s.ctx, f.data, c.Components)
		if err == nil {
			f.report(estimator.DescribePCA(variances))
		}
		return m, err
	})
}

type fitFeatures struct {
	fitFlags
	mapFlags
}

func (*fitFeatures) Help() string {
	return "Example:\n\n  kexpr fit features 'rbf(x, y)' points.csv --method nystrom --count 100 -o map.json"
}

func (c *fitFeatures) Run(s *session) error {
	return c.run(s, false, func(f fitting) (*model.Model, error) {
		return f.Features(f.data, func(x *mat.Dense) (*expand.Map, error) { return c.build(s, f.Program, x, 0) })
	})
}
