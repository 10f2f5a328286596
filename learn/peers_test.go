package learn_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/modeltest"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/learn"
)

func read(t *testing.T, name, label string) learn.Data {
	d := must(datafile.Read(t.Context(), modeltest.Path(name), dataset.Options{Columns: "a,b", Label: label}))
	return learn.Data{X: d.X, Labels: d.Labels}
}

func weighted(d learn.Data) learn.Data {
	rows, _ := d.X.Dims()
	for i := range rows {
		d.Weights = append(d.Weights, float64(1+i%3))
	}
	return d
}

// fit returns the model as it is once saved and loaded.
func fit(t *testing.T, kind learn.Kind, source string, d learn.Data, options ...learn.Option) (*learn.Model, *learn.Report) {
	t.Helper()
	m, report, err := learn.Fit(t.Context(), kind, must(grammar.Parse(source)), d, options...)
	if err != nil {
		t.Fatalf("%s %s: %v", kind, source, err)
	}
	return must(learn.Load(strings.NewReader(saved(m)))), report
}

func model(m *learn.Model, _ *learn.Report) *learn.Model { return m }

func saved(m *learn.Model) string {
	var file strings.Builder
	return must(&file, m.Save(&file)).String()
}

func sample(t *testing.T, name string) *learn.Model {
	return must(learn.Load(bytes.NewReader(modeltest.Read(t, name))))
}

func values(t *testing.T, m *learn.Model, x mat.Matrix) []float64 {
	var dst mat.Dense
	return must(&dst, m.Predict(t.Context(), &dst, x)).RawMatrix().Data
}

func deviations(t *testing.T, m *learn.Model, x mat.Matrix) []float64 {
	var dst mat.VecDense
	return must(&dst, m.Deviations(t.Context(), &dst, x)).RawVector().Data
}

func probabilities(t *testing.T, m *learn.Model, x mat.Matrix) []float64 {
	var dst mat.Dense
	return must(&dst, m.Probabilities(t.Context(), &dst, x)).RawMatrix().Data
}

func cells(values []float64) []string { return strings.Fields(strings.Trim(fmt.Sprint(values), "[]")) }

// checkSample compares a model with the named sample's predictions for new.csv.
func checkSample(t *testing.T, name string, m *learn.Model) {
	t.Helper()
	x := read(t, "new.csv", "").X
	if m.Classes() != nil {
		modeltest.Check(t, name, must(m.Classify(t.Context(), x)))
	} else {
		modeltest.Check(t, name, cells(values(t, m, x)))
	}
	if name = strings.TrimSuffix(name, ".json"); strings.HasPrefix(name, "gp") {
		modeltest.Check(t, name+"-std", cells(deviations(t, m, x)))
	} else if name == "svm-probability" {
		modeltest.Check(t, name+"-all", cells(probabilities(t, m, x)))
	}
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got[:len(want)], want, tolerance) {
		t.Errorf("%s: got %v, want %v", what, got[:len(want)], want)
	}
}

func TestSamplesStillPredict(t *testing.T) {
	for _, name := range modeltest.Names(t) {
		checkSample(t, name, sample(t, name))
		checkSample(t, name, must(learn.Load(strings.NewReader(saved(sample(t, name))))))
	}
}

func TestSampleWithDatesAndCategories(t *testing.T) {
	m := sample(t, "coded/ridge.json")
	d := must(datafile.ReadLike(t.Context(), modeltest.Path("coded/new.csv"), estimator.Of(m).File().Columns, dataset.Options{}))
	modeltest.Check(t, "coded/ridge.json", cells(values(t, m, d.X)))
	if got, want := fmt.Sprint(m.Columns()), "[day town=Lima town=Oslo town=Pune size open rain]"; got != want {
		t.Errorf("the columns are %s, want %s", got, want)
	}
}

// testdata/models/README.md says whose predictions these samples have.
func TestFitsAgreeWithSamples(t *testing.T) {
	value, process := read(t, "train.csv", "value"), "2*matern32(x, y, [1, 2])"
	for name, m := range map[string]*learn.Model{
		"svm-two":     model(fit(t, learn.SVM, "rbf(x, y, 0.7)", read(t, "train.csv", "grade"), learn.Standardize())),
		"svm-classes": model(fit(t, learn.SVM, "rbf(x, y)", read(t, "train.csv", "fruit"), learn.C(5), learn.Gap(1e-6))),
		"ridge":       model(fit(t, learn.Ridge, "matern32(x, y, [1, 2])", value, learn.Lambda(0.1), learn.Centers(24))),
		"pca":         model(fit(t, learn.PCA, "rbf(x, y)", value, learn.Standardize())),
		"ridge-trend": model(fit(t, learn.Ridge, "thinplate(x, y)", value, learn.Lambda(0.1), learn.Trend(2))),
		"gp":          model(fit(t, learn.GP, process, value, learn.Noise(0.05))),
		"gp-centers":  model(fit(t, learn.GP, process, value, learn.Noise(0.05), learn.Centers(10))),
	} {
		checkSample(t, name, m)
		if isNew := strings.HasPrefix(name, "gp") || name == "ridge-trend"; isNew == strings.Contains(saved(m), `"version": 1,`) {
			t.Errorf("%s is saved as %.20s", name, saved(m))
		}
	}
}

func TestValuesAreScikitLearns(t *testing.T) {
	value, grade, x, tight := weighted(read(t, "train.csv", "value")), read(t, "train.csv", "grade"), read(t, "new.csv", "").X, learn.Gap(1e-9)
	for _, c := range []struct {
		kind    learn.Kind
		data    learn.Data
		options []learn.Option
		want    []float64
	}{
		{learn.SVR, value, []learn.Option{tight, learn.C(3), learn.Epsilon(0.05)}, []float64{1.924651, 0.436131, 0.121091, 1.288579}},
		{learn.OneClass, value, []learn.Option{tight, learn.Nu(0.3)}, []float64{-1.113951, 0.013049, 0.182905, -0.368955}},
		{learn.SVM, grade, []learn.Option{tight, learn.Balanced()}, []float64{0.859044, -1.155394, 1.219293, -0.154315}},
		{learn.SVM, weighted(grade), []learn.Option{tight, learn.ClassWeight("9.0", 7), learn.ClassWeight("10", 0.5)}, []float64{0.707004, -1.414603, 1.207214, -0.186425}},
		{learn.Ridge, value, []learn.Option{learn.Lambda(0.1)}, []float64{1.533271, 0.468176, 0.112719, 1.221037}},
	} {
		near(t, string(c.kind), values(t, model(fit(t, c.kind, "rbf(x, y)", c.data, c.options...)), x), c.want, 1e-5)
	}
	m, _ := fit(t, learn.GP, "2*matern32(x, y, [1, 2])", value, learn.Noise(0.05))
	near(t, "means", values(t, m, x), []float64{1.738602, 0.493122, 0.089293, 1.423632}, 1e-5)
	near(t, "deviations", deviations(t, m, x), []float64{1.17068, 0.359952, 0.450184, 0.774355}, 1e-5)
}

// The second is SciPy's density of a normal with the projected covariance.
func TestLikelihoodsAreThePeers(t *testing.T) {
	d := read(t, "train.csv", "value")
	for centers, want := range map[int]float64{24: -18.870635144623144, 10: -21.99286991256183} {
		if _, r := fit(t, learn.GP, "2*matern32(x, y, [1, 2])", d, learn.Noise(0.05), learn.Centers(centers)); math.Abs(r.LogLikelihood-want) > 1e-8 {
			t.Errorf("with %d centres it is %v, want %v", centers, r.LogLikelihood, want)
		}
	}
	if _, r := fit(t, learn.GP, "param l vector; a*matern52(x, y, l)", d); r.LogLikelihood < 61.469 {
		t.Errorf("it learns %v, below scikit-learn's", r.LogLikelihood)
	}
}

func TestProbabilitiesAreLIBSVMs(t *testing.T) {
	x := read(t, "new.csv", "").X
	near(t, "classes", probabilities(t, sample(t, "libsvm-probability.model"), x),
		[]float64{0.209142, 0.278832, 0.253566, 0.258459, 0.192202, 0.236416, 0.206929, 0.364453, 0.338626, 0.268377, 0.169605, 0.223392}, 1e-6)
	near(t, "inliers", probabilities(t, sample(t, "libsvm-inliers.model"), x), []float64{0.999, 0.001, 0.4, 0.6, 0.2, 0.8}, 1e-12)
}
