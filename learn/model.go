package learn

import (
	"context"
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// A Model predicts for new points, which it takes unscaled. It comes from [Fit]
// or [Load], and is immutable and safe for concurrent use.
type Model struct{ handle }

type handle = estimator.Handle // under a name that keeps the field unexported

var errNoModel = errors.New("the model did not come from Fit or Load")

// Load reads a model that [Model.Save] or the kexpr command wrote, or LIBSVM's svm-train.
// Of the options it takes only [Threads].
func Load(r io.Reader, options ...Option) (*Model, error) {
	s := newSettings(options)
	for _, name := range s.given {
		if name != fault.Threads {
			return nil, fault.Errorf("%v is for Fit, not for Load", name)
		}
	}
	if err := checkThreads(s.Threads); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	p, err := estimator.Open(text, s.Threads)
	if err != nil {
		return nil, err
	}
	return &Model{p.Handle()}, nil
}

// opened returns nil for a model that came from neither Fit nor Load.
func (m *Model) opened() *estimator.Predictor {
	if m == nil {
		return nil
	}
	return estimator.Of(m)
}

// file returns an empty one for such a model.
func (m *Model) file() *model.Model {
	if m.opened() == nil {
		return new(model.Model)
	}
	return m.opened().File()
}

// Save writes the model as JSON, in the oldest version of the format that can
// hold it. A model that was loaded from LIBSVM's format stays in that.
func (m *Model) Save(w io.Writer) error {
	if m.opened() == nil {
		return errNoModel
	}
	text, err := m.opened().Encode()
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// Kernel returns the program, with every parameter bound.
func (m *Model) Kernel() *ast.Program {
	if m.opened() == nil {
		return nil
	}
	return m.opened().Program()
}

// Dim returns the number of columns of a point. A LIBSVM model also takes more.
func (m *Model) Dim() int { return m.file().Columns.Width }

// Columns returns the names of a point's columns, or nil if the data had none. For a model that the
// command fitted, a date is days since 1970, and a column such as "town=Oslo" is 1 for that category and otherwise 0.
func (m *Model) Columns() (names []string) {
	layout := m.file().Columns
	for j := 0; j < layout.Width && len(layout.Names)+len(layout.Coded) > 0; j++ {
		names = append(names, layout.Name(j))
	}
	return names
}

// Outputs returns the number of values that [Model.Predict] gives for a point.
func (m *Model) Outputs() int {
	if m.opened() == nil {
		return 0
	}
	return m.opened().Outputs()
}

// Classes returns a classifier's labels, sorted: numbers by value, then text. For other models it returns nil.
func (m *Model) Classes() []string { return m.file().SortedClasses() }

// apply returns the predictor for the points of d, and d once it is checked.
func (m *Model) apply(d Data) (*estimator.Predictor, estimator.Data, error) {
	checked, err := d.checked()
	if m.opened() == nil {
		err = errNoModel
	}
	if err != nil {
		return nil, checked, err
	}
	p, err := m.opened().AtWidth(checked.Columns.Width)
	return p, checked, err
}

// fill sets dst to cols values for each point, which set works out from the model's outputs.
func (m *Model) fill(ctx context.Context, dst *mat.Dense, x mat.Matrix, cols int, set func(dst, outputs *mat.Dense)) error {
	p, d, err := m.apply(Data{X: x})
	if err != nil {
		return err
	}
	if _, err := dense.Result(dst, d.Len(), cols, dense.Shared(d.X)); err != nil {
		return err
	}
	return p.Each(ctx, d, func(top int, outputs *mat.Dense) error {
		set(dst.Slice(top, top+outputs.RawMatrix().Rows, 0, cols).(*mat.Dense), outputs)
		return nil
	})
}

// Predict sets each row of dst to the values of that row of x: a regression's one
// value, the components or features, or a classifier's decisions.
//
// There is a decision for each pair of [Model.Classes], in the order (0, 1), (0, 2),
// ..., (1, 2), ..., and it is positive for the second of its pair.
func (m *Model) Predict(ctx context.Context, dst *mat.Dense, x mat.Matrix) error {
	return m.fill(ctx, dst, x, m.Outputs(), func(dst, outputs *mat.Dense) { dst.Copy(outputs) })
}

// Classify returns the label that a classifier gives each row of x, by the vote of its decisions.
func (m *Model) Classify(ctx context.Context, x mat.Matrix) ([]string, error) {
	p, d, err := m.apply(Data{X: x})
	if err != nil {
		return nil, err
	}
	if kind := m.file().Kind; kind != model.Classifier {
		return nil, fmt.Errorf("only a classifier gives labels, and the model is of the kind %s", kind)
	}
	labels := make([]string, d.Len())
	err = p.Each(ctx, d, func(top int, decisions *mat.Dense) error {
		for i := range decisions.RawMatrix().Rows {
			labels[top+i] = p.Label(decisions.RawRowView(i))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// Probabilities sets each row of dst to those of [Model.Classes] at that row of x. The
// model must have been fitted with [Probability], or by LIBSVM with its estimates on.
// Near a boundary the likeliest class may not be the one that the vote chooses.
func (m *Model) Probabilities(ctx context.Context, dst *mat.Dense, x mat.Matrix) error {
	if err := m.file().CheckProbability(); err != nil && m.opened() != nil {
		return err
	}
	return m.fill(ctx, dst, x, len(m.file().Classes), m.opened().Probabilities)
}

// Deviations sets dst[i] to the standard deviation that a Gaussian process gives a
// new observation at row i of x, noise included. The first call factors the covariance.
func (m *Model) Deviations(ctx context.Context, dst *mat.VecDense, x mat.Matrix) error {
	p, d, err := m.apply(Data{X: x})
	if err == nil {
		err = m.file().CheckDeviation()
	}
	if err == nil {
		_, err = dense.VectorResult(dst, d.Len(), dense.Shared(d.X))
	}
	if err != nil {
		return err
	}
	deviations := make([]float64, d.Len())
	err = p.Deviations(ctx, deviations, d)
	dst.CopyVec(mat.NewVecDense(d.Len(), deviations))
	return err
}

// Score compares the predictions of a classifier or a regression with the labels of d. An empty label does not count.
func (m *Model) Score(ctx context.Context, d Data) (Score, error) {
	p, data, err := m.apply(d)
	if err != nil {
		return Score{}, err
	}
	classifier := m.file().Kind == model.Classifier
	if classifier {
		data = asClasses(data)
	}
	var tally estimator.Score
	if err := tally.AddModel(ctx, p, data); err != nil {
		return Score{}, err
	}
	if tally.Rows == 0 {
		return Score{}, errors.New("a score needs labels, and a model that predicts them")
	}
	return scoreOf(&tally, classifier), nil
}
