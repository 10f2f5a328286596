package validity_test

import (
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/validity"
)

// The table of verdicts is run through package simplify.

func TestProvedHoldsForEveryValueThatMayBeBound(t *testing.T) {
	for source, want := range map[string]bool{
		"(1 + dot(x,y))^3 + g":       true,
		"g*matern52(x,y) + dot(x,y)": true,
		"periodic(x,y,g)":            true,
		"exp(-dist(x,y)^g)":          false,
		"tanh(g*dot(x,y))":           false,
	} {
		p, err := grammar.Parse(source)
		if err == nil {
			p, err = p.Bind(map[string][]float64{"g": {1}})
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := validity.Proved(p, p.Body()); got != want {
			t.Errorf("Proved(%s) = %v, want %v", source, got, want)
		}
	}
}

// Each of these would be certified if one guard were lost.
func TestRulesRefuseNearMisses(t *testing.T) {
	for _, source := range []string{
		"div0(1, sqdist(x,y))",
		"div0(gaussian(x,y), dist(x,y))",
		"domain nonnegative; div0(1, x[0] + y[0])",
		"param s real; gaussian(x,y)^s",
		"1/(1 - gaussian(x,y))",
		"exp(dot(x,y)) - 1.000000000001",
		"exp(-dist(x,y)^2.0001)",
		"(1 + 1.0001*dist(x,y))*exp(-dist(x,y))",
		"norm(x) + norm(y) - 1.0001*dist(x,y)",
		"max(0, 1 - dist(x[:2], y[:2]))^1.49",
		"let r = dist(x[:2], y[:2]); max(0, 1 - r)^3*(3*r + 1)",
		"let t = 1 + abs(x[2] - y[2]); exp(-sqdist(x[:2], y[:2])/t)/t^0.99",
		"series(gaussian(x,y)^n/(2*n + 1)^2*n, n, 1, inf)",
		"series(dot(x,y)^n*factorial(2*n)/factorial(n)^2/(n + 5), n, 0, inf)",
		"series((n - a - 5)/(n - a - 5)*dot(x,y)^n/factorial(n), n, 0, inf)",
		"series(x[0]^n/x[0]^n*dot(x,y)^n/factorial(n), n, 0, inf)",
		"series(exp((n - 2.5)*sqdist(x,y))/n^2, n, 1, inf)",
		"series(gaussian(x,y,n - 1)/n^2, n, 1, inf)",
		"series(cos(n*(x[0] - y[0]))*exp(n*dot(x,y))/n^2, n, 1, inf)",
		"let r = min(dist(x[:4], y[:4]), 1); 1 - 1.5*r + 0.5*r^3",
		"let r = dist(x[:4], y[:4]); max(0, 1 - r)^2*(1 + r/2)",
		"let r = min(dist(x[:3], y[:3]), 1.1); 1 - 1.5*r + 0.5*r^3",
		"1 - div0(max(0, dist(x,y) - 1), max(0, dist(x,y) - 1))",
		"gaussian(x - 1, y - 1) + gaussian(x - 1, -y - 1)",
		"diff(a*dot(x,y) + log(x[0]), a)",
	} {
		p, err := grammar.Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		if validity.RulesProve(p, 0, validity.Brief) {
			t.Errorf("%s is certified", source)
		}
	}
}
