package estimator

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
)

// A Score compares predictions with labels.
type Score struct {
	Rows    int // that had a label
	Right   int
	strange int // labels that are none of a classifier's classes, or for a regression no number

	want, got []float64
}

// Add scores the values of some points against the first labels. An empty label
// does not count, and nor does a model that predicts no label.
func (s *Score) Add(p *Predictor, values *mat.Dense, labels []string) {
	for i, label := range labels[:values.RawMatrix().Rows] {
		switch kind := p.Model.Kind; {
		case label == "":
		case kind == model.Classifier:
			s.addClass(p, values.RawRowView(i), label)
		case kind == model.Regression && p.Outputs == 1:
			s.addValue(values.At(i, 0), label)
		}
	}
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
	if want, ok := model.Number(label); ok {
		s.want, s.got = append(s.want, want), append(s.got, value)
	} else {
		s.strange++
	}
}

// String gives the accuracy, or for a regression the error and R².
func (s *Score) String() string {
	if s.strange == s.Rows {
		return "no score, since none of the labels is one that the model can give"
	}
	text := fmt.Sprintf("accuracy %.4g%% (%d of %d)", 100*float64(s.Right)/float64(s.Rows), s.Right, s.Rows)
	if s.want != nil {
		text = fmt.Sprintf("root mean squared error %.4g", floats.Distance(s.want, s.got, 2)/math.Sqrt(float64(len(s.want))))
		if floats.Min(s.want) < floats.Max(s.want) {
			text += fmt.Sprintf(", R² %.4f", stat.RSquaredFrom(s.got, s.want, nil))
		}
	}
	if s.strange > 0 {
		text += fmt.Sprintf("; labels that the model cannot give: %d", s.strange)
	}
	return text
}

// CrossValidate scores each point with a model that fit made without that
// point's fold. The folds are the same on every run; stratified ones share each
// class evenly.
func CrossValidate(ctx context.Context, d Data, folds int, stratified bool, fit func(Data) (*model.Model, error)) (*Score, error) {
	if folds < 2 || folds > d.Len() {
		return nil, fault.Errorf("%v is %d, but it must be from 2 to the number of rows, %d", fault.Folds, folds, d.Len())
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(d.Len())
	if stratified {
		_, members := Classes(d.Subset(order).Labels)
		grouped := slices.Concat(members...)
		for at, i := range grouped {
			grouped[at] = order[i]
		}
		order = grouped
	}
	foldOf := make([]int, d.Len())
	for at, row := range order {
		foldOf[row] = at % folds
	}
	var score Score
	for fold := range folds {
		var train, test []int
		for row, own := range foldOf {
			if own == fold {
				test = append(test, row)
			} else {
				train = append(train, row)
			}
		}
		seen, unseen := d.Subset(train), d.Subset(test)
		if classes, _ := Classes(seen.Labels); stratified && len(classes) == 1 {
			score.addConstant(classes[0], unseen.Labels)
			continue
		}
		m, err := fit(seen)
		if err == nil {
			err = score.addModel(ctx, m, unseen)
		}
		if err != nil {
			return nil, fmt.Errorf("with fold %d of %d held out: %w", fold+1, folds, err)
		}
	}
	return &score, nil
}

// addConstant scores a classifier that saw one class only, as LIBSVM does. That
// happens when a fold holds the only row of the other.
func (s *Score) addConstant(class string, labels []string) {
	for _, label := range labels {
		if s.Rows++; model.Class(label) == class {
			s.Right++
		}
	}
}

func (s *Score) addModel(ctx context.Context, m *model.Model, d Data) error {
	p, err := NewPredictor(m, m.Columns.Width)
	if err != nil {
		return err
	}
	return p.Each(ctx, d, func(top int, values *mat.Dense) error {
		s.Add(p, values, d.Labels[top:])
		return nil
	})
}
