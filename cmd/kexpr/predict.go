package main

import (
	"fmt"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

type predictCommand struct {
	Model       string `arg:"" help:"A model from kexpr fit, or from LIBSVM's svm-train."`
	Data        string `arg:"" help:"The new points, a row each."`
	Decision    bool   `xor:"what" help:"Print a classifier's decision value, positive for the label that sorts last. More classes than two give a column for each pair."`
	Probability bool   `xor:"what" help:"Print a classifier's probability of each label, in sorted order."`
	Std         bool   `xor:"what" help:"Print a Gaussian process's mean, and the standard deviation of a new observation."`
	threadsFlag
	deviceFlags
	outputFlags
	dataFlags
}

func (*predictCommand) Help() string {
	return "With labels, the score goes to standard error. Example:\n\n  kexpr predict model.json test.csv --label kind"
}

func (c *predictCommand) Run(s *session) error {
	if err := c.checkOutput(c.Model, c.Data); err != nil {
		return err
	}
	p, err := openModel(c.Model, c.Threads)
	if err != nil {
		return err
	}
	card, err := c.card()
	if err != nil {
		return err
	}
	if p, err = p.On(card); err != nil {
		return fmt.Errorf("%s: %w", c.Model, err)
	}
	m := p.File()
	if err := c.checkModel(m); err != nil {
		return fmt.Errorf("%s: %w", c.Model, err)
	}
	c.compressed = true
	d, err := c.readLike(s, c.Data, m.Columns)
	if err != nil {
		return err
	}
	if p, err = p.AtWidth(d.Width); err != nil {
		return fmt.Errorf("%s: %w", c.Model, err)
	}
	if card != nil && (d.Rows != nil || m.Points.Sparse != nil) {
		s.notef("the points are compressed, so they stay on the processor")
	}
	spec, gaps := c.rowsOf(s, d, p)
	out := predictions{predictor: p, width: p.Outputs(), dropped: gaps}
	switch {
	case c.Std:
		spec.Cols, out.width = 2, 2
	case c.Probability:
		spec.Cols, out.width = len(m.Classes), len(m.Classes)
		s.notef("the columns are the probabilities of %s", fault.List(m.SortedClasses(), fault.Quote))
	case m.Kind == model.Classifier && !c.Decision:
		spec.Cols, out.labels = 1, true
	}
	spec.Names = c.header(d, spec.Cols, c.columnNames(p))
	var score estimator.Score
	data := dataOf(d)
	err = c.writeMatrix(s, spec, func(w *datafile.Writer) error {
		out.Writer = w
		height := min(1<<13, 1+1<<21/p.Outputs())
		return s.inBands("predict", 0, data.Len(), height, c.toStdout() && isTerminal(s.stdout), func(lo, hi int) error {
			values, shown, err := c.predict(s, p, data.Band(lo, hi))
			if err != nil {
				return err
			}
			score.Add(p, values, data, lo)
			return out.write(shown)
		})
	})
	if err == nil && score.Rows > 0 {
		s.notef("%v", &score)
	}
	return err
}

func (c *predictCommand) checkModel(m *model.Model) error {
	switch {
	case c.Decision && m.Kind != model.Classifier:
		return fmt.Errorf("--decision needs a classifier, and the model is of the kind %s", m.Kind)
	case c.Probability:
		return m.CheckProbability()
	case c.Std:
		return m.CheckDeviation()
	}
	return nil
}

// predict returns the model's values, which are scored, and those that the flags ask for.
func (c *predictCommand) predict(s *session, p *estimator.Predictor, d estimator.Data) (values, shown *mat.Dense, err error) {
	switch values, err = p.Values(s.ctx, d); {
	case err != nil:
	case c.Probability:
		shown = mat.NewDense(d.Len(), len(p.File().Classes), nil)
		p.Probabilities(shown, values)
	case c.Std:
		deviations := make([]float64, d.Len())
		shown, err = new(mat.Dense), p.Deviations(s.ctx, deviations, d)
		shown.Augment(values, mat.NewVecDense(d.Len(), deviations))
	default:
		shown = values
	}
	return values, shown, err
}

func openModel(path string, threads int) (*estimator.Predictor, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := estimator.Open(text, threads)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func dataOf(d *dataset.Data) estimator.Data {
	return estimator.Data{X: d.Points(), Labels: d.Labels, Columns: d.Layout, Where: d.Where}
}
