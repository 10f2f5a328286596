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
		"let r = dist(x[:2], y[:2]); max(0, 1 - r)^3.4*(3.4*r + 1)",
		"let r = dist(x[:2], y[:2]); max(0, 1 - r)^3.5*(3.6*r + 1)",
		"let r = abs(x[0] - y[0]); max(0, 1 - r)^2.5*(1 + r)^0.5*(1 + 9*r)",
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
		"matern(x,y,1 + x[0]^2 + y[0]^2)",
		"maternsq(0.51, l1dist(x,y)^2)",
		"let r = dist(x,y); if(r == 0, 0.999, r*besselk(1, r))",
		"let r = l1dist(x,y); if(r == 0, 1, r*besselk(1, r))",
		"if(x[0] == y[0], 1, 1.001)",
		"if(x[0] == y[0], 1, -0.001)",
		"if(x[0] == y[0], 1 + x[1]^2, 0)",
		"if(x[0]*y[0] == 0, 1, 0)",
		"if(max(0, dist(x,y) - 1) > 0, 0, 1)",
		"if(x[0] < 0, gaussian(x,y), dot(x,y))",
		"if(x[0] == y[0], 1, 0*log(x[1]))",
		"x @ [[1, 1.001], [1.001, 1]] @ y",
		"param A real matrix(4); spherical(A @ x, A @ y)",
		"diff(diff(matern12(x,y), x[0]), y[0])",
		"diff(diff(matern(x,y,0.9), x[0]), y[0])",
		"diff(diff(gaussian(x,y), x[0]), y[1])",
		"domain nonnegative; diff(diff(min(x[0], y[0]), x[0]), y[0])",
		"param s real; param t real; diff(diff(gaussian(x + s, y + t), s), t)",
		"let k = gaussian(x,y); 0.99*k + diff(k, x[0]) + diff(k, y[0]) + diff(diff(k, x[0]), y[0])",
		"let k = gaussian(x,y); x[0]*y[0]*k + dot(x[0], grad(k, y)) + dot(y[0], grad(k, x)) + divergence(grad(k, x), y)",
		"let k = gaussian(x,y); dot(x[:1], y[:1])*k - dot(x, grad(k, y)) - dot(y, grad(k, x)) + divergence(grad(k, x), y)",
		"exp(-greatcircle(x,y)^1.01)",
		"1 - 0.64*greatcircle(x,y)",
		"exp(-sin(greatcircle(x,y)))",
		"let t = min(greatcircle(x,y)/l, 1); (1 - t)^4*(1 + 4*t)",
		"exp(-abs(mod(x[0] - y[0] + 1, 3) - 1))",
		"wendland(x,y,l)",
		"wendland(x[:4],y[:4],l)",
		"let u = min(dist(x[:3],y[:3]), 1); (1 - u)^4*(1 + 4.001*u)",
		"let u = min(dist(x[:3],y[:3])/l, 1); 2/pi*(acos(u) - u*sqrt(1 - u^2))",
		"let u = min(dist(x[:4],y[:4])/l, 1); 1 - 7*u^2 + 35/4*u^3 - 7/2*u^5 + 3/4*u^7",
		"let u = dist(x[:2],y[:2]); if(u < 1, (1 - u)^1.49, 0)",
		"let u = abs(x[0] - y[0]); if(u == 1, 0.1, max(0, 1 - u))",
		"let u = abs(x[0] - y[0]); if(u == 0, 0.999, max(0, 1 - u))",
		"let u = abs(x[0] - y[0]); if(u < 1, 1 - u, if(u < 2, 0, 0.1))",
		"let r = dist(x[:4],y[:4]); if(r > 0, sin(r)/r, 1)",
		"let r = dist(x[:6],y[:6]); if(r > 0, 3*(sin(r) - r*cos(r))/r^3, 1)",
		"let r = dist(x,y); if(r > 0, (1 - exp(-r))/r, 0.999)",
		"let r = dist(x[:3],y[:3]); exp(-r)*cos(0.58*r)",
		"domain nonnegative; let m = min(x[0], y[0]); m^3/3 + 0.501*abs(x[0] - y[0])*m^2",
		"domain nonnegative; let m = min(x[0], y[0]); m^3/3 + abs(x[0] - y[0])*m^2/2 - 0.001*x[0]*y[0]",
		"domain nonnegative; let f(v) = min(v[0], 1.001); min(f(x), f(y)) - f(x)*f(y)",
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
