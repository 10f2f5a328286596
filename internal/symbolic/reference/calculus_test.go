package reference_test

import (
	"math"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// atZero evaluates at equal points, with a at 1 and the other parameters at 0.
func atZero(t *testing.T, source string) reference.Ball {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	params := map[string][]float64{"a": {1}, "g": {0}, "s": {0}, "t": {0}}
	ball, err := reference.Eval(p.Body(), reference.Values{X: []float64{0, 2}, Y: []float64{0, 2}, Params: params, Program: p})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return ball
}

const s, st = "param s real; ", "param s real; param t real; "

func TestDerivativesAndSeries(t *testing.T) {
	for source, want := range map[string]float64{
		"diff(diff(diff(exp(2*a) + log(a) + a^5, a), a), a)":                                   8*math.E*math.E + 62,
		"diff(diff(atan(a) + tanh(a - 1) + asin(a/2) + acos(a/2), a), a)":                      -0.5,
		"diff(diff(diff(erf(a - 1) + sin(a)*cosh(0*a), a), a), a)":                             -4/math.Sqrt(math.Pi) - math.Cos(1),
		"diff(diff(a^a, a), a) + diff(normalize(a + dot(x, y)), a)":                            2,
		"diff(max(min(a, 1), 1), a) + diff(0^a, a)":                                            0,
		"diff(diff(matern52(a, 1), a), a)":                                                     -5.0 / 3,
		"diff(diff(diff(diff(matern52(a, 1), a), a), a), a)":                                   25,
		st + "diff(diff(matern52(x + s, y + t), s), t)":                                        10.0 / 3,
		st + "diff(diff(matern32(x[1] + s, y[1] + t), s), t)":                                  3,
		s + "diff(diff(abs(s)^2, s), s)":                                                       2,
		s + "diff(diff(prod(x + s), s), s)":                                                    2,
		s + "diff(abs(sqrt(s^2) + s) - sqrt(s^2), s)":                                          1,
		s + "diff(diff(div0(sin(s), s) + 0^abs(s), s), s)":                                     -1.0 / 3,
		s + "diff(div0(s^3, s)*0 + abs(s)^(4/3) + acos(cos(s))^2, s)":                          0,
		"param g nonnegative; diff(dot(sqrt(g)*x, sqrt(g)*y), g)":                              4,
		"param g nonnegative; diff(abs(g), g)":                                                 1,
		"param g nonnegative; diff(diff(cos(sqrt(g)), g), g)":                                  1.0 / 12,
		"divergence(grad(matern52(x, y), x), y)":                                               10.0 / 3,
		"normalize(diff(diff(gaussian(x, y), x[1]), y[1])) + grad(prod(x), x)[0]":              3,
		"diff(diff(matern(x, y, 2.2), x[-1]), y[-1])":                                          2.2 / 1.2,
		"diff(diff(matern(x, y, 3), x[0]), y[0])":                                              1.5,
		"diff(matern(a, 0, 1.5) - matern32(a, 0), a) + diff(besselk(0.5, a), a)":               -1.5 * math.Sqrt(math.Pi/2) / math.E,
		"diff(diff(lgamma(a) + log1p(a) + expm1(a - 1), a), a)":                                math.Pi*math.Pi/6 + 0.75,
		"diff(gamma(a + 1) - gamma(a) + mod(3*a, 2) + floor(a/2), a)":                          4,
		"diff(diff(white(x, y)*0 + wendland(x, y), x[0]), y[0]) + diff(thinplate(x, y), x[0])": 20,

		"series(x[1]^n/factorial(n), n, 0, inf)":                          math.Exp(2),
		"series((-1)^n*x[1]^(2*n)/factorial(2*n), n, 0, inf)":             math.Cos(2),
		"series(x[0]^2/(1 + x[0]^2)^n, n, 0, inf)":                        0,
		"series(0.5^n/n - 0.5^(n + 1)/(n + 1), n, 1, inf)":                0.5,
		"series(cos(n*a)/2^n, n, 0, inf)":                                 (4 - 2*math.Cos(1)) / (5 - 4*math.Cos(1)),
		"series(factorial(2*n)/factorial(n)^2/8^n, n, 0, inf)":            math.Sqrt2,
		"series(n^2*exp(-n*a), n, 0, inf)":                                math.E * (math.E + 1) / math.Pow(math.E-1, 3),
		"sum(series((x/4)^n, n, 0, inf))":                                 3,
		"series(sum((x/4)^n), n, 0, inf)":                                 3,
		"series(1/n^6, n, 1, inf)":                                        math.Pow(math.Pi, 6) / 945,
		"diff(diff(series((a/2)^n, n, 0, inf), a), a)":                    4,
		s + "diff(series(sin(n*s)/2^n + s^n/factorial(n), n, 0, inf), s)": 3,
	} {
		if got := atZero(t, source); !(math.Abs(got.Mid-want) <= got.Rad+1e-14 && got.Rad < 1e-9) {
			t.Errorf("%s = %v, want %v", source, got, want)
		}
	}
}

func TestWhatHasNoDerivativeOrSum(t *testing.T) {
	for source, certain := range map[string]bool{
		s + "diff(abs(s), s)": true, s + "diff(diff(s*abs(s), s), s)": true, s + "diff(div0(s, s), s)": true,
		s + "diff(matern12(x + s, y), s)": true, s + "diff(0*log(s), s)": true, "diff(min(a, 1), a)": true,
		"param g nonnegative; diff(sqrt(g), g)": true, "diff(diff(diff(matern32(a, 1), a), a), a)": true,
		"diff(floor(a), a)": true, "gamma(x[0])": true,
		"series(a^n, n, 0, inf)": true, "series(1/n, n, 1, inf)": true, "series(factorial(n)/100^n, n, 0, inf)": true,
		"series(1/factorial(n)/(n - 3), n, 0, inf)": true, "series(3^n - n*2^n, n, 0, inf)": false, "series(3^n - 5*2^n, n, 0, inf)": true,
		"series(2^n - (2*a)^n, n, 0, inf)": false,
		"diff(abs(sin(pi*a)), a)":          false, "series((-1)^n/n, n, 1, inf)": false,
		"series(1/factorial(n)/(n - 5000), n, 0, inf)": false,
	} {
		if got := atZero(t, source); got.Defined() || got.Undefined() != certain {
			t.Errorf("%s = %v; want it certainly undefined: %v", source, got, certain)
		}
	}
}

func TestIndicesOfALongPoint(t *testing.T) {
	p, err := grammar.Parse("series((x + y)[i]*y[i], i, 0, dim(x) - 1)")
	if err != nil {
		t.Fatal(err)
	}
	long := slices.Repeat([]float64{1}, 50_000) // a pass over it for each index is over the limit on steps
	if got, err := reference.Eval(p.Body(), reference.Values{X: long, Y: long}); err != nil || got.Mid != 100_000 {
		t.Errorf("got %v, %v", got, err)
	}
}

// A new function needs its slope here too, or no derivative of it would be checked.
func TestEveryFunctionHasItsOwnSlope(t *testing.T) {
	for _, op := range ast.Functions() {
		if function.Of(op) == nil && !function.IsSpecial(op) || !op.Takes(1) {
			continue
		}
		at := reference.Values{X: []float64{0.7}}
		if surely, _ := function.Defined(op, interval.Point(0.7)); !surely {
			at.X[0] = 1.7
		}
		a := ast.New(ast.OpIndex, term.X, term.Zero)
		call := ast.New(op, a)
		if slope := function.Partial(call, 0); slope != nil {
			want, _ := reference.Eval(slope, at)
			if got, err := reference.Eval(ast.New(ast.OpDiff, call, a), at); err != nil || !got.Defined() || math.Abs(got.Mid-want.Mid) > 1e-12 {
				t.Errorf("the slope of %v is %v (%v) by slopeOf in taylor.go, and %v by the table", op, got, err, want)
			}
		}
	}
}
