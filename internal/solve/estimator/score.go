package estimator

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// A Score compares predictions with labels.
type Score struct {
	Rows    int // that had a label
	Right   int
	strange int // labels that are none of a classifier's classes, or for a regression no number

	want, got []float64
}

// Add scores the values of the points of d from row top on. An empty label does
// not count, and nor does a model that predicts no label.
func (s *Score) Add(p *Predictor, values *mat.Dense, d Data, top int) {
	for i := range values.RawMatrix().Rows {
		switch regression := p.file.Kind == model.Regression && p.outputs == 1; {
		case regression && d.Values != nil:
			s.Rows, s.want, s.got = s.Rows+1, append(s.want, d.Values[top+i]), append(s.got, values.At(i, 0))
		case d.Labels == nil || d.Labels[top+i] == "":
		case regression:
			s.addValue(values.At(i, 0), d.Labels[top+i])
		case p.file.Kind == model.Classifier:
			s.addClass(p, values.RawRowView(i), d.Labels[top+i])
		}
	}
}

// AddModel scores a model's predictions for all of d.
func (s *Score) AddModel(ctx context.Context, p *Predictor, d Data) error {
	return p.Each(ctx, d, func(top int, values *mat.Dense) error {
		s.Add(p, values, d, top)
		return nil
	})
}

func (s *Score) addClass(p *Predictor, decisions []float64, label string) {
	s.Rows++
	if class, known := p.classOf(label); !known {
		s.strange++
	} else if class == p.Vote(decisions) {
		s.Right++
	}
}

func (s *Score) addValue(value float64, label string) {
	s.Rows++
	if want, ok := scan.LabelValue(label); ok {
		s.want, s.got = append(s.want, want), append(s.got, value)
	} else {
		s.strange++
	}
}

// Errors returns a regression's root mean squared error and R², each NaN where it has no meaning.
func (s *Score) Errors() (rmse, r2 float64) {
	rmse, r2 = floats.Distance(s.want, s.got, 2)/math.Sqrt(float64(len(s.want))), math.NaN()
	if s.want != nil && floats.Min(s.want) < floats.Max(s.want) {
		r2 = stat.RSquaredFrom(s.got, s.want, nil)
	}
	return rmse, r2
}

// String gives the accuracy, or for a regression the error and R².
func (s *Score) String() string {
	if s.strange == s.Rows {
		return "no score, since none of the labels is one that the model can give"
	}
	text := fmt.Sprintf("accuracy %.4g%% (%d of %d)", 100*float64(s.Right)/float64(s.Rows), s.Right, s.Rows)
	if rmse, r2 := s.Errors(); s.want != nil {
		if text = fmt.Sprintf("root mean squared error %.4g", rmse); !math.IsNaN(r2) {
			text += fmt.Sprintf(", R² %.4f", r2)
		}
	}
	if s.strange > 0 {
		text += fmt.Sprintf("; labels that the model cannot give: %d", s.strange)
	}
	return text
}

// Split returns the rows outside and inside each of so many seeded folds, which
// share the rows of each label evenly. Labels may be nil.
func (s Settings) Split(rows int, labels []string, folds int) (train, test [][]int) {
	order := s.Random(forFolds).Perm(rows)
	if labels != nil {
		_, members := Classes(pick(labels, order))
		order = pick(order, slices.Concat(members...))
	}
	foldOf := make([]int, rows)
	for at, row := range order {
		foldOf[row] = at % folds
	}
	train, test = make([][]int, folds), make([][]int, folds)
	for fold := range folds {
		for row, own := range foldOf {
			if own == fold {
				test[fold] = append(test[fold], row)
			} else {
				train[fold] = append(train[fold], row)
			}
		}
	}
	return train, test
}

// AddConstant scores a classifier that saw one class only, as LIBSVM does. That
// happens when a fold holds the only row of the other.
func (s *Score) AddConstant(class string, labels []string) {
	for _, label := range labels {
		if s.Rows++; model.Class(label) == class {
			s.Right++
		}
	}
}
