package estimator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/solve/smo"
)

// maxClasses is far beyond what one against one suits. More is a column of
// measurements or of identifiers, taken for labels.
const maxClasses = 1000

// A OneVsOne is the binary classifier of a pair of classes.
type OneVsOne struct {
	A, B int   // indices of the model's classes, A < B
	rows []int // A's, then B's
	*smo.Solution
}

// SVM fits a support vector classifier, one class against one.
func (t *Trainer) SVM(ctx context.Context, d Data, settings smo.Settings) (*model.Model, []OneVsOne, error) {
	m, d := t.begin(model.Classifier, d)
	var members [][]int
	switch m.Classes, members = Classes(d.Labels); {
	case len(members) < 2:
		return nil, nil, fmt.Errorf("every row has the label %q, and a classifier needs two or more classes", m.Classes[0])
	case len(members) > maxClasses:
		return nil, nil, fmt.Errorf("the labels make %d classes, and the limit is %d; to predict a quantity, use fit ridge", len(members), maxClasses)
	}
	var binaries []OneVsOne
	for a := range members {
		for b := a + 1; b < len(members); b++ {
			binaries = append(binaries, OneVsOne{A: a, B: b})
		}
	}
	threads := min(runtime.GOMAXPROCS(0), len(binaries))
	settings.CacheBytes /= threads
	faults := make([]error, len(binaries))
	var failed atomic.Bool
	rt.Parallel(len(binaries), threads, func(i int) {
		if binary := &binaries[i]; !failed.Load() {
			binary.rows = slices.Concat(members[binary.A], members[binary.B])
			if binary.Solution, faults[i] = t.separate(ctx, d.Subset(binary.rows), len(members[binary.A]), settings); faults[i] != nil {
				failed.Store(true)
			}
		}
	})
	if err := cmp.Or(faults...); err != nil {
		if _, stalled := errors.AsType[*smo.StalledError](err); stalled {
			err = fault.Errorf("%w; try %v, a smaller %v or a larger %v", err, fault.Standardize, fault.C, fault.Gap)
		}
		return nil, nil, err
	}
	keepSupport(m, d.X, members, binaries)
	return m, binaries, nil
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

// separate parts the first points of d from the rest.
func (t *Trainer) separate(ctx context.Context, d Data, first int, settings smo.Settings) (*smo.Solution, error) {
	var diagonal mat.VecDense
	if err := t.kernel.Diag(ctx, &diagonal, d.X); err != nil {
		return nil, locate(err, d.Where, d.Where)
	}
	positive := append(slices.Repeat([]bool{true}, first), make([]bool, d.Len()-first)...)
	return smo.Solve(ctx, smo.Problem{
		Gram: gram{t.kernel, d}, Diagonal: diagonal.RawVector().Data, Positive: positive, Settings: settings,
	})
}

// keepSupport gives the model the points that have a weight in any pair.
func keepSupport(m *model.Model, x *mat.Dense, members [][]int, binaries []OneVsOne) {
	weights := make([][]float64, x.RawMatrix().Rows)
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
	m.Points = toMatrix(gather(x, support))
	m.Weights = model.Matrix{Rows: len(support), Cols: len(members) - 1}
	for _, row := range support {
		m.Weights.Data = append(m.Weights.Data, weights[row]...)
	}
}

// gram serves the solver with the kernel's values on the data.
type gram struct {
	kernel *eval.Kernel
	Data
}

func (g gram) Among(points []int) (smo.Rows, error) {
	active := g.Subset(points)
	prepared, err := eval.Prepare(g.kernel, active.X.RawMatrix().Data, active.X.RawMatrix().Cols)
	return func(ctx context.Context, dst []float64, lo, hi int) error {
		err := prepared.Gram(ctx, dst, rowsOf(active.X, lo, hi).RawMatrix().Data)
		return locate(err, func(i int) string { return active.Where(lo + i) }, active.Where)
	}, err
}

func (g gram) Product(ctx context.Context, dst []float64, columns []int, weights []float64) error {
	changed := g.Subset(columns)
	err := g.kernel.MulVec(ctx, mat.NewVecDense(len(dst), dst), g.X, changed.X, mat.NewVecDense(len(weights), weights))
	return locate(err, g.Where, changed.Where)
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
