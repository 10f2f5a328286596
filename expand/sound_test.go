package expand_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/release/slow"
)

func TestZeroFrequencies(t *testing.T) {
	sweep(t)
	x := mat.NewDense(3, 2, []float64{0, 0.5, 0.3, 0.1, 1, 0})
	for _, source := range []string{
		"exp(sum(cos([1,0]*(x - y))))", "sum(cosh([0,1]*(x + y)))", "series(cos(n*(x[0] - y[0]))/2^n, n, 0, 3)^2", "exp(sum(sin([1,0]*(x - y))^2)/-2)",
		"exp(sin(x[0])^2 + cos(x[0])^2 + sin(y[0])^2 + cos(y[0])^2 + dot(x,y)) + 1", "prod(series(([1,0]*x*y)^n/factorial(n + 1), n, 0, inf))",
	} {
		near(t, source, products(transform(t, newMap(t, source, 2, expand.Tolerance(1e-7), expand.Data(x)), x)), gram(t, source, x), 1e-7)
	}
}

// Each is a series up to a kink or a jump at a dot product of -1 or 1.
func TestNoSeriesPastAKink(t *testing.T) {
	sweep(t)
	inside := points(3, 1, -0.4, 0.4)
	for _, source := range []string{
		"sqrt((1 + dot(x,y))^2)", "norm(1 + dot(x,y))", "((1 + dot(x,y))^2)^1.5", "sqrt((1 + dot(x,y))^2)*exp(dot(x,y)) + 1/(1 - dot(x,y)/100)",
		"div0(1 - dot(x,y)^4, 1 - dot(x,y))",
	} {
		m := newMap(t, source, 1, expand.Degree(30))
		near(t, source, products(transform(t, m, inside)), gram(t, source, inside), 1e-12)
		if limit, err := m.Bound(3); err != nil || !math.IsInf(limit, 1) {
			t.Errorf("%s has the bound %v, %v", source, limit, err)
		}
		says(t, source, m.Transform(t.Context(), &mat.Dense{}, mat.NewDense(1, 1, []float64{-2})), `radius of convergence`)
	}
}

func TestAQuotientDivergesThoughAnotherColumnIs0(t *testing.T) {
	t.Parallel()
	m := newMap(t, "1/(4 - prod(expm1(x*y)/(x*y)))", 2, expand.Degree(3))
	transform(t, m, mat.NewDense(1, 2, []float64{1, 0}))
	says(t, "far", m.Transform(t.Context(), &mat.Dense{}, mat.NewDense(1, 2, []float64{2, 0})), `radius of convergence`)
}

func TestSeriesInOnePointDoNotCancel(t *testing.T) {
	t.Parallel()
	x := mat.NewDense(2, 1, []float64{1e-9, 1e-7})
	for _, source := range []string{
		"normalize(series(dot(x,y)^n/factorial(n + 2), n, 0, inf))", "let f(v) = series(v[0]^(2*n)/factorial(n + 2), n, 0, inf); 4*f(x)*f(y)",
	} {
		near(t, source, products(transform(t, newMap(t, source, 1, expand.Degree(2)), x)), mat.NewDense(2, 2, []float64{1, 1, 1, 1}), 1e-12)
	}
}

func TestConditionsMatricesAndSums(t *testing.T) {
	sweep(t)
	const metric = "let A = [[2, 1, 0], [1, 2, -1]]; "
	x := points(4, 3, -0.3, 0.3)
	for _, source := range []string{
		"gaussian(x[:-1], y[:-1])*(1 + x[-1]*y[2])", metric + "gaussian(A @ x, A @ y)", metric + "exp(-sqnorm(A @ (x - y)))", "div0(dot(x,y)^2, dot(x,y))",
		"exp(dot(x,y))*if(x[-1] < 0, 1, 2)*if(y[-1] < 0, 1, 2)", "expm1(dot(x,y))", "expm1(-sqdist(x,y)) + 2", "-log1p(-dot(x,y))", "gamma(2.2)*dot(floor(9*x), floor(9*y))",
		"series(dot(x,y)^n/factorial(n + 1), n, 0, inf)", "series(dot(x,y)^n/(n + 1), n, 0, inf)", "if(dot(x,y) == 0, 1, expm1(dot(x,y))/dot(x,y))",
		"series(dot(x,y)^n/(n*(n + 1)), n, 1, inf)", "param a = 2; diff((1 - dot(x,y))^-a, a)",
	} {
		near(t, source, products(transform(t, newMap(t, source, 3, expand.Tolerance(1e-7), expand.Data(x)), x)), gram(t, source, x), 1e-7)
	}
	for _, source := range []string{
		"white(x,y)", "wendland(x,y)", "matern(x,y,1.2)", "floor(dot(x,y))", "gamma(2 + dot(x,y))", "mod(dot(x,y), 2)", "sign(dot(x,y))", "div0(exp(dot(x,y)) - 1, dot(x,y))",
		"if(dot(x,y) == 0, 2, expm1(dot(x,y))/dot(x,y))",
	} {
		_, err := expand.New(parse(t, source), 3, expand.Degree(2))
		if _, ok := err.(*ast.Error); !ok { // unwrapped, as the first release had it
			t.Errorf("%s: got a %T", source, err)
		}
		says(t, source, err, `no power series`)
	}
	for _, source := range []string{"white(x,y)", "gaussian(x,y) + 0.5*(1 - div0(dist(x,y), dist(x,y)))", "gaussian(x,y) + 0^dist(x,y)"} {
		_, err := expand.New(parse(t, source), 1, expand.Fourier(10))
		says(t, source, err, `no spectral.*Nystrom`)
	}
}

// The first release saved these maps, which are not their kernels'. Never write the file again.
func TestWrongSavedMapsAreRefused(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/version1-wrong.json")
	check(t, err)
	var saved []json.RawMessage
	check(t, json.Unmarshal(data, &saved))
	for _, text := range saved {
		says(t, string(text), json.Unmarshal(text, new(expand.Map)), `not the map of its kernel.*fit it again`)
	}
}

func TestDerivationsEnd(t *testing.T) {
	slow.Only(t)
	sweep(t)
	nested := strings.Repeat("exp(", 50) + "dot(x,y)" + strings.Repeat(" - 9)", 50)
	x := points(2, 1, 0, 1)
	near(t, "nested", products(transform(t, newMap(t, nested, 1, expand.Degree(4)), x)), gram(t, nested, x), 1e-12)

	doubled := "let d(v) = concat(v, v); let f(v) = " + strings.Repeat("d(", 14) + "v" + strings.Repeat(")", 14) + "; dot(f(x), f(y))"
	x = points(2, 8, 0, 1)
	near(t, "concat", products(transform(t, newMap(t, doubled, 8, expand.Exact()), x)), gram(t, "16384*dot(x,y)", x), 1e-12)

	_, err := expand.New(parse(t, "gaussian(x,y)"), 1, expand.Degree(10_000), expand.Symbolic())
	says(t, "exact coefficients", err, `limit on arithmetic`)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range []expand.Option{expand.Degree(3), expand.Tolerance(1e-3), expand.Exact(), expand.Fourier(5), expand.Sketch(99)} {
		if _, err := expand.NewContext(cancelled, parse(t, "gaussian(x,y)"), 8, method, expand.Data(x)); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: got %v", err)
		}
	}
}
