package learn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/learn"
)

func line(rows int, from, step float64) *mat.Dense {
	return mat.NewDense(rows, 1, floats.Span(make([]float64, rows), from, from+step*float64(rows-1)))
}

// signs labels each row by its side of the median.
func signs(d learn.Data) learn.Data {
	middle := slices.Sorted(slices.Values(d.Values))[len(d.Values)/2]
	labelled := learn.Data{X: d.X}
	for _, value := range d.Values {
		labelled.Labels = append(labelled.Labels, fmt.Sprint(value >= middle))
	}
	return labelled
}

func TestProcessFollowsTheUnits(t *testing.T) {
	for _, source := range []string{"param l vector; a*matern52(x, y, l)", "a^2*rbf(x[0], y[0], g)*rq(x[1], y[1], l, 2)"} {
		d := smooth(60, 2)
		m, report := fit(t, learn.GP, source, d)
		var x mat.Dense
		x.Mul(d.X, mat.NewDiagDense(2, []float64{1e-6, 1e5}))
		other, scaled := fit(t, learn.GP, source, learn.Data{X: &x, Values: floats.ScaleTo(make([]float64, 60), 1000, d.Values)})
		near(t, source, values(t, other, &x), floats.ScaleTo(make([]float64, 60), 1000, values(t, m, d.X)), 1e-3)
		near(t, source, []float64{scaled.LogLikelihood + 60*math.Log(1000)}, []float64{report.LogLikelihood}, 1e-5)

		pasted, _ := fit(t, learn.Ridge, report.Kernel, d)
		if fmt.Sprint(pasted.Kernel().Params()[0].Value) != fmt.Sprint(m.Kernel().Params()[0].Value) {
			t.Errorf("%s has other values than were learned", report.Kernel)
		}
	}
}

func TestProcessFindsAPeriodAndADirection(t *testing.T) {
	d := smooth(120, 2)
	for i := range d.Values {
		d.Values[i] = math.Sin(2*math.Pi*d.X.At(i, 0)/0.3) + 0.1*d.X.At(i, 1)
	}
	_, r := fit(t, learn.GP, "a*periodic(x[0], y[0], p, l)", d, learn.Restarts(0))
	near(t, "the period", r.Params["p"], []float64{0.3}, 1e-3)
	for i := range d.Values {
		d.Values[i] = math.Sin(d.X.At(i, 0) - 2*d.X.At(i, 1))
	}
	_, r = fit(t, learn.GP, "param A real matrix(1); gaussian(A @ x, A @ y)", d, learn.Noise(1e-3))
	near(t, "the direction", []float64{r.Params["A"][1] / r.Params["A"][0]}, []float64{-2}, 1e-2)
}

// As in a record of carbon dioxide: the cycle is small beside a bending trend, and comes sixty times.
func TestProcessKeepsAPeriodThatComesOften(t *testing.T) {
	slow.Only(t)
	d := smooth(300, 1)
	d.X = line(300, 0, 73)
	for i := range d.Values {
		years := d.X.At(i, 0) / 365
		d.Values[i] = 0.8*years + 0.012*years*years + 3*math.Sin(2*math.Pi*years) + 0.3*d.Values[i]
	}
	_, r := fit(t, learn.GP, "a*gaussian(x, y, drift) + b*periodic(x, y, p, l)", d, learn.Restarts(0))
	near(t, "the period", r.Params["p"], []float64{365}, 1e-3)
}

// The strongest cycle of each is a harmonic, an alias, or what a straight line leaves of the trend.
func TestProcessFindsAHiddenPeriod(t *testing.T) {
	slow.Only(t)
	for name, signal := range map[string]func(row int) (at, value float64){
		"a peak each December": func(i int) (float64, float64) { return float64(i), 0.3*float64(i) + 20*float64(i%12/11) },
		"a strong harmonic": func(i int) (float64, float64) {
			return float64(i), 3*math.Sin(math.Pi*float64(i)/6) + 5*math.Sin(math.Pi*float64(i)/3)
		},
		"a lone peak": func(i int) (float64, float64) { return float64(i), 5 * float64(i%12/11) },
		"few cycles": func(i int) (float64, float64) {
			turn := math.Pi * float64(i) / 20
			return 0.3 * float64(i), 2*math.Sin(turn) + 4*math.Sin(3*turn)
		},
		"steep growth": func(i int) (float64, float64) {
			return float64(i), math.Exp(float64(i)/20) + 3*math.Sin(math.Pi*float64(i)/6)
		},
		"repeated readings": func(i int) (float64, float64) { return float64(i / 3), 3 * math.Sin(math.Pi*float64(i/3)/6) },
	} {
		x, values, random := mat.NewDense(120, 1, nil), make([]float64, 120), rand.New(rand.NewPCG(1, 2))
		for i := range values {
			at, value := signal(i)
			x.Set(i, 0, at)
			values[i] = value + 0.3*random.NormFloat64()
		}
		_, r := fit(t, learn.GP, "a*gaussian(x, y, drift) + b*periodic(x, y, p, l)", learn.Data{X: x, Values: values}, learn.Restarts(0))
		near(t, name, r.Params["p"], []float64{12}, 1e-2)
	}
}

func TestWarnsOfAModelThatMissesItsPurpose(t *testing.T) {
	d := learn.Data{X: line(40, 0, 0.1)}
	for i := range 40 {
		d.Values = append(d.Values, float64(4000+i*i+i%3))
	}
	for _, c := range []struct {
		kind         learn.Kind
		kernel, want string
		option       learn.Option
	}{
		{learn.SVR, "rbf(x, y)", "try about 500", learn.C(1)},
		{learn.SVR, "rbf(x, y)", "", learn.C(500)},
		{learn.GP, "param p = 10; a*periodic(x, y, p, 1)", "p makes a cycle that is longer than the data", learn.Restarts(0)},
		{learn.GP, "a*gaussian(x, y, 0.5)", "so the centres are too few", learn.Centers(2)},
		{learn.GP, "1e6*gaussian(x, y, 3)", "", learn.Centers(39)},
	} {
		_, r := fit(t, c.kind, c.kernel, d, c.option)
		if got := fmt.Sprint(errors.Join(r.Warnings...)); !strings.Contains(got, c.want) || c.want == "" && len(r.Warnings) > 0 {
			t.Errorf("%s warns %q, want %q", c.kind, got, c.want)
		}
	}
}

// At the optimum the weighted misses are orthogonal to the trend, and with enough centres they are the noise.
func TestCentersMinimiseTheObjective(t *testing.T) {
	for _, c := range []struct {
		rows, centers int
		note          string
	}{{300, 30, "30 of 300"}, {17_000, 400, "conjugate gradients"}} {
		d := weighted(smooth(c.rows, 2))
		m, r := fit(t, learn.Ridge, "rbf(x, y, 1)", d, learn.Centers(c.centers), learn.Lambda(1e-3), learn.Trend(1))
		misses := floats.SubTo(make([]float64, c.rows), values(t, m, d.X), d.Values)
		rmse := floats.Norm(misses, 2) / math.Sqrt(float64(c.rows))
		floats.Mul(misses, d.Weights)
		along := floats.Dot(misses, mat.Col(nil, 0, d.X)) / float64(c.rows)
		if !strings.Contains(r.Notes[0], c.note) || r.Points != c.centers || math.Abs(along) > 1e-3 || c.rows > 300 && rmse > 0.105 {
			t.Errorf("%v: the error is %v, with %v along the trend; %q", c, rmse, along, r.Notes)
		}
	}
	d := smooth(100, 2)
	for _, source := range []string{"thinplate(x, y)", "rbf(x, y)"} {
		exact, _ := fit(t, learn.Ridge, source, d, learn.Trend(1))
		near(t, source, values(t, model(fit(t, learn.Ridge, source, d, learn.Trend(1), learn.Centers(99))), d.X), values(t, exact, d.X), 0.05)
	}
}

func TestPCAMatchesAFullDecomposition(t *testing.T) {
	cube := mat.NewDense(128, 14, nil) // its eigenvalues come 7, 21 and 35 at a time
	cube.Apply(func(i, j int, _ float64) float64 { return float64(i >> j & 1) }, cube)
	for _, c := range []struct {
		kernel     string
		x          mat.Matrix
		components int
	}{
		{"rbf(x, y)", smooth(200, 4).X, 40}, {"rbf(x, y, 100)", smooth(150, 4).X, 2}, {"sigmoid(x, y)", smooth(60, 4).X, 4},
		{"dot(x, y) + 50", smooth(90, 4).X, 6}, {"rbf(x, y)", smooth(12, 4).X, 12}, {"rbf(x, y)", smooth(1, 4).X, 1},
		{"1 + 0*dot(x, y)", smooth(20, 4).X, 2}, {"rbf(x, y)", line(300, 1, 1), 2}, {"rbf(x, y)", cube, 30},
	} {
		n, _ := c.x.Dims()
		got := mat.NewDense(n, c.components, values(t, model(fit(t, learn.PCA, c.kernel, learn.Data{X: c.x}, learn.Components(c.components))), c.x))
		var k mat.Dense
		must(0, must(eval.Compile(must(grammar.Parse(c.kernel)))).Gram(t.Context(), &k, c.x, c.x))
		for range 2 {
			for i := range n {
				floats.AddConst(-floats.Sum(k.RawRowView(i))/float64(n), k.RawRowView(i))
			}
			k.CloneFrom(mat.DenseCopyOf(k.T()))
		}
		var eigen mat.EigenSym
		eigen.Factorize(mat.NewSymDense(n, k.RawMatrix().Data), false)
		for j := range c.components {
			// A component is an eigenvector whose squared length is its eigenvalue.
			var residual mat.VecDense
			component, value := got.ColView(j), eigen.RawValues()[n-1-j]
			residual.MulVec(&k, component)
			residual.AddScaledVec(&residual, -value, component)
			if !(residual.Norm(2) < 1e-8 && math.Abs(mat.Dot(component, component)-value) < 1e-8) {
				t.Fatalf("%s on %d rows: component %d has residual %v and squared length %v, want %v", c.kernel, n, j, residual.Norm(2), mat.Dot(component, component), value)
			}
		}
	}
}

func TestLinearModelsIgnoreAShift(t *testing.T) {
	for kind, option := range map[learn.Kind]learn.Option{learn.SVM: nil, learn.SVR: nil, learn.Ridge: learn.Intercept(), learn.PCA: nil} {
		at := func(from float64) []float64 {
			d := learn.Data{X: line(6, from, 10), Values: []float64{0, 0, 0, 1, 1, 1}}
			return values(t, model(fit(t, kind, "2*dot(x, y) + 1", d, option)), d.X)
		}
		near(t, string(kind), at(1.7e9), at(0), 1e-6)
	}
}

// LIBSVM keeps the Gram matrix in float32, so with large values its margin is off by 1e-3 whatever its gap.
func TestPolynomialMarginHoldsInFloat64(t *testing.T) {
	d := signs(smooth(40, 2))
	d.X.(*mat.Dense).Scale(10, d.X)
	m, _ := fit(t, learn.SVM, "polynomial(x, y, 2)", d, learn.Gap(1e-7))
	if !slices.ContainsFunc(values(t, m, d.X), func(v float64) bool { return math.Abs(math.Abs(v)-1) < 1e-7 }) {
		t.Error("no row lies on the margin")
	}
}

func TestWarnings(t *testing.T) {
	d, far := smooth(50, 2), smooth(50, 2)
	floats.AddConst(100, far.Values)
	twice := learn.Data{X: mat.NewDense(4, 1, []float64{1, 1, 2, 3}), Values: []float64{1, 1, 2, 0}}
	for _, c := range []struct {
		kind   learn.Kind
		source string
		data   learn.Data
		option learn.Option
		want   string
	}{
		{learn.SVM, "rbf(x, y)", signs(d), nil, ""},
		{learn.SVM, "gaussian(x, y, 0.001)", signs(d), nil, "too narrow .* about 1000"},
		{learn.SVR, "gaussian(x, y, 1000)", d, nil, "too wide .* about 0.001"},
		{learn.SVR, "rbf(x, y)", d, learn.Epsilon(50), "the model is that constant"},
		{learn.Ridge, "rbf(x, y)", far, nil, "far from 0 .* Intercept"},
		{learn.Ridge, "rbf(x, y)", far, learn.Intercept(), ""},
		{learn.Ridge, "-dist(x, y)", d, learn.Lambda(1e6), "Trend(0) .* only the penalty"},
		{learn.SVM, "sigmoid(x, y)", signs(learn.Data{X: line(50, 100, 1), Values: d.Values}), nil, "lost its digits .* Standardize"},
		{learn.Features, "gaussian(x, y, 0.3)", d, learn.Map(expand.Degree(1)), "degree 1 is far too low"},
		{learn.GP, "gaussian(x, y)", twice, learn.Noise(0), "jitter of 1e-12"},
		{learn.GP, "param l vector; a*gaussian(x, y, l)", learn.Data{X: d.X, Values: mat.Col(nil, 0, d.X)}, learn.Noise(1e-3), "l[1] ran off to its upper bound"},
	} {
		_, r := fit(t, c.kind, c.source, c.data, c.option)
		if got := fmt.Sprint(r.Warnings); !holds(got, c.want) || c.want == "" && r.Warnings != nil {
			t.Errorf("%s %s warns %s, want %q", c.kind, c.source, got, c.want)
		}
	}
}

// holds reports whether text has each part of want, between the marks " .* ".
func holds(text, want string) bool {
	return !slices.ContainsFunc(strings.Split(want, " .* "), func(part string) bool { return !strings.Contains(text, part) })
}

func TestRefusals(t *testing.T) {
	d, large := smooth(30, 2), learn.Data{X: line(20_001, 0, 1), Values: line(20_001, 0, 1).RawMatrix().Data}
	for _, c := range []struct {
		kind   learn.Kind
		source string
		data   learn.Data
		option learn.Option
		want   string
	}{
		{"forest", "rbf(x, y)", d, nil, "no kind"},
		{learn.SVM, "rbf(x, y)", signs(d), learn.C(math.NaN()), "C must be positive"},
		{learn.SVM, "rbf(x, y)", signs(d), learn.Lambda(1), "Lambda is not for"},
		{learn.SVM, "rbf(x, y)", signs(d), learn.ClassWeight("maybe", 2), `no class "maybe"`},
		{learn.SVM, "rbf(x, y)", large, nil, "20001 classes"},
		{learn.SVM, "polynomial(x, y)", signs(learn.Data{X: line(30, 1.7e9, 10), Values: d.Values}), nil, "lost its digits .* Standardize"},
		{learn.OneClass, "rbf(x, y)", d, learn.Nu(0), "Nu must be above 0"},
		{learn.PCA, "rbf(x, y)", d, learn.Components(0), "Components must be at least 1"},
		{learn.PCA, "rbf(x, y) + x[0]*y[1]", d, nil, "not symmetric"},
		{learn.Features, "rbf(x, y)", d, nil, "needs the option Map"},
		{learn.Ridge, "rbf(x, y)", d, learn.Lambda(-1), "Lambda must be"},
		{learn.Ridge, "rbf(x, y)", learn.Data{}, nil, "no points"},
		{learn.Ridge, "rbf(x, y)", learn.Data{X: d.X}, nil, "needs labels"},
		{learn.Ridge, "rbf(x, y)", learn.Data{X: d.X, Values: d.Values[1:]}, nil, "29 values for 30 rows"},
		{learn.Ridge, "rbf(x, y)", learn.Data{X: d.X, Values: d.Values, Weights: d.Values}, nil, "not negative"},
		{learn.Ridge, "rbf(x, y)", large, nil, "20001 rows would take 3.2 GB .* Centers"},
		{learn.Ridge, "rbf(x, y)", d, learn.Trend(1e9), "more than 2000 terms"},
		{learn.Ridge, "rbf(x, y)", d, learn.Tune("c", 1), "nothing named c .* lambda"},
		{learn.Ridge, "rbf(x, y)", d, learn.Tune("lambda", 1, -1), "Lambda must be"},
		{learn.Ridge, "thinplate(x, y)", d, learn.Lambda(0.1), "Trend(1)"},
		{learn.Ridge, "-dist(x, y)^5", d, learn.Trend(1), "Trend(2)"},
		{learn.GP, "-a*dist(x, y)", d, nil, "Trend(0)"},
		{learn.GP, "polynomial(x, y, d, 5)", d, nil, "bind it with the option Param"},
	} {
		if _, _, err := learn.Fit(t.Context(), c.kind, must(grammar.Parse(c.source)), c.data, c.option); err == nil || !holds(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.kind, c.source, err, c.want)
		}
	}
	if _, err := learn.Load(strings.NewReader(saved(sample(t, "gp.json"))), learn.Standardize()); err == nil {
		t.Error("Load passes over an option that it does not heed")
	}
	if err := new(learn.Model).Probabilities(t.Context(), new(mat.Dense), d.X); err == nil {
		t.Error("an empty model predicts")
	}
}

func TestErrorsKeepTheirTypes(t *testing.T) {
	d := learn.Data{X: mat.NewDense(4, 1, []float64{1, 2, 3, 0}), Values: []float64{0, 1, 1, 0}}
	_, _, err := learn.Fit(t.Context(), learn.SVM, must(grammar.Parse("1/dot(x, y)")), d)
	if bad, ok := errors.AsType[*eval.NotFiniteError](err); !ok || bad.Row != 3 || !strings.Contains(err.Error(), "row 3") {
		t.Errorf("got %v", err)
	}
	m, _ := fit(t, learn.Ridge, "domain nonnegative; chi2(x, y)", d)
	if bad, ok := errors.AsType[*eval.InputError](m.Predict(t.Context(), new(mat.Dense), line(3, 1, -1))); !ok || bad.Row != 2 {
		t.Errorf("got %v", bad)
	}
}

func TestProgramWithoutItsTextIsSaved(t *testing.T) {
	d, p := smooth(20, 2), must(grammar.Parse("param w real = -1; param unused = 1; rbf(x, y, w^2*unused)"))
	body := must(grammar.Parse("rbf(x, y, w^2)")).Body()
	for _, source := range []string{"", "dot(x, y)"} {
		m, _, err := learn.Fit(t.Context(), learn.Ridge, must(ast.NewProgram(body, p.Params(), false, source)), d)
		near(t, source, values(t, must(learn.Load(strings.NewReader(saved(must(m, err))))), d.X), values(t, model(fit(t, learn.Ridge, "rbf(x, y, 1)", d)), d.X), 1e-12)
	}
}

var everyKind = map[learn.Kind]learn.Option{
	learn.SVM: learn.Probability(), learn.SVR: nil, learn.OneClass: nil, learn.Ridge: learn.Centers(20), learn.GP: learn.Restarts(1), learn.PCA: nil,
}

// A watch notes whether a goroutine other than the test's asks for its error.
type watch struct {
	context.Context
	shared atomic.Bool
}

func (w *watch) Err() error {
	if !strings.Contains(string(debug.Stack()), "testing.tRunner") {
		w.shared.Store(true)
	}
	return nil
}

func TestSavedMapKeepsToOneThread(t *testing.T) {
	d := learn.Data{X: smooth(20_000, 3).X}
	file := saved(model(fit(t, learn.Features, "exp(dot(x, y)/9)", d, learn.Map(expand.Degree(6)))))
	w := &watch{Context: t.Context()}
	if err := must(learn.Load(strings.NewReader(file), learn.Threads(1))).Predict(w, new(mat.Dense), d.X); err != nil || w.shared.Load() {
		t.Errorf("the error is %v; another goroutine worked: %v", err, w.shared.Load())
	}
}

func TestThreadsChangeNothingAndCancellingStops(t *testing.T) {
	for kind, option := range everyKind {
		d := smooth(120, 2)
		if kind == learn.SVM {
			d = signs(d)
		}
		const source = "param g = 0.5; rbf(x, y, g)"
		if saved(model(fit(t, kind, source, d, option, learn.Threads(1)))) != saved(model(fit(t, kind, source, d, option, learn.Threads(3)))) {
			t.Errorf("%s depends on the threads", kind)
		}
		ctx, cancel := context.WithCancel(t.Context())
		stop := learn.Progress(func(string, float64) { cancel() })
		if m, _, err := learn.Fit(ctx, kind, must(grammar.Parse(source)), d, option, stop); m != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled at its first report, gives %v", kind, err)
		}
	}
}

func TestModelsAreSafeToShare(t *testing.T) {
	m, x := sample(t, "gp.json"), read(t, "new.csv", "").X
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() { near(t, "deviations", deviations(t, m, x), deviations(t, sample(t, "gp.json"), x), 0) })
	}
	users.Wait()
}
