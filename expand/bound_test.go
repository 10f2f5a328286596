package expand_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/expand"
)

// ball returns points of two columns within the radius: on the axes and diagonals, and in between.
func ball(radius float64) *mat.Dense {
	x := points(24, 2, -1, 1)
	for i, direction := range [][]float64{{1, 0}, {0, 1}, {-1, 0}, {1, 1}, {-1, -1}, {1, -1}, {0, 0}} {
		x.SetRow(i, direction)
	}
	for i := range 24 {
		if row := x.RawRowView(i); floats.Norm(row, 2) > 1 || i >= 7 && i < 12 {
			floats.Scale(1/floats.Norm(row, 2), row)
		}
	}
	x.Scale(radius, x)
	return x
}

func TestBounds(t *testing.T) {
	sweep(t)
	for _, c := range []struct {
		source string
		radius float64
		slack  float64 // how many times the largest error found the bound may be
	}{
		{"gaussian(x,y)", 1, 1.1},
		{"gaussian(x,y)", 4, 1.1},
		{"normalize(exp(g*dot(x,y)))", 3, 1.1},
		{"gaussian(x,y,[1,3])", 3, 1.1},
		{"gaussian(x - 1, y - 1)", 1, 1.1},
		{"gaussian(tanh(x), tanh(y), a)", 2, 5},
		{"let f(v) = [v[0] + v[1], v[0] - v[1]]; gaussian(f(x), f(y))", 1.5, 1.1},
		{"exp(dot(x,y))", 2, 1.1},
		{"cosh(dot(x,y))", 2, 1.1},
		{"normalize(cosh(dot(x,y)))", 2, 1.1},
		{"(dot(x,y) + 1)^12", 1, 1.1},
		{"normalize((dot(x,y) + 1)^12)", 2, 1.1},
		{"1/(1 - dot(x,y))", 0.9, 2},
		{"1/(1 - dot(x,y))", 0.995, 2},
		{"-log(1 - dot(x,y)) + 1", 0.9, 3},
		{"2 + asin(dot(x,y))", 0.9, 5},
		{"1 + asin(dot(x,y)/sqrt((1 + sqnorm(x))*(1 + sqnorm(y))))", 2, 5},
		{"1/cos(dot(x,y))", 0.7, 50},
		{"1/(1 - dot(x,y))^2", 0.9, 2},
		{"1/((1 - dot(x,y))*sqrt(2 - dot(x,y)))", 0.9, 2},
		{"1 + log((1 + dot(x,y))/(1 - dot(x,y)))", 0.9, 3},
		{"(exp(dot(x,y)) - 1)/dot(x,y)", 2, 1.1},
		{"prod(series((x*y)^n/factorial(n + 1), n, 0, inf))", 2, 1.5},
		{"exp(3*cosine(x,y))", 5, 1.1},
		{"periodic(x[0], y[0], 2, a)", 3, 1.1},
		{"dot(x,y) + gaussian(x,y) + gaussian(x,y,c)", 2, 1.2},
		{"gaussian(x,y,[1,2])*polynomial(x,y)", 2, 3},
		{"exp(x[0]*y[0])/(1 - x[1]*y[1]/4)", 1.5, 3},
		{"(1 + x[0]^2)*(1 + y[0]^2)*exp(dot(x,y))", 1, 1.1},
	} {
		t.Run(c.source, func(t *testing.T) {
			t.Parallel()
			x := ball(c.radius)
			want := gram(t, c.source, x)
			for i, v := range want.RawMatrix().Data {
				if math.IsNaN(v) { // 0/0 as typed
					want.RawMatrix().Data[i] = 1
				}
			}
			for _, degree := range []int{1, 9} {
				for slack, options := range map[float64][]expand.Option{c.slack: nil, 100: {expand.Renormalize()}} {
					if options != nil && (c.source == "(exp(dot(x,y)) - 1)/dot(x,y)" || degree < 9) {
						continue
					}
					m := newMap(t, c.source, 2, append(options, expand.Degree(degree))...)
					found := distance(products(transform(t, m, x)), want)
					within, err := m.Bound(c.radius)
					check(t, err)
					on, err := m.BoundOn(t.Context(), x)
					check(t, err)
					for name, limit := range map[string]float64{"radius": within, "data": on} {
						if !(found <= limit+1e-13 && limit <= slack*found) {
							t.Errorf("degree %d, %d options: the bound from the %s is %.3g, and the error %.3g", degree, len(options), name, limit, found)
						}
					}
				}
			}
		})
	}
}

func TestToleranceGivesTheLeastDegree(t *testing.T) {
	sweep(t)
	for source, radius := range map[string]float64{"gaussian(x,y)": 3, "cosh(dot(x,y))": 1.5, "1/(1 - dot(x,y))": 0.8, "polynomial(x,y)": 1} {
		x := ball(radius)
		want := gram(t, source, x)
		for _, tolerance := range []float64{1e-2, 1e-9} {
			for _, region := range []expand.Option{expand.Radius(radius), expand.Data(x)} {
				m := newMap(t, source, 2, expand.Tolerance(tolerance), region)
				lower := newMap(t, source, 2, expand.Degree(m.Degree()-1))
				met, missed := distance(products(transform(t, m, x)), want), distance(products(transform(t, lower, x)), want)
				if !(met <= tolerance && missed > tolerance) {
					t.Errorf("%s within %v: degree %d is off by %.3g, and the one below by %.3g", source, tolerance, m.Degree(), met, missed)
				}
			}
		}
	}
}

func TestToleranceLeavesSomeFeature(t *testing.T) {
	t.Parallel()
	if m := newMap(t, "dot(x,y)^3", 2, expand.Tolerance(10), expand.Radius(1)); m.Degree() != 3 {
		t.Errorf("degree %d, want 3", m.Degree())
	}
}

func TestRenormalizedBoundWhereFeaturesUnderflow(t *testing.T) {
	t.Parallel()
	x := mat.NewDense(2, 1, []float64{60, -61})
	m := newMap(t, "gaussian(x,y)", 1, expand.Degree(10), expand.Renormalize())
	limit, err := m.BoundOn(t.Context(), x)
	check(t, err)
	if found := distance(products(transform(t, m, x)), gram(t, "gaussian(x,y)", x)); !(found <= limit && limit < 3) {
		t.Errorf("the bound is %.3g, and the error %.3g", limit, found)
	}
}
