package reference_test

import (
	"math"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

func eval(t *testing.T, source string) (reference.Ball, error) {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return reference.Eval(p.Body(), reference.Values{X: []float64{3, 4}, Y: []float64{0, 0}, Params: map[string][]float64{"a": {0.5}}})
}

func TestBallHoldsTheValue(t *testing.T) {
	for _, c := range []struct {
		source       string
		want, maxRad float64
	}{
		{"dist(x, y) + l1dist(x, y) + prod(x)*a", 18, 0},
		{"cosine(x, y) + normalize(dot(x, y)) + 0^0", 1, 0},
		{"sum(concat(x, 1)[1:]) + dim(x) + factorial(4)", 31, 0},
		{"series(series(i*j, j, 1, i), i, 1, 3) + series(1/n, n, 0, -1)", 25, 0},
		{"sum(series(x^n, n, 0, 2))", 34, 0},
		{"0.1 + 0.2 - 0.3", 0, 1e-15},
		{"(1e17 + x[0]) - 1e17", 3, 16},
		{"sin(pi*1e6)", 0, 1e-8},
		{"cosh(x[0])^2 - sinh(x[0])^2", 1, 1e-11},
		{"log(exp(709.7)) + x[1]^a + (-2)^3", 703.7, 1e-11},
		{"asin(a) + acos(a) - 2*atan(1) + min(tanh(a), 0)", 0, 1e-13},
	} {
		got, err := eval(t, c.source)
		if err != nil || !got.Defined() || math.Abs(got.Mid-c.want) > got.Rad || got.Rad > c.maxRad {
			t.Errorf("%s = %v, %v; want %v within %v", c.source, got, err, c.want, c.maxRad)
		}
	}
}

func TestDefinedness(t *testing.T) {
	for source, certain := range map[string]bool{
		"1/y[0]": true, "log(y[0])": true, "0*sqrt(-a)": true, "(-a)^a": true, "acos(2)": true, "div0(log(-1), 0)": true, "0^-1": true,
		"1/(0.1 + 0.2 - 0.3)": false, "div0(1, sin(pi))": false, "sqrt(sin(pi))": false, "1/exp(1000)": false,
	} {
		if got, err := eval(t, source); err != nil || got.Defined() || got.Undefined() != certain {
			t.Errorf("%s = %v, %v; want it certainly undefined: %v", source, got, err, certain)
		}
	}
}

func TestValuesThatDoNotFit(t *testing.T) {
	for _, source := range []string{"x[2]", "sum(x[2:])", "dot(x, [1])", "b", "series(n, n, 0, 1e9)"} {
		if got, err := eval(t, source); err == nil {
			t.Errorf("%s = %v, want an error", source, got)
		}
	}
}
