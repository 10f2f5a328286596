package estimator

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/files/modeltest"
	"github.com/kexpr/kexpr/internal/solve/smo"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// first is must for the calls that also return a report.
func first[R any](m *model.Model, _ R, err error) *model.Model { return must(m, err) }

func trainer(source string, standardize bool) *Trainer {
	return must(NewTrainer(must(grammar.Parse(source)), standardize))
}

func settings(c float64) smo.Settings { return smo.Settings{C: c, Gap: 1e-6, CacheBytes: 1 << 20} }

func read(t *testing.T, name, label string) Data {
	return DataOf(must(datafile.Read(t.Context(), modeltest.Path(name), dataset.Options{Columns: "a,b", Label: label})))
}

func normal(rows, cols int) Data {
	random := rand.New(rand.NewPCG(uint64(rows), 2))
	x := mat.NewDense(rows, cols, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, x)
	return Data{X: x, Columns: columns.Layout{Width: cols}, Where: func(i int) string { return fmt.Sprint("row ", i) }}
}

func values(t *testing.T, m *model.Model, d Data) (all []float64) {
	err := must(NewPredictor(m, d.Columns.Width)).Each(t.Context(), d, func(_ int, values *mat.Dense) error {
		all = append(all, values.RawMatrix().Data...)
		return nil
	})
	return must(all, err)
}

// predictions returns the cells that predict would print for new.csv.
func predictions(t *testing.T, m *model.Model) (cells []string) {
	p := must(NewPredictor(m, 2))
	for row := range slices.Chunk(values(t, m, read(t, "new.csv", "")), p.Outputs) {
		if m.Kind == model.Classifier {
			cells = append(cells, m.Classes[p.Vote(row)])
		} else {
			cells = append(cells, strings.Fields(strings.Trim(fmt.Sprint(row), "[]"))...)
		}
	}
	return cells
}

func TestSamplesStillPredict(t *testing.T) {
	for _, name := range modeltest.Names(t) {
		modeltest.Check(t, name, predictions(t, must(model.Parse(modeltest.Read(t, name)))))
	}
}

// The wanted predictions of these samples come from LIBSVM and scikit-learn.
func TestFitsAgreeWithOthers(t *testing.T) {
	ctx := t.Context()
	two := first(trainer("rbf(x, y, 0.7)", true).SVM(ctx, read(t, "train.csv", "grade"), settings(1)))
	for name, m := range map[string]*model.Model{
		"svm-two":     two,
		"svm-classes": first(trainer("rbf(x, y)", false).SVM(ctx, read(t, "train.csv", "fruit"), settings(5))),
		"ridge":       first(trainer("matern32(x, y, [1, 2])", false).Ridge(ctx, read(t, "train.csv", "value"), 0.1, false)),
		"pca":         first(trainer("rbf(x, y)", true).PCA(ctx, read(t, "train.csv", ""), 2)),
	} {
		modeltest.Check(t, name, predictions(t, must(model.Parse(must(m.Encode())))))
	}
	want := []float64{0.82694, -1.03184, 1.39303, 0.35412, 0.99509, 1.27501, -1.03579, 0.04094, -0.20912, 1.32225}
	if got := values(t, two, read(t, "new.csv", "")); !floats.EqualApprox(got, want, 1e-4) {
		t.Errorf("the decisions are %.5f, and scikit-learn's %v", got, want)
	}
}

func TestHyperplaneGivesTheDecisions(t *testing.T) {
	d := read(t, "train.csv", "fruit")
	m := first(trainer("dot(x, y)", true).SVM(t.Context(), d, settings(3)))
	pairs := m.Pairs()
	for at, want := range values(t, m, d) {
		w, b := hyperplane(m, pairs[at%len(pairs)])
		if got := floats.Dot(w, d.X.RawRowView(at/len(pairs))) + b; math.Abs(got-want) > 1e-10 {
			t.Fatalf("w·x + b is %v where the decision is %v", got, want)
		}
	}
}

func TestInterceptIsNotPenalised(t *testing.T) {
	d, ridge := read(t, "train.csv", "value"), trainer("rbf(x, y)", false)
	want := values(t, first(ridge.Ridge(t.Context(), d, 2, true)), d)
	for i, y := range must(targets(d)) {
		d.Labels[i], want[i] = fmt.Sprint(y+1000), want[i]+1000
	}
	m := first(ridge.Ridge(t.Context(), d, 2, true))
	got := values(t, m, d)
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("labels raised by 1000 give %v, want %v", got, want)
	}
	floats.AddScaled(got, 2, m.Weights.Data)
	if !floats.EqualApprox(got, must(targets(d)), 1e-12) {
		t.Errorf("(K + λI)α + b is %v, not the labels", got)
	}
}

func TestPCAMatchesAFullDecomposition(t *testing.T) {
	for _, c := range []struct {
		kernel           string
		rows, components int
	}{
		{"rbf(x, y)", 300, 5}, {"laplacian(x, y, 3)", 200, 3}, {"rbf(x, y, 100)", 150, 2}, {"sigmoid(x, y)", 60, 4},
		{"dot(x, y) + 50", 90, 6}, {"rbf(x, y)", 12, 12}, {"rbf(x, y)", 1, 1}, {"1 + 0*dot(x, y)", 20, 2},
	} {
		d := normal(c.rows, 4)
		got := mat.NewDense(c.rows, c.components, values(t, first(trainer(c.kernel, false).PCA(t.Context(), d, c.components)), d))

		k := centred(centred(must(Gram(t.Context(), must(grammar.Parse(c.kernel)), d, d))).T())
		var eigen mat.EigenSym
		eigen.Factorize(mat.NewSymDense(c.rows, k.RawMatrix().Data), false)
		for j := range c.components {
			// A component is an eigenvector whose squared length is its eigenvalue.
			var residual mat.VecDense
			component, value := got.ColView(j), eigen.RawValues()[c.rows-1-j]
			residual.MulVec(k, component)
			residual.AddScaledVec(&residual, -value, component)
			if !(residual.Norm(2) < 1e-8 && math.Abs(mat.Dot(component, component)-value) < 1e-8) {
				t.Errorf("%v: component %d has residual %v and squared length %v, want %v", c, j, residual.Norm(2), mat.Dot(component, component), value)
			}
		}
	}
}

func TestScalingKeepsFarAndConstantColumns(t *testing.T) {
	s := standardScaling(mat.NewDense(3, 3, []float64{0.1, 1.7e9 - 3, -3e200, 0.1, 1.7e9, 0, 0.1, 1.7e9 + 3, 3e200}))
	if want := []float64{0.1, 1.7e9, 0, 1, math.Sqrt(6), math.Sqrt(6) * 1e200}; !floats.EqualApprox(slices.Concat(s.Mean, s.Scale), want, 1e-15) {
		t.Errorf("got %v, want %v", s, want)
	}
}

func TestFoldsHoldOutEachRowOnce(t *testing.T) {
	d := normal(40, 2)
	d.Labels = append(slices.Repeat([]string{"rare"}, 4), slices.Repeat([]string{"common"}, 36)...)
	trained := map[string]int{}
	score := must(CrossValidate(t.Context(), d, 4, true, func(d Data) (*model.Model, error) {
		for i := range d.Len() {
			trained[d.Where(i)]++
		}
		if rare := slices.Index(d.Labels, "common"); rare != 3 {
			t.Errorf("a fold trains on %d of the 4 rare rows", rare)
		}
		return first(trainer("rbf(x, y)", false).SVM(t.Context(), d, settings(0.01))), nil
	}))
	for i := range d.Len() {
		if trained[d.Where(i)] != 3 {
			t.Errorf("row %d was trained on %d times", i, trained[d.Where(i)])
		}
	}
	if got := score.String(); got != "accuracy 90% (36 of 40)" {
		t.Errorf("always guessing the common class scores %s", got)
	}
}

func TestLimits(t *testing.T) {
	d, rbf := normal(maxRidgeRows+1, 1), trainer("rbf(x, y)", false)
	for i := range d.Len() {
		d.Labels = append(d.Labels, fmt.Sprint(i))
	}
	if _, _, err := rbf.Ridge(t.Context(), d, 1, false); err == nil || !strings.Contains(err.Error(), "20001 rows would take 3.2 GB") {
		t.Errorf("ridge: %v", err)
	}
	if _, _, err := rbf.SVM(t.Context(), d, settings(1)); err == nil || !strings.Contains(err.Error(), "20001 classes") {
		t.Errorf("svm: %v", err)
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	d, rbf := read(t, "train.csv", "grade"), trainer("rbf(x, y)", false)
	_, _, errSVM := rbf.SVM(ctx, d, settings(1))
	_, _, errRidge := rbf.Ridge(ctx, d, 1, false)
	_, _, errPCA := rbf.PCA(ctx, d, 2)
	for _, err := range []error{errSVM, errRidge, errPCA} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
