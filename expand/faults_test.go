package expand_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"regexp"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/release/slow"
)

func says(t *testing.T, what string, err error, pattern string) {
	t.Helper()
	if err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("%s: got %v, want /%s/", what, err, pattern)
	}
}

func TestRefusals(t *testing.T) {
	sweep(t)
	degree, fourier := []expand.Option{expand.Degree(8)}, []expand.Option{expand.Fourier(10)}
	for _, c := range []struct {
		dim     int
		options []expand.Option
		says    string
		sources []string
	}{
		{2, degree, `negative.* degree 3\b`, []string{"tanh(dot(x,y))", "sin(dot(x,y))", "atan(dot(x,y))", "tanh(a*dot(x,y))"}},
		{2, degree, `negative.* degree 2\b`, []string{"sqrt(1 + dot(x,y))", "log(1 + dot(x,y))", "sigmoid(x,y)", "cos(dot(x,y))"}},
		{2, degree, `negative.* degree 1\b`, []string{"exp(-dot(x,y))", "exp(sqdist(x,y))", "(dot(x,y) - 1)^2", "x[0]*y[0] - x[1]*y[1]", "1/(1 + dot(x,y))"}},
		{2, degree, `negative.* degree 0\b`, []string{"dot(x,y) - c", "-gaussian(x,y)"}},
		{2, degree, `may be negative.*option Param`, []string{"param c real; (dot(x,y) + c)^2", "(1 - a)*dot(x,y)", "(1 + dot(x,y))^a"}},
		{2, degree, `no power series.*Fourier.*Nystrom`, []string{
			"matern12(x,y)", "matern52(x,y)", "laplacian(x,y)", "rq(x,y)", "chi2(x,y)", "intersection(x,y)", "abs(dot(x,y))", "sqrt(dot(x,y))", "1/dot(x,y)",
			"log(dot(x,y))", "log(dot(x,y) - 1)", "sqdist(x,y)", "dot(x,y) + matern32(x,y)",
		}},
		{2, degree, `not symmetric.*kexpr check`, []string{"x[0]*y[1]", "exp(x[0])*exp(dot(x,y))", "sin(x[0] - y[0])"}},
		{2, fourier, `not symmetric.*kexpr check`, []string{"exp(x[0] - y[0])", "cos(x[0] - y[0] + 1)"}},
		{300, degree, `1832649805164486 features.*limit of 2000000.*Sketch`, []string{"gaussian(x,y)", "prod(exp(x*y))"}},
		{300, degree, `up to 1832649805164486 features`, []string{"prod(1 + x*y)"}},
		{2, degree, `1:\d+: .*`, []string{"x[2]*y[2]", "gaussian(x,y,[1,2,3])"}},
		{2, degree, `no terms up to degree 8`, []string{"dot(x,y)^9"}},
		{0, degree, `columns`, []string{"dot(x,y)"}},
		{2, []expand.Option{expand.Degree(-1)}, `degree must be`, []string{"dot(x,y)"}},
		{2, []expand.Option{expand.Degree(1 << 30)}, `limit of 10000`, []string{"exp(dot(x,y))"}},
		{2, []expand.Option{expand.Degree(1), expand.Threads(-1)}, `threads is -1`, []string{"dot(x,y)"}},
		{2, []expand.Option{expand.Degree(1), expand.Radius(1)}, `for Tolerance only`, []string{"dot(x,y)"}},
		{2, []expand.Option{expand.Degree(1), expand.Param("g", -1)}, `\bg\b`, []string{"dot(x,y)", "param g positive; g*dot(x,y)"}},
		{2, nil, `exactly one`, []string{"dot(x,y)"}},
		{2, []expand.Option{expand.Tolerance(1)}, `Radius or Data`, []string{"dot(x,y)"}},
		{2, []expand.Option{expand.Tolerance(0), expand.Radius(1)}, `above 0`, []string{"dot(x,y)"}},
		{2, []expand.Option{expand.Tolerance(1e-6), expand.Radius(1.1)}, `radius of convergence`, []string{"1/(1 - dot(x,y))"}},
		{9, []expand.Option{expand.Tolerance(1e-6), expand.Radius(50)}, `falls short with \d+ features`, []string{"gaussian(x,y)"}},
		{2, fourier, `x - y alone.*Nystrom`, []string{"dot(x,y)", "gaussian(x^2, y^2)"}},
		{2, fourier, `no spectral.*Nystrom`, []string{
			"exp(sqdist(x,y))", "exp(-dist(x,y)^3)", "(1 + 2*dist(x,y))*exp(-dist(x,y))", "gaussian(x,y) - laplacian(x,y)/2", "cos(dist(x,y))",
			"1 - sqdist(x,y)", "exp(-(x[0] - y[0])*(x[1] - y[1]))", "-gaussian(x,y)", "abs(cos(x[0] - y[0]))",
			"exp(-sin(dist(x,y))^2)", "sqrt(1 + sqdist(x,y))", "1/(1 + sqdist(x,y)^2)", "sqrt(wendland(x,y))",
		}},
		{2, fourier, `parameter g has no value`, []string{"rbf(x,y,g)"}},
		{2, []expand.Option{expand.Fourier(1 << 30)}, `limit of 2000000`, []string{"rbf(x,y)"}},
		{2, []expand.Option{expand.Nystrom(9), expand.Data(points(9, 2, -1, 1))}, `not symmetric and positive`, []string{"sqdist(x,y)", "sigmoid(x,y,3)", "x[0]*y[1] + 9*rbf(x,y,9)"}},
		{2, []expand.Option{expand.Nystrom(0), expand.Data(points(9, 2, -1, 1))}, `count`, []string{"rbf(x,y)"}},
	} {
		for _, source := range c.sources {
			_, err := expand.New(parse(t, source), c.dim, c.options...)
			says(t, source, err, c.says)
		}
	}
}

func TestFaultyPoints(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source      string
		good, bad   float64
		says        string
		renormalize bool
	}{
		{"gaussian(x,y)", 30, 1.7e9, `underflows.*centre`, false},
		{"gaussian(x,y)", 50, 1.7e9, `underflows.*centre`, true},
		{"gaussian(x,y)", 0, math.NaN(), `x\[0\] is NaN`, false},
		{"domain nonnegative; dot(x,y)", 0, -1, `nonnegative`, false},
		{"1/(1 - dot(x,y))", 0.9999, 1, `radius of convergence; scale`, false},
		{"-log(1 - dot(x,y)/4)", 1.999, -2.001, `radius of convergence`, false},
		{"1/cos(dot(x,y))", 1.24, 1.26, `radius of convergence`, false},
		{"1/(1 - 2*dot(x,y) + dot(x,y)^2)", 0.99, 1.5, `radius of convergence`, false},
		{"exp(dot(x,y))", 1e50, 1e80, `overflows`, false},
		{"dot(log(x), log(y))", 1, -1, `undefined`, false},
		{"cosine(x,y)", 0, math.Inf(1), `Inf`, true},
	} {
		options := []expand.Option{expand.Degree(4)}
		if c.renormalize {
			options = append(options, expand.Renormalize())
		}
		err := newMap(t, c.source, 1, options...).Transform(t.Context(), &mat.Dense{}, mat.NewVecDense(3, []float64{c.good, c.bad, c.bad}))
		if bad, ok := errors.AsType[*expand.PointError](err); !ok || bad.Row != 1 {
			t.Errorf("%s: got %v, want a fault in row 1", c.source, err)
		}
		says(t, c.source, err, c.says)
	}
}

func TestMisuse(t *testing.T) {
	t.Parallel()
	m, x := newMap(t, "dot(x,y)", 2, expand.Degree(1)), points(3, 2, 0, 1)
	says(t, "columns", m.Transform(t.Context(), &mat.Dense{}, x.T()), `3 columns`)
	says(t, "no points", m.Transform(t.Context(), &mat.Dense{}, nil), `no points`)
	says(t, "shape", m.Transform(t.Context(), mat.NewDense(2, 2, nil), x), `2×2`)
	says(t, "overlap", m.Transform(t.Context(), x, x), `shares memory`)
	says(t, "zero map", new(expand.Map).Transform(t.Context(), &mat.Dense{}, x), `neither`)

	unbound, err := expand.New(parse(t, "a*dot(x,y)"), 2, expand.Degree(1))
	check(t, err)
	says(t, "unbound", unbound.Transform(t.Context(), &mat.Dense{}, x), `parameter a has no value`)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.Transform(cancelled, &mat.Dense{}, x); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func reopened(t *testing.T, m *expand.Map) *expand.Map {
	t.Helper()
	data, err := json.Marshal(m)
	check(t, err)
	var read expand.Map
	check(t, json.Unmarshal(data, &read))
	return &read
}

// The maps in these files were saved when their version was new. Never write them again.
var samples = []string{"testdata/version1.json", "testdata/version2.json"}

// The first release counted this map's degrees too high, so it leaves out more than its degree says.
const otherDegrees = "testdata/version1-degrees.json"

type savedMap struct {
	Map      json.RawMessage
	X        []float64
	Features []float64
}

func readSaved(t *testing.T, files ...string) (saved []savedMap) {
	for _, file := range files {
		var some []savedMap
		data, err := os.ReadFile(file)
		check(t, err)
		check(t, json.Unmarshal(data, &some))
		saved = append(saved, some...)
	}
	return saved
}

func TestSavedMapsKeepTheirFeatures(t *testing.T) {
	t.Parallel()
	for _, saved := range readSaved(t, append(samples, otherDegrees)...) {
		var m expand.Map
		check(t, json.Unmarshal(saved.Map, &m))
		near(t, string(saved.Map), transform(t, &m, mat.NewDense(1, len(saved.X), saved.X)), mat.NewDense(1, len(saved.Features), saved.Features), 1e-13)
	}
}

func TestAMapThatWasCutOffOtherwiseHasNoBound(t *testing.T) {
	t.Parallel()
	var m expand.Map
	check(t, json.Unmarshal(readSaved(t, otherDegrees)[0].Map, &m))
	if limit, err := m.Bound(1); err != nil || !math.IsInf(limit, 1) || m.Terms() != nil {
		t.Errorf("the bound is %v, %v, and the terms are %v", limit, err, m.Terms())
	}
}

// Each number and each key is damaged in turn. Reading may succeed, but must not panic.
func TestDamagedMaps(t *testing.T) {
	slow.Only(t)
	sweep(t)
	for _, saved := range readSaved(t, samples...) {
		text, refused := string(saved.Map), 0
		for _, at := range regexp.MustCompile(`-?[0-9][0-9.e-]*|"\w+":`).FindAllStringIndex(text, -1) {
			for _, damage := range []string{"-1", "0", "2000000000", "null", `"lost":`} {
				var m expand.Map
				if json.Unmarshal([]byte(text[:at[0]]+damage+text[at[1]:]), &m) != nil {
					refused++
					continue
				}
				_ = m.Transform(t.Context(), &mat.Dense{}, mat.NewDense(1, len(saved.X), saved.X))
			}
		}
		if refused == 0 {
			t.Errorf("no damage was noticed in %s", text)
		}
		newer := regexp.MustCompile(`"version":\d`).ReplaceAllString(text, `"version":3`)
		says(t, "newer", json.Unmarshal([]byte(newer), new(expand.Map)), `version 3.*newer kexpr`)
	}
}
