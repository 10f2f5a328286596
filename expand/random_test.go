package expand_test

import (
	"errors"
	"math"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/expand"
)

func TestFourier(t *testing.T) {
	sweep(t)
	const count, r = 40_001, "let r = dist(x,y); "
	for _, source := range []string{
		"gaussian(x,y)", "rbf(x,y)", "normalize(exp(dot(x,y)))", "exp(dot(x,y) - sqnorm(x)/2 - sqnorm(y)/2)", "param w vector; gaussian(x,y,w)",
		"prod(exp(-(x - y)^2))", "2^-sqdist(x,y)", "1/exp(dist(x,y)^2)", "gaussian(3*x + 1, 3*y + 1, 4)", "gaussian(x[1:], y[1:], a)", "sqrt(rbf(x,y,1))",
		"let f(v) = [v[0] + v[1], v[1] - 2*v[2]]; gaussian(f(x), f(y), c)", "exp(dot(x,y))/sqrt(exp(sqnorm(x))*exp(sqnorm(y)))",
		"laplacian(x,y)", "exp(-l1dist(x,y)/c)", "prod(exp(-abs(x - y)/[1,2,3]))", "exp(-abs(x[0] - y[0]))", "exp(-sum(abs(x - y)^1.5))",
		"matern12(x,y)", "matern32(x,y,0.7)", "matern52(x,y,a)", "param w vector; matern52(x,y,w)", "matern32(x[0], y[0])", "normalize(3*matern52(x,y))",
		r + "exp(-r/c)", r + "(1 + r)*exp(-r)", r + "exp(-r) + r*exp(-r)", r + "(1 + r + r^2/3)/exp(r)", r + "(1 + r*(1 + r/3))*exp(-r)", r + "(2 + r)*exp(-r)",
		r + "(1 + r + 2/5*r^2 + r^3/15)*exp(-r)", r + "(1 + sqrt(3*sqdist(x,y))/c)*exp(-sqrt(3)*r/c)", r + "exp(-r^1.5)", r + "exp(-sqrt(r))", r + "1/(1 + r)",
		r + "(1 + sqrt(5)*r/a + 5*sqdist(x,y)/(3*a^2))*exp(-sqrt(5)*r/a)", r + "exp(-r) + r*exp(-r) + gaussian(x,y)",
		"let d = abs(x[0] - y[0]); (1 + d + d^2/3)*exp(-d)", "prod((1 + abs(x - y))*exp(-abs(x - y)))", "exp(-sqrt(sqnorm(x) + sqnorm(y) - 2*dot(x,y)))",
		"rq(x,y)", "rq(x,y,a,g)", "rq(x,y,[1,2,3],4)", "1/(1 + sqdist(x,y))", "1/sqrt(sqdist(x,y) + c^2)", "prod(1/(1 + (x - y)^2))", "exp(-c*log(1 + sqdist(x,y)))",
		"periodic(x,y,c)", "periodic(x[0], y[0], 1, a)", "cos(x[0] - y[0])", "cos(c*sum(x - y))*gaussian(x,y)", "cos(x[0] - y[0])^2", "exp(gaussian(x,y))",
		"c", "c*gaussian(x,y) + 0.5*laplacian(x,y) + 1", "(gaussian(x,y) + matern32(x,y))/2", "gaussian(x,y)*matern32(x,y)*rq(x,y)", "matern32(x,y)^2",
		"matern32(x,y,c)*matern52(x,y,3)", "matern32(x[0], y[0])*matern52(x[1:], y[1:])", "(1 + gaussian(x,y))^2", "(matern32(x,y) + rq(x,y))*laplacian(x,y)",
		"sum(exp(-(x - y)^2))", "matern32(x,y)*laplacian(x,y)", "normalize(gaussian(x,y) + matern12(x,y))",
		"exp(-2*sin(pi*dist(x[0], y[0])/c)^2/a^2)", "exp(-abs(x[0] - y[0]))*cos(abs(x[0] - y[0]))", "rq(x,y,1,1e8)",
		"matern(x,y,1.2)", "matern(x,y,0.1,[1,2,3])*gaussian(x,y)", "matern(x[:-1], y[:-1], 40)", "1/cosh(dist(x,y))", "sqrt(matern32(x,y))",
		"let A = [[2, 1, 0], [1, 2, -1]]; matern52(A @ x, A @ y)", "exp(sum(cos([1,0,2]*(x - y))))",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			x := points(6, 3, -0.7, 0.7)
			m, want := newMap(t, source, 3, expand.Fourier(count), expand.Seed(1)), gram(t, source, x)
			if d := distance(products(transform(t, m, x)), want); m.Len() != count || !(d < 4.5*want.At(0, 0)/math.Sqrt(count)) {
				t.Errorf("%d features are off by %.3g", m.Len(), d)
			}
		})
	}
}

func TestFourierInManyColumns(t *testing.T) {
	sweep(t)
	const dim, count, source = 1500, 1000, "matern32(x,y,20)*laplacian(x,y)"
	x := points(2, dim, 0, 1)
	if d := distance(products(transform(t, newMap(t, source, dim, expand.Fourier(count)), x)), gram(t, source, x)); !(d < 4.5/math.Sqrt(count)) {
		t.Errorf("off by %.3g", d)
	}
}

func TestNystromOnEveryPointIsExact(t *testing.T) {
	t.Parallel()
	for _, source := range []string{
		"gaussian(x,y)", "gaussian(x,y,100)", "matern12(x,y)", "dot(x,y)", "0*dot(x,y)", "polynomial(x,y,2)", "1e-30*rq(x,y)",
		"domain nonnegative; chi2(x,y)", "domain nonnegative; intersection(x,y)",
	} {
		x := points(40, 2, 0, 1)
		x.SetRow(1, x.RawRowView(0))
		m, want := newMap(t, source, 2, expand.Nystrom(50), expand.Data(x)), gram(t, source, x)
		if d := distance(products(transform(t, m, x)), want); m.Len() != 40 || !(d <= 1e-9*mat.Max(want)) {
			t.Errorf("%s: %d features are off by %.3g", source, m.Len(), d)
		}
	}
}

func TestNystromOnNewPoints(t *testing.T) {
	t.Parallel()
	m, x := newMap(t, "gaussian(x,y)", 2, expand.Nystrom(100), expand.Data(points(500, 2, -1, 1))), points(20, 2, -0.9, 0.9)
	near(t, "inner products", products(transform(t, m, x)), gram(t, "gaussian(x,y)", x), 1e-8)
}

func TestSeedsThreadsAndSaving(t *testing.T) {
	t.Parallel()
	x := points(1500, 2, -1, 1)
	for name, method := range map[string]expand.Option{"fourier": expand.Fourier(31), "nystrom": expand.Nystrom(31), "series": expand.Degree(9), "sketch": expand.Sketch(31)} {
		with := func(options ...expand.Option) *expand.Map {
			return newMap(t, "param g = 7; rbf(x,y,g)", 2, append(options, method, expand.Data(x))...)
		}
		phi := transform(t, with(expand.Seed(1), expand.Threads(4)), x)
		near(t, name+" on one thread", transform(t, with(expand.Seed(1), expand.Threads(1)), x), phi, 0)
		near(t, name+" saved and read", transform(t, reopened(t, with(expand.Seed(1))), x), phi, 0)
		if same := mat.Equal(transform(t, with(expand.Seed(2)), x), phi); same != (name == "series") {
			t.Errorf("%s: another seed gives the same features: %v", name, same)
		}
	}
}

func TestAMapThatWasReadServesManyGoroutines(t *testing.T) {
	t.Parallel()
	made, x := newMap(t, "gaussian(x,y)", 2, expand.Degree(3)), points(9, 2, -1, 1)
	want, err := made.BoundOn(t.Context(), x)
	check(t, err)
	m := reopened(t, made)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			var phi mat.Dense
			limit, err := m.BoundOn(t.Context(), x)
			if err = errors.Join(err, m.Transform(t.Context(), &phi, x)); err != nil || limit != want || len(m.Terms()) != made.Len() {
				t.Errorf("the bound is %v for %v, with %d terms: %v", limit, want, len(m.Terms()), err)
			}
		})
	}
	group.Wait()
}
