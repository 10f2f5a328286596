package calculus_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

type resolver func(*ast.Program, *ast.Node) (*ast.Node, []calculus.Condition, error)

func resolved(t *testing.T, resolve resolver, source string) (*ast.Node, []calculus.Condition, error) {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return resolve(p, p.Body())
}

func valueAt(t *testing.T, n *ast.Node, x, y float64) float64 {
	t.Helper()
	v, err := reference.Eval(n, reference.Values{X: []float64{x, 0.5}, Y: []float64{y, 0.5}, Params: map[string][]float64{"l": {2}}})
	if err != nil {
		t.Fatal(err)
	}
	return v.Mid
}

func TestSumsMatchTheirTerms(t *testing.T) {
	t.Parallel()
	summands := []string{
		"t^n/factorial(n)", "t^n/factorial(n + 2)", "n^2*t^n/factorial(n)", "(-t)^n/((n + 3)*factorial(n))", "t^n", "(n + 1)*(-t)^n",
		"t^(2*n)/factorial(2*n)", "(-1)^n*t^(2*n + 1)/factorial(2*n + 1)", "n*t^(2*n)/factorial(2*n + 1)", "t^n/(n + 1)",
		"t^n/((n + 1)*(n + 3))", "(-1)^n*t^(2*n)/(2*n - 1)", "factorial(2*n)/factorial(n)^2*(t/4)^n",
		"cos(2*n)*t^n", "n*sin(n + 1)*t^n", "cos(n)*sin(3*n)*t^n", "sin(n)^2*t^n", "t^n/(n + 1) - t^(n + 1)/(n + 2)",
	}
	for _, summand := range summands {
		for _, from := range []int{0, 1, 4} {
			series := func(to string) string { return fmt.Sprintf("let t = x[0]; series(%s, n, %d, %s)", summand, from, to) }
			terms, _, _ := resolved(t, calculus.Resolve, series("60"))
			exact, _, err := resolved(t, calculus.Resolve, series("inf"))
			numeric, _, numericErr := resolved(t, forNumbers, series("inf"))
			if err != nil || numericErr != nil {
				t.Fatal(err, numericErr)
			}
			for _, x := range []float64{0, 1e-9, -1e-3, 0.24, -0.26, 0.53} {
				want := valueAt(t, terms, x, 0)
				if got := valueAt(t, numeric, x, 0); !(math.Abs(got-want) <= 1e-12*math.Abs(want)) {
					t.Errorf("%s for numbers at %v is %v, want %v", series("inf"), x, got, want)
				}
				if got := valueAt(t, exact, x, 0); (x == 0 || math.Abs(x) > 0.1) && !(math.Abs(got-want) <= 1e-11) {
					t.Errorf("%s = %v at %v is %v, want %v", series("inf"), exact, x, got, want)
				}
			}
		}
	}
}

func TestConditions(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"series(dot(x,y)^n/factorial(n), n, 0, inf)":  "",
		"series((gaussian(x,y)/2)^n, n, 0, inf)":      "",
		"series(dot(x,y)^n, n, 3, inf)":               "abs(dot(x, y)) < 1",
		"series(x[0]^n/n, n, 1, inf)":                 "x[0] < 1; x[0] >= -1",
		"series(x[0]^n/(n*(n + 1)), n, 1, inf)":       "abs(x[0]) <= 1",
		"normalize(series((x[0]*y[0])^n, n, 0, inf))": "abs(x[0]*y[0]) < 1; abs(x[0]*x[0]) < 1; abs(y[0]*y[0]) < 1",
	} {
		_, conditions, err := resolved(t, calculus.Resolve, source)
		var got []string
		for _, c := range conditions {
			got = append(got, c.String())
		}
		if err != nil || strings.Join(got, "; ") != want {
			t.Errorf("%s needs %q (%v), want %q", source, got, err, want)
		}
	}
}

func TestSeriesWithoutASum(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]error{
		"1 + series(2^n, n, 0, inf)":                 calculus.ErrDiverges,
		"1 + series(1/n, n, 1, inf)":                 calculus.ErrDiverges,
		"1 + series(x[0]^n/n^2, n, 1, inf)":          calculus.ErrNoClosedForm,
		"1 + series(x[0]^n*factorial(n), n, 0, inf)": calculus.ErrNoClosedForm,
		"1 + series(x[0]^n/(n - 70), n, 0, inf)":     calculus.ErrNoClosedForm,
	} {
		_, _, err := resolved(t, calculus.Resolve, source)
		if fault, ok := errors.AsType[*ast.Error](err); !ok || !errors.Is(err, want) || fault.Pos.Column != 5 {
			t.Errorf("%s: got %v, want %v at 1:5", source, err, want)
		}
	}
}

func TestDerivativesAtDistanceZero(t *testing.T) {
	t.Parallel()
	for _, k := range []string{
		"matern12(x,y,l)", "matern32(x,y,l)", "matern52(x,y,l)", "matern32(x,y,[l,1])", "exp(-dist(x,y)^l)", "exp(-(dist(x,y)/l)^0.5)",
		"exp(-sqrt(l*sqdist(x,y)))", "exp(-dist(x/l,y/l))", "exp(-sqrt((x[0] - y[0])^2/l + (x[1] - y[1])^2))", "max(0, 1 - dist(x,y)/l)",
		"sqrt(l*(x[0] - y[0]))", "prod(l*(x - y))", "exp(-l1dist(x/l,y/l))",
	} {
		slope, _, err := resolved(t, calculus.Resolve, "diff("+k+", l)")
		if err != nil || valueAt(t, slope, 1, 1) != 0 {
			t.Errorf("the slope of %s is %v (%v), which is not 0 at equal points", k, slope, err)
		}
	}
}

func forNumbers(p *ast.Program, n *ast.Node) (*ast.Node, []calculus.Condition, error) {
	tree, _, err := calculus.ForNumbers(p, n, 0, nil)
	return tree, nil, err
}

func TestReplacementIsDefinedWhereTheDerivativeIs(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]float64{"diff((x[0]*y[0])^(l/4), y[0])": 0, "diff(diff((x[0]*y[0])^(l/2), x[0]), y[0])": 1} {
		n, _, err := resolved(t, calculus.Replacement, source)
		if err != nil {
			t.Fatal(err)
		}
		if got := valueAt(t, n, 0, 1); got != want {
			t.Errorf("%s = %v is %v at the origin, want %v", source, n, got, want)
		}
	}
}

func TestSeriesWhosePartsCancel(t *testing.T) {
	t.Parallel()
	none := math.NaN()
	for _, c := range []struct {
		source     string
		x, y, want float64
	}{
		{"series(x[0]^n - y[0]^n, n, 0, inf)", 0.5, 0, 1},
		{"series(x[0]^n - y[0]^n, n, 0, inf)", 1, 1, 0},
		{"series(x[0]^n - y[0]^n, n, 0, inf)", 3, 3, 0},
		{"series(x[0]^n - y[0]^n, n, 0, inf)", 3, -3, none},
		{"series(x[0]^n - 2*y[0]^n, n, 0, inf)", 3, 3, none},
		{"series((x[0]^n - y[0]^n)/n, n, 1, inf)", 3, 3, 0},
		{"series(x[0]^n + x[1]^n - y[0]^n, n, 0, inf)", 3, 3, 2},
		{"series(x[0]^n + x[1]^n - y[1]^n, n, 0, inf)", 3, 3, none},

		// A derivative needs the series to converge next to the point too.
		{"diff(series(x[0]^n - y[0]^n, n, 0, inf), x[0])", 0.5, 0.5, 4},
		{"diff(series(x[0]^n - y[0]^n, n, 0, inf), x[0])", 3, 3, none},
		{"diff(series(x[0]*y[0]^n, n, 0, inf), x[0])", 0, 2, none},
		{"diff(series(x[0]*y[0]^n, n, 0, inf), y[0])", 0, 2, 0},
		{"diff(series(x[0]^4/(1 + x[0]^2)^n, n, 0, inf), x[0])", 0, 0, 0},
	} {
		n, _, err := resolved(t, forNumbers, c.source)
		if err != nil {
			t.Fatal(err)
		}
		if got := valueAt(t, n, c.x, c.y); got != c.want && !(math.IsNaN(got) && math.IsNaN(c.want)) {
			t.Errorf("%s at %v and %v is %v, want %v", c.source, c.x, c.y, got, c.want)
		}
	}
}

func TestOneKinkInsideAnother(t *testing.T) {
	t.Parallel()
	const degree = math.Pi / 180
	for k, want := range map[string]float64{
		"max(0, 1 - dist(x, y))^4*(1 + 4*dist(x, y))": 20,
		"max(0, 1 - dist(x, y))^4*(1 + 3*dist(x, y))": math.NaN(),
		"wendland(0, 2*dist(x, y))":                   80,
		"wendland(0, greatcircle(x, y), l)":           5 * degree * degree,
	} {
		n, _, err := resolved(t, forNumbers, "diff(diff("+k+", x[0]), y[0])")
		if err != nil {
			t.Fatal(err)
		}
		if got := valueAt(t, n, 30, 30); math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-13*want {
			t.Errorf("the second derivative of %s at distance 0 is %v, want %v", k, got, want)
		}
	}
}

func TestFeaturesSeeNoCaseForPartsThatCancel(t *testing.T) {
	t.Parallel()
	n, conditions, err := resolved(t, calculus.ForFeatures, "series(x[0]^n - y[0]^n, n, 0, inf)")
	if err != nil || len(conditions) != 2 || strings.Contains(n.String(), "if") || valueAt(t, n, 0.5, 0) != 1 {
		t.Errorf("got %v where %v (%v)", n, conditions, err)
	}
}
