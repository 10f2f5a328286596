package estimator

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/solve/smo"
)

// maxClasses is far beyond what one against one suits. More is a column of
// measurements or of identifiers, taken for labels.
const maxClasses = 1000

// A oneVsOne is the binary classifier of a pair of classes.
type oneVsOne struct {
	A, B int   // indices of the model's classes, A < B
	rows []int // A's, then B's
	*smo.Solution
	slope, offset float64 // of Platt's sigmoid
}

// SVM fits a support vector classifier, one class against one.
func SVM(ctx context.Context, p *ast.Program, d Data, s Settings) (*Fit, error) {
	t, err := start(ctx, model.Classifier, p, weighClasses(d, s), s)
	if err != nil {
		return nil, err
	}
	m := t.Model
	var members [][]int
	switch m.Classes, members = Classes(t.data.Labels); {
	case len(members) < 2:
		return nil, fmt.Errorf("every row has the label %q, and a classifier needs two or more classes", m.Classes[0])
	case len(members) > maxClasses:
		return nil, fmt.Errorf("the labels make %d classes, and the limit is %d; to predict a quantity, fit ridge or another regression", len(members), maxClasses)
	}
	t.centre()
	if err := t.checkDigits(); err != nil {
		return nil, err
	}
	binaries, err := t.separateAll(members)
	if err != nil {
		return nil, err
	}
	keepSupport(m, t.data, members, binaries)
	if t.Brief {
		return t.Fit, nil
	}
	if t.Probability {
		m.Probability = new(model.Probability)
		for _, binary := range binaries {
			m.Probability.Slopes, m.Probability.Offsets = append(m.Probability.Slopes, binary.slope), append(m.Probability.Offsets, binary.offset)
		}
	}
	t.describeSVM(binaries)
	t.checkWidth()
	return t.Fit, nil
}

// weighClasses multiplies the weight of each row by that of its class.
func weighClasses(d Data, s Settings) Data {
	if !s.Balanced && s.ClassWeights == nil {
		return d
	}
	classes, members := Classes(d.Labels)
	weights := make([]float64, d.Len())
	for class, rows := range members {
		weight, given := s.ClassWeights[classes[class]]
		if !given {
			weight = 1
		}
		if s.Balanced {
			weight *= float64(d.Len()) / float64(len(classes)*len(rows))
		}
		for _, i := range rows {
			weights[i] = weight * d.weight(i)
		}
	}
	d.Weights = weights
	return d
}

// Classes returns the classes and the rows of each, in LIBSVM's order, which
// breaks ties: as they first appear, except that 1 goes before -1 when there
// are no others.
func Classes(labels []string) (classes []string, members [][]int) {
	index := map[string]int{} // by every spelling met
	for row, label := range labels {
		if _, known := index[label]; !known {
			class := model.Class(label)
			if _, known := index[class]; !known {
				index[class], classes, members = len(classes), append(classes, class), append(members, nil)
			}
			index[label] = index[class]
		}
		members[index[label]] = append(members[index[label]], row)
	}
	if slices.Equal(classes, []string{"-1", "1"}) {
		slices.Reverse(classes)
		slices.Reverse(members)
	}
	return classes, members
}

// separateAll solves for each pair of classes, several at a time.
func (t *trainer) separateAll(members [][]int) ([]oneVsOne, error) {
	var binaries []oneVsOne
	for a := range members {
		for b := a + 1; b < len(members); b++ {
			binaries = append(binaries, oneVsOne{A: a, B: b})
		}
	}
	threads := min(cmp.Or(t.Threads, runtime.GOMAXPROCS(0)), len(binaries))
	own := *t
	own.CacheBytes /= threads
	if len(binaries) > 1 {
		own.Progress = func(string, float64) {}
	}
	if t.Threads > 0 {
		var err error
		if own.kernel.Kernel, err = t.kernel.With(eval.Threads(t.Threads / threads)); err != nil {
			return nil, err
		}
	}
	faults := make([]error, len(binaries))
	var failed atomic.Bool
	var done atomic.Int64
	rt.Parallel(len(binaries), threads, func(i int) {
		if failed.Load() {
			return
		}
		binary := &binaries[i]
		binary.rows = slices.Concat(members[binary.A], members[binary.B])
		d, first := t.data.Subset(binary.rows), len(members[binary.A])
		if binary.Solution, faults[i] = own.separate(d, first); faults[i] == nil && t.Probability && !t.Brief {
			binary.slope, binary.offset, faults[i] = own.calibrate(d, first)
		}
		if faults[i] != nil {
			failed.Store(true)
		}
		t.Progress(solving, float64(done.Add(1))/float64(len(binaries)))
	})
	return binaries, cmp.Or(faults...)
}

// separate parts the first points of d from the rest.
func (t *trainer) separate(d Data, first int) (*smo.Solution, error) {
	variables := make([]smo.Variable, d.Len())
	for i := range variables {
		if variables[i] = (smo.Variable{Target: 1, Most: t.C * d.weight(i)}); i >= first {
			variables[i] = smo.Variable{Target: -1, Least: -t.C * d.weight(i)}
		}
	}
	return t.solveDual(d, variables, 1)
}

// keepSupport gives the model the points that have a weight in any pair.
func keepSupport(m *model.Model, d Data, members [][]int, binaries []oneVsOne) {
	weights := make([][]float64, d.Len())
	for _, binary := range binaries {
		m.Intercepts = append(m.Intercepts, binary.Intercept)
		for at, row := range binary.rows {
			column := binary.A
			if at < len(members[binary.A]) {
				column = binary.B - 1
			}
			if binary.Weights[at] != 0 {
				if weights[row] == nil {
					weights[row] = make([]float64, len(members)-1)
				}
				weights[row][column] = binary.Weights[at]
			}
		}
	}
	var support []int
	for _, rows := range members {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return weights[row] == nil })
		support, m.Counts = append(support, rows...), append(m.Counts, len(rows))
	}
	m.Points = toPoints(gather(d.X, support))
	m.Weights = model.Matrix{Rows: len(support), Cols: len(members) - 1}
	for _, row := range support {
		m.Weights.Data = append(m.Weights.Data, weights[row]...)
	}
}

// hyperplane returns w and b of a pair's decision w·x + b, in the units of the
// data before any scaling. The model's kernel must be dot(x, y).
func hyperplane(m *model.Model, pair model.Pair) (w []float64, b float64) {
	w, b = make([]float64, m.Points.Cols), pair.Sign*pair.Intercept
	add := func(class, column int) {
		lo, hi := m.Span(class)
		for i := lo; i < hi; i++ {
			floats.AddScaled(w, pair.Sign*m.Weights.Row(i)[column], m.Points.Row(i))
		}
	}
	add(pair.A, pair.B-1)
	add(pair.B, pair.A)
	if m.Scaling != nil {
		floats.Div(w, m.Scaling.Scale)
		b -= floats.Dot(w, m.Scaling.Mean)
	}
	return w, 0 + b // never -0
}
